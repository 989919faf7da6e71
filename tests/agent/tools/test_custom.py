from datetime import date
from decimal import Decimal

import pytest

from agent.errors import SettingsError, ToolError
from agent.tools.base import ToolResult, tool_from


def weekday(day: date) -> str:
    """Name the weekday
    of a date."""
    return f"{day:%A}"


def pay(rate: Decimal, hours: int = 8) -> Decimal:
    """Work out pay."""
    return rate * hours


def test_name_and_docstring_describe_the_tool():
    tool = tool_from(weekday)
    assert (tool.name, tool.description) == ("weekday", "Name the weekday of a date.")
    assert '{"rate": <Decimal>, "hours": <int>}' in tool_from(pay).description


@pytest.mark.parametrize("text", [" 2026-01-01 ", '"2026-01-01"', '{"day": "2026-01-01"}'])
def test_one_parameter_is_read_by_its_type(text):
    assert tool_from(weekday).run(text).text == "Thursday"


def test_several_come_from_json():
    assert tool_from(pay).run('{"rate": 0.1, "hours": "3"}').text == "0.3"
    assert tool_from(pay).run('{"rate": 10}').text == "80"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("10, 3", "must be a JSON object"),
        ('{"hours": 3}', "lacks rate"),
        ('{"rate": 1, "days": 3}', "no parameter days"),
        ('{"rate": "lots"}', "“lots” cannot be used as rate"),
    ],
)
def test_bad_input_tells_the_model_what_to_give(text, advice):
    with pytest.raises(ToolError, match=advice):
        tool_from(pay).run(text)


def test_a_tool_result_passes_through():
    def status() -> ToolResult:
        """Check the payroll system."""
        return ToolResult("Closed.", failed=True)

    assert tool_from(status).run("none") == ToolResult("Closed.", failed=True)


def undocumented(text: str): ...


def untyped(text):
    """Do it."""


def starred(*texts: str):
    """Do it."""


async def waiting(text: str):
    """Do it."""


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (undocumented, "docstring"),
        (untyped, "needs a type"),
        (starred, "by name"),
        (waiting, "async"),
        (lambda: 1, "def"),
    ],
)
def test_an_unusable_function_is_refused_at_once(function, advice):
    with pytest.raises(SettingsError, match=advice):
        tool_from(function)


def test_a_lone_plain_parameter_is_read_under_any_name():
    def badge(name: str) -> str:
        """Give someone's badge."""
        return name.upper()

    assert {tool_from(badge).run(text).text for text in ("ann", '{"name": "ann"}', '{"who": "ann"}')} == {"ANN"}
