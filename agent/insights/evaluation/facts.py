"""Decide whether an answer states a fact."""

import re
import unicodedata

from agent.language.numbers import BELOW_HUNDRED, DIGITS, value_of
from agent.language.wording import plain_text
from agent.records import CITATION

# A time or a clause's number, a number, a Latin word, or one letter of a script that has no spaces.
TOKEN = re.compile(
    rf"(?P<parts>\d+(?::\d+)+|\d+(?:\.\d+){{2,}})|(?P<number>(?=\d)(?:{DIGITS})|\b{BELOW_HUNDRED})"
    r"|[a-z\u00df-\u024f\u1e00-\u1eff]+|[\w\u0e31-\u0e4e%$€£฿]"
)


def states(answer: str, fact: str) -> bool:
    """Whole words and numbers only, so "5 days" is in neither "15 days" nor "7.5 days"."""
    wanted = _tokens(fact)
    return bool(wanted) and f" {wanted} " in f" {_tokens(CITATION.sub(' ', answer))} "


def _tokens(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("_", " ")
    tokens: list[str] = []
    for found in TOKEN.finditer(text):
        token = _spelling(found)
        repeats = found["number"] and tokens[-1:] == [token] and text[found.start() - 1] == "("  # "fifteen (15) days"
        tokens += [] if repeats else [token]
    return f" {' '.join(tokens)} ".replace(" per cent ", " % ").replace(" percent ", " % ").strip()


def _spelling(token: re.Match[str]) -> str:
    if token["number"]:
        return str(value_of(token[0]))
    if token["parts"]:
        return plain_text(token[0]).removeprefix("0")
    return token[0].removesuffix("s") if len(token[0]) > 3 else token[0]
