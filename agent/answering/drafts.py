"""Mend a model's draft by what its check showed."""

import re
from collections.abc import Sequence

from agent.answering.observe import header_of
from agent.checking.split import Statement, split_answer
from agent.records import CITATION, Claim, Source

_OPENING_CITATIONS = re.compile(rf"\A(?:{CITATION.pattern}[\s.:-]*)+")
_CLOSING = " .!;:|*"  # a citation goes before these


def without_headers(draft: str, sources: Sequence[Source]) -> str:
    """A small model cites by copying the line above a passage, which would then be checked as a claim."""
    for source in sorted(sources, key=lambda source: -len(source.heading)):
        draft = draft.replace(header_of(source), f"[{source.n}]")
    return _OPENING_CITATIONS.sub("", draft) if any(map(str.isalpha, draft)) else draft


def with_citations(draft: str, claims: Sequence[Claim]) -> tuple[str, list[Claim]]:
    """Each supported claim that cites nothing gets the sources that supported it."""
    return _rewritten(draft, claims, {i: _cited(each, claim) for i, (each, claim) in _paired(draft, claims)})


def without_failed(draft: str, claims: Sequence[Claim]) -> tuple[str, list[Claim]]:
    """A sentence that leans on a failed one goes with it. One that shared its citation gets its own."""
    texts: dict[int, str] = {}
    for i, (statement, claim) in _paired(draft, claims):
        goes = claim.failed or (statement.before and not texts.get(i - 1))
        texts[i] = "" if goes else _cited(Statement(statement.text, _own_cites(statement)), claim)
    return _rewritten(draft, claims, texts) if texts else ("", [])


def _paired(draft: str, claims: Sequence[Claim]) -> list[tuple[int, tuple[Statement, Claim]]]:
    statements = split_answer(draft)
    same = [each.text for each in statements] == [claim.text for claim in claims]
    return list(enumerate(zip(statements, claims, strict=True))) if same else []


def _own_cites(statement: Statement) -> tuple[int, ...]:
    return tuple(n for n in statement.cites if f"[{n}]" in statement.text)


def _cited(statement: Statement, claim: Claim) -> str:
    numbers = dict.fromkeys(filter(None, [claim.source, *(given.source for given in claim.inputs)]))
    if statement.cites or claim.verdict != "supported" or not numbers:
        return statement.text
    words = statement.text.rstrip(_CLOSING)
    return f"{words} {''.join(f'[{n}]' for n in numbers)}{statement.text[len(words) :]}"


def _rewritten(draft: str, claims: Sequence[Claim], texts: dict[int, str]) -> tuple[str, list[Claim]]:
    """`texts` has each statement's new wording, by its place. One that is empty goes, with its bullet."""
    for i, statement in reversed(list(enumerate(split_answer(draft))) if texts else []):
        before, after = draft[: statement.start], draft[statement.start + len(statement.text) :]
        if texts[i]:
            draft = before + texts[i] + after
        elif after.partition("\n")[0].strip() or any(map(str.isalpha, before.rpartition("\n")[2])):
            draft = before + after.lstrip(" ")
        else:
            draft = before[: before.rfind("\n") + 1] + after.partition("\n")[2]
    changed = [claim.model_copy(update={"text": texts.get(i, claim.text)}) for i, claim in enumerate(claims)]
    return draft.strip(), [claim for claim in changed if claim.text]
