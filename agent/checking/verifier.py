"""Check each claim, cheapest means first: code, then the local model, then one call to the chat model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from agent.checking.attribution import best_sentence
from agent.checking.distortion import OPPOSITE, borrowed_rule, distortion
from agent.checking.evidence import (
    about_company_policy,
    coverage,
    general_rules,
    ranked_sentences,
    window,
    word_for_word,
)
from agent.checking.figures import FigureCheck, Setting, check_figures
from agent.checking.figures.align import TURNING
from agent.checking.figures.question import SERVICE
from agent.checking.judge import Checked, OpenClaim, judge
from agent.checking.letter import may_be_a_remark
from agent.checking.split import Statement, split_answer
from agent.checking.subject import Subjects
from agent.language.figures.mentions import mentions_in
from agent.llm import entailment
from agent.llm.base import ChatModel
from agent.records import Claim, Source, Verdict
from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import LARGE_READER
from rag.tokens import terms

if TYPE_CHECKING:
    from rag.models.runtime import Reader

MOST_CLAUSES = 4  # each costs a reading
NO_READER = "The local reading model is not available to check the meaning."
OTHER_MATTER = "The source says this of something else than what was asked about."
Calculations = Sequence[tuple[str, str]]


@dataclass
class _Check:
    """One claim on its way through the checks."""

    statement: Statement
    sources: Sequence[Source]
    claim: Claim
    reading: str = ""  # what the local model is to weigh
    given: str = ""  # what it may take for granted besides the sources
    letter: str = ""  # the draft that it stands in
    nearest: tuple[Source, str] | None = None  # the sentence that shares most words with it
    figures_agree: bool = False
    facts: Sequence[str] = ()  # what code has worked out by applying a rule, with its conditions, to the asker
    attributed: bool = False  # it cites nothing, and its source was found for it
    needs_reading: bool = True
    settled: bool = False

    def mark(self, verdict: Verdict, reason: str, settled: bool = True) -> "_Check":
        self.claim.verdict, self.claim.reason, self.settled = verdict, reason, settled
        return self

    def point_to(self, source: Source, quote: str) -> None:
        self.claim.source, self.claim.quote = source.n or None, quote

    @property
    def source(self) -> Source | None:
        return next((source for source in self.sources if source.n == self.claim.source), None)

    @property
    def has_failed_for_good(self) -> bool:
        return self.settled and self.claim.failed

    @property
    def gives_an_amount(self) -> bool:
        return any(not mention.figure.vague for mention in mentions_in(self.statement.reading))

    def other_subject(self) -> str:
        return borrowed_rule(self.statement.reading, self.source, self.claim.quote) if self.source else ""

    def is_distorted(self, question: str) -> bool:
        """Marks it if so. The writer of a letter may know that its reader meets a condition."""
        reading = self.statement.reading
        context = f"{question} {self.statement.before} {self.letter.replace(self.statement.text, '')}"
        # Another passage's condition is not this claim's, however alike their words.
        sources = [self.source] if self.attributed and self.source else self.sources
        if doubt := distortion(reading, sources, context, conditions=not self.facts):
            excused = self.letter and not distortion(reading, self.sources, context, conditions=False)
            self.mark("unchecked" if excused else "unsupported", doubt, False)
        return bool(doubt)


class Verifier:
    def __init__(self, models: LocalModels, chat_model: ChatModel | None) -> None:
        self.models = models
        self._chat_model = chat_model

    def check(
        self,
        answer: str,
        sources: Sequence[Source],
        question: str = "",
        calculations: Calculations = (),
        tool_results: Sequence[str] = (),
        statements: Sequence[Statement] = (),
        today: date | None = None,
    ) -> Checked:
        """`calculations` holds each input and result of the calculator. `statements` replace the answer's own."""
        tools = [Source(text=result) for result in tool_results if result.strip()]
        statements = statements or split_answer(answer)
        setting = Setting(today, answer, [source for source in sources if source.kind == "handbook"])
        checks = [_cited(each, setting, sources, tools, question, calculations) for each in statements]
        for check in checks:
            if not (check.settled or check.statement.cites or check.claim.inputs) and len(check.sources) > 1:
                self._attribute(check, question)
        return self._finish(checks, question)

    def check_against(self, pairs: Sequence[tuple[Statement, Sequence[Source]]], letter: str = "") -> Checked:
        """For statements whose evidence the caller has chosen. The `letter` that they are in may supply a condition."""
        checks = [_by_code(statement, sources) for statement, sources in pairs]
        for check in checks if letter else []:
            check.letter = letter
            if check.statement.before:  # it has a verdict of its own, or is a fact about the person
                check.reading, check.given = check.statement.reading, check.statement.before
        return self._finish(checks, "")

    def _attribute(self, check: _Check, question: str) -> None:
        """Of several passages, the one that an uncited claim rests on."""
        if found := best_sentence(check.statement, check.sources, question, self.models):
            check.point_to(*found)
            check.nearest, check.attributed = None, True

    def _finish(self, checks: list[_Check], question: str) -> Checked:
        self._by_local_model([check for check in checks if not check.settled], question)
        if question:
            self._by_subject(checks, question)
        still_open = [check for check in checks if not check.settled]
        if not still_open or self._chat_model is None:
            return Checked([check.claim for check in checks])
        cases = [
            OpenClaim(c.claim, f"{c.statement.before} {c.statement.reading}".strip(), c.sources) for c in still_open
        ]
        judgement = judge(self._chat_model, cases, question)
        for check, claim in zip(still_open, judgement.claims, strict=True):
            check.claim = claim
        return Checked([check.claim for check in checks], judgement.calls, judgement.notes)

    def _by_local_model(self, checks: list[_Check], question: str) -> None:
        reader = (self.models.loaded(LARGE_READER) or self.models.reader()) if checks else None
        readable: list[tuple[_Check, entailment.Query]] = []
        for check in checks:
            evidence = f"{window(check.reading, check.sources)}\n{check.given}".strip()
            if doubt := check.other_subject():  # final: the model that mixed the two up would vouch for it
                check.mark("unsupported", doubt)
            elif not check.needs_reading:
                if not check.is_distorted(question):
                    check.mark("supported", "It follows from the given figures.")
            elif not (is_english(check.reading) and is_english(evidence)):
                check.mark("unchecked", "The local reading model reads only English." if reader else NO_READER, False)
            elif reader is None:
                if not check.is_distorted(question):
                    check.mark("unchecked", NO_READER, False)
            elif len(check.reading) > entailment.LONGEST_CLAIM:
                check.mark("unchecked", "This is too long for the local reading model.", False)
            else:
                readable.append(
                    (check, entailment.Query(evidence, check.reading, question and check.statement.yes_or_no))
                )
        if reader is None:
            return
        bearings = entailment.bearings(reader, [query for _, query in readable])
        for (check, query), bearing in zip(readable, bearings, strict=True):
            if bearing.borne_out >= entailment.SURE or self._is_in_askers_words(check, question):
                if not check.is_distorted(question):
                    check.mark("supported", "The source says this in other words.")
                    if check.nearest:
                        check.point_to(*check.nearest)
            elif check.letter and self._may_be_loose_wording(check, query.evidence, bearing, reader):
                if not check.is_distorted(question):
                    check.mark("unchecked", "The source says something like this, but the wording is in doubt.", False)
            elif check.letter and bearing.denied >= entailment.DENIED and coverage(check.reading, query.evidence):
                check.mark("contradicted", OPPOSITE, False)
            else:
                doubt = distortion(check.statement.reading, check.sources, question, conditions=not check.letter)
                check.mark("unsupported", doubt or "The source does not seem to say this.", False)

    def _by_subject(self, checks: list[_Check], question: str) -> None:
        """The first amount is the answer to the question. Later ones may be asides, and stand or fall with it."""
        amounts = [check for check in checks if check.source and check.gives_an_amount]
        if not amounts or amounts[0].has_failed_for_good or not (source := amounts[0].source):
            return
        first = amounts[0]
        if any(check.source not in (source, None) for check in checks[: checks.index(first)]):
            return
        told = " ".join(check.statement.reading for check in checks[: checks.index(first) + 1])
        if self._subjects(question).differ(first.statement.reading, told, source, first.claim.quote, first.facts):
            for check in amounts:
                if check.source is source and not check.has_failed_for_good:
                    check.mark("unsupported", OTHER_MATTER)

    def _subjects(self, question: str) -> Subjects:
        large = self.models.loaded(LARGE_READER)
        return Subjects(question, large or self.models.reader(), bool(large))

    def _is_in_askers_words(self, check: _Check, question: str) -> bool:
        if not (question and check.figures_agree and check.source):
            return False
        return self._subjects(question).are_one(check.statement.reading, check.source, check.claim.quote)

    def _may_be_loose_wording(self, check: _Check, evidence: str, whole: entailment.Bearing, reader: "Reader") -> bool:
        """A letter applies a rule to its reader and adds remarks, so no source says the whole of such a sentence."""
        if whole.leans_to_yes:
            return True
        is_small = reader is not self.models.loaded(LARGE_READER)  # it doubts many a true paraphrase
        if is_small and check.figures_agree and whole.borne_out >= entailment.POSSIBLE:
            return whole.denied < entailment.DENIED
        parts = [clause.reading for clause in check.statement.clauses()]
        if whole.denied >= entailment.SURE or not 1 < len(parts) <= MOST_CLAUSES:
            return False
        bearings = entailment.bearings(reader, [entailment.Query(evidence, part) for part in parts])
        embedder = self.models.embedder()
        return any(bearing.leans_to_yes for bearing in bearings) and all(
            bearing.leans_to_yes or (bearing.denied < entailment.SURE and may_be_a_remark(part, embedder))
            for part, bearing in zip(parts, bearings, strict=True)
        )


def _cited(
    statement: Statement,
    setting: Setting,
    sources: Sequence[Source],
    tools: Sequence[Source],
    question: str,
    calculations: Calculations,
) -> _Check:
    """Check by code against what the statement cites, or against the handbook's sources if it cites nothing."""
    known, refused = {source.n: source for source in sources}, _Check(statement, [], Claim(text=statement.text))
    if missing := [n for n in statement.cites if n not in known]:
        return refused.mark("unsupported", f"It cites source {missing[0]}, which does not exist.")
    cited = [known[n] for n in statement.cites]
    handbook = [source for source in cited or sources if source.kind == "handbook"]
    if cited != handbook and cited:
        reading = f"{question if statement.bare else ''} {statement.before} {statement.lead_in} {statement.words}"
        if not about_company_policy(reading, setting.answer):
            return _by_code(statement, [*cited, *tools], question, calculations, setting)
        if not handbook:
            return refused.mark("unsupported", "This reads as company policy, which a web page cannot support.")
    return _by_code(statement, [*handbook, *tools], question, calculations, setting)


def _by_code(
    statement: Statement,
    sources: Sequence[Source],
    question: str = "",
    calculations: Calculations = (),
    setting: Setting | None = None,
) -> _Check:
    check = _Check(statement, sources, Claim(text=statement.text), statement.reading)
    if repeated := word_for_word(statement, sources):
        check.point_to(*repeated)
        return check.mark("supported", "The source says this word for word.")

    found = check_figures(statement.reading, sources, question, calculations, setting)
    claim = check.claim
    claim.working, claim.inputs = found.working, list(found.inputs)
    claim.source, claim.quote = found.source or None, found.quote
    if found.status in ("contradicted", "unsupported"):
        correction = found.correction
        if not correction and found.status == "contradicted":  # a special group's figure may have left it unclear
            general = check_figures(
                check.reading, general_rules(check.reading, sources), question, calculations, setting
            )
            correction = general.correction if general.quote == found.quote else ""
        claim.correction = statement.corrected(correction)
        return check.mark("contradicted" if found.status == "contradicted" else "unsupported", found.reason)
    if found.status == "arithmetic":
        return check.mark("supported", found.reason or "The arithmetic holds.")
    check.facts = found.facts
    if _only_reports_working(statement, sources, found):
        check.needs_reading = False
        return check
    if not sources:
        return check.mark("unsupported", "There is no source for this.")

    check.figures_agree = found.status == "match"
    if found.rest != check.reading:
        check.reading, check.given = found.rest, question[: entailment.LONGEST_CLAIM // 2]
    if found.facts:
        check.given = " ".join([question[: entailment.LONGEST_CLAIM // 2], *found.facts])
    if statement.yes_or_no and question:
        check.reading = question
    elif statement.bare and question:
        check.reading = f"The answer to “{question}” is: {check.reading}"
    elif statement.before:
        check.reading = f"{statement.before} {check.reading}"
    elif question and statement.opening:  # the reader would take "No, you get 2 days" to deny the 2 days
        check.reading = check.reading.partition(",")[2].strip() or check.reading
    if not claim.quote and (nearest := ranked_sentences(check.reading, sources)):
        check.nearest = nearest[0]
        if len(set(terms(check.reading)).intersection(terms(nearest[0][1]))) > 1:  # or it would only mislead
            check.point_to(*nearest[0])
    if found.status != "none" and _only_reports_tools(statement, sources, question, claim):
        return check.mark("supported", "Its figures come from a tool's result.")
    return check


def _only_reports_working(statement: Statement, sources: Sequence[Source], found: FigureCheck) -> bool:
    """Code has worked its figures out, and its other words are those of the rules used. A model cannot do the sum."""
    if not found.rules or TURNING.search(statement.reading.lower()):
        return False
    used = {each.source for each in found.inputs}
    known = [*found.rules, *(source.heading for source in sources if source.n in used), _REPORTING, _WORKING]
    figures = " ".join(mention.phrase for mention in mentions_in(statement.reading))
    return not set(terms(statement.reading)) - set(terms(" ".join([*known, figures]))) - SERVICE


def _only_reports_tools(statement: Statement, sources: Sequence[Source], question: str, claim: Claim) -> bool:
    """A tool's result may be a bare number, which gives a model nothing to read. The question says what it is."""
    results = [source.text for source in sources if not source.n]
    if not results or claim.source or any(each.source for each in claim.inputs):
        return False
    new = set(terms(statement.reading)) - set(terms(" ".join([question, *results, _REPORTING])))
    return not any(term.isalpha() for term in new)


_REPORTING = "worth total price cost value amount result currently now per comes equals altogether"
_WORKING = (
    "get receive entitled earn give make mean plus extra additional base reached cap maximum today date current year"
)
