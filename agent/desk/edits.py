"""Merge one person's edit with what a colleague has saved since they began it."""

from collections.abc import Mapping
from typing import Any

from agent.errors import InputError


def merged_fields(seen: object, edited: object, current: object, names: Mapping[str, str]) -> dict[str, Any]:
    """A three-way merge. `names` has each field, and what people call it. Raises InputError if both changed one."""
    fields = {}
    for field, name in names.items():
        before, mine, theirs = (getattr(each, field) for each in (seen, edited, current))
        if mine != before and theirs not in (before, mine):
            raise InputError(
                f"Nothing was saved, as someone has meanwhile changed the {name}. "
                "Close this and open it again to see their change."
            )
        fields[field] = theirs if mine == before else mine
    return fields
