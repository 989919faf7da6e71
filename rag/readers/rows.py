"""A spreadsheet as bare rows, for a list that is imported."""

from dataclasses import dataclass, field
from datetime import date

from rag.readers.text import tidy

STRAY_QUOTE = 'It has a stray quotation mark ("). Correct it, or save the file again from Excel.'
OVERFULL = (
    "It has more cells than its header. Put quotation marks around any text with a comma or other separator in it."
)


@dataclass(frozen=True)
class Cell:
    text: str = ""  # as it is shown, with its line breaks and the address of its link
    day: date | None = None  # the value of a date cell
    problem: str = ""  # why it cannot be read for certain


@dataclass
class Sheet:
    """Rows and columns count from 0."""

    rows: list[list[Cell]] = field(default_factory=list)
    problems: dict[int, str] = field(default_factory=dict)  # of whole rows
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    separator: str = ""  # of a CSV file

    def overfull(self, row: int, header: int) -> str:
        """Return the problem of a row whose cells would fall under the wrong headers, if it is one."""
        return OVERFULL if any(cell.text for cell in self.rows[row][len(self.rows[header]) :]) else ""


def tidy_lines(cell: str) -> str:
    return "\n".join(map(tidy, cell.split("\n"))).strip()
