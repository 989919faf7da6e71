"""Put a slide's shapes in the order that the eye takes, with each column under its own subheading."""

from collections.abc import Iterator
from typing import NamedTuple

from rag.documents import Block
from rag.readers.outline import LONGEST_HEADING, OutlineLine

END_OF_COLUMNS = OutlineLine(Block("heading", "", 2))  # what follows is under the slide's title again
OVERLAP = 150_000  # of 914,400 to an inch: boxes that only touch often overlap by this much


class Extent(NamedTuple):
    start: float
    end: float

    @property
    def inner(self) -> "Extent":
        margin = min(OVERLAP, (self.end - self.start) / 4)
        return Extent(self.start + margin, self.end - margin)

    def meets(self, other: "Extent") -> bool:
        return self.start < other.end and other.start < self.end


class Placed(NamedTuple):
    across: Extent
    down: Extent
    lines: list[OutlineLine]


def in_order(shapes: list[Placed]) -> Iterator[OutlineLine]:
    """From the top, and from the left. Shapes that lie on each other keep the order that they were given."""
    bands = _parted(shapes, 1)[::-1]
    while bands:
        columns = _parted(bands.pop(), 0)
        heads = [column[0] for column in columns]
        if len(columns) == 1:
            yield from (line for shape in columns[0] for line in shape.lines)
        elif all(len(column) == 1 and could_be_title(column[0].lines) for column in columns) and (
            under := _take_columns(heads, bands)
        ):
            are_names = all(head.lines[0].block.text[0].isalpha() for head in heads)  # not figures over captions
            for head, column in zip(heads, under, strict=True):
                yield OutlineLine(Block("heading", head.lines[0].block.text, 3)) if are_names else head.lines[0]
                yield from in_order(column)
            yield from [END_OF_COLUMNS] if are_names else []
        else:
            yield from (line for column in columns for line in in_order(column))


def could_be_title(lines: list[OutlineLine]) -> bool:
    block = lines[0].block
    is_short = len(lines) == 1 and len(block.text) <= LONGEST_HEADING and not block.text.endswith(".")
    return is_short and block.kind == "paragraph"


def _take_columns(heads: list[Placed], bands: list[list[Placed]]) -> list[list[Placed]]:
    """Move the next bands into a column under each head, for as long as they fit and are plainly no heads."""
    columns: list[list[Placed]] = [[] for _ in heads]
    while bands:
        above = [
            [i for i, head in enumerate(heads) if head.across.inner.meets(each.across.inner)] for each in bands[-1]
        ]
        if any(len(places) != 1 for places in above):
            break
        pairs = [(i, shape) for (i,), shape in zip(above, bands[-1], strict=True)]
        is_lone = len(pairs) == 1  # such as a remark at the foot, which is about the whole slide
        is_alike = any(could_be_title(shape.lines) and _weight(shape) >= _weight(heads[i]) for i, shape in pairs)
        # A bold label with its value to the right heads nothing.
        if is_lone or is_alike or len({head.lines[0].bold for head in heads}) > 1:
            break
        for i, shape in pairs:
            columns[i].append(shape)
        bands.pop()
    return columns if any(columns) else []


def _weight(shape: Placed) -> tuple[bool, float]:
    return shape.lines[0].bold, shape.lines[0].size


def _parted(shapes: list[Placed], axis: int) -> list[list[Placed]]:
    """Part them wherever a gap runs all the way through."""
    extents = [(shape.down if axis else shape.across).inner for shape in shapes]
    parts: list[list[int]] = []
    end = float("-inf")
    for i in sorted(range(len(shapes)), key=extents.__getitem__):
        if extents[i].start > end:
            parts.append([])
        parts[-1].append(i)
        end = max(end, extents[i].end)
    return [[shapes[i] for i in sorted(part)] for part in parts]
