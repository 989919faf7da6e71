"""Check a reply that HR is about to send against the handbook. It is never rewritten."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.checking.judges import SURE_REMARK, ReaderJudge, allowing_for_remark, remark_probabilities
from agent.checking.numbers import numerals, unknown_numbers, without_numerals
from agent.checking.statements import Statement, statements_in
from agent.checking.verifier import Evidence, Judge, Judgement, verify
from agent.errors import InputError
from agent.handbook.handbook import Handbook
from agent.handbook.sections import section_around
from agent.language.wording import storable
from agent.records import Claim, Source
from agent.request import require_short
from rag.documents import Passage

MAX_DRAFT_CHARS = 8000
WORST_FIRST = ("contradicted", "unsupported", "unchecked", "supported")
PASSAGES, SECTION_CHARS = 3, 3000
NEAR_THE_BEST = 0.8  # the share of the best passage's score that another must have
_NO_BRACKETS = str.maketrans("[]【】", "()()")  # a draft's brackets are not citations


@dataclass(frozen=True)
class DraftCheck:
    claims: list[Claim]
    sources: list[Source]
    skipped: list[str]  # the sentences and clauses that were taken to state no rule
    notes: list[str]

    @property
    def is_checked(self) -> bool:
        """Whether every part of the draft was checked and is supported."""
        return not self.skipped and {claim.verdict for claim in self.claims} == {"supported"}

    def to_json(self) -> dict[str, object]:
        worst = min(self.claims, key=lambda claim: WORST_FIRST.index(claim.verdict), default=Claim(text=""))
        return {
            "verdict": worst.verdict,
            "quote": worst.quote,
            "claims": [claim.model_dump() for claim in self.claims],
            "sources": [source.model_dump(mode="json", exclude={"url"}) for source in self.sources],
            "skipped": self.skipped,
            "corrected": "",
        }


def check_draft(text: str, handbook: Handbook, judge: Judge) -> DraftCheck:
    require_short(text, "draft", MAX_DRAFT_CHARS, "Check it in parts.")
    text = storable(text)
    if not text.strip():
        raise InputError("The draft is empty. Paste the reply that you would like to check.")
    sections, statements = _Sections(handbook), statements_in(text)
    if not isinstance(judge, ReaderJudge):
        # Code cannot tell the person's own numbers from the handbook's, and a chat model can.
        all_cited = [sections.cite(statement, statement.clauses, PASSAGES) for statement in statements]
        judgement = _verify(all_cited, text, Evidence(sections.sources, background=numerals(text)), judge)
        skipped = [each.text for each, claim in zip(statements, judgement.verdicts, strict=True) if not claim]
        return DraftCheck(judgement.claims, sections.sources, skipped, judgement.notes)

    claims, skipped, lead_ins = [], [], {statement.lead_in for statement in statements}
    for statement in statements:
        if statement.words in lead_ins and not numerals(statement.words):  # it is judged with each of its items
            continue
        of_whole, *of_clauses = remark_probabilities(statement, handbook.models)
        if (remark := min(of_whole, *of_clauses)) >= SURE_REMARK:
            skipped.append(statement.text)
            continue
        odds = dict(zip(statement.clauses, of_clauses, strict=True))
        asides = [clause for clause in odds if odds[clause] >= SURE_REMARK]
        rules = [clause for clause in statement.clauses if clause not in asides] or statement.clauses
        # The reader takes these as given. A figure after a rule may only continue its list, so it is checked.
        opening = statement.clauses[: statement.clauses.index(rules[0])]
        given = [clause for clause in asides if clause not in rules and (clause in opening or not numerals(clause))]
        skipped += given
        cited = sections.cite(statement, rules)
        # Its own sections alone, or another sentence's could vouch for a number.
        own = [source for source in sections.sources if source.n in cited.cites]
        [claim] = _verify([cited], text, Evidence(own, background=given), judge).claims
        known = [*given, *(source.text for source in own)]
        at_fault = [odds[clause] for clause in odds if unknown_numbers(clause, known)]
        if claim.verdict == "unsupported" and at_fault and numerals(" ".join(asides)):
            claim.verdict, claim.reason = "unchecked", f"{claim.reason} It may come from the person's own figures."
        claims.append(allowing_for_remark(claim, min(at_fault, default=remark)))
    return DraftCheck(claims, sections.sources, skipped, [])


def check_claim(claim: str, evidence: str, judge: Judge) -> Judgement:
    """Check a claim against the evidence that comes with it. The result always holds exactly one claim."""
    claim, evidence = storable(claim).strip(), storable(evidence).strip()
    if not evidence:
        return Judgement([Claim(text=claim, verdict="unsupported", reason="There is no evidence.")])
    judgement = _verify([Statement(claim)], claim, Evidence([Source(n=1, text=evidence)]), judge)
    no_claim = Claim(text=claim, reason="The judge found no claim in this.")
    return replace(judgement, verdicts=[judgement.verdicts[0] or no_claim])


def _verify(statements: Sequence[Statement], text: str, evidence: Evidence, judge: Judge) -> Judgement:
    plain = [replace(statement, text=statement.text.translate(_NO_BRACKETS)) for statement in statements]
    judgement = verify(plain, text, evidence, judge)
    for statement, claim in zip(statements, judgement.verdicts, strict=True):
        if claim:
            claim.text = statement.text
    return judgement


class _Sections:
    """Finds and numbers the sections that a draft's statements are about, taking the statements in order."""

    def __init__(self, handbook: Handbook) -> None:
        self.sources: list[Source] = []
        self._handbook = handbook
        self._before = ""

    def cite(self, statement: Statement, clauses: Sequence[str], at_least: int = 1) -> Statement:
        """Return the statement, citing the best sections for it and for each of these clauses."""
        queries = [f"{statement.lead_in} {words}" for words in dict.fromkeys([statement.words, *clauses])]
        passages = [passage for query in queries for passage in self._best(query, at_least)]
        self._before = queries[0]
        return replace(statement, cites=tuple(dict.fromkeys(map(self._number, passages))))

    def _best(self, query: str, at_least: int) -> list[Passage]:
        # Without its numbers, or a wrong one would lead to a section that has it.
        hits = self._handbook.search(without_numerals(query), PASSAGES)
        best = {hit.passage.label: hit.score for hit in reversed(hits)}  # a draft may be for any office
        near = [hit for hit in hits if hit.score >= NEAR_THE_BEST * best[hit.passage.label]]
        passages = [hit.passage for hit in [*hits[:at_least], *near]]
        if self._before and (not hits or (hits[0].relevance or 0) < 0):  # "It is paid." leans on the sentence before
            passages += [hit.passage for hit in self._handbook.search(without_numerals(f"{self._before} {query}"), 1)]
        return passages

    def _number(self, passage: Passage) -> int:
        section = section_around(passage, self._handbook, SECTION_CHARS)
        for known in self.sources:
            if (known.file, known.heading) == (section.file, section.heading) and passage.text in known.plain:
                return known.n
        self.sources.append(section.model_copy(update={"n": len(self.sources) + 1}))
        return len(self.sources)
