"""When each rule is in force, and what an answer says about that."""

from datetime import date
from typing import TYPE_CHECKING

from agent.dates.clauses import is_conflict
from agent.dates.in_force import InForce
from rag.documents import Passage

if TYPE_CHECKING:
    from agent.library.library import Library, Shelf

__all__ = ["is_conflict", "passages_in_force"]


def passages_in_force(library: "Library", shelf: "Shelf", day: date) -> list[Passage]:
    """Without the sentences that are replaced, have expired or are still to come."""
    if not shelf.in_use:
        return []
    handbook = library.handbook(shelf, day=day)
    return handbook.all_compared() if isinstance(handbook, InForce) else handbook.passages
