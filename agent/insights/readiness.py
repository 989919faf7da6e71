"""What to put right before launch, and the questions that every company gets."""

import csv
import hashlib
import heapq
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, groupby, pairwise
from pathlib import Path, PurePosixPath
from typing import Any, Literal, get_args
from urllib.parse import unquote

from agent import clock
from agent.errors import PolicyDeskError
from agent.handbook import Disagreement, PolicyFile, Shelf
from agent.handbook.marks import Sketch, sketch_of
from agent.language.classifier import probabilities
from agent.language.groups import audiences_in
from agent.language.labels import naming
from agent.language.wording import count, folded, storable, title
from agent.prompts import reader as prompts
from agent.records import CITATION, Run
from agent.settings import Settings
from rag.documents import ADDRESS, UnreadableDocument, without_addresses
from rag.language import is_english
from rag.models import LocalModels
from rag.progress import OnProgress, Progress
from rag.tokens import terms, words

LIKE_WORDS = 0.5  # Jaccard similarity of two sentences' key words
FileKind = Literal["link_only", "unlabelled_office", "partly_read", "unwritten", "duplicate"]
ShortcomingKind = Literal["sample_handbook", "held", "no_hr_contact", "no_reporting_route", FileKind, "conflict"]
OF_FILES: tuple[ShortcomingKind, ...] = get_args(FileKind)

QUESTIONS = Path(__file__).resolve().parents[2] / "data" / "common-questions.csv"
QuestionState = Literal["found", "not_found", "approved", "dismissed", "not_asked"]

SAME_TEXT = 0.7  # Jaccard similarity of two sketches
HASHES_INDEXED = 6  # the smallest of each sketch, of which two copies all but surely share one
MOST_RIVALS = 20  # for each hash, so that a line that every file has costs no more than any other

LONGEST_STUB = 40  # words, without addresses
SURE_STUB = 0.7
SAME_TOPIC = 0.7  # cosine of a heading and a topic
# Markup that shows, or goes to, another page. The readers leave it out.
ELSEWHERE = re.compile(rb"<(?:iframe|embed|object)\b|http-equiv=.?refresh|^redirect\w*:", re.IGNORECASE | re.MULTILINE)
TARGET = re.compile(
    rb"""(?:\]\(|\b(?:href|src|url)=|^redirect(?:_to|_url)?:)[ "']*([^\s"'<>)#?]+)""", re.IGNORECASE | re.MULTILINE
)
LINK_ADVICE = "What is behind it is never read, so add that text."

BATCH = 64
NEARER_A_PLACE = 0.1  # by this much cosine, before the reader is asked
SURE_PLACE = 0.9
STEM = 4  # letters
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True)
class Shortcoming:
    """One thing to put right."""

    kind: ShortcomingKind
    file: str  # empty if it is about none
    message: str
    label: str = ""  # the office or group that the file seems to be for
    conflicts: tuple[Disagreement, ...] = ()  # the clearest first

    @property
    def key(self) -> str:
        return hashlib.sha256(storable(f"{self.kind}\n{self.file}\n{self.message}").encode()).hexdigest()[:32]

    @property
    def dismissal_keys(self) -> list[str]:
        """A conflict's is the same on Insights."""
        return [each.key for each in self.conflicts] or [self.key]

    def to_json(self) -> dict[str, str]:
        return {"kind": self.kind, "file": self.file, "message": self.message}


@dataclass(frozen=True)
class CommonQuestion:
    topic: str
    question: str
    label: str = ""  # the office or group that it is asked for
    state: QuestionState = "not_asked"
    run: Run | None = None

    @property
    def key(self) -> str:
        """What its dismissal is kept under."""
        return hashlib.sha256(ascii((self.question, self.label)).encode()).hexdigest()[:32]

    @property
    def answer(self) -> str:
        return own_words(self.run) if self.run and self.run.outcome == "answered" else ""

    @property
    def can_be_approved(self) -> bool:
        """Where the documents disagree, HR must first say which is right."""
        return bool(self.answer and self.run and not self.run.conflicts)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("topic", "question", "state", "answer")}


def of_the_set_up(shelf: Shelf, settings: Settings) -> Iterator[Shortcoming]:
    if shelf.is_sample:
        yield Shortcoming("sample_handbook", "", "Answers come from a made-up company's handbook. Add your own.")
    if held := len(shelf.held):
        files = "1 file is" if held == 1 else f"{held:,} files are"
        yield Shortcoming("held", "", f"{files} held for your review, and not yet used for answers.")
    if not settings.hr_contact:
        message = "No HR contact is set, so someone who gets no answer is not told whom to ask."
        yield Shortcoming("no_hr_contact", "", message)


def of_conflicts(found: Iterable[Disagreement]) -> Iterator[Shortcoming]:
    """Yield one for each two files that state a rule in like words, and one for all the looser pairs.

    Two files on one matter differ in many places, and a pair in unlike words is often about two matters.
    """
    by_files: dict[frozenset[str], list[Disagreement]] = defaultdict(list)
    loose: list[Disagreement] = []
    for each in found:
        (by_files[frozenset((each.first.file, each.second.file))] if _is_plain(each) else loose).append(each)
    for clearest, *others in by_files.values():
        other = "It also" if clearest.second.file == clearest.first.file else clearest.second.file
        more = f" ({len(others):,} more like it)" if others else ""
        message = f"It says “{clearest.first_quote}” {other} says “{clearest.second_quote}”{more}"
        yield Shortcoming("conflict", clearest.first.file, message, conflicts=(clearest, *others))
    if loose:
        pairs = count(len(loose), "pair")
        message = f"{pairs} of differently worded rules may disagree. Read them on Insights, under Conflicts."
        yield Shortcoming("conflict", "", message, conflicts=tuple(loose))


def _is_plain(conflict: Disagreement) -> bool:
    quotes = conflict.first_quote, conflict.second_quote
    one, other = ({term for term in terms(quote) if not term[0].isdigit()} for quote in quotes)
    return len(one & other) >= LIKE_WORDS * len(one | other)


@cache
def common_questions() -> list[CommonQuestion]:
    with QUESTIONS.open(encoding="utf-8", newline="") as file:
        return [CommonQuestion(row["topic"], row["question"]) for row in csv.DictReader(file)]


def own_words(run: Run) -> str:
    """Return its answer as HR would approve it: without citations, notes or the reporting route."""
    said = "\n".join(part.written for part in run.parts if part.kind != "note" and part.role != "route")
    return "\n".join(line.rstrip() for line in CITATION.sub("", said).replace(" .", ".").splitlines())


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
    offices = list(_unlabelled(files, shelf.offices, models, report))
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
        return "pointer" if chances["content"] < SURE_STUB else ""
    return next((kind for kind in ("pointer", "unwritten") if chances[kind] >= SURE_STUB), "")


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


def _unlabelled(
    files: Sequence[PolicyFile], offices: Sequence[str], models: LocalModels, report: OnProgress
) -> Iterator[Shortcoming]:
    """Yield the files with no label whose title, name or folder names an office or group.

    A word that the text has in lower case is no name, and a name that every file has sets none apart.
    """
    titles = {file: _titles(file) for file in files}
    english = [file for file in files if is_english(file.passages[0].text)]  # which is all that the reader knows
    lower_case = {word for file in english for each in file.passages for word in each.text.split() if word.islower()}
    names = sorted({name for file in english for text in titles[file] for name in _proper_names(text, lower_case)})
    places = sorted(_places(names, models, report), key=len, reverse=True)
    patterns = [naming(name) for name in [*offices, *places]]
    named = {file: [name for text in texts for name in _names_in(text, patterns)] for file, texts in titles.items()}
    everywhere = set.intersection(*({name.casefold() for name in each} for each in named.values())) if files else set()
    for file, found in named.items():
        own = [name for name in found if name.casefold() not in everywhere]
        if own and not (file.options.label or file.applies_to):
            said = next(text for text in titles[file] if own[0] in text)
            message = f"Its title or path says “{said}”, but it has no label, so it answers everyone."
            yield Shortcoming("unlabelled_office", file.name, message, label=_label(own))


def _proper_names(title: str, lower_case: Collection[str]) -> Iterator[str]:
    """Yield each word that may be a name, and each two in a row that are cased alike, as in "Buenos Aires"."""
    for (is_common, _), run in groupby(_WORD.findall(title), lambda word: (word.lower() in lower_case, word.islower())):
        names = [] if is_common else [word if word.isupper() else word.capitalize() for word in run]
        yield from [*names, *map(" ".join, pairwise(names))]


def _label(names: Sequence[str]) -> str:
    """Return the first name in its shortest form, as a person says "I work in Canada" and not "in Canadian"."""
    as_many_words = (each for each in names if each.count(" ") == names[0].count(" "))
    name = min((each for each in as_many_words if each[:STEM].casefold() == names[0][:STEM].casefold()), key=len)
    return name.upper() if len(name) <= len("US") else name[0].upper() + name[1:]


def _titles(file: PolicyFile) -> list[str]:
    """Its own titles first, as they are spelt with more care than its path."""
    path = PurePosixPath(file.name)
    own = [each for each in file.titles if each not in (path.stem, path.name)]
    folders = [part.upper() if len(part) <= len("US") else part for part in path.parent.parts]
    return [*own, *(re.sub(r"[-_]+", " ", part) for part in (path.stem, *folders))]


def _names_in(text: str, patterns: Sequence[re.Pattern[str]]) -> list[str]:
    return [*audiences_in(text), *(found[0] for pattern in patterns if (found := pattern.search(text)))]


def _places(names: Sequence[str], models: LocalModels, report: OnProgress) -> list[str]:
    """Return the names of places and nationalities. The search model shortlists them for the reader."""
    embedder, reader = models.embedder(), models.reader()
    if not (embedder and reader):
        return []
    import numpy as np

    places, others = embedder.queries(prompts.KINDS_OF_PLACE), embedder.queries(prompts.OTHER_KINDS)
    found: list[str] = []
    for start in range(0, len(names), BATCH):
        report(Progress("Reading the titles.", start / len(names)))
        batch = names[start : start + BATCH]
        near, far = (np.einsum("ij,kj->ik", embedder.passages(batch), each).max(axis=1) for each in (places, others))
        if likely := list(compress(batch, near - far >= NEARER_A_PLACE)):
            asked = [prompts.WHAT_IS.format(name=name) for name in likely]
            chances = reader.first_token(asked, prompts.WHAT_IS_REPLIES)
            found += compress(likely, (row[:2].sum() >= SURE_PLACE * row.sum() for row in chances))
    return found
