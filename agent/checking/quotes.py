"""The claims of an answer that is made of the sources' own sentences."""

from collections.abc import Iterable

from agent.checking.verifier import WORD_FOR_WORD
from agent.language.wording import uncited, unmarked
from agent.records import Claim, Source


def quoted_claims(source: Source, sentences: Iterable[str]) -> list[Claim]:
    """Return a claim for each sentence, supported if the source holds it."""
    return [
        Claim(text=uncited(quote), verdict="supported", source=source.n, quote=quote, reason=WORD_FOR_WORD)
        if quote in source.plain
        else Claim(text=uncited(quote), verdict="unsupported", reason="These are not the source's words.")
        for quote in map(unmarked, sentences)
    ]
