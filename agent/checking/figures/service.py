"""An amount that grows with service: a base, a step for each period served, and a cap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from agent.checking.figures.question import speaks_of_service
from agent.checking.figures.working import Sum
from agent.language.figures.figure import Figure
from agent.language.figures.mentions import Mention
from agent.language.numbers import shown
from rag.tokens import terms

GROWS = frozenset(terms("more additional extra further increase rise grow gain add plus another เพิ่ม"))


@dataclass(frozen=True)
class Ladder:
    base: Mention
    step: Mention
    start: Mention | None  # the service after which the steps begin
    every: Mention | None  # the service that earns a step, if not a year
    cap: Mention | None

    @property
    def parts(self) -> list[Mention]:
        return [part for part in (self.base, self.step, self.start, self.every, self.cap) if part]

    def after(self, years: int) -> Sum:
        base, step = self.base.figure.value, self.step.figure.value
        start = years_in(self.start.figure) if self.start else 0
        every = years_in(self.every.figure) if self.every else 1
        steps = max(years - start, 0) // every
        counted = f"({years} - {start})" if start and steps and every == 1 else str(steps)
        value, working = base + step * steps, f"{shown(base)} + {shown(step)} × {counted}"
        if self.cap and value > self.cap.figure.value:
            value, working = self.cap.figure.value, f"min({working}, {shown(self.cap.figure.value)})"
        return Sum(self.base.figure, f"{working} = {shown(value)}", value, used=self.parts)

    def reaches(self, value: Fraction) -> bool:
        return self.cap is not None and self.base.figure.value < value <= self.cap.figure.value


def years_in(length: Figure) -> int:
    """Completed ones: in the sixth year there are five."""
    return int(length.value - 1 if length.kind == "ordinal" else length.value * length.scale[1] / 12)


def ladders(stated: Sequence[Mention]) -> Iterator[Ladder]:
    """`stated` is in the order of its sources' text."""
    for at, step in enumerate(stated):
        size = step.figure
        if size.kind not in ("duration", "money") or size.is_limit or size.unit == "year":
            continue
        spans = [m for m in step.row if m is not step and _is_years(m)]
        every = next((m for m in spans if _follows_each(m) and years_in(m.figure)), None)
        start = next((m for m in spans if m is not every and not m.figure.vague), None)
        by_service = start or every or speaks_of_service(step.sentence)
        if not (by_service and GROWS & step.nearby and (every or size.per == "year")) or _rises_to(step):
            continue
        before, after = (
            [m for m in side if m.source == step.source and m.figure.value > size.value]
            for side in (stated[:at], stated[at + 1 :])
        )
        bases = [m for m in before if m.figure.unit == size.unit and not m.figure.is_limit]
        if base := max(reversed(bases), key=lambda m: bool(m.figure.per), default=None):
            tops = [m for m in after if m.figure.value > base.figure.value and m.figure.unit in (size.unit, "")]
            cap = next((m for m in tops if m.figure.bound == "at most" or m.row is step.row), None)
            yield Ladder(base, step, start, every, cap)


def _is_years(mention: Mention) -> bool:
    figure = mention.figure
    if figure.kind == "ordinal":
        return mention.sentence.startswith(" year", figure.end)
    return figure.kind == "duration" and figure.scale[0] == "month"


def _word_before(mention: Mention) -> str:
    return "".join(mention.sentence[: mention.figure.start].lower().split()[-1:])


def _follows_each(mention: Mention) -> bool:
    return _word_before(mention) in ("each", "every", "per")


def _rises_to(mention: Mention) -> bool:
    return _word_before(mention) == "to"
