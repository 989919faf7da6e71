"""Find the JSON in whatever a model wrote: after its thinking, inside a fence or among prose."""

import json
import re
from collections import UserString
from collections.abc import Iterator
from itertools import islice
from typing import Any

from agent.language.wording import storable

MOST_TRIED = 20  # in one reply, which keeps the work linear
_OBJECT = re.compile(r'\{\s*"')
_THINKING = re.compile(r"\s*<think(?:ing)?>(.*?)(?:</think(?:ing)?>|\Z)", re.S)
_THINKING_ENDS = re.compile(r"</think(?:ing)?>")
_THINKING_BEGINS = re.compile(r"<think(?:ing)?>")


def _first_values(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Keys in lower case. Of a key that is given twice, the first value counts."""
    first = {key.lower(): value for key, value in reversed(pairs)}
    return {storable(key.lower()): _cleaned(first[key.lower()]) for key, _ in pairs}


def _cleaned(value: Any) -> Any:
    """An escape in JSON can spell a character that cannot be stored."""
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return storable(value) if isinstance(value, str) else value


# A number keeps its spelling without passing for text, and a string may hold a raw line break.
DECODER = json.JSONDecoder(object_pairs_hook=_first_values, parse_float=UserString, parse_int=UserString, strict=False)


def without_thinking(reply: str) -> str:
    return _split_thinking(reply)[1]


def thinking_in(text: str) -> str:
    """What stands in <think> or <thinking>, closed or still open."""
    return "\n\n".join(filter(None, map(str.strip, _split_thinking(text)[0])))


def _split_thinking(reply: str) -> tuple[list[str], str]:
    """Some templates open the block themselves, so the reply holds only its end."""
    thoughts, position = [], 0
    if end := _THINKING_ENDS.search(reply):
        before = reply[: end.start()]
        # The tag may also be text in a JSON string, which an odd number of quotes shows.
        line = re.sub(r"\\.", "", before.rpartition("\n")[2])
        if _THINKING_BEGINS.search(before) or not ('":' in line and line.count('"') % 2):
            thoughts, position = [_THINKING_BEGINS.split(before, maxsplit=1)[-1]], end.end()
    while block := _THINKING.match(reply, position):
        thoughts.append(block[1])
        position = block.end()
    return thoughts, reply[position:]


def objects_in(text: str, most: int = MOST_TRIED) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each object and where it starts, those inside others too. A broken one is given as its text."""
    for opening in islice(_OBJECT.finditer(text), most):
        try:
            yield opening.start(), DECODER.raw_decode(text, opening.start())[0]
        except (ValueError, RecursionError):
            following = _OBJECT.search(text, opening.end())
            yield opening.start(), text[opening.start() : following.start() if following else None]
