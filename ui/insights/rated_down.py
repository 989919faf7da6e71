"""The Rated down tab: say what went wrong, add the right fact to the test list, and resolve."""

from collections.abc import Sequence
from datetime import date

import streamlit as st

from agent.desk import Session
from agent.errors import InputError
from agent.handbook import label_key
from agent.records import Run
from agent.store import CAUSES, EvalQuestion, Review
from ui.approved import show_approve_run
from ui.insights.parts import PAGE_SIZE, question_of, show_export, show_open_run, toolbar
from ui.paging import one_page
from ui.run import markup
from ui.text import div, plain, shortened, show_error, show_html, show_text
from ui.words import moment, outcome_badge, when_and_model

LONGEST_ANSWER = 600


def show_rated_down(session: Session) -> None:
    insights = session.insights
    totals = {resolved: insights.count_reviews(resolved) for resolved in (False, True)}
    if not any(totals.values()):
        st.info("Nothing is rated down. An answer with a thumbs down, or that you mark wrong, will wait here.")
        return
    with toolbar():
        view = st.segmented_control(
            "Show", ["To review", "Resolved"], default="To review", required=True, label_visibility="collapsed"
        )
        resolved = view == "Resolved"
        st.caption(f"{totals[False]:,} to review and {totals[True]:,} resolved, newest first.")
        show_export(
            "rated-down",
            ["run", "asked", "question", "answer", "comment", "cause", "resolved"],
            lambda: map(_row, insights.reviews(resolved)),
        )
    if not totals[resolved]:
        st.info("Nothing has been resolved yet." if resolved else "Every rated-down answer has been resolved.")
    with one_page(totals[resolved], PAGE_SIZE, key=("rated down", resolved)) as rows:
        show_reviews(session, insights.reviews(resolved, rows.start, PAGE_SIZE))


def show_reviews(session: Session, reviews: Sequence[Review]) -> None:
    listed = {(each.question, label_key(each.label), each.as_of) for each in session.insights.test_list()}
    for review in reviews:
        with st.container(border=True, key=f"review-{review.run.id}"):
            _show_run(review.run)
            _show_choices(session, review)
            if not review.resolved and not review.run.is_personal:
                _show_add(session, review.run, listed)


def _row(review: Review) -> list[str]:
    run = review.run
    said = ["", ""] if run.is_personal else [run.answer or run.error, run.comment]
    verdict = [CAUSES.get(review.cause, ""), "yes" if review.resolved else "no"]
    return [run.id, moment(run.started_at), question_of(run), *said, *verdict]


def _show_run(run: Run) -> None:
    facts = plain(when_and_model(run) + ("" if run.rating == "down" else " · Marked wrong in the weekly check"))
    st.markdown(f"**{plain(question_of(run), 200)}**  \n{outcome_badge(run.outcome)} :small[:gray[{facts}]]")
    if run.is_personal:
        return
    answer = shortened(run.answer or run.error, LONGEST_ANSWER)
    sources = markup.source_list(run, run.cited_sources)
    show_html(div("pd-passage pd-rated", markup.prose(answer, run), sources))
    if run.comment:
        show_text(f"Comment: {run.comment}", "pd-fact")


def _show_choices(session: Session, review: Review) -> None:
    insights, run = session.insights, review.run
    key = f"cause-{run.id}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.pills(
            "What went wrong",
            list(CAUSES),
            default=review.cause or None,
            format_func=CAUSES.__getitem__,
            label_visibility="collapsed",
            key=key,
            on_change=lambda: insights.give_cause(run.id, st.session_state[key] or ""),
        )
        st.space("stretch")
        show_approve_run(session, run, "tertiary", place="rated", is_wrong=True)
        show_open_run(run, "rated")
        st.button(
            "Reopen" if review.resolved else "Resolve",
            icon=":material/undo:" if review.resolved else ":material/check:",
            key=f"resolve-{run.id}",
            on_click=insights.resolve,
            args=[run.id, not review.resolved],
        )


def _show_add(session: Session, run: Run, listed: set[tuple[str, str, date | None]]) -> None:
    question = session.insights.in_full(run)
    if (question, label_key(run.label), run.as_of) in listed:
        st.caption(":material/playlist_add_check: On the test list, where it can be edited.")
        return
    with st.form(f"add-{run.id}", border=False), st.container(horizontal=True):
        fact = st.text_input(
            "The right fact",
            placeholder="The right fact, such as “15 days”, or “not covered”",
            label_visibility="collapsed",
            key=f"fact-{run.id}",
        )
        add = st.form_submit_button("Add to the test list", icon=":material/playlist_add:")
    if add:
        try:
            if not fact.strip():
                raise InputError("Type the fact that a right answer states, or “not covered” if there is none.")
            session.insights.save_to_test_list(EvalQuestion(question, fact, run.label, run.as_of), from_run=run.id)
            st.rerun()
        except InputError as error:
            show_error(str(error))
