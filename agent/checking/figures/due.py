"""What an amount comes to for the person who asks, after their steps for service and their share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from agent.checking.figures import derive
from agent.checking.figures.question import affirmed, is_service, staff_in, time_worked
from agent.checking.figures.service import GROWS, Ladder, ladders, years_in
from agent.checking.figures.shares import IN_PROPORTION, Share, full_week, shares, subject
from agent.checking.figures.working import Sum, rounds_to
from agent.language.figures import figures
from agent.language.figures.figure import Figure
from agent.language.figures.mentions import Mention, mentions_in, mentions_of
from agent.language.numbers import shown
from agent.language.wording import plain_text
from agent.records import Source
from rag.tokens import terms, words

YOU = frozenset(["you", "your", "yours", "you'll", "you're", "you'd", "you've"])
LONGEST_BARE = 5  # words, as in "It is 15 days"
CLEAR_LEAD = 0.3  # in fit, of the amount that is asked about over the next one


@dataclass(frozen=True)
class Due:
    base: Mention  # the amount as the source has it
    done: Sum | None  # None: it is less than that, but the asker has not said enough to work it out
    rules: list[Mention]  # the step and the share
    certain: bool  # that the rules are the asker's, so that another amount is wrong

    @property
    def fact(self) -> str:
        """The source's own sentence, as it stands for this person."""
        assert self.done
        start, end = self.base.figure.number
        words = f"{self.base.sentence[self.base.figure.start : start]}{shown(self.done.value)}"
        return f"So you get {words}{self.base.sentence[end : self.base.figure.phrase[1]]}."

    def giving(self, claimed: Mention) -> Sum | None:
        """The sum for the claimed figure, if it is the amount due, or the "2 extra days" that are part of it."""
        figure, base = claimed.figure, self.base.figure
        if not self.done or self.done.value == base.value:
            return None
        if self.is_(figure) and not derive.EXTRA.search(figure.text):
            return self.done
        extra = self.done.value - base.value
        if figure.value == extra and in_unit_of(figure, base) and not figure.per and self._adds(claimed):
            working = f"{shown(self.done.value)} - {shown(base.value)} = {shown(extra)}"
            return Sum(figure, working, extra, used=self.done.used, steps=[self.done])
        return None

    def _adds(self, claimed: Mention) -> bool:
        return bool(GROWS & claimed.nearby or derive.EXTRA.search(plain_text(claimed.sentence)))

    def carried_on(self, claimed: Mention, asked: Sequence[Mention]) -> Sum | None:
        """One more operation on the amount due: what is left of it, or what it comes to in a year."""
        if not self.done:
            return None
        own = replace(self.base, figure=replace(self.base.figure, value=self.done.value))
        further = derive.one_step(claimed, [own], [m for m in asked if m not in self.done.used])
        if not further or own not in further.used:
            return None
        return replace(further, used=[*self.done.used, *(m for m in further.used if m is not own)], steps=[self.done])

    def replaces(self, stated: Mention) -> bool:
        return self.certain and (stated.sentence, stated.figure) == (self.base.sentence, self.base.figure)

    def is_worked_otherwise(self, done: Sum, claimed: Mention) -> bool:
        """Whether a sum takes this one's inputs, and no others, to another result."""
        if not self.done or self.done in done.steps or derive.REMAINDER.search(plain_text(claimed.sentence)):
            return False
        if any(operand.value in derive.IN_A_YEAR.values() and operand.value > 1 for operand in done.operands):
            return False
        inputs = {(m.source, m.figure.value) for m in self.done.used}
        return not self.is_(claimed.figure) and all((m.source, m.figure.value) in inputs for m in done.used)

    def is_(self, figure: Figure) -> bool:
        return self.done is not None and in_unit_of(figure, self.base.figure) and rounds_to(self.done.value, figure)

    def is_told_in(self, answer: str, claimed: Mention) -> bool:
        """An answer may start from the full amount, if it gives the result too or goes on to the rule."""
        onward = (
            f"{claimed.sentence} {answer.rpartition(claimed.figure.text)[2] if claimed.figure.text in answer else ''}"
        )
        told = (
            self.giving(m) or any(m.figure.same_as(rule.figure) for rule in self.rules) for m in mentions_in(onward)
        )
        return any(map(self.is_, figures(answer))) or any(told) or bool(IN_PROPORTION & set(terms(onward)))


class Asker:
    def __init__(self, question: str, asked: Sequence[Mention], sources: Sequence[Source]) -> None:
        self._question, self._asked = question, asked
        self._stated = [mention for source in sources for mention in mentions_of(source)]
        self._ladders = list(ladders(self._stated))
        self._shares = list(shares(sources, self._stated))
        self._staff, self._case = staff_in(question), subject(affirmed(question))
        self._worked = self._part_worked()
        if self._worked and not self._staff & {"full_time"}:
            self._staff.add("part_time")

    def due(self, claimed: Mention, cited: Sequence[Mention]) -> Due | None:
        """Of the cited amount that the claimed figure is about, if a rule changes that amount."""
        if not self._ladders and not self._shares:
            return None
        sources = {m.source for m in cited}
        unit = replace(claimed.figure, per="")
        amounts = [m for m in self._stated if m.source in sources and in_unit_of(unit, m.figure)]
        parts = {part: ladder.base for ladder in self._ladders for part in ladder.parts}
        for share in (each for each in self._shares if each.factor is None and len(each.amounts) == 1):
            parts |= {example: share.amounts[0] for example in amounts if example.sentence in share.rule.sentence}
        asked = subject(self._question)
        fits: dict[Mention, float] = {}
        for amount in amounts:  # the claim's own words come first
            fit = (
                sum(map(amount.weight, subject(claimed.sentence) & claimed.clause)) + sum(map(amount.weight, asked)) / 2
            )
            base = parts.get(amount, amount)
            fits[base] = max(fit, fits.get(base, 0))
        near = [m for m in fits if fits[m] > max(fits.values()) - CLEAR_LEAD]
        found = [due for base in near if (due := self._of(base, claimed))]
        exact = (due for due in found if due.is_(claimed.figure))
        full = (due for due in found if due.base.figure.value == claimed.figure.value)
        others = [m for m in near if m.figure.value == claimed.figure.value]
        return next(exact, None) or next(full, None) or (found[0] if found and not others else None)

    def other_service(self, claimed: Mention) -> Mention | None:
        """The asker's own length of service, if the claim tells them that they have another."""
        supposes = claimed.figure.bound or {"if", "when", "once", "will", "would"} & set(
            words(claimed.sentence.lower())
        )
        if supposes or claimed.figure.unit != "year" or not (is_service(claimed) and is_promise(claimed)):
            return None
        served = (m for m in self._asked if is_service(m))
        return next((m for m in served if years_in(m.figure) != years_in(claimed.figure)), None)

    def is_not_in(self, done: Sum, claimed: Mention) -> Mention | None:
        """The share in a sum that is for other people than those whom the claim is about."""
        used = {(m.source, m.sentence, m.figure.value) for m in done.used}
        theirs = (s for s in self._shares if s.staff and not s.staff & self._staff_meant(claimed))
        rules = (s.rule for s in theirs if (s.rule.source, s.rule.sentence, s.rule.figure.value) in used)
        return next(rules, None) if self._staff and is_promise(claimed) else None

    def _of(self, base: Mention, claimed: Mention) -> Due | None:
        ladder = next((each for each in self._ladders if each.base is base), None)
        done, certain = self._climbed(ladder, claimed) if ladder else (None, True)
        rules = [ladder.step] if ladder and done else []
        share = next((s for s in self._shares if base in s.amounts and self._applies(s, base, claimed)), None)
        if not share:
            return Due(base, done, rules, certain) if done else None
        certain = certain and self._surely_applies(share, base)
        if share.factor is not None:
            factor, used = share.factor, [share.rule]
            how = shown(factor) if share.rule.figure.kind == "times" else f"{shown(factor * 100)}%"
        elif self._worked:
            how, factor, used = self._worked.working, self._worked.value, [share.rule, *self._worked.used]
        else:
            return Due(base, None, [*rules, share.rule], certain)
        full = done.value if done else base.figure.value
        working = f"{shown(full)} × {how} = {shown(full * factor)}"
        used = [*(done.used if done else [base]), *used]
        shared = Sum(base.figure, working, full * factor, used=used, steps=[done] if done else [])
        return Due(base, shared, [*rules, share.rule], certain)

    def _climbed(self, ladder: Ladder, claimed: Mention) -> tuple[Sum | None, bool]:
        """A claim may suppose a length of service of its own: "You reach 20 days after 10 years"."""
        theirs = [m for m in self._asked if is_service(m)][:1]
        supposed = [
            m
            for m in claimed.row
            if m.figure.unit == "year"
            and not m.figure.vague
            and not any(m.figure.same_as(part.figure) for part in ladder.parts)
        ]
        sums = [(m, ladder.after(years_in(m.figure))) for m in (*theirs, *supposed[:1])]
        if not sums:
            return None, True
        served, done = next((each for each in sums if rounds_to(each[1].value, claimed.figure)), sums[0])
        return replace(done, used=[*done.used, served]), bool(theirs)

    def _staff_meant(self, claimed: Mention) -> set[str]:
        """Those whom the claim names, unless it tells the asker that they are what they said they are not."""
        named = staff_in(claimed.sentence)
        said = words(claimed.sentence.lower())
        tells_asker = self._staff and YOU & set(said) and "if" not in said
        return self._staff if tells_asker or not named else named

    def _applies(self, share: Share, base: Mention, claimed: Mention) -> bool:
        if share.staff:
            return bool(share.staff & self._staff_meant(claimed))
        case = subject(share.rule.sentence) - subject(base.sentence)
        return 2 * len(case & (self._case | subject(claimed.sentence))) >= max(len(case), 1)

    def _surely_applies(self, share: Share, base: Mention) -> bool:
        if share.staff:
            return not {"full_time", "part_time"} <= self._staff
        figure, sentence = share.rule.figure, share.rule.sentence
        is_of_it = figure.kind == "times" or sentence.startswith(" of ", figure.end)
        return is_of_it and subject(sentence) - subject(base.sentence) <= self._case | subject("during")

    def is_time_worked(self, figure: Figure) -> bool:
        """The 60% that three days a week are, or the five days of a full week."""
        if not self._worked:
            return False
        own, part = self._worked.result, self._worked.value
        is_whole = figure.unit == own.unit and not figure.bound and figure.value == own.value / part
        is_part = figure.kind == "percent" and rounds_to(part * 100, figure)
        return is_part or is_whole

    def _part_worked(self) -> Sum | None:
        for own in time_worked(self._asked):
            figure = own.figure
            if figure.kind == "duration":
                whole, used = full_week(figure.unit, self._stated)
            else:
                whole, used = Fraction(100 if figure.kind == "percent" else 1), []
            if 0 < figure.value < whole:
                return Sum(figure, f"{shown(figure.value)} ÷ {shown(whole)}", figure.value / whole, used=[own, *used])
        return None


def in_unit_of(figure: Figure, amount: Figure) -> bool:
    """A bare number, as in "so 17 in total", may be in any unit."""
    if amount.kind not in ("duration", "money") or figure.high is not None:
        return False
    if figure.kind == "duration" and figure.unit != amount.unit:
        return False
    return figure.is_bare or replace(figure, value=amount.value).same_as(amount)


def is_promise(claimed: Mention) -> bool:
    """Whether it is said of the asker, and not of staff in general."""
    said = words(claimed.sentence.lower())
    is_bare = len([word for word in said if word.isalpha()]) <= LONGEST_BARE and not subject(claimed.sentence) - set(
        terms(claimed.phrase)
    )
    return bool(YOU & set(said)) or (is_bare and not staff_in(claimed.sentence))
