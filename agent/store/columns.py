"""Text and times as the database keeps, compares and takes them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from sqlalchemy import DateTime, Dialect, Text, TypeDecorator
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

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


class UtcTime(TypeDecorator[datetime]):
    """The type of every time column. It is kept as UTC with no zone, which every database compares alike."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class SharedTime(FunctionElement[datetime]):
    """Takes a moment by this machine's clock, for SQLite, and how many seconds ago that was, for PostgreSQL's own."""

    type = UtcTime()
    inherit_cache = True


@compiles(SharedTime)
def _compile_shared_time(element: SharedTime, compiler: SQLCompiler, **options: Any) -> str:
    moment, seconds = element.clauses
    if compiler.dialect.name != "postgresql":
        return compiler.process(moment, **options)
    return f"(timezone('UTC', statement_timestamp()) - make_interval(secs => {compiler.process(seconds, **options)}))"
