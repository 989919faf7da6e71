"""When each rule is in force, and what an answer says about that."""

from datetime import date
from typing import TYPE_CHECKING

from agent.dates.clauses import is_conflict
from rag.documents import Passage

if TYPE_CHECKING:
    from agent.library.library import Library, Shelf

__all__ = ["is_conflict", "passages_in_force"]


def passages_in_force(library: "Library", shelf: "Shelf", day: date) -> list[Passage]:
    """Without the sentences that are replaced, have expired or are still to come."""
    return library.handbook(shelf, day=day).passages if shelf.in_use else []
