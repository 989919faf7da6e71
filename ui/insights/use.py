"""The Use tab: questions over time, outcomes, ratings, answer time and the most cited sections."""

from dataclasses import replace
from datetime import timedelta
from itertools import zip_longest

import streamlit as st

from agent import clock
from agent.desk import Session
from agent.insights.use import Use
from agent.store import TIME_BANDS_MS, RunFilter
from ui.history.filter_links import time_band
from ui.history.run_list import RATINGS
from ui.insights import charts
from ui.insights.charts import TONES, Bar
from ui.insights.parts import show_export, toolbar
from ui.insights.weekly_check import accuracy_tiles
from ui.text import show_html
from ui.words import OUTCOMES, duration, section_name

PERIODS = {"30 days": 30, "90 days": 90, "12 months": 365, "All time": 0}
SECTIONS_SHOWN = 10


def show_use(session: Session) -> None:
    if session.insights.first_day() is None:
        st.info("No questions yet. The charts appear once someone asks one.")
        return
    with toolbar():
        period = st.segmented_control(
            "Period",
            list(PERIODS),
            default="30 days",
            required=True,
            label_visibility="collapsed",
            key="insights-period",
            persist_state="session",
        )
        since = clock.today() - timedelta(PERIODS[period] - 1) if PERIODS[period] else None
        use, runs = session.insights.use(since), RunFilter(since=since)
        groups = {"Outcomes": _outcomes(use, runs), "Ratings": _ratings(use, runs), "Answer time": _times(use, runs)}
        figures = [(f"Questions a {use.unit}", str(span.since), span.outcomes.total()) for span in use.spans]
        figures += [(name, bar.label, bar.count) for name, bars in groups.items() for bar in bars]
        show_export("use", ["chart", "label", "runs"], lambda: figures)
    if not use.counts.outcomes:
        st.info("No questions were asked in this period. Choose a longer one.")
        return

    show_html(charts.tiles(_headlines(use, runs, accuracy_tiles(session.insights.accuracy(since)))))
    st.subheader(f"Questions a {use.unit}", anchor=False)
    show_html(charts.columns(use))
    for column, (name, bars) in zip(st.columns(3, gap="medium"), groups.items(), strict=True):
        with column:
            st.subheader(name, anchor=False)
            show_html(charts.bars(bars))
    _show_sections(session, runs)


def _show_sections(session: Session, runs: RunFilter) -> None:
    cited = session.insights.most_cited(runs.since, SECTIONS_SHOWN)
    if not cited:
        return
    with toolbar():
        st.subheader("Most cited sections", anchor=False, width="content")
        show_export(
            "sections",
            ["file", "section", "runs"],
            lambda: [(s.file, s.heading, each.count) for s, each in session.insights.most_cited(runs.since, None)],
        )
    bars = [
        Bar(section_name(source.heading), each.count, replace(runs, sections=(each.key,)), note=source.file)
        for source, each in cited
    ]
    show_html(charts.bars(bars, "pd-wide"))


def _headlines(use: Use, runs: RunFilter, right: list[charts.Tile]) -> list[charts.Tile]:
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


def _outcomes(use: Use, runs: RunFilter) -> list[Bar]:
    return [
        Bar(OUTCOMES[outcome][0], number, replace(runs, outcome=outcome), TONES.get(outcome, "plain"))
        for outcome, number in use.counts.outcomes.most_common()
    ]


def _ratings(use: Use, runs: RunFilter) -> list[Bar]:
    tones = {"up": "good", "down": "bad", "none": "plain"}
    return [Bar(name, use.counts.ratings[key], replace(runs, rating=key), tones[key]) for key, name in RATINGS.items()]


def _times(use: Use, runs: RunFilter) -> list[Bar]:
    return [
        Bar(time_band(start, end), use.counts.times[start], replace(runs, min_ms=start, under_ms=end))
        for start, end in zip_longest(TIME_BANDS_MS, TIME_BANDS_MS[1:], fillvalue=0)
    ]
