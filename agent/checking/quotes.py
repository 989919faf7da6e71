"""The claims of an answer that rules put together from the sources' own words."""

from collections.abc import Sequence

from agent.language.wording import find_quote, folded, uncited, unmarked
from agent.records import CITATION, Claim, Source, cited_numbers
from rag.sentences import sentences


def quoted_claims(answer: str, sources: Sequence[Source]) -> list[Claim]:
    """Whatever is not found in a cited source is the rules' own framing, and is left out."""
    known = {source.n: source for source in sources}
    everywhere = _cited(answer, known)
    claims, nearest = [], everywhere
    for line in reversed(answer.split("\n")):  # a citation follows what it covers
        nearest = _cited(line, known) or nearest
        for sentence in reversed(sentences(unmarked(line).strip())):
            if claim := _quoted(sentence, [*nearest, *everywhere]):
                claims.append(claim)
    return claims[::-1]


def _quoted(sentence: str, sources: Sequence[Source]) -> Claim | None:
    words = CITATION.sub("", sentence).strip()
    # Quote mode may put a heading before a rule.
    for wording in dict.fromkeys([words, words.partition(": ")[2]]):
        pieces = [piece for piece in wording.replace("...", "…").split("…") if any(map(str.isalnum, folded(piece)))]
        for source in sources if pieces else ():
            quotes = [_as_in_source(piece, source.text) for piece in pieces]
            if all(quotes):
                reason = "The source says this word for word."
                return Claim(
                    text=sentence, verdict="supported", source=source.n, quote=max(quotes, key=len), reason=reason
                )
    return None


def _as_in_source(piece: str, text: str) -> str:
    """A source's own "[2]" is quoted as "(2)", which is as long."""
    shown = uncited(text)
    quote = find_quote(piece, shown)
    return text[shown.index(quote) :][: len(quote)]


def _cited(text: str, known: dict[int, Source]) -> list[Source]:
    return [known[n] for n in cited_numbers(text) if n in known]
