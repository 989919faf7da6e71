"""The Common questions tab: approve, correct or dismiss the answer to each."""

from collections import Counter
from functools import partial

import streamlit as st

from agent.desk import CommonQuestion, Session
from agent.errors import InputError
from agent.handbook import Shelf
from agent.insights.exports import with_tables
from agent.store import ApprovedAnswer
from ui import frame
from ui.approved import open_editor
from ui.insights.parts import show_progress, toolbar
from ui.paging import one_page
from ui.run import markup
from ui.run.side_by_side import conflicts_of
from ui.text import Markup, div, plain, show_error, show_html
from ui.words import model_name

PAGE_SIZE = 6
# State -> (its name, the line for when it has none)
VIEWS = {
    "found": ("To approve", "No answer is waiting for your approval."),
    "not_found": ("No answer", "No question is left without an answer."),
    "approved": ("Approved", "None is approved yet."),
    "dismissed": ("Dismissed", "None is dismissed."),
}


def show_questions(session: Session, shelf: Shelf) -> None:
    if not shelf.in_use or shelf.is_sample:
        st.info("Add your own documents first. These questions are then asked of them.")
        st.page_link(frame.DOCUMENTS_PAGE, label="Add documents", icon=":material/folder_open:")
        return
    readiness = session.readiness
    st.caption("Every company gets these. Read what an employee would be told, and approve it only if it is right.")
    progress = st.container()
    with toolbar():
        views = st.container(width="content")
        label = _pick_office(shelf)
    tasks = [readiness.ask_questions(shelf, label), readiness.asking_the_model()]
    with session.insights.giving_way():
        questions = readiness.questions(shelf, label)
        counts = Counter[str](each.state for each in questions)
        # After an approval there is nothing new to ask, and a bar that came and went would move the buttons.
        awaited = tasks if counts["not_asked"] else tasks[1:]
        busy = next((task for task in awaited if task and not task.problem and task.result is None), None)
        view = st.session_state.setdefault("common-view", "found")
        with views:  # the names change with the counts, so the choice is kept apart from the control
            names = {state: f"{name} ({counts[state]})" for state, (name, _) in VIEWS.items()}
            key = f"common-view-{counts}"
            st.segmented_control(
                "Show",
                list(VIEWS),
                default=view,
                format_func=names.__getitem__,
                required=True,
                label_visibility="collapsed",
                key=key,
                on_change=lambda: st.session_state.update({"common-view": st.session_state[key]}),
            )
        listed = [each for each in questions if each.state == view]
        if not (listed or counts["not_asked"]):
            st.info(VIEWS[view][1])
        with one_page(len(listed), PAGE_SIZE, key=("common", view, label)) as rows:
            editing = [each for each in listed[rows] if _show_question(session, each)]
        if not busy and session.settings.provider != "quotes":
            _show_asking_the_model(session, shelf, label)
    with progress:
        for task in tasks:
            if task and task.problem:
                show_error(task.problem)
        if busy and not editing:  # drawing the page again would close the dialog

            def has_more() -> bool:
                now = sum(each.state == view for each in readiness.questions(shelf, label))
                return len(listed) < min(now, PAGE_SIZE)

            show_progress(busy, "Asking the questions.", has_more)
    for asked in editing:
        first = ApprovedAnswer(question=asked.question, answer=asked.answer, label=asked.label)
        open_editor(f"common-{asked.key}", first)


def _pick_office(shelf: Shelf) -> str:
    if not shelf.choices:
        return ""
    return st.selectbox(
        "Asked for",
        ["", *shelf.choices],
        format_func=lambda label: f"For {label or 'everyone'}",
        label_visibility="collapsed",
        width=200,
    )


def _show_asking_the_model(session: Session, shelf: Shelf, label: str) -> None:
    name = plain(model_name(session.settings.model))
    hint = "Quote mode asks first, as it is free. A chat model takes about three calls a question."
    if st.button(f"Ask the open questions again with {name}", help=hint, icon=":material/auto_awesome:"):
        session.readiness.ask_the_model(shelf, label)
        st.rerun()


def _show_question(session: Session, asked: CommonQuestion) -> bool:
    """Return whether it is to be opened in the editor."""
    dismiss = partial(session.readiness.dismiss, asked)
    with st.container(border=True, gap="xsmall", key=f"common-{asked.key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_html(div("pd-wording", Markup("<b>{}</b>").format(asked.question)))
            if asked.state == "approved":
                st.page_link(frame.APPROVED_PAGE, label="See approved answers")
                return False
            if asked.state == "dismissed":
                st.button("Restore", f"restore-{asked.key}", on_click=dismiss, args=[False], type="tertiary")
                return False
            approves = asked.can_be_approved and st.button(
                "Approve", f"approve-{asked.key}", icon=":material/verified:"
            )
            edits = st.button("Correct it" if asked.answer else "Write an answer", f"correct-{asked.key}")
            st.button("Dismiss", f"dismiss-{asked.key}", on_click=dismiss, type="tertiary")
        show_html(_answer(asked))
        return edits or (approves and _approve(session, asked))


def _approve(session: Session, asked: CommonQuestion) -> bool:
    """Return True if HR has a warning to read first, which the editor then shows."""
    try:
        if session.readiness.approve(asked):
            st.session_state["just-approved"] = True
            st.rerun()
    except InputError:  # the editor meets it too, and there it can be put right
        pass
    st.session_state["proposal-pressed"] = "approve"
    return True


def _answer(asked: CommonQuestion) -> Markup:
    if not (run := asked.run):
        return Markup()
    if not asked.answer:
        nearest = [each for each in run.sources if each.suggested or each.cited]
        return div("pd-rated", markup.source_list(run, nearest, "The nearest sections"))
    answer = with_tables(asked.answer, run.cited_sources) if run.is_quoted else asked.answer
    sources = markup.source_list(run, run.cited_sources)
    return div("pd-passage pd-rated", markup.prose(answer, run), conflicts_of(run), sources)
