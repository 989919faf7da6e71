"""A tool is one typed function: its name is the action, and its docstring tells the model when to use it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from agent.records import Match, Source


@dataclass(frozen=True)
class Finding:
    """A source that a tool found. The loop gives it its number."""

    source: Source
    match: Match = field(default_factory=Match)


@dataclass(frozen=True)
class ToolResult:
    """What a tool returns when plain text is not enough."""

    text: str = ""  # the loop adds the numbered findings below it
    summary: str = ""
    findings: list[Finding] = field(default_factory=list)
    sent: str = ""  # exactly what left this computer
    failed: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: Callable[[str], ToolResult]
    needs_input: bool = True
