"""The one clock that all processes on a database share."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import DateTime, literal
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class SharedTime(FunctionElement[datetime]):
    """A moment in UTC, by PostgreSQL's clock. SQLite serves one machine, so there it goes by `own_now`."""

    type = DateTime()
    inherit_cache = True

    def __init__(self, own_now: datetime, ago: timedelta) -> None:
        super().__init__(literal(own_now - ago), literal(ago.total_seconds()))


@compiles(SharedTime)
def _by_this_machine(element: SharedTime, compiler: SQLCompiler, **options: Any) -> str:
    moment, _ = element.clauses
    return compiler.process(moment, **options)


@compiles(SharedTime, "postgresql")
def _by_the_server(element: SharedTime, compiler: SQLCompiler, **options: Any) -> str:
    _, seconds = element.clauses
    return f"(timezone('UTC', statement_timestamp()) - make_interval(secs => {compiler.process(seconds, **options)}))"
