"""What the README and the manual point to exists."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLDERS = ("agent", "api", "bench", "cli", "data", "deploy", "fitting", "pages", "rag", "tests", "ui", ".ci")
SOURCES = [*ROOT.iterdir(), *(path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def relative_links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8"))


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@each_page
def test_links_lead_somewhere(page):
    assert [link for link in relative_links(page) if not leads_somewhere(page, link)] == []


@each_page
def test_named_source_paths_exist(page):
    """A path may leave out its first folders, as `answering/loop.py` does."""
    words = re.findall(r"`([\w./-]+)`", page.read_text(encoding="utf-8"))
    named = [word for word in words if word.endswith((".py", "/")) or word.startswith(tuple(f"{f}/" for f in FOLDERS))]
    assert [name for name in named if not any(path.match(name) for path in SOURCES)] == []


def test_the_readme_lists_every_page():
    assert {ROOT / link for link in relative_links(PAGES[0])} >= set(PAGES[1:])
