"""Times as the database keeps them, and the one clock that all processes on it share."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import DateTime, Dialect, TypeDecorator, bindparam, literal
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class UtcTime(TypeDecorator[datetime]):
    """The type of every time column. It is kept as UTC with no zone, which every database compares alike."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class SharedTime(FunctionElement[datetime]):
    """A moment in UTC, by PostgreSQL's clock. SQLite serves one machine, so there it goes by `own_now`."""

    type = UtcTime()
    inherit_cache = True

    def __init__(self, own_now: Callable[[], datetime], ago: timedelta) -> None:
        """The time is read when the statement runs, so that one can be built once."""
        moment = bindparam(None, type_=UtcTime(), callable_=lambda: own_now() - ago)
        super().__init__(moment, literal(ago.total_seconds()))


@compiles(SharedTime)
def _by_this_machine(element: SharedTime, compiler: SQLCompiler, **options: Any) -> str:
    moment, _ = element.clauses
    return compiler.process(moment, **options)


@compiles(SharedTime, "postgresql")
def _by_the_server(element: SharedTime, compiler: SQLCompiler, **options: Any) -> str:
    _, seconds = element.clauses
    return f"(timezone('UTC', statement_timestamp()) - make_interval(secs => {compiler.process(seconds, **options)}))"
