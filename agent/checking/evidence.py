"""What claims are checked against, and what a judge gives back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

from agent import clock
from agent.checking.statements import Statement
from agent.language.sentences import source_sentences
from agent.records import Claim, ModelCall, Source
from rag.tokens import terms


@dataclass(frozen=True)
class Evidence:
    sources: Sequence[Source]  # all that may be cited
    message: str = ""  # the asker's
    background: Sequence[str] = ()  # the earlier turns, and what the app told the model
    sums: Sequence[str] = ()  # as the calculator wrote them: "15 + 2 = 17"
    tool_results: Sequence[str] = ()  # of a program's own tools, and the contents if they were listed
    today: date = field(default_factory=clock.today)

    def cited_by(self, statements: Sequence[Statement]) -> list[Source]:
        """Return the sources that these statements cite or, if they cite none, all but the web's."""
        numbers = {n for statement in statements for n in statement.cites}
        return [source for source in self.sources if (source.n in numbers if numbers else source.kind != "web")]


@dataclass(frozen=True)
class Checked:
    claims: list[Claim]
    skipped: list[str] = field(default_factory=list)  # the statements that make no claim
    calls: list[ModelCall] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Judgement:
    claims: list[Claim | None]  # one for each statement; None for one that makes no claim
    calls: list[ModelCall] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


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
    texts = {
        source.n: "\n".join(each for each in dict.fromkeys(source_sentences(source.text)) if each in kept[source.n])
        for source in sources
        if source.n in kept
    }
    return [each.model_copy(update={"text": texts[each.n], "is_excerpt": True}) for each in sources if each.n in texts]
