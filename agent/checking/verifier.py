"""The two-part check: code settles what it can know for certain, and a judge reads the rest in one go."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Protocol

from agent import clock
from agent.checking.numbers import rounded, unknown_numbers
from agent.checking.statements import Statement
from agent.language.sentences import source_sentences
from agent.language.wording import folded, uncited, unmarked
from agent.records import CITATION, Claim, ModelCall, Source
from rag.documents import ADDRESS, without_addresses
from rag.tokens import terms, words

WORD_FOR_WORD = "The source says this word for word."
_BRACKETED = re.compile(r"\[[^\[\]\n]{2,60}\](?!\()|【[^】\n]{0,60}】")


@dataclass(frozen=True)
class Evidence:
    sources: Sequence[Source]  # all that may be cited
    message: str = ""  # the asker's
    background: Sequence[str] = ()  # the earlier turns, and what the app told the model
    sums: Sequence[str] = ()  # as the calculator wrote them: "15 + 2 = 17"
    tool_results: Sequence[str] = ()  # of a program's own tools, and the contents if they were listed
    today: date = field(default_factory=clock.today)


@dataclass(frozen=True)
class Judgement:
    verdicts: list[Claim | None]  # one for each statement; None for one that makes no claim
    calls: list[ModelCall] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def claims(self) -> list[Claim]:
        return [claim for claim in self.verdicts if claim]


class Judge(Protocol):
    def judge(self, statements: Sequence[Statement], answer: str, evidence: Evidence) -> Judgement:
        """Give each statement of the answer a verdict. One that cannot be judged is `unchecked`."""
        ...


def nearest_sentences(claim: str, sources: Sequence[Source]) -> list[tuple[Source, str]]:
    """Rank the sources' sentences by the words that they share with the claim. A common word counts for less."""
    found = [(source, sentence) for source in sources for sentence in source_sentences(source.text)]
    wanted = set(terms(claim))
    shared = [wanted.intersection(terms(f"{source.heading} {sentence}")) for source, sentence in found]
    spread = Counter(term for held in shared for term in held)
    order = sorted(range(len(found)), key=lambda i: -sum(spread[term] ** -0.5 for term in sorted(shared[i])))
    return [found[i] for i in order]


def shortened_to(room: int, claim: str, sources: Sequence[Source]) -> list[Source]:
    """Cut the sources down to `room` characters in all, keeping the sentences nearest to the claim in their order."""
    if sum(len(source.heading) + len(source.text) for source in sources) <= room:
        return list(sources)
    kept: dict[int, set[str]] = {}
    for source, sentence in nearest_sentences(claim, sources):
        size = len(sentence) + 1 + (0 if source.n in kept else len(source.heading))
        if size <= room or not kept:
            kept.setdefault(source.n, set()).add(sentence)
            room -= size
    shortened = []
    for source in (each for each in sources if each.n in kept):
        text = "\n".join(each for each in dict.fromkeys(source_sentences(source.text)) if each in kept[source.n])
        shortened.append(source.model_copy(update={"text": text, "is_excerpt": True}))
    return shortened


def verify(
    statements: Sequence[Statement], answer: str, evidence: Evidence, judge: Judge, stop_early: bool = False
) -> Judgement:
    """Check each statement. With `stop_early`, no judge is asked once code has found a fault."""
    numbers = {n for statement in statements for n in statement.cites}  # with none, all but the web's count as cited
    cited = [source for source in evidence.sources if (source.n in numbers if numbers else source.kind != "web")]
    known = [f"{source.file}\n{source.heading}\n{source.effective} {source.expires}\n{source.text}" for source in cited]
    known += [evidence.message, *evidence.background, *evidence.sums, *evidence.tool_results]
    known += [*(rounded(_result(each)) for each in evidence.sums), str(evidence.today) if evidence.message else ""]
    verdicts: list[Claim | None] = [_by_code(statement, evidence, cited, known) for statement in statements]
    undecided = [at for at, claim in enumerate(verdicts) if claim and claim.verdict == "unchecked"]
    if not undecided or (stop_early and any(claim and claim.failed for claim in verdicts)):
        return Judgement(verdicts)
    judgement = judge.judge([statements[at] for at in undecided], answer, replace(evidence, sources=cited))
    for at, claim in zip(undecided, judgement.verdicts, strict=True):
        behind = [each for each in evidence.sums if not unknown_numbers(_result(each), [statements[at].words])]
        verdicts[at] = claim and claim.model_copy(update={"working": "; ".join(behind)})
    return replace(judgement, verdicts=verdicts)


def _by_code(statement: Statement, evidence: Evidence, cited: Sequence[Source], known: list[str]) -> Claim:
    """Return a claim that is `unchecked` unless a citation or number is wrong, or it repeats its source."""
    if fault := _citation_fault(statement, evidence.sources):
        return Claim(text=statement.text, verdict="unsupported", reason=fault)
    own = [source for source in cited if source.n in statement.cites] or cited
    for source in own:
        if quote := _word_for_word(statement, source):
            return Claim(text=statement.text, verdict="supported", source=source.n, quote=quote, reason=WORD_FOR_WORD)
    if unknown := unknown_numbers(statement.words, known):
        places = "its sources, the conversation or a sum" if evidence.message else "its sources"
        claim = Claim(text=statement.text, verdict="unsupported", reason=f"The number {unknown[0]} is not in {places}.")
        for source, sentence in nearest_sentences(statement.in_full, own)[:1]:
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


def _word_for_word(statement: Statement, source: Source) -> str:
    """Find the whole sentence that it repeats. A list's item says something else under another lead-in."""
    wanted, lead_in = folded(without_addresses(statement.words)), ""
    addresses = [found[0] for found in ADDRESS.finditer(statement.words)]
    for sentence in source_sentences(source.text):
        item = unmarked(sentence)
        same_lead_in = folded(statement.lead_in) == folded(lead_in if item != sentence else "")
        same_links = all(address in item for address in addresses)  # it may leave one out, but not give another
        if same_lead_in and same_links and folded(without_addresses(uncited(item))) == wanted:
            return item
        lead_in = sentence if sentence.endswith(":") else lead_in
    return ""


def _repeats_a_tool(statement: Statement, evidence: Evidence) -> bool:
    """Whether it is the question's own words around the last result, where a program's tool gave the facts."""
    if statement.cites or not evidence.tool_results:
        return False
    result = _result([*evidence.tool_results, *evidence.sums][-1])
    added = set(words(statement.words.casefold())) - set(words(evidence.message.casefold()))
    return bool(added) and added == set(words(result.casefold()))


def _result(working: str) -> str:
    return working.rpartition(" = ")[2]


def quoted_claims(source: Source, sentences: Iterable[str]) -> list[Claim]:
    """Return a claim for each sentence, supported if the source holds it."""
    return [
        Claim(text=uncited(quote), verdict="supported", source=source.n, quote=quote, reason=WORD_FOR_WORD)
        if quote in source.plain
        else Claim(text=uncited(quote), verdict="unsupported", reason="These are not the source's words.")
        for quote in map(unmarked, sentences)
    ]
