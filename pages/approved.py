"""Approved answers: write, import, review and remove them."""

from functools import partial

import streamlit as st

from agent import clock
from agent.desk import Listed, Session
from agent.language.dates import spelt
from agent.store import ApprovedAnswer
from ui import tab
from ui.approved.cards import changes_marked, question_and_answer
from ui.approved.editor import open_editor
from ui.approved.importing import import_dialog, show_imports
from ui.approved.wordings import show_wordings
from ui.confirm import confirm
from ui.paging import one_page
from ui.run import markup
from ui.text import Markup, div, shortened, show_html
from ui.words import section_name

PAGE_SIZE = 10
STATES = {
    "withheld": ("Withheld", "pd-contradicted"),
    "in_use": ("In use", "pd-supported"),
    "hr_only": ("For HR only", ""),
    "coming": ("Not yet in use", "pd-unchecked"),
    "ended": ("Ended", "pd-unchecked"),
}


def card(listed: Listed) -> Markup:
    answer = listed.answer
    sections = dict.fromkeys(section_name(clause.heading) or clause.file for clause in answer.clauses)
    unfounded = "It rests on no clause, so you review it yearly, and when the nearest sections change."
    grounds = f"It rests on: {'; '.join(sections)}." if sections else unfounded
    return div(
        "pd-approved",
        question_and_answer(answer, STATES[listed.state]),
        markup.quiet(f"Approved on {spelt(clock.local(answer.approved_at).date())}. {grounds}"),
        changes_marked(listed.changes),
    )


def show_one(session: Session, listed: Listed, is_open: bool = False) -> None:
    answer, is_withheld = listed.answer, listed.state == "withheld"
    with st.container(border=True, key=f"approved-{answer.id}"):
        show_html(card(listed))
        with st.container(horizontal=True):
            label = "Review and approve again" if is_withheld else "Edit"
            if st.button(
                label, f"edit-{answer.id}", icon=":material/edit:", type="primary" if is_withheld else "tertiary"
            ):
                open_editor(answer.id, answer, editing=True, changes=listed.changes)
            if not is_open:
                opening = partial(st.query_params.update, answer=answer.id)
                st.button(
                    "What it matches", f"match-{answer.id}", icon=":material/rule:", type="tertiary", on_click=opening
                )
            warning = f"This removes the answer to “{shortened(answer.question, 80)}”, with its wordings, for good."
            confirm(
                "Remove", warning, "Remove this answer", answer.id, partial(remove, session, answer.id), type="tertiary"
            )


def remove(session: Session, answer_id: str) -> None:
    session.approved.remove(answer_id)
    close()


def close() -> None:
    st.query_params.pop("answer", None)


def show_list(session: Session, everything: list[Listed]) -> None:
    st.title("Approved answers", anchor=False)
    st.caption("Whoever asks one of these questions, in any words, gets your answer before anything else.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("New answer", icon=":material/add:", type="primary"):
            open_editor("new", ApprovedAnswer(question=""))
        if st.button("Import", icon=":material/upload:"):
            import_dialog(session)
        wanted = st.text_input("Search", placeholder="Search", label_visibility="collapsed") if everything else ""
    show_imports(session)
    words = wanted.casefold().split()
    found = [
        each
        for each in everything
        if all(word in f"{each.answer.question} {each.answer.text}".casefold() for word in words)
    ]
    found.sort(key=lambda each: list(STATES).index(each.state))
    if not found:
        st.info(
            "No answer has those words."
            if everything
            else "None yet. Write one here, or from any run, gap or inbox item."
        )
    with one_page(len(found), PAGE_SIZE, key=("approved", wanted)) as rows:
        for listed in found[rows]:
            show_one(session, listed)


def show_page(session: Session) -> None:
    everything = session.approved.listed()
    if opened := next((each for each in everything if each.answer.id == st.query_params.get("answer")), None):
        st.button("All approved answers", icon=":material/arrow_back:", type="tertiary", on_click=close)
        show_one(session, opened, is_open=True)
        show_wordings(session, opened.answer)
    else:
        show_list(session, everything)


show_page(tab.session())
