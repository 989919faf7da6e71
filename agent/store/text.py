"""Text as the database keeps, compares and takes it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice

from sqlalchemy import Dialect, Text, TypeDecorator

from agent.language.wording import storable

BATCH = 200  # databases limit how many values one statement may hold
# Latin, Greek and Cyrillic accents, and invisible word breaks. Thai vowel and tone marks are spelling, and stay.
_IGNORED = re.compile("[\u0300-\u036f\u00ad\u200b]")


class CleanText(TypeDecorator[str]):
    """The type of every text column. What is written to one, or compared with one, is first made storable."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


def fold(text: str) -> str:
    """The same form whatever the case, accents or composition. SQL's own lower() knows only ASCII."""
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain).replace("’", "'")


def batches(ids: Iterable[str]) -> Iterator[list[str]]:
    remaining = iter(ids)
    while batch := list(islice(remaining, BATCH)):
        yield batch
