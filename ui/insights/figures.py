"""The tabs of figures: This week and Use. Their charts are plain HTML, in which every bar links to its runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from itertools import pairwise

import streamlit as st

from agent import clock
from agent.desk import DAYS_POOLED, Accuracy, Session, ToDo
from agent.handbook import Shelf
from agent.insights.use import Interval, Use
from agent.store import APPROVED, TIME_BANDS_MS, ApprovedAnswer, RunFilter
from ui import frame
from ui.approved import open_editor
from ui.documents.document import OVERDUE, review_date
from ui.history import RATINGS, days, time_band
from ui.insights.parts import result_of, runs_link, show_export, toolbar
from ui.run import markup
from ui.text import Markup, choose_one, count, div, join, shortened, show_html
from ui.words import OUTCOMES, duration, model_name, section_name

TAB = "Weekly check"
OVERDUE_NAMED = 5  # the longest overdue
PAGES = {"inbox": frame.INBOX_PAGE, "withheld": frame.APPROVED_PAGE, "overdue": frame.DOCUMENTS_PAGE}
# Kind -> (its button, its tab)
TABS = {"rated_down": ("Review", "Rated down"), "weekly_check": ("Check them", TAB)}
Tile = tuple[str, str, str, RunFilter | str]  # a name, a value, a note, and its runs or its tab
AXIS_LABELS = 6
TONES = defaultdict(lambda: "plain", answered="good", not_covered="caution", unverified="bad", failed="bad")
TONES |= {"up": "good", "down": "bad"}
_SERIES = {"good": "Answered", "caution": "Not covered", "bad": "Unverified or failed", "plain": "Other"}
PERIODS = {"30 days": 30, "90 days": 90, "12 months": 365, "All time": 0}


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    runs: RunFilter
    tone: str = "good"
    note: str = ""


def show_week(session: Session, shelf: Shelf) -> None:
    week = session.week()
    st.subheader("To do", anchor=False)
    for each in week.to_do:
        _show_to_do(each, shelf)
    gaps = result_of(session.insights.gaps_to_close(shelf, week.since), "Looking at the questions with no answer.")
    for each in gaps or ():
        _show_to_do(each, shelf)
    if gaps == [] and not week.to_do:
        st.caption("Nothing is waiting for you.")
    st.subheader("Asked in the last 7 days", anchor=False)
    if not week.questions:
        st.info("No questions were asked.")
        return
    asked = RunFilter(since=week.since)
    headlines: list[Tile] = [
        ("Questions", f"{week.questions:,}", "", asked),
        ("No answer found", f"{week.not_covered:,}", "", replace(asked, outcome="not_covered")),
    ]
    show_html(tiles(headlines + accuracy_tiles(week.accuracy, f" in {DAYS_POOLED} days")))
    if week.topics:
        rows = [Bar(section_name(name), runs.count, replace(asked, sections=(runs.key,))) for name, runs in week.topics]
        show_html(_bars(rows, "pd-wide"))


def _show_to_do(to_do: ToDo, shelf: Shelf) -> None:
    key = f"to-do-{to_do.kind}-{to_do.label}-{to_do.question}"
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        if to_do.kind == "no_policy":
            question, office = shortened(to_do.question, 160), markup.tag(to_do.label, "pd-label")
            title = Markup('<b dir="auto">{}</b> {}').format(question, office)
            show_html(div("pd-wording", title, markup.quiet(f"No answer was found. {to_do.asked.capitalize()}.")))
            if st.button("Write an answer", key):
                first = ApprovedAnswer(question=to_do.question, label=to_do.label)
                open_editor(f"gap-{to_do.run_id}", first, from_run=to_do.run_id)
            return
        overdue = shelf.overdue()[:OVERDUE_NAMED] if to_do.kind == "overdue" else []
        lines = (join(filter(None, [file.name, file.options.owner, review_date(file)]), " · ") for file in overdue)
        show_html(div("pd-wording", Markup("<b>{}</b>").format(to_do.summary), *map(markup.quiet, lines)))
        if to_do.kind in TABS:
            label, name = TABS[to_do.kind]
            st.button(label, key, on_click=st.session_state.update, kwargs={"tab": name})
        elif st.button("Open the inbox" if to_do.kind == "inbox" else "Review", key):
            st.switch_page(PAGES[to_do.kind], query_params={"show": OVERDUE} if to_do.kind == "overdue" else None)


def show_use(session: Session) -> None:
    if session.insights.first_day() is None:
        st.info("No questions yet. The charts appear once someone asks one.")
        return
    with toolbar():
        period = choose_one("Period", PERIODS, key="insights-period", persist_state="session")
        since = clock.today() - timedelta(PERIODS[period] - 1) if PERIODS[period] else None
        use, runs = session.insights.use(since), RunFilter(since=since)
        groups = _groups(use, runs)
        figures = [(f"Questions a {use.unit}", str(span.since), span.outcomes.total()) for span in use.spans]
        figures += [(name, bar.label, bar.count) for name, rows in groups.items() for bar in rows]
        show_export("use", ["chart", "label", "runs"], lambda: figures)
    if not use.counts.outcomes:
        st.info("No questions were asked in this period. Choose a longer one.")
        return
    show_html(tiles(_headlines(use, runs, accuracy_tiles(session.insights.accuracy(since)))))
    st.subheader(f"Questions a {use.unit}", anchor=False)
    show_html(_columns(use))
    for column, (name, rows) in zip(st.columns(3, gap="medium"), groups.items(), strict=True):
        with column:
            st.subheader(name, anchor=False)
            show_html(_bars(rows))
    _show_sections(session, runs)


def accuracy_tiles(found: Sequence[Accuracy], period: str = "") -> list[Tile]:
    def tile(each: Accuracy) -> Tile:
        name = "approved answers" if each.model == APPROVED else model_name(each.model)
        return f"Right: {name}", f"{each.share:.0%}", f"{each.right:,} of {each.marked:,}{period}, {each.margin}", TAB

    return list(map(tile, found)) or [("Right", "–", "Do the weekly check to find out", TAB)]


def _show_sections(session: Session, runs: RunFilter) -> None:
    most_cited = partial(session.insights.most_cited, runs.since)
    if not (cited := most_cited(10)):
        return
    with toolbar():
        st.subheader("Most cited sections", anchor=False, width="content")
        header = ["file", "section", "runs"]
        show_export("sections", header, lambda: [(s.file, s.heading, each.count) for s, each in most_cited(None)])
    rows = [
        Bar(section_name(source.heading), each.count, replace(runs, sections=(each.key,)), note=source.file)
        for source, each in cited
    ]
    show_html(_bars(rows, "pd-wide"))


def _headlines(use: Use, runs: RunFilter, right: list[Tile]) -> list[Tile]:
    outcomes, ratings, timed = use.counts.outcomes, use.counts.ratings, use.counts.times.total()
    total, rated = outcomes.total(), ratings["up"] + ratings["down"]
    liked = f"{ratings['up'] / rated:.0%}" if rated else "–"
    median = duration(use.median_ms) if timed else "–"
    return [
        ("Questions", f"{total:,}", f"{outcomes['not_covered']:,} not covered", runs),
        *right,
        ("Thumbs up", liked, f"{ratings['up']:,} of {rated:,} rated", replace(runs, rating="up")),
        ("Answer time", median, f"median of {timed:,}", replace(runs, min_ms=TIME_BANDS_MS[0])),
    ]


def _groups(use: Use, runs: RunFilter) -> dict[str, list[Bar]]:
    outcomes, ratings, times = use.counts.outcomes.most_common(), use.counts.ratings, use.counts.times
    bands = pairwise([*TIME_BANDS_MS, 0])
    return {
        "Outcomes": [Bar(OUTCOMES[key][0], n, replace(runs, outcome=key), TONES[key]) for key, n in outcomes],
        "Ratings": [Bar(name, ratings[key], replace(runs, rating=key), TONES[key]) for key, name in RATINGS.items()],
        "Answer time": [
            Bar(time_band(ms, end), times[ms], replace(runs, min_ms=ms, under_ms=end)) for ms, end in bands
        ],
    }


def tiles(figures: Sequence[Tile]) -> Markup:
    tile = Markup("<span>{}</span><b>{}</b><small>{}</small>")
    return div("pd-tiles", *(runs_link(to, tile.format(*words), "pd-tile") for *words, to in figures))


def _bars(rows: Sequence[Bar], style: str = "") -> Markup:
    most = max((row.count for row in rows), default=0) or 1
    bar = Markup(
        '<span dir="auto">{0.label} <small>{0.note}</small></span>'
        '<div><i class="pd-tone-{0.tone}" style="width:{1:.1%}"></i></div><b>{0.count:,}</b>'
    )
    return div(f"pd-ranks {style}", *(runs_link(row.runs, bar.format(row, row.count / most)) for row in rows))


def _columns(use: Use) -> Markup:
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
        sizes[TONES[outcome]] += number
    part = Markup('<i class="pd-tone-{}" style="height:{:.2%}"></i>')
    stack = join(part.format(tone, n / most) for tone, n in sizes.items() if n)
    title = f"{days(span.since, span.until)}: {count(span.outcomes.total(), 'question')}"
    return runs_link(RunFilter(since=span.since, until=span.until), stack, title=title)
