"""A tool is one typed function: its name is the action, and its docstring tells the model when to use it."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, get_type_hints

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from agent.errors import SettingsError, ToolError
from agent.records import ENDINGS, Match, Source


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


def tool_from(function: Callable[..., Any]) -> Tool:
    """One parameter is read from the model's text, and several from a JSON object."""
    name = getattr(function, "__name__", "")
    if not name.isidentifier() or name in ENDINGS:
        raise SettingsError(f"“{name or function}” cannot name a tool. Write it with def, under a name of its own.")
    if inspect.iscoroutinefunction(function):
        raise SettingsError(f"The tool {name} is async. Write it as a plain function.")
    description = " ".join((inspect.getdoc(function) or "").split())
    if not description:
        raise SettingsError(f"The tool {name} has no docstring. Add one that tells the model when to use it.")

    parameters = [_Parameter(function, parameter) for parameter in inspect.signature(function).parameters.values()]
    shape = "{" + ", ".join(f'"{parameter.name}": <{parameter.type_name}>' for parameter in parameters) + "}"
    if len(parameters) > 1:
        description += f" Input: a JSON object, {shape}."

    def run(text: str) -> ToolResult:
        given = _given(text, parameters, shape)
        value = function(**{p.name: p.read(given[p.name]) for p in parameters if p.name in given})
        if isinstance(value, ToolResult):
            return value
        if isinstance(value, dict | list):
            return ToolResult(json.dumps(value, ensure_ascii=False, default=str))
        return ToolResult(("" if value is None else str(value)) or "The tool returned nothing.")

    return Tool(name, description, run, needs_input=bool(parameters))


class _Parameter:
    def __init__(self, function: Callable[..., Any], parameter: inspect.Parameter) -> None:
        self.name = parameter.name
        self.required = parameter.default is parameter.empty
        problem = f"The parameter {self.name} of the tool {function.__name__}"
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise SettingsError(f"{problem} cannot be passed by name. Make it a plain parameter.")
        try:
            annotation = get_type_hints(function, include_extras=True)[self.name]
            self._adapter: TypeAdapter[Any] = TypeAdapter(annotation)
        except (KeyError, NameError, PydanticUserError):
            raise SettingsError(f"{problem} needs a type such as str, int, Decimal or date. Annotate it.") from None
        self.is_plain = annotation in (str, int, float, bool, Decimal, date)
        self.type_name = annotation.__name__ if isinstance(annotation, type) else str(annotation).replace("typing.", "")

    def read(self, value: Any) -> Any:
        try:
            return self._adapter.validate_python(value)
        except ValidationError as error:
            reason = error.errors()[0]["msg"]
        try:  # a list that came as text, or text that came as a number
            return self._adapter.validate_json(value if isinstance(value, str) else json.dumps(str(value)))
        except ValidationError:
            raise ToolError(f"“{str(value)[:80]}” cannot be used as {self.name}. {reason}.") from None


def _given(text: str, parameters: list[_Parameter], shape: str) -> dict[str, Any]:
    if not parameters:
        return {}
    try:
        given = json.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError):
        given = None
    names = {parameter.name for parameter in parameters}
    if len(parameters) == 1 and parameters[0].is_plain and isinstance(given, dict) and len(given) == 1:
        return dict(zip(names, given.values(), strict=True))  # the model was told no name, so it made one up
    if len(parameters) == 1 and not (isinstance(given, dict) and given.keys() == names):
        return {parameters[0].name: text.strip()}
    if not isinstance(given, dict):
        raise ToolError(f"The input must be a JSON object: {shape}.")
    if missing := [parameter.name for parameter in parameters if parameter.required and parameter.name not in given]:
        raise ToolError(f"The input lacks {', '.join(missing)}. Give {shape}.")
    if unknown := sorted(given.keys() - names):
        raise ToolError(f"There is no parameter {', '.join(unknown)[:80]}. Give {shape}.")
    return given
