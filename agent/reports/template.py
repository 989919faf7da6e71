"""A report's template: Markdown with plain placeholders. Nothing in it is ever run."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from agent.errors import InputError
from rag.decoding import decode
from rag.documents import UnreadableDocument
from rag.language import language_of

DATA = Path(__file__).resolve().parents[2] / "data"
PLACEHOLDERS = ("title", "request", "date", "summary", "sections", "not_covered", "sources")
MAX_BYTES = 100_000
_PLACEHOLDER = re.compile(r"\{\{([^{}\n]{0,80})\}\}|\{([\w \\-]{1,40})\}")


def template_for(request: str, path: Path | None = None) -> str:
    path = path or DATA / ("report-template.th.md" if language_of(request) == "th" else "report-template.md")
    try:
        with path.open("rb") as file:
            return read_template(file.read(MAX_BYTES + 1), path.name)
    except OSError as error:
        raise InputError(
            f"The report template {path} cannot be read: {error.strerror}. Correct POLICYDESK_REPORT_TEMPLATE."
        ) from None


def read_template(content: bytes, name: str) -> str:
    if len(content) > MAX_BYTES:
        raise InputError(f"The template {name} is larger than {MAX_BYTES // 1000} kB. Shorten it.")
    try:
        text = decode(content)
    except UnreadableDocument:
        text = "\0"
    if "\0" in text:
        raise InputError(f"The template {name} is not UTF-8 text. Save it as a Markdown or text file, in UTF-8.")
    return checked_template("\n".join(text.splitlines()), name)


def checked_template(text: str, name: str = "given") -> str:
    used = placeholders(text)
    for unknown in (found for found in used if found not in PLACEHOLDERS):
        nearest = "".join(f" Did you mean {{{{{near}}}}}?" for near in get_close_matches(unknown, PLACEHOLDERS, n=1))
        known = ", ".join(f"{{{{{known}}}}}" for known in PLACEHOLDERS)
        raise InputError(
            f"The template {name} has an unknown placeholder, {{{{{unknown}}}}}.{nearest} It may use {known}."
        )
    if "sections" not in used:
        raise InputError(f"The template {name} has no {{{{sections}}}}. Add it where the topics should go.")
    if repeated := [found for found in ("sections", "summary", "sources") if used.count(found) > 1]:
        raise InputError(f"The template {name} has {{{{{repeated[0]}}}}} more than once. Keep one.")
    return text


def placeholders(template: str) -> list[str]:
    return [_name(found) for found in _PLACEHOLDER.finditer(template)]


def fill(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that a placeholder inside a value stays text."""
    return _PLACEHOLDER.sub(lambda found: values[_name(found)], template).strip()


def _name(found: re.Match[str]) -> str:
    """Markdown editors put a backslash before an underscore."""
    return "_".join((found[1] or found[2] or "").replace("\\", "").replace("-", " ").lower().split())
