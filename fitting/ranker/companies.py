"""Load the made-up handbooks in fitting/companies, with the questions that each does and does not answer."""

import tomllib
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from agent.answering.finder.question import BETWEEN_TURNS
from agent.handbook.files import passages_in
from agent.language.wording import folded
from fitting.clause_questions import ANSWERED, NEAR_MISSES
from rag.documents import Passage, without_addresses

FILES = sorted(Path(__file__).parents[1].glob("companies/*.toml"))


class Asked(NamedTuple):
    turns: tuple[str, ...]  # the conversation's questions, this one last
    kind: str
    page: str
    quotes: tuple[str, ...]  # from each sentence that answers it; none if the handbook does not

    def is_answered_in(self, text: str) -> bool:
        return any(_folded(quote) in _folded(text) for quote in self.quotes)


@cache
def _folded(text: str) -> str:
    return folded(without_addresses(text))


class Company(NamedTuple):
    name: str
    passages: list[Passage]
    questions: list[Asked]


def company_in(path: Path) -> Company:
    """Its pages are split into passages as an uploaded handbook's are."""
    written = tomllib.loads(path.read_text("utf-8"))
    questions = [Asked(tuple(each.split(BETWEEN_TURNS)), "absent", "", ()) for each in written["unanswered"]]
    with TemporaryDirectory() as folder:
        for page in written["page"]:
            Path(folder, file := page.pop("file")).write_text(page.pop("text"), "utf-8")
            for kind, rows in page.items():
                if kind not in ANSWERED + NEAR_MISSES:
                    raise ValueError(f"{path.name}: {file} has an unknown kind of question, '{kind}'")
                for conversation, *quotes in rows if kind in ANSWERED else zip(rows):
                    questions.append(Asked(tuple(conversation.split(BETWEEN_TURNS)), kind, file, tuple(quotes)))
        return Company(path.stem, passages_in(Path(folder)), questions)
