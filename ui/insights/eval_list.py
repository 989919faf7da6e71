"""The Test list tab: the team's questions with their right facts, to edit, export and run."""

from collections import Counter
from functools import partial

import streamlit as st

from agent.desk import GEMINI_NOTICE, Session
from agent.errors import InputError
from agent.handbook import Shelf
from agent.insights.evaluation import Mark
from agent.language.dates import FIRST_DAY, LAST_DAY, spelt
from agent.store import EvalQuestion
from ui.confirm import confirm
from ui.insights.parts import PAGE_SIZE, result_of, show_export
from ui.paging import one_page
from ui.text import count, plain, shortened, show_error
from ui.words import model_name

COLOURS = {"right": "green", "wrong": "red", "declined": "orange", "failed": "red"}
FACT_HELP = (
    "Put | between wordings of one fact, and && between facts. Leave it empty if the right reply is “not covered”."
)


def show_eval_list(session: Session, shelf: Shelf) -> None:
    questions, task = session.insights.test_list(), session.insights.latest_test_run()
    notice = session.needs_consent(shelf)
    if notice and questions:
        st.warning(GEMINI_NOTICE, icon=":material/privacy_tip:")
    buttons, status = st.container(horizontal=True, vertical_alignment="center"), st.container()
    with status:
        found = result_of(task, "Starting.") if task else None
        if found:
            _show_score(found)
    with buttons:
        if task and not found and not task.problem:
            st.button("Stop", icon=":material/stop:", on_click=session.insights.stop_test_run)
        else:
            label = "Send to Gemini" if notice else "Run the list"
            st.button(
                label,
                icon=":material/play_arrow:",
                type="primary",
                disabled=not questions,
                on_click=_run,
                args=[session, notice],
            )
        if st.button("Add a question", icon=":material/add:"):
            _edit(session, shelf, EvalQuestion("", ""))
        st.space("stretch")
        if questions:
            cells = [(each.question, each.expected, each.label, each.as_of or "") for each in questions]
            show_export("test-list", ["question", "expected", "applies_to", "as_of"], lambda: cells)
    if not questions:
        st.info("The list is empty. Add a question here, or from a rated-down answer.")
        return
    model = model_name(session.settings.model)
    st.caption(plain(f"{count(len(questions), 'question')}, asked with {model}, without the web. No run is saved."))
    marks = found or {}
    ordered = sorted(questions, key=lambda each: each in marks and marks[each].grade == "right")
    with one_page(len(questions), PAGE_SIZE, key="test list") as rows:
        for question in ordered[rows]:
            _show_question(session, shelf, question, marks.get(question))


def _run(session: Session, notice: bool) -> None:
    (session.consent() if notice else session).insights.run_test_list()


def _show_score(marks: dict[EvalQuestion, Mark]) -> None:
    grades = Counter(mark.grade for mark in marks.values())
    others = "".join(f", {number} {grade}" for grade, number in grades.items() if grade != "right")
    (st.warning if others else st.success)(f"Last run: {grades['right']} of {len(marks)} right{others}.")


def _show_question(session: Session, shelf: Shelf, question: EvalQuestion, mark: Mark | None) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        badge = f":{COLOURS[mark.grade]}-badge[{mark.grade.capitalize()}] " if mark else ""
        lines = [f"Expected: {question.expected or 'not covered'}"]
        office = f" for {question.label}" if question.label else ""
        day = f" as of {spelt(question.as_of)}" if question.as_of else ""
        if office or day:
            lines.insert(0, f"Asked{office}{day}")
        details = "".join(f"  \n:small[:gray[{plain(line, 400)}]]" for line in lines)
        if mark:
            details += f"  \n:small[Got: {plain(mark.run.answer or mark.run.error)}]"
        st.markdown(f"{badge}**{plain(question.question, 200)}**{details}", width="stretch")
        if st.button("Edit", icon=":material/edit:", type="tertiary", key=f"edit-{question.id}"):
            _edit(session, shelf, question)
        warning, button = "It leaves the test list for good.", f"Remove “{shortened(question.question, 60)}”"
        remove = partial(session.insights.remove_from_test_list, question.id)
        confirm("Remove", warning, button, question.id, remove, type="tertiary")


@st.dialog("Test question")
def _edit(session: Session, shelf: Shelf, old: EvalQuestion) -> None:
    with st.form(f"test-question-{old.id}", border=False):
        question = st.text_area("Question", old.question, help="Leave out names and personal details.")
        expected = st.text_input("The right fact", old.expected)
        st.caption(plain(FACT_HELP))
        chosen = shelf.spelling_of(old.label) or old.label
        labels = list(dict.fromkeys(["", *shelf.choices, chosen]))
        with st.container(horizontal=True):
            label = st.selectbox("Applies to", labels, labels.index(chosen), lambda each: each or "Everyone")
            as_of = st.date_input("As of", old.as_of, FIRST_DAY, LAST_DAY, format="YYYY-MM-DD")
        if not st.form_submit_button("Save", type="primary"):
            return
    try:
        if old.id:
            edited = EvalQuestion(question, expected, old.label if label == chosen else label, as_of)
            session.insights.edit_test_question(old, edited)
        else:
            session.insights.save_to_test_list(EvalQuestion(question, expected, label, as_of))
    except InputError as error:
        show_error(str(error))
        return
    st.rerun()
