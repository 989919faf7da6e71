"""Read every file for what to put right: copies, and policies that are only a link or are still to be written."""

import heapq
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from agent import clock
from agent.errors import PolicyDeskError
from agent.handbook import PolicyFile, Shelf
from agent.handbook.marks import Sketch, sketch_of
from agent.insights.readiness.audience import unlabelled
from agent.insights.readiness.common_questions import common_questions
from agent.insights.readiness.shortcomings import Shortcoming
from agent.language.classifier import probabilities
from agent.language.wording import folded, title
from rag.documents import ADDRESS, UnreadableDocument, without_addresses
from rag.language import is_english
from rag.models import LocalModels
from rag.progress import OnProgress, Progress
from rag.tokens import terms, words

SAME_TEXT = 0.7  # Jaccard similarity of two sketches
HASHES_INDEXED = 6  # the smallest of each sketch, of which two copies all but surely share one
MOST_RIVALS = 20  # for each hash, so that a line that every file has costs no more than any other

LONGEST_STUB = 40  # words, without addresses
SURE = 0.7
SAME_TOPIC = 0.7  # cosine of a heading and a topic
# Markup that shows, or goes to, another page. The readers leave it out.
ELSEWHERE = re.compile(rb"<(?:iframe|embed|object)\b|http-equiv=.?refresh|^redirect\w*:", re.IGNORECASE | re.MULTILINE)
TARGET = re.compile(
    rb"""(?:\]\(|\b(?:href|src|url)=|^redirect(?:_to|_url)?:)[ "']*([^\s"'<>)#?]+)""", re.IGNORECASE | re.MULTILINE
)
LINK_ADVICE = "What is behind it is never read, so add that text."


def check_files(shelf: Shelf, models: LocalModels, known: dict[str, Any], report: OnProgress) -> list[Shortcoming]:
    """Return the items on the files that answer today. `known` keeps what each content has shown."""
    found = [item for file in shelf.files if file.options.searched for item in _unread(file)]
    files = [file for file in shelf.in_use if any(each.in_force(clock.today()) for each in file.versions)]
    keys, sketches = {file: f"{file.id} {file.name}" for file in files}, {}
    for done, (file, key) in enumerate(keys.items()):
        report(Progress(f"Reading file {done + 1:,} of {len(files):,}.", done / len(files)))
        own, sketch = known[key] = known.get(key) or (list(_stubs(file, models)), sketch_of(file))
        found += own
        if not own:
            sketches[file] = sketch
    for key in known.keys() - keys.values():
        known.pop(key, None)
    links = {each.file for each in found if each.kind == "link_only"}
    pages = {_page_name(file.name) for file in files if file.name not in links}
    signposts = {file.name for file in shelf.files if file.name in links and _leads_to(file, pages)}
    found = [each for each in found if each.kind != "link_only" or each.file not in signposts]
    offices = list(unlabelled(files, shelf.offices, models, report))
    return [*found, *offices, *_duplicates(sketches, {each.file: each.label for each in offices})]


def _duplicates(sketches: Mapping[PolicyFile, Sketch], seems_for: Mapping[str, str]) -> Iterator[Shortcoming]:
    """Each office may have its own copy of a policy. The file with the shortest name is taken for the original."""
    originals = defaultdict[tuple[str, int], list[PolicyFile]](list)
    for file in sorted(sketches, key=lambda file: (len(file.name.rpartition("/")[2]), len(file.name), file.name)):
        sketch, audience = sketches[file], file.options.label or seems_for.get(file.name, "")
        places = [(audience, value) for value in heapq.nsmallest(HASHES_INDEXED, sketch)]
        rivals = dict.fromkeys(rival for place in places for rival in originals[place][-MOST_RIVALS:])
        same = next((r for r in rivals if len(sketch & sketches[r]) >= SAME_TEXT * len(sketch | sketches[r])), None)
        if not same:
            for place in places:
                originals[place].append(file)
        elif [each.text for each in same.passages] == [each.text for each in file.passages]:
            yield Shortcoming("duplicate", file.name, f"It has the same text as {same.name}. Keep one.")
        else:
            advice = "Keep the current one, or label each with whom it is for."
            yield Shortcoming("duplicate", file.name, f"It has nearly the same text as {same.name}. {advice}")


def _unread(file: PolicyFile) -> Iterator[Shortcoming]:
    if file.status == "unreadable" and ELSEWHERE.search(_markup(file)):
        yield Shortcoming("link_only", file.name, f"It only embeds, or redirects to, another page. {LINK_ADVICE}")
    elif file.status != "ok":
        state = "only partly in use" if file.passages else "not in use"
        yield Shortcoming("partly_read", file.name, f"It is {state}. {file.message}")


def _stubs(file: PolicyFile, models: LocalModels) -> Iterator[Shortcoming]:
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


def _leads_to(file: PolicyFile, pages: Collection[str]) -> bool:
    """Return whether it has links, and each is a path to one of these pages. One with a host may be to any site."""
    targets = [unquote(each) for each in TARGET.findall(_markup(file))]
    has_address = any(ADDRESS.search(each.text) for each in file.passages)
    return bool(targets) and not has_address and all("//" not in each and _page_name(each) in pages for each in targets)


def _page_name(path: str) -> str:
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
