"""The Gaps tab: the policies to write next."""

import streamlit as st

from agent.desk import Session
from agent.handbook import Shelf
from agent.insights.gaps import Gap
from agent.store import ApprovedAnswer, RunFilter
from ui.approved import open_editor
from ui.insights.parts import result_of, runs_link, show_export, toolbar
from ui.paging import one_page
from ui.run import markup
from ui.text import Markup, count, div, shortened, show_html
from ui.words import moment, section_name

PAGE_SIZE = 15
MOST_WORDINGS = 3000
MOST_TRIED = 100
WORDINGS_SHOWN = 20
LONGEST_QUESTION = 200


def show_gaps(session: Session, shelf: Shelf) -> None:
    if (found := result_of(session.insights.find_gaps(MOST_WORDINGS), "Grouping the questions.")) is None:
        return
    if not found:
        st.info("No gaps. A question that the documents do not cover will be listed here.")
        return
    trying = session.insights.try_gaps(shelf, found[:MOST_TRIED])
    with st.container():
        result_of(trying, "Trying the gaps on today's documents.")
    gaps = session.insights.open_first(shelf, found)

    closed = sum(bool(gap.closed_by) for gap in gaps)
    with toolbar():
        st.caption(f"{count(len(gaps) - closed, 'open gap')}, the most asked first, and {closed:,} closed.")
        show_export(
            "gaps",
            ["topic", "count", "status", "closed by", "last asked", "questions", "applies to"],
            lambda: [
                (g.topic, g.count, _status(g), g.closed_by or "", moment(g.last_at), "\n".join(g.questions), g.label)
                for g in gaps
            ],
        )
    with one_page(len(gaps), PAGE_SIZE, key="gaps") as rows:
        for gap in gaps[rows]:
            with st.container(horizontal=True, vertical_alignment="center", key=f"gap-{gap.asked[0].runs.key}"):
                show_html(_card(gap))
                _show_approve(gap)
    limits = [
        f"The {MOST_WORDINGS:,} commonest wordings are grouped here."
        * (sum(len(gap.asked) for gap in gaps) == MOST_WORDINGS),
        f"The first {MOST_TRIED} gaps are tried on today's documents." * (len(gaps) > MOST_TRIED),
    ]
    if any(limits):
        st.caption(f"{' '.join(limits)} `policydesk runs gaps` does all of them.")


def _show_approve(gap: Gap) -> None:
    key = f"approve-{gap.asked[0].runs.key}"
    if (
        gap.questions
        and not gap.closed_by
        and st.button("Approve an answer", key, icon=":material/verified:", type="tertiary")
    ):
        first = ApprovedAnswer(question=gap.topic, label=gap.example.label)
        run_id = gap.example.runs.example_id
        open_editor(f"gap-{run_id}", first, from_run=run_id)


def _status(gap: Gap) -> str:
    return "Not tried yet" if gap.closed_by is None else "Closed" if gap.closed_by else "Open"


def _card(gap: Gap) -> Markup:
    runs = RunFilter(gaps=tuple(each.runs.key for each in gap.asked))
    number = Markup("<b>{:,}</b><small>{}</small>").format(gap.count, "run" if gap.count == 1 else "runs")
    style = {"Closed": "pd-supported", "Open": ""}.get(_status(gap), "pd-unchecked")
    facts = [
        f"For {gap.label}" if gap.label else "",
        f"Last asked {moment(gap.last_at)}",
        f"Now answered by {section_name(gap.closed_by)}" if gap.closed_by else "",
        "" if gap.questions else "What people wrote is not shown",
    ]
    title = Markup('<b dir="auto">{}</b> {}').format(
        shortened(gap.topic, LONGEST_QUESTION), markup.tag(_status(gap), style)
    )
    body = title + markup.quiet(" · ".join(filter(None, facts))) + _wordings(gap)
    return div("pd-gap", runs_link(runs, number, "pd-number"), Markup("<div>{}</div>").format(body))


def _wordings(gap: Gap) -> Markup:
    if len(gap.asked) < 2:
        return Markup()
    items = Markup()
    for each in gap.asked[:WORDINGS_SHOWN]:
        link = runs_link(RunFilter(gaps=(each.runs.key,)), count(each.runs.count, "run"), "pd-quiet")
        items += Markup('<li dir="auto">{} {}</li>').format(shortened(each.in_full, LONGEST_QUESTION), link)
    more = markup.quiet("The export has the rest." if len(gap.asked) > WORDINGS_SHOWN else "")
    folded = Markup("<details><summary>Asked in {:,} ways</summary><ul>{}</ul>{}</details>")
    return folded.format(len(gap.asked), items, more)
