"""Check a reply that HR is about to send against the handbook."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.checking.distortion import other_subject, repeats_a_clause
from agent.checking.evidence import coverage, subject_words
from agent.checking.figures.personal import PersonsCase
from agent.checking.judge import Checked
from agent.checking.letter import Letter, Point, read_letter
from agent.checking.split import Statement
from agent.checking.verifier import Verifier
from agent.errors import InputError
from agent.handbook.handbook import Handbook
from agent.language.figures import figures
from agent.language.voice import Voice
from agent.language.wording import storable
from agent.records import Claim, Source, as_source
from rag.documents import Passage
from rag.models import LocalModels

MAX_DRAFT_CHARS = 8000
WORST_FIRST = ("contradicted", "unsupported", "unchecked", "supported")
# The share of a claim's subject that a rule must have to correct it, with and without the reading model's assent.
SAME_RULE, SAME_RULE_UNREAD = 0.5, 0.75


@dataclass(frozen=True)
class DraftCheck:
    claims: list[Claim]
    sources: list[Source]
    corrected: str  # the draft with its wrong figures put right; empty if there are none
    notes: list[str]

    def to_json(self) -> dict[str, object]:
        worst = min(self.claims, key=lambda claim: WORST_FIRST.index(claim.verdict), default=Claim(text=""))
        return {
            "verdict": worst.verdict,
            "quote": worst.quote,
            "claims": [claim.model_dump() for claim in self.claims],
            "sources": [source.model_dump(exclude={"url"}) for source in self.sources],
            "corrected": self.corrected,
        }


def check_draft(text: str, handbook: Handbook, verifier: Verifier) -> DraftCheck:
    if len(text) > MAX_DRAFT_CHARS:
        raise InputError(
            f"The draft is too long: it has {len(text):,} characters and the limit is {MAX_DRAFT_CHARS:,}. "
            "Check it in parts."
        )
    text = storable(text)
    if not text.strip():
        raise InputError("The draft is empty. Paste the reply that you would like to check.")
    letter = read_letter(text, handbook, verifier.models)
    seen: dict[Passage, Source] = {}
    for passage in (passage for point in letter.points for passage in point.passages):
        seen.setdefault(passage, as_source(passage).model_copy(update={"n": len(seen) + 1}))
    pairs = [(point.statement, [seen[passage] for passage in point.passages]) for point in letter.points]
    checked = verifier.check_against(pairs, text)
    claims = []
    for claim, point, (_, sources) in zip(checked.claims, letter.points, pairs, strict=True):
        weighed = _weighed(claim, point, sources, letter, verifier.models)
        if claim.failed and not weighed.failed:  # its figures are the person's, so later sentences may build on them
            letter = replace(letter, remarks=[*letter.remarks, point.statement.reading])
        claims.append(_in_its_sentence(weighed, point))

    corrected = text
    for point, claim in reversed(list(zip(letter.points, claims, strict=True))):
        if claim.correction:
            start = point.whole.start
            corrected = corrected[:start] + claim.correction + corrected[start + len(claim.text) :]
    deciding = {claim.source for claim in claims}
    sources = [source.model_copy(update={"cited": source.n in deciding}) for source in seen.values()]
    return DraftCheck(claims, sources, "" if corrected == text else corrected, checked.notes)


def check_claim(claim: str, evidence: str, verifier: Verifier) -> Checked:
    claim, evidence = storable(claim).strip(), storable(evidence).strip()
    return verifier.check_against([(Statement(claim), [Source(n=1, text=evidence)] if evidence else [])])


def _weighed(claim: Claim, point: Point, sources: Sequence[Source], letter: Letter, models: LocalModels) -> Claim:
    """A failed claim, seen again as part of a letter to one person."""
    say, reading = Voice(letter.text, "draft"), point.statement.reading
    if not claim.failed:
        return claim
    denied = claim.verdict == "contradicted" and not figures(reading)  # by the reading model, so a rule speaks of it

    def unchecked(reason: str, **more: object) -> Claim:
        return claim.model_copy(update={"verdict": "unchecked", "reason": say(reason), "correction": "", **more})

    rule = next((source for source in sources if source.n == claim.source), None)
    may_be_theirs = "you have " in reading.lower() or (point.doubtful and "your " in reading.lower())
    for source in sources:
        if source not in (rule, sources[0]) or other_subject(reading, source, ""):
            continue
        if subject_words(reading) and not coverage(reading, f"{source.heading} {source.text}"):
            continue
        case = PersonsCase(reading, source, letter.text, letter.remarks)
        shown = {"source": source.n, "quote": claim.quote if source is rule else ""}
        if working := case.working():
            return unchecked("follows", working=working, **shown)
        if case.may_follow() or (may_be_theirs and case.may_be_a_balance()):
            return unchecked("depends", **shown)
    if point.doubtful and not point.spoken_of and not denied:
        return unchecked("not_policy", source=None, quote="")
    if _rests_on_a_remark(point, denied) or (claim.source is None and _names_their_day(reading)):
        return unchecked("depends")
    if not denied and not figures(reading) and repeats_a_clause(reading, claim.quote):
        return unchecked("depends")  # the rest of that sentence says whom it is for
    if denied or claim.verdict != "contradicted" or rule is None:
        return claim
    case = PersonsCase(reading, rule, letter.text, letter.remarks)
    if case.differs_only_in_dates() and coverage(reading, claim.quote) < SAME_RULE and subject_words(reading):
        return unchecked("depends", source=None, quote="")  # the rule's date is for something else
    share = coverage(reading, f"{rule.heading} {claim.quote}")
    if other_subject(reading, rule, claim.quote) or (not share and subject_words(reading)):
        return Claim(text=claim.text, verdict="unsupported", reason=say("no_rule"))
    settled = case.is_settled_by(claim.quote)
    if claim.correction and not (settled and _correction_holds(claim, point, rule, share, models)):
        return claim.model_copy(update={"correction": ""})
    return claim


def _rests_on_a_remark(point: Point, denied: bool) -> bool:
    """As in "It cost 800 baht, so you may keep it", where the remark has the amount or the subject."""
    amounts = any(figure.kind in ("money", "duration") and not figure.vague for figure in figures(point.whole.reading))
    rest = point.statement.reading
    leans = len(rest) < len(point.whole.reading) and len(subject_words(rest)) < 3
    return (leans or (amounts and not denied)) and not figures(rest)


def _names_their_day(reading: str) -> bool:
    """For a day that no rule gives, as in "Get your manager's approval for Saturday"."""
    kinds = {figure.kind for figure in figures(reading) if not figure.vague}
    return bool(kinds) and kinds <= {"date", "weekday"} and "you" in reading.lower()


def _correction_holds(claim: Claim, point: Point, rule: Source, share: float, models: LocalModels) -> bool:
    """The corrected words must pass against that rule alone. If nothing can read them, they must be its words."""
    corrected = replace(point.statement, text=claim.correction)
    again = Verifier(models, None).check_against([(corrected, [rule])], claim.correction).claims[0]
    return not again.failed and share >= (SAME_RULE if again.verdict == "supported" else SAME_RULE_UNREAD)


def _in_its_sentence(claim: Claim, point: Point) -> Claim:
    before = point.statement.start - point.whole.start
    text = point.whole.text
    correction = claim.correction and text[:before] + claim.correction + text[before + len(point.statement.text) :]
    return claim.model_copy(update={"text": text, "correction": correction})
