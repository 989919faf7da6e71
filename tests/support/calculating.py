"""Read the calculator's result back as a value."""

from datetime import date
from decimal import Decimal

from agent.tools.calculator import CALCULATOR


def evaluate(expression):
    result = CALCULATOR.run(expression).text.rpartition(" = ")[2].split()[0]
    return date.fromisoformat(result) if "-" in result[1:] else Decimal(result)
