"""Check a reply that HR is about to send against the handbook."""

from dataclasses import dataclass, replace

from agent.checking.evidence import Checked, Evidence, Judge
from agent.checking.statements import Statement, statements_in
from agent.checking.verifier import verify
from agent.errors import InputError
from agent.handbook.handbook import Handbook
from agent.language.classifier import probabilities
from agent.language.wording import storable
from agent.records import Claim, Source, as_source

MAX_DRAFT_CHARS = 8000
WORST_FIRST = ("contradicted", "unsupported", "unchecked", "supported")
PASSAGES = 3


@dataclass(frozen=True)
class DraftCheck:
    claims: list[Claim]
    sources: list[Source]
    skipped: list[str]  # the parts that were not checked
    notes: list[str]

    def to_json(self) -> dict[str, object]:
        worst = min(self.claims, key=lambda claim: WORST_FIRST.index(claim.verdict), default=Claim(text=""))
        return {
            "verdict": worst.verdict,
            "quote": worst.quote,
            "claims": [claim.model_dump() for claim in self.claims],
            "sources": [source.model_dump(exclude={"url"}) for source in self.sources],
            "skipped": self.skipped,
            "corrected": "",
        }


def check_draft(text: str, handbook: Handbook, judge: Judge) -> DraftCheck:
    if len(text) > MAX_DRAFT_CHARS:
        raise InputError(
            f"The draft is too long: it has {len(text):,} characters and the limit is {MAX_DRAFT_CHARS:,}. "
            "Check it in parts."
        )
    text = storable(text)
    if not text.strip():
        raise InputError("The draft is empty. Paste the reply that you would like to check.")
    sources: dict[object, Source] = {}
    statements, skipped = [], []
    for statement in statements_in(text):
        if probabilities("statement", [statement.words], handbook.models)[0]["remark"] > 0.5:
            skipped.append(statement.text)
            continue
        hits = handbook.search(statement.words, PASSAGES)
        for hit in hits:
            sources.setdefault(hit.passage, as_source(hit.passage).model_copy(update={"n": len(sources) + 1}))
        statements.append(replace(statement, cites=tuple(sources[hit.passage].n for hit in hits)))
    checked = verify(statements, text, Evidence(list(sources.values())), judge)
    return DraftCheck(checked.claims, list(sources.values()), skipped + checked.skipped, checked.notes)


def check_claim(claim: str, evidence: str, judge: Judge) -> Checked:
    claim, evidence = storable(claim).strip(), storable(evidence).strip()
    return verify([Statement(claim)], claim, Evidence([Source(n=1, text=evidence)] if evidence else []), judge)
