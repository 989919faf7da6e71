"""Approved answers: write, import, review and remove them, and rule on other wordings."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent import clock
from agent.desk import ImportPreview, Listed, ProposedAnswer, Session
from agent.errors import InputError
from agent.language.dates import period, spelt
from agent.store import ApprovedAnswer
from ui import tab, typed
from ui.approved import changes_marked, open_editor, question_and_answer
from ui.confirm import confirm
from ui.importing import forget_preview, show_columns
from ui.insights.parts import result_of
from ui.paging import one_page
from ui.run import markup
from ui.text import Markup, count, div, plain, shortened, show_error, show_html, show_table
from ui.words import section_name

ROLE_NAMES = {
    "question": "The question",
    "answer": "The answer",
    "applies-to": "The office or group that it is for",
    "from": "Its first day, or both days",
    "until": "Its last day",
    "ignore": "Nothing that matters: ignore it",
}
IMPORTS_SHOWN = 3


@st.dialog("Import a spreadsheet", width="large")
def import_dialog(session: Session) -> None:
    st.caption("Excel or CSV, with a question and its answer in each row. Nothing is in use until you press Import.")
    if not (file := st.file_uploader("Spreadsheet", max_upload_size=20)):
        return
    try:
        preview_with = partial(session.approved.preview_import, file.name, file.getvalue())
        preview = show_columns("answers", file.file_id, ROLE_NAMES, preview_with)
        _show_rows(preview)
        new = len(preview.rows) - len(preview.unchanged)
        if st.button(f"Import {count(new, 'answer')}", type="primary", disabled=bool(preview.problems) or not new):
            forget_preview("answers")
            session.approved.confirm_import(preview)
            st.session_state["imported"] = new
            st.rerun()
    except InputError as error:
        show_error(str(error))


def _show_rows(preview: ImportPreview[ProposedAnswer]) -> None:
    rows = []
    for place, row in preview.rows.items():
        answer, effect = row.answer, "Unchanged" if place in preview.unchanged else "New"
        effect = next((f"Replaces: {shortened(old.text, 200)}" for old in row.replaces), effect)
        days = period(answer.since, answer.until) or "Always"
        rows.append([place, answer.question, answer.text, answer.label or "Everyone", days, effect])
    if rows:
        show_table(["Row", "Question", "Answer", "Who gets it", "When", "Effect"], rows)


def show_imports(session: Session) -> None:
    if imported := st.session_state.pop("imported", 0):
        st.success(f"Imported {count(imported, 'answer')}.", icon=":material/check:")
    for batch, number in session.approved.imports()[:IMPORTS_SHOWN]:
        answers = count(number, "answer")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"{answers} from {batch.file}, {spelt(clock.local(batch.at).date())}"), width="content")
            warning = f"This removes {answers} and puts back any that they replaced. One that was edited since stays."
            undo = partial(session.approved.undo_import, batch.id)
            confirm("Undo the import", warning, f"Undo the import of {batch.file}", batch.id, undo, "undo", "tertiary")


LONGEST_SHOWN = 300
RESULTS = {
    "given": ("Would be given it", "pd-supported"),
    "offered": ("Would be offered it", ""),
    "neither": ("Would not get it", "pd-unchecked"),
}


def show_wordings(session: Session, answer: ApprovedAnswer) -> None:
    approved = session.approved
    st.subheader("Other wordings", anchor=False)
    for wording in answer.wordings:
        with _row(
            wording.text,
            *(("Same question", "pd-supported") if wording.is_same else ("Not the same", "pd-contradicted")),
        ):
            st.button(
                "Remove",
                f"remove-{wording.id}",
                type="tertiary",
                on_click=approved.remove_wording,
                args=[answer.id, wording.id],
            )
    name = f"wording-{answer.id}"
    text = typed.text_box("Add a wording", name, placeholder="Another way to ask it, in any language, or a look-alike")
    with st.container(horizontal=True):
        is_same = _verdict("typed")
    if is_same is not None:
        _rule_on(session, answer, text, is_same, box=name)

    st.subheader("Past questions like it", anchor=False)
    past = result_of(approved.past_questions(answer), "Comparing it with the latest questions.")
    if past == []:
        st.caption("None of the latest questions is like it.")
    for each in past or ():
        with _row(each.question, *RESULTS[each.result]):
            is_same = _verdict(each.run_id)
        if is_same is not None:
            _rule_on(session, answer, each.question, is_same, each.run_id)


def _row(text: str, tag: str, style: str) -> DeltaGenerator:
    row = st.container(horizontal=True, vertical_alignment="center", border=True)
    with row:
        show_html(div("pd-wording", markup.text_block(shortened(text, LONGEST_SHOWN)), markup.tag(tag, style)))
    return row


def _verdict(key: str) -> bool | None:
    same = st.button("Same question", f"same-{key}", icon=":material/check:", type="tertiary")
    other = st.button("Not the same", f"other-{key}", icon=":material/block:", type="tertiary")
    return same if same or other else None


def _rule_on(
    session: Session, answer: ApprovedAnswer, text: str, is_same: bool, run_id: str = "", box: str = ""
) -> None:
    try:
        session.approved.add_wording(answer.id, text, is_same, run_id)
    except InputError as error:
        show_error(str(error))
        return
    typed.forget(box)
    st.rerun()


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
