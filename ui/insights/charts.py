"""Charts as plain HTML, in which every bar is a link to its runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.insights.use import Interval, Use
from agent.store import RunFilter
from ui.history.filter_links import days
from ui.insights.parts import runs_link, tab_link
from ui.text import Markup, count, div, join

Tile = tuple[str, str, str, RunFilter | str]  # a name, a value, a note, and its runs or its tab
AXIS_LABELS = 6
TONES = {"answered": "good", "not_covered": "caution", "unverified": "bad", "failed": "bad"}
_SERIES = {"good": "Answered", "caution": "Not covered", "bad": "Unverified or failed", "plain": "Other"}


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    runs: RunFilter
    tone: str = "good"
    note: str = ""


def tiles(figures: Sequence[Tile]) -> Markup:
    links = []
    for *words, to in figures:
        label = Markup("<span>{}</span><b>{}</b><small>{}</small>").format(*words)
        links.append(tab_link(to, label, "pd-tile") if isinstance(to, str) else runs_link(to, label, "pd-tile"))
    return div("pd-tiles", *links)


def bars(rows: Sequence[Bar], style: str = "") -> Markup:
    most = max((row.count for row in rows), default=0) or 1
    bar = Markup(
        '<span dir="auto">{0.label} <small>{0.note}</small></span>'
        '<div><i class="pd-tone-{0.tone}" style="width:{1:.1%}"></i></div><b>{0.count:,}</b>'
    )
    return div(f"pd-ranks {style}", *(runs_link(row.runs, bar.format(row, row.count / most)) for row in rows))


def columns(use: Use) -> Markup:
    most = max(span.outcomes.total() for span in use.spans) or 1
    every = -(-len(use.spans) // AXIS_LABELS)
    form = {"month": "%b %Y", "year": "%Y"}.get(use.unit, "%d %b")
    ticks = [span.since.strftime(form).lstrip("0") if i % every == 0 else "" for i, span in enumerate(use.spans)]
    legend = join(Markup('<span><i class="pd-tone-{}"></i>{}</span>').format(*series) for series in _SERIES.items())
    return (
        div("pd-legend", Markup("<span>Busiest {}: {:,}</span>").format(use.unit, most), legend)
        + div("pd-columns", *(_column(span, most) for span in use.spans))
        + div("pd-axis", *map(Markup("<span>{}</span>").format, ticks))
    )


def _column(span: Interval, most: int) -> Markup:
    sizes = dict.fromkeys(_SERIES, 0)
    for outcome, number in span.outcomes.items():
        sizes[TONES.get(outcome, "plain")] += number
    part = Markup('<i class="pd-tone-{}" style="height:{:.2%}"></i>')
    stack = join(part.format(tone, n / most) for tone, n in sizes.items() if n)
    title = f"{days(span.since, span.until)}: {count(span.outcomes.total(), 'question')}"
    return runs_link(RunFilter(since=span.since, until=span.until), stack, title=title)
