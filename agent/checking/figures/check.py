"""Check a claim's figures. A failure here is final, so what is merely doubtful is left to the check of meaning."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from agent import clock
from agent.checking.figures import align, derive
from agent.checking.figures.due import Asker, Due, in_unit_of, is_promise
from agent.checking.figures.question import askers_figures, is_start_date
from agent.checking.figures.today import Calendar
from agent.checking.figures.working import Sum, ceiling, measure, traced
from agent.language.figures.figure import Figure
from agent.language.figures.mentions import Mention, mentions_in, mentions_of
from agent.language.numbers import shown
from agent.language.wording import plain_text
from agent.records import CITATION, Input, Source

FigureStatus = Literal["none", "match", "derived", "arithmetic", "contradicted", "unsupported"]
MOST_FIGURES = 40
LONGEST_LIST = 10
# Every word counts here, as "you get" is what turns a sum into a promise.
SUM_WORDS = re.compile(
    r"\b(?:so|the|that|result|answer|total|calculation|working|equals?|is|makes|gives|comes|to|of|plus|minus|times"
    r"|multiplied|divided|by|x)\b|ดังนั้น|เท่ากับ|ผลลัพธ์|คำตอบ|คือ|ของ|บวก|ลบ|คูณ|หาร|ครับ|ค่ะ"
)
CLEAR_LEAD = 0.5  # in fit, of the source's figure that a correction uses over the next one
Edit = tuple[int, int, str]


@dataclass
class FigureCheck:
    status: FigureStatus
    reason: str = ""
    source: int | None = None
    quote: str = ""  # the source's exact sentence
    correction: str = ""  # the claim with its wrong figure put right, when it is clear how
    working: str = ""
    inputs: list[Input] = field(default_factory=list)
    rest: str = ""  # the claim without its derived figures and the asker's own, for the check of meaning
    facts: list[str] = field(default_factory=list)  # what was worked out, in words, as no source says it
    rules: list[str] = field(default_factory=list)  # the sentences that explain every figure, if some do

    @property
    def failed(self) -> bool:
        return self.status in ("contradicted", "unsupported")


@dataclass(frozen=True)
class Setting:
    """What stands around a claim."""

    today: date | None = None
    answer: str = ""
    found: Sequence[Source] = ()  # the run's passages, of which one that is not cited may give the asker a share


def check_figures(
    claim: str,
    sources: Sequence[Source],
    question: str = "",
    calculations: Sequence[tuple[str, str]] = (),
    setting: Setting | None = None,
) -> FigureCheck:
    """`calculations` are the run's calculator inputs and observations."""
    claimed = mentions_in(claim)
    if not claimed:
        return FigureCheck("none", rest=claim)
    if len(claimed) > MOST_FIGURES:
        reason = f"The statement has more than {MOST_FIGURES} figures. Write it as shorter sentences."
        return FigureCheck("unsupported", reason, rest=claim)
    result = _Check(claim, claimed, sources, question, calculations, setting or Setting()).run()
    return replace(result, rest=claim) if result.failed else result


class _Check:
    def __init__(
        self,
        claim: str,
        claimed: list[Mention],
        sources: Sequence[Source],
        question: str,
        calculations: Sequence[tuple[str, str]],
        setting: Setting,
    ) -> None:
        self.claim, self.claimed, self.question, self.answer = claim, claimed, question, setting.answer or claim
        self.stated = [mention for source in sources for mention in mentions_of(source)]
        self.asked = askers_figures(question)[:MOST_FIGURES]
        today = setting.today or clock.today()
        self.calendar = Calendar(today, self.asked, question)
        known = [*sources, *(source for source in setting.found if source not in sources)]
        self.asker = Asker(question, [*self.asked, *self.calendar.service], known)
        self.given = [*self.asked, *self.stated, *self.calendar.given]
        worked = derive.calculated(calculations, self.given, today)
        self.calculated = [done for done in worked if not done.fault]
        self.unfounded = [done for done in worked if done.fault]
        self.sums: list[Sum] = []
        self.evidence: list[Mention] = []
        self.edits: list[Edit] = []
        self.facts: list[str] = []
        self.rules: list[Mention] = []  # behind the facts

    def run(self) -> FigureCheck:
        shown_sums = list(derive.sums_in(self.claim, [m.figure for m in self.claimed]))
        if verdict := self._working(shown_sums):
            return verdict
        worked = {figure for done in shown_sums for figure in (*done.operands, done.result)}
        faults = [fault for m in self.claimed if m.figure not in worked and (fault := self._figure(m))]
        if faults:
            fault = next((f for f in faults if f.status == "contradicted"), faults[0])
            return fault if len(faults) == 1 else replace(fault, correction="")
        result = FigureCheck("none", rest=_edited(self.claim, self.edits))
        if self.evidence:
            result.status, result.reason = "match", "The figures agree with the source."
            result.source, result.quote = self.evidence[0].source, self.evidence[0].sentence
        if self.sums:
            result.status, result.reason = "derived", "The arithmetic holds, and its inputs are given."
            result.working = "; ".join(dict.fromkeys(line for done in self.sums for line in done.whole_working))
            result.inputs = list({(i.figure, i.source): i for done in self.sums for i in done.inputs}.values())
            if cited := next((i for i in result.inputs if i.source is not None), None):
                result.source, result.quote = cited.source, cited.quote
            if shown_sums and self._only_arithmetic(shown_sums):
                result.status = "arithmetic"
        if self.facts:
            result.facts = list(dict.fromkeys(self.facts))
            rules = list(dict.fromkeys(m.sentence for m in self.rules))
            result.rules = rules if all(m.sentence in rules for m in self.evidence) else []
        return result

    def _working(self, sums: list[Sum]) -> FigureCheck | None:
        for done in sums:
            if not done.holds:
                correction = _edited(self.claim, [(*done.result.number, shown(done.value))] * any(done.result.number))
                reason = f"The arithmetic is wrong: {done.working}, not {done.result.text}."
                return FigureCheck("contradicted", reason, correction=correction, working=done.working)
        if sums and self._only_arithmetic(sums) and not any(map(self._states_an_amount, sums)):
            return FigureCheck("arithmetic", "The arithmetic holds.", working="; ".join(s.working for s in sums))
        for done in sums:
            claimed = next(m for m in self.claimed if m.figure is done.result)
            due = self.asker.due(claimed, self.stated)
            if due and due.done and due.is_(done.result):  # its working may use a 2 or a 5 that no source states
                self.edits.append((*done.span, ""))
                self._follows(due.done, due)
                continue
            done = traced(done, self.given, [*self.sums, *self.calculated, *([due.done] if due and due.done else [])])
            if done.fault:
                return FigureCheck("unsupported", done.fault, working=done.working)
            if not derive.unit_follows(done.result, done):
                reason = f"The sum {done.working} is not in the unit of “{done.result.text}”."
                return FigureCheck("unsupported", reason, working=done.working)
            if fault := self._accept(claimed, done, due):
                return fault
            self.edits.append((*done.span, ""))
        return None

    def _only_arithmetic(self, sums: list[Sum]) -> bool:
        worked = {figure for done in sums for figure in (*done.operands, done.result)}
        left = _edited(self.claim, [(figure.start, figure.end, " ") for figure in worked])
        return not any(map(str.isalnum, SUM_WORDS.sub("", plain_text(CITATION.sub("", left)))))

    def _states_an_amount(self, done: Sum) -> bool:
        """In reply to a question, or with a unit that no operand has, "25 days" is more than arithmetic."""
        units = {measure(operand) for operand in done.operands} - {""}
        result = {measure(done.result)} - {""}
        return bool(result - units or (self.question and units))

    def _accept(self, claimed: Mention, done: Sum, due: Due | None) -> FigureCheck | None:
        if share := self.asker.is_not_in(done, claimed):
            reason = f"The source gives “{share.figure.text}” to other staff than the person who asks."
            return FigureCheck("unsupported", reason, share.source, share.sentence, working=done.working)
        then_capped = due and any(due.is_(m.figure) for m in claimed.row if m.figure.start > claimed.figure.start)
        if (cap := ceiling(claimed, done)) and not then_capped:
            reason = f"The source says “{cap.phrase}”, and “{claimed.figure.text}” is more than that."
            return FigureCheck("contradicted", reason, cap.source, cap.sentence, working=done.working)
        if due and due.is_worked_otherwise(done, claimed) and self._promises(claimed, due):
            return _not_due(claimed, due)
        self.sums.append(done)
        self.edits.append(_neutral(claimed.figure))
        return None

    def _follows(self, done: Sum, due: Due | None = None, fact: str = "") -> None:
        """Accept what was worked out here. A model that reads the claim is told of it."""
        self.sums.append(done)
        self.rules += done.used
        self.facts.append(due.fact if due else fact)

    def _by_the_calendar(self, claimed: Mention, is_stated: bool) -> bool:
        text, today = claimed.figure.text, self.calendar.today
        if self.calendar.is_today(claimed):
            self._follows(
                Sum(today.figure, today.figure.text, today.figure.value, used=[today]), fact=f"Today is {text}."
            )
        elif done := self.calendar.time_between(claimed):
            fact = f"You have {text} of service." if is_start_date(done.used[0]) else f"That is {text} from today."
            self._follows(done, fact=fact)
        elif not is_stated and (done := self.calendar.deadline(claimed, self.stated)):
            self._follows(done, fact=f"The {done.used[-1].figure.text} end on {text}.")
            self.rules.append(replace(today, sentence=self.question))  # it names the day that is wanted
        else:
            return False
        return True

    def _promises(self, claimed: Mention, due: Due) -> bool:
        """Whether the claim gives the figure as what the asker gets, so that only the amount due is right."""
        figure = claimed.figure
        if not (due.certain and is_promise(claimed) and in_unit_of(figure, due.base.figure)) or figure.vague:
            return False
        if align.is_denied(claimed) or any(figure.same_as(m.figure) for m in (*self.asked, *due.rules)):
            return False
        return figure.bound in ("", due.base.figure.bound) and not due.is_told_in(self.answer, claimed)

    def _figure(self, claimed: Mention) -> FigureCheck | None:
        """The fault in one figure, if it has one."""
        figure = claimed.figure
        matches = [m for m in self.stated if align.agrees(claimed, m)]
        rivals = align.rivals_of(claimed, self.stated)
        if self._by_the_calendar(claimed, bool(matches)):
            return None
        if due := self.asker.due(claimed, self.stated):
            if done := due.giving(claimed):
                self._follows(done, due)
                return None
            if matches and self._promises(claimed, due):
                return _not_due(claimed, due)
        if not matches and len(claimed.row) > 1 and self.asker.is_time_worked(figure):
            return None
        if not matches and (align.is_denied(claimed) or align.is_askers(claimed, self.asked, rivals)):
            self.edits.append(_neutral(figure))
            return None
        fault = None
        if matches:
            decided, rival = align.right_tier(matches, rivals, self._cases(claimed))
            exempt = figure.vague or align.is_denied(claimed) or align.is_askers(claimed, self.asked, rivals)
            if not decided and not exempt:
                rival = align.better_fit(claimed, matches, rivals)
            if not rival:
                match = max(matches, key=claimed.fit)
                self.facts += [f"You have {m.figure.value} years of service." for m in self.calendar.service if decided]
                self.evidence += [match] * (not figure.vague or bool(figure.per))
                if figure.kind == "time" and figure.same_as(match.figure):  # a small model cannot read 17:30 as 5:30 pm
                    self.edits.append((figure.start, figure.end, match.figure.text))
                return None
            fault = self._contradicted(claimed, rival, clear=True, elsewhere=True)
        done = derive.from_calculation(figure, self.calculated)
        if not done and not figure.vague and not fault:
            done = due.carried_on(claimed, self.asked) if due and due.certain else None
            done = done or derive.one_step(
                claimed, [m for m in self.stated if not (due and due.replaces(m))], self.asked
            )
            done = done or derive.part_of(claimed, [*self.sums, *self.calculated], self.given)
        if done:
            return self._accept(claimed, done, due)
        if fault:
            return fault
        if due and due.done and self._promises(claimed, due):
            return _not_due(claimed, due)
        if served := self.asker.other_service(claimed):
            return FigureCheck("contradicted", f"The question gives {served.figure.text}, not “{figure.text}”.")
        if limit := align.limit_exceeded(claimed, self.stated):
            self.evidence.append(limit)
            self.edits.append((figure.start, figure.end, f"more than {limit.figure.text}"))
            return None
        if limit := align.example_of(claimed, self.stated):
            self.evidence.append(limit)
            applies = limit.figure.covers(figure) and limit.figure.high is None
            self.edits.append((*figure.phrase, limit.phrase) if applies else _neutral(figure))
            return None
        fault = self._missing(claimed, rivals)
        if fault and (done := derive.from_calculation(figure, self.unfounded)):
            return replace(fault, reason=done.fault, correction="", working=done.working)
        return fault

    def _cases(self, claimed: Mention) -> list[Figure]:
        """The figures that may say which tier is meant."""
        own = (*self.asked, *self.calendar.service)
        return [m.figure for m in (*self.claimed, *own) if m is not claimed and not m.figure.vague]

    def _missing(self, claimed: Mention, rivals: list[Mention]) -> FigureCheck | None:
        figure = claimed.figure
        unclaimed = [m for m in rivals if not any(align.agrees(other, m) for other in self.claimed)]
        rivals = unclaimed or rivals
        if figure.vague:
            # "A day" is a figure only where it is a limit, and "monthly" where the source has another frequency.
            rivals = [m for m in rivals if claimed.fit(m) >= 2 and (m.figure.per if figure.per else figure.is_limit)]
            if not rivals or (figure.per and any(m.figure.per == figure.per for m in self.stated)):
                return None
        if figure.kind in ("count", "ordinal"):
            rivals = [m for m in rivals if not m.figure.vague or (figure.kind == "count" and claimed.fit(m))]
            rivals = [] if figure.is_bare and not unclaimed else rivals  # "the two of you" stands for none of them
            if not rivals and figure.kind == "count" and figure.text[0].isalpha() and figure.value <= LONGEST_LIST:
                return None  # "three kinds of leave" may count a list
        if not rivals:
            return FigureCheck("unsupported", f"No source gives “{claimed.phrase}”.")
        best = rivals[0]
        others = [m for m in rivals if not m.figure.same_as(best.figure) and m.figure.unit == best.figure.unit]
        clear = all(claimed.fit(best) - claimed.fit(m) >= CLEAR_LEAD for m in others)
        clear = clear and (len(rivals) == 1 or claimed.fit(best) > 1)  # more in common than the unit
        if tier := align.right_tier([], rivals, self._cases(claimed))[1]:
            best, clear = tier, True
        if not claimed.fit(best) and others and not tier:
            return FigureCheck("unsupported", f"No source gives “{claimed.phrase}”.")
        return self._contradicted(claimed, best, clear and bool(unclaimed))  # or it would say one figure twice

    def _contradicted(self, claimed: Mention, stated: Mention, clear: bool, elsewhere: bool = False) -> FigureCheck:
        reason = f"The source says “{stated.phrase}”, not “{claimed.phrase}”."
        if elsewhere:
            reason = f"The source gives “{claimed.figure.text}” for something else. For this it says “{stated.phrase}”."
        correction = _corrected(claimed, stated) if clear else ""
        return FigureCheck("contradicted", reason, stated.source, stated.sentence, correction)


def _not_due(claimed: Mention, due: Due) -> FigureCheck:
    rule = due.rules[-1] if due.rules else due.base
    if not due.done:
        reason = f"“{claimed.figure.text}” is not what this person gets: theirs is in proportion to the time they work."
        return FigureCheck("unsupported", reason, rule.source, rule.sentence)
    working = "; ".join(due.done.whole_working)
    reason = f"For this person the rules give {working}, not “{claimed.figure.text}”."
    correction = _edited(claimed.sentence, [(*claimed.figure.number, shown(due.done.value))])
    is_clear = len(claimed.row) == 1 and any(claimed.figure.number)
    return FigureCheck("contradicted", reason, rule.source, rule.sentence, correction if is_clear else "", working)


def _corrected(claimed: Mention, stated: Mention) -> str:
    """Changes as little as puts it right: the number, else the unit too, else the whole phrase."""
    wrong, right = claimed.figure, stated.figure
    choices = [(wrong.number, right.number), ((wrong.start, wrong.end), (right.start, right.end))]
    if wrong.kind == "duration" and 1 in (wrong.value, right.value):  # "day" and "days"
        del choices[0]
    for old, new in (*choices, (wrong.phrase, right.phrase)):
        words = stated.sentence[slice(*new)]
        if old[0] and words[:1].isupper() and right.kind not in ("date", "weekday", "money"):
            words = words[0].lower() + words[1:]
        text = claimed.sentence[: old[0]] + words + claimed.sentence[old[1] :]
        changed = [m for m in mentions_in(text) if m.figure.end > old[0] and m.figure.start < old[0] + len(words)]
        if any(old) and len(changed) == 1 and align.agrees(changed[0], stated):
            return "" if changed[0].figure.is_bare and not right.is_bare else text  # the unit was in a label
    return ""


def _neutral(figure: Figure) -> Edit:
    if figure.kind in ("count", "duration") and any(figure.number):
        return (*figure.number, "some")
    words = {"money": "an amount", "percent": "a share", "date": "a certain date", "weekday": "a certain day"}
    return figure.start, figure.end, words.get(figure.kind, "some time")


def _edited(text: str, edits: list[Edit]) -> str:
    pieces, at = [], 0
    for start, end, words in sorted(edits):
        if start >= at:
            pieces += [text[at:start], words]
            at = end
    return "".join([*pieces, text[at:]]).replace(" ()", "")
