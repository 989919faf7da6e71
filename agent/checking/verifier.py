"""The two-part check: code settles what it can know for certain, and a judge reads the rest in one go."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agent.checking.evidence import Checked, Evidence, Judge, Judgement, nearest_sentences
from agent.checking.numbers import rounded, unknown_numbers
from agent.checking.statements import Statement
from agent.language.sentences import source_sentences
from agent.language.wording import folded, uncited, unmarked
from agent.records import CITATION, Claim, Source
from rag.documents import ADDRESS, without_addresses
from rag.tokens import words

WORD_FOR_WORD = "The source says this word for word."
_BRACKETED = re.compile(r"\[[^\[\]\n]{2,60}\](?!\()|【[^】\n]{0,60}】")


def verify(
    statements: Sequence[Statement], answer: str, evidence: Evidence, judge: Judge, stop_early: bool = False
) -> Checked:
    """Check each statement. With `stop_early`, no judge is asked once code has found a fault."""
    cited = evidence.cited_by(statements)
    claims: list[Claim | None] = [check_by_code(statement, evidence, cited) for statement in statements]
    undecided = [at for at, claim in enumerate(claims) if claim and claim.verdict == "unchecked"]
    judgement = Judgement([])
    if undecided and not (stop_early and any(claim and claim.failed for claim in claims)):
        judgement = judge.judge([statements[at] for at in undecided], answer, replace(evidence, sources=cited))
        for at, claim in zip(undecided, judgement.claims, strict=True):
            claims[at] = claim and claim.model_copy(update={"working": _sums_behind(statements[at], evidence)})
    skipped = [statement.text for statement, claim in zip(statements, claims, strict=True) if claim is None]
    return Checked([claim for claim in claims if claim], skipped, judgement.calls, judgement.notes)


def check_by_code(statement: Statement, evidence: Evidence, cited: Sequence[Source]) -> Claim:
    """Return a claim that is `unchecked` unless a citation or number is wrong, or it repeats its source."""
    if fault := _citation_fault(statement, evidence.sources):
        return Claim(text=statement.text, verdict="unsupported", reason=fault)
    own = [source for source in cited if source.n in statement.cites] or cited
    if repeated := _word_for_word(statement, own):
        return Claim(
            text=statement.text, verdict="supported", source=repeated[0].n, quote=repeated[1], reason=WORD_FOR_WORD
        )

    known = [f"{source.file}\n{source.heading}\n{source.effective} {source.expires}\n{source.text}" for source in cited]
    known += [evidence.message, *evidence.background, *evidence.sums, *evidence.tool_results]
    known += [rounded(each.rpartition(" = ")[2]) for each in evidence.sums]
    if unknown := unknown_numbers(statement.words, [*known, *([str(evidence.today)] if evidence.message else [])]):
        reason = f"The number {unknown[0]} is not in its sources" + (
            ", the conversation or a sum." if evidence.message else "."
        )
        claim = Claim(text=statement.text, verdict="unsupported", reason=reason)
        for source, sentence in nearest_sentences(f"{statement.lead_in} {statement.words}", own)[:1]:
            claim.source, claim.quote = source.n, sentence
        return claim
    if _repeats_a_tool(statement, evidence):
        return Claim(text=statement.text, verdict="supported", reason="It gives a tool's result in the asker's words.")
    return Claim(text=statement.text)


def _citation_fault(statement: Statement, sources: Sequence[Source]) -> str:
    if missing := [n for n in statement.cites if all(source.n != n for source in sources)]:
        return f"It cites source {missing[0]}, which does not exist."
    for bracketed in _BRACKETED.findall(CITATION.sub("", statement.text)):
        if not any(bracketed in source.text for source in sources):
            return f"“{bracketed}” is no citation. Cite a source by its number alone, in square brackets."
    return ""


def _word_for_word(statement: Statement, sources: Sequence[Source]) -> tuple[Source, str] | None:
    """Find the whole sentence that it repeats. A list's item says something else under another lead-in."""
    wanted = folded(without_addresses(statement.words))
    addresses = [found[0] for found in ADDRESS.finditer(statement.words)]
    for source in sources:
        lead_in = ""
        for sentence in source_sentences(source.text):
            item = unmarked(sentence)
            same_lead_in = folded(statement.lead_in) == folded(lead_in if item != sentence else "")
            # It may leave out a link's address, but not give another.
            same_links = all(address in item for address in addresses)
            if same_lead_in and same_links and folded(without_addresses(uncited(item))) == wanted:
                return source, item
            lead_in = sentence if sentence.endswith(":") else lead_in
    return None


def _repeats_a_tool(statement: Statement, evidence: Evidence) -> bool:
    """Whether it is the question's own words around the last result, where a program's tool gave the facts."""
    if statement.cites or not evidence.tool_results:
        return False
    result = [*evidence.tool_results, *evidence.sums][-1].rpartition(" = ")[2]
    added = set(words(statement.words.casefold())) - set(words(evidence.message.casefold()))
    return bool(added) and added == set(words(result.casefold()))


def _sums_behind(statement: Statement, evidence: Evidence) -> str:
    """The sums whose result the statement gives."""
    return "; ".join(
        each for each in evidence.sums if not unknown_numbers(each.rpartition(" = ")[2], [statement.words])
    )
