"""Make a table of the words in its cells, however those were found."""

import re
from bisect import bisect_right

from rag.readers.pdf.layout import Box, Page, Span, Table, Word, line_of, rows_of, text_of
from rag.readers.pdf.text import join_lines
from rag.spelling import english_words

FIGURE = re.compile(r"(?:[A-Z]{3} ?|[^\w\s•☐☒☑]{1,2} ?)?\d")
ADDRESS = re.compile(r"\S+(?:@|://)\S*")
ADDRESS_END = re.compile(r"(?!www\.)[a-z.][a-z\d./-]*")
LONGEST_FIGURE = 4  # words

Cells = list[list[Word]]


def cell_text(words: list[Word]) -> str:
    lines: list[tuple[str, bool]] = []
    for row in rows_of(words):
        text = text_of(row)
        # A narrow cell breaks an address anywhere.
        is_open = lines and not lines[-1][1] and ADDRESS.fullmatch(lines[-1][0])
        if is_open and ADDRESS_END.fullmatch(text) and (len(text) < 2 or text.rstrip(".") not in english_words()):
            text = lines.pop()[0] + text
        lines.append((text, row[-1].spaced))
    return join_lines(lines)


def table_of(rows: list[Cells], columns: list[Span], box: Box, page: Page, is_underlined: bool = False) -> Table:
    """`is_underlined` says that a line runs under the first row alone."""
    filled = [cell for row in rows for cell in row if cell]
    bold = [cell for cell in filled if all(word.bold for word in cell if any(map(str.isalnum, word.text)))]
    # A header may stand out by its font or its shade alone.
    first, *others = ({(cell[0].font, page.shade_at(cell[0])) for cell in row[1:] if cell} for row in rows[:4])
    if is_underlined or (len(first) == 1 and len(others) > 1 and not any(first & looks for looks in others)):
        bold += rows[0]
    texts = [[cell_text(cell) for cell in row] for row in rows]
    return Table(texts, box, columns, line_of(max(filled, key=len)).size, set(map(cell_text, bold)) - {""})


def unstacked(cells: Cells) -> list[Cells]:
    """Split a row that is several with no lines between: names, and level with each a figure on a line of its own."""
    names, *columns = map(rows_of, [cell for cell in cells if cell])
    for lines in columns if len(names) > 1 else []:
        are_figures = all(len(line) <= LONGEST_FIGURE and FIGURE.match(text_of(line)) for line in lines)
        levels = [line[0].middle for line in lines]
        beside = [[name for name in names if abs(name[0].middle - level) < 2] for level in levels]
        if len(lines) < 2 or not are_figures or not all(beside) or lines == names:
            continue
        # A name of several lines has its figure beside the first, or beside the last.
        if is_at_top := beside[0][0] is names[0]:
            cuts = [line[0].top for line in lines[1:]]
        else:
            cuts = [line[0].bottom for line in lines[:-1]]
        if is_at_top and any(found[0][0].text[0].islower() > names[0][0].text[0].islower() for found in beside):
            continue
        return [
            [[w for w in cell if bisect_right(cuts, w.middle) == row] for cell in cells] for row in range(len(lines))
        ]
    return [cells]
