"""Read every file for what to put right."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from agent import clock
from agent.handbook import PolicyFile, Shelf
from agent.handbook.marks import Sketch, sketch_of
from agent.insights.readiness.audience import unlabelled
from agent.insights.readiness.shortcomings import Shortcoming
from agent.insights.readiness.stubs import leads_to, page_name, stubs, unread
from rag.models import LocalModels
from rag.progress import OnProgress, Progress

SAME_TEXT = 0.7  # Jaccard similarity of two sketches
HASHES_INDEXED = 6  # the smallest of each sketch, of which two copies all but surely share one
MOST_RIVALS = 20  # for each hash, so that a line that every file has costs no more than any other


def check_files(shelf: Shelf, models: LocalModels, known: dict[str, Any], report: OnProgress) -> list[Shortcoming]:
    """Return the items on the files that answer today. `known` keeps what each content has shown."""
    found = [item for file in shelf.files if file.options.searched for item in unread(file)]
    files = [file for file in shelf.in_use if any(each.in_force(clock.today()) for each in file.versions)]
    keys, sketches = {file: f"{file.id} {file.name}" for file in files}, {}
    for done, (file, key) in enumerate(keys.items()):
        report(Progress(f"Reading file {done + 1:,} of {len(files):,}.", done / len(files)))
        own, sketch = known[key] = known.get(key) or (list(stubs(file, models)), sketch_of(file))
        found += own
        if not own:
            sketches[file] = sketch
    for key in known.keys() - keys.values():
        known.pop(key, None)
    links = {each.file for each in found if each.kind == "link_only"}
    pages = {page_name(file.name) for file in files if file.name not in links}
    signposts = {file.name for file in shelf.files if file.name in links and leads_to(file, pages)}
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
