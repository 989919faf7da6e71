"""The one clock that all processes on a database share."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import DateTime, bindparam, literal
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class SharedTime(FunctionElement[datetime]):
    """A moment in UTC, by PostgreSQL's clock. SQLite serves one machine, so there it goes by `own_now`."""

    type = DateTime()
    inherit_cache = True

    def __init__(self, own_now: Callable[[], datetime], ago: timedelta) -> None:
        """The time is read when the statement runs, so that one can be built once."""
        moment = bindparam(None, type_=DateTime(), callable_=lambda: own_now() - ago)
        super().__init__(moment, literal(ago.total_seconds()))


@compiles(SharedTime)
def _by_this_machine(element: SharedTime, compiler: SQLCompiler, **options: Any) -> str:
    moment, _ = element.clauses
    return compiler.process(moment, **options)


@compiles(SharedTime, "postgresql")
def _by_the_server(element: SharedTime, compiler: SQLCompiler, **options: Any) -> str:
    _, seconds = element.clauses
    return f"(timezone('UTC', statement_timestamp()) - make_interval(secs => {compiler.process(seconds, **options)}))"
