"""The This week tab: what was asked, and a short list of what to do."""

import streamlit as st

from agent.desk import DAYS_POOLED, Session, ToDo, Week
from agent.handbook import Shelf
from agent.store import ApprovedAnswer, RunFilter
from ui import frame
from ui.approved import open_editor
from ui.documents.document import show_overdue
from ui.insights import charts
from ui.insights.charts import Bar
from ui.insights.parts import result_of
from ui.insights.weekly_check import TAB, accuracy_tiles
from ui.run import markup
from ui.text import Markup, div, shortened, show_html
from ui.words import section_name

LONGEST_QUESTION = 160
# Kind -> (its button, its page)
PLACES = {
    "inbox": ("Open the inbox", frame.INBOX_PAGE),
    "withheld": ("Review", frame.APPROVED_PAGE),
}
# Kind -> (its button, its tab)
TABS = {"rated_down": ("Review", "Rated down"), "weekly_check": ("Check them", TAB)}


def show_week(session: Session, shelf: Shelf) -> None:
    week = session.week()
    st.subheader("To do", anchor=False)
    for each in week.to_do:
        if each.kind == "overdue":
            show_overdue(each.summary, shelf.overdue())
        else:
            _show_to_do(each)
    gaps = result_of(session.insights.gaps_to_close(shelf, week.since), "Looking at the questions with no answer.")
    for each in gaps or ():
        _show_to_do(each)
    if gaps == [] and not week.to_do:
        st.caption("Nothing is waiting for you.")
    st.subheader("Asked in the last 7 days", anchor=False)
    if not week.questions:
        st.info("No questions were asked.")
        return
    show_html(charts.tiles(_headlines(week)))
    bars = [
        Bar(section_name(each.heading), each.count, RunFilter(since=week.since, sections=(each.key,)))
        for each in week.topics
    ]
    if bars:
        show_html(charts.bars(bars, "pd-wide"))


def _headlines(week: Week) -> list[charts.Tile]:
    since = week.since
    return [
        ("Questions", f"{week.questions:,}", "", RunFilter(since=since)),
        ("No answer found", f"{week.not_covered:,}", "", RunFilter(since=since, outcome="not_covered")),
        *accuracy_tiles(week.accuracy, f" in {DAYS_POOLED} days"),
    ]


def _show_to_do(to_do: ToDo) -> None:
    key = f"to-do-{to_do.kind}-{to_do.label}-{to_do.question}"
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        if to_do.kind == "no_policy":
            question, office = shortened(to_do.question, LONGEST_QUESTION), markup.tag(to_do.label, "pd-label")
            title = Markup('<b dir="auto">{}</b> {}').format(question, office)
            show_html(div("pd-wording", title, markup.quiet(f"No answer was found. {to_do.asked.capitalize()}.")))
            if st.button("Write an answer", key):
                first = ApprovedAnswer(question=to_do.question, label=to_do.label)
                open_editor(f"gap-{to_do.run_id}", first, from_run=to_do.run_id)
            return
        show_html(div("pd-wording", Markup("<b>{}</b>").format(to_do.summary)))
        if to_do.kind in TABS:
            label, name = TABS[to_do.kind]
            st.button(label, key, on_click=st.session_state.update, kwargs={"tab": name})
        elif st.button(PLACES[to_do.kind][0], key):
            st.switch_page(PLACES[to_do.kind][1])
