"""Find the policies that are only a link or an embed, or are still to be written."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from agent.errors import PolicyDeskError
from agent.handbook import PolicyFile
from agent.insights.readiness.common_questions import common_questions
from agent.insights.readiness.shortcomings import Shortcoming
from agent.language.classifier import probabilities
from agent.language.wording import folded, title
from rag.addresses import ADDRESS, without_addresses
from rag.documents import UnreadableDocument
from rag.language import is_english
from rag.models import LocalModels
from rag.tokens import terms, words

LONGEST_STUB = 40  # words, without addresses
SURE = 0.7
SAME_TOPIC = 0.7  # cosine of a heading and a topic
# Markup that shows, or goes to, another page. The readers leave it out.
ELSEWHERE = re.compile(rb"<(?:iframe|embed|object)\b|http-equiv=.?refresh|^redirect\w*:", re.IGNORECASE | re.MULTILINE)
TARGET = re.compile(
    rb"""(?:\]\(|\b(?:href|src|url)=|^redirect(?:_to|_url)?:)[ "']*([^\s"'<>)#?]+)""", re.IGNORECASE | re.MULTILINE
)
LINK_ADVICE = "What is behind it is never read, so add that text."


def unread(file: PolicyFile) -> Iterator[Shortcoming]:
    if file.status == "unreadable" and ELSEWHERE.search(_markup(file)):
        yield Shortcoming("link_only", file.name, f"It only embeds, or redirects to, another page. {LINK_ADVICE}")
    elif file.status != "ok":
        state = "only partly in use" if file.passages else "not in use"
        yield Shortcoming("partly_read", file.name, f"It is {state}. {file.message}")


def stubs(file: PolicyFile, models: LocalModels) -> Iterator[Shortcoming]:
    """Most sections that are only a link are lists of further reading, so one counts only if it names a policy."""
    sections = defaultdict[str, str](str)
    for passage in file.passages:
        sections[passage.heading] += f"{passage.text}\n"
    whole = "".join(sections.values())
    if kind := _stub_kind(whole, models):
        said = f"It is only a link. {LINK_ADVICE}" if kind == "pointer" else f"It only says “{_line(whole)}” Write it."
        yield Shortcoming("link_only" if kind == "pointer" else "unwritten", file.name, said)
        return
    for heading, text in sections.items():
        name = title(heading)
        if folded(text) == folded(name) or any(other.startswith(f"{heading} > ") for other in sections):
            continue  # a heading by itself, or the lead-in to others
        kind = _stub_kind(text, models)
        if kind == "unwritten":
            yield Shortcoming("unwritten", file.name, f"Its section “{name}” only says “{_line(text)}” Write it.")
        elif kind == "pointer" and ADDRESS.search(text) and _names_a_policy(name, models):
            yield Shortcoming("link_only", file.name, f"Its section “{name}” is only a link. {LINK_ADVICE}")


def leads_to(file: PolicyFile, pages: Collection[str]) -> bool:
    """Return whether it has links, and each is a path to one of these pages. One with a host may be to any site."""
    targets = [unquote(each) for each in TARGET.findall(_markup(file))]
    has_address = any(ADDRESS.search(each.text) for each in file.passages)
    return bool(targets) and not has_address and all("//" not in each and page_name(each) in pages for each in targets)


def page_name(path: str) -> str:
    """Return what a file and a link to it share, as a site serves `pay.md` or `pay/index.md` at `/pay/`."""
    page = PurePosixPath(path.casefold())
    return page.parent.name if page.stem == "index" else page.stem


def _stub_kind(text: str, models: LocalModels) -> str:
    """Return "pointer", "unwritten" or nothing. A text with a figure in it says something."""
    own = ADDRESS.sub("", without_addresses(text)).strip()
    if len(own) > LONGEST_STUB * 10 or len(words(own)) > LONGEST_STUB or any(map(str.isdecimal, own)):
        return ""
    has_address = bool(ADDRESS.search(text))
    if not words(own):
        return "pointer" if has_address else "unwritten"
    (chances,) = probabilities("stub", [own], models)
    if has_address:
        return "pointer" if chances["content"] < SURE else ""
    return next((kind for kind in ("pointer", "unwritten") if chances[kind] >= SURE), "")


def _names_a_policy(heading: str, models: LocalModels) -> bool:
    topics, own = [each.topic for each in common_questions()], set(terms(heading))
    if own and any(own <= set(terms(topic)) for topic in topics):
        return True
    if not (embedder := models.embedder(multilingual=not is_english(heading))):
        return False
    return bool((embedder.queries(topics) * embedder.queries([heading])).sum(axis=1).max() >= SAME_TOPIC)


def _markup(file: PolicyFile) -> bytes:
    try:
        return file.entry.content() if file.name.lower().endswith((".md", ".markdown", ".html", ".htm")) else b""
    except (UnreadableDocument, PolicyDeskError):  # it has gone, or is too large to open
        return b""


def _line(text: str) -> str:
    line = " ".join(without_addresses(text).split())
    return line if line.endswith((".", "!", "?", "…")) else f"{line}."
