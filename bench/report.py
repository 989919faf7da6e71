"""What a benchmark reports, and how it is printed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    want: str = ""  # such as "20 ms or less"
    baseline: str = ""  # what something simpler took in the same run

    def __str__(self) -> str:
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        notes = [f"{label}: {text}" for label, text in (("want", self.want), ("baseline", self.baseline)) if text]
        return f"{self.name:<52} {value:>7} {self.unit:<4} {'; '.join(notes)}".rstrip()
