"""What can go wrong with any provider, in words for the user."""

import html
import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from agent.language.wording import shortened, storable
from rag.certificates import distrust

MINUTE_WAIT_S = 20.0  # when a provider does not say how long its limit lasts

_TITLE = re.compile(r"<title[^<>]*>([^<]*)", re.I)
_WEB_PAGE = re.compile(r"\s*<|.{0,200}<(?:html|body|h1)\b", re.I | re.S)


@dataclass(frozen=True)
class Fault:
    """Returned rather than raised, so that no SDK exception, which may hold the key, is ever chained to ours."""

    message: str
    retry_in_s: float | None = None  # None: the same request would fail again
    backs_off: bool = False  # each wait is twice the last
    most_attempts: int = 3
    adapted: bool = False  # the next request will differ, so it goes at once and is not counted
    blocked: bool = False
    too_long: bool = False


def passing(message: str) -> Fault:
    return Fault(message, retry_in_s=1, backs_off=True)


def broke_off(who: str) -> Fault:
    return passing(f"{who} broke off in the middle of its reply. Ask again, or choose another model.")


def unreachable(who: str, error: BaseException, advice: str) -> Fault:
    return Fault(f"{who} {distrust(error) or f'could not be reached. {advice}'}")


def is_web_page(body: str) -> bool:
    return bool(_WEB_PAGE.match(body))


def message_in(body: str) -> str:
    """Return the message of an error that came as JSON, or else the body."""
    try:
        said = json.loads(body)
    except ValueError:
        return body
    said = said[0] if said and isinstance(said, list) else said  # as in Gemini's streams
    for name in ("error", "message"):
        said = said.get(name, said) if isinstance(said, dict) else said
    return str(said)


def quoted(said: str, hide_keys: Callable[[str], str]) -> str:
    """A server's own words for an error message. Keys go first, as cutting one in half would let it through."""
    if is_web_page(said):
        title = _TITLE.search(said)
        named = f", {_in_quotes(hide_keys(html.unescape(title[1])))}" if title else ""
        return f"a web page{named}, perhaps from a gateway or proxy in between."
    return _in_quotes(hide_keys(said))


def _in_quotes(said: str) -> str:
    return f"“{shortened(' '.join(storable(said).split()), 300)}”"
