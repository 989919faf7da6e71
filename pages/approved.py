"""Approved answers: write, import, review and remove them, and rule on other wordings."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent import clock
from agent.desk import ImportPreview, Listed, ProposedAnswer
from agent.errors import InputError
from agent.language.dates import period, spelt
from agent.store import ApprovedAnswer
from ui import tab, typed
from ui.approved import changes_marked, open_editor, question_and_answer
from ui.confirm import confirm
from ui.importing import show_import
from ui.insights.parts import result_of
from ui.run import markup
from ui.text import count, div, one_page, plain, quiet_button, shortened, show_html, show_table, showing_errors
from ui.words import section_name

STATES = {
    "withheld": ("Withheld", "pd-contradicted"),
    "in_use": ("In use", "pd-supported"),
    "hr_only": ("For HR only", ""),
    "coming": ("Not yet in use", "pd-unchecked"),
    "ended": ("Ended", "pd-unchecked"),
}
RULINGS = {True: ("Same question", "pd-supported"), False: ("Not the same", "pd-contradicted")}
RESULTS = {
    "given": ("Would be given it", "pd-supported"),
    "offered": ("Would be offered it", ""),
    "neither": ("Would not get it", "pd-unchecked"),
}
ROLE_NAMES = {
    "question": "The question",
    "answer": "The answer",
    "applies-to": "The office or group that it is for",
    "from": "Its first day, or both days",
    "until": "Its last day",
}

session = tab.session()


def show_list(everything: list[Listed]) -> None:
    st.title("Approved answers", anchor=False)
    st.caption("Whoever asks one of these questions, in any words, gets your answer before anything else.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("New answer", icon=":material/add:", type="primary"):
            open_editor("new", ApprovedAnswer(question=""))
        if st.button("Import", icon=":material/upload:"):
            import_dialog()
        wanted = st.text_input("Search", placeholder="Search", label_visibility="collapsed") if everything else ""
    show_imports()
    texts = ((each, f"{each.answer.question} {each.answer.text}".casefold()) for each in everything)
    found = [each for each, text in texts if all(word in text for word in wanted.casefold().split())]
    found.sort(key=lambda each: list(STATES).index(each.state))
    if not everything:
        st.info("None yet. Write one here, or from any run, gap or inbox item.")
    elif not found:
        st.info("No answer has those words.")
    with one_page(len(found), size=10, key=("approved", wanted)) as rows:
        for listed in found[rows]:
            show_one(listed)


def show_one(listed: Listed, is_open: bool = False) -> None:
    answer, is_withheld = listed.answer, listed.state == "withheld"
    sections = dict.fromkeys(section_name(clause.heading) or clause.file for clause in answer.clauses)
    unfounded = "It rests on no clause, so you review it yearly, and when the nearest sections change."
    grounds = f"It rests on: {'; '.join(sections)}." if sections else unfounded
    facts = markup.quiet(f"Approved on {spelt(answer.approved_on)}. {grounds}")

    def remove() -> None:
        session.approved.remove(answer.id)
        st.query_params.pop("answer", None)

    with st.container(border=True, key=f"approved-{answer.id}"):
        heading = question_and_answer(answer, STATES[listed.state])
        show_html(div("pd-approved", heading, facts, changes_marked(listed.changes)))
        with st.container(horizontal=True):
            label = "Review and approve again" if is_withheld else "Edit"
            if st.button(
                label, f"edit-{answer.id}", icon=":material/edit:", type="primary" if is_withheld else "tertiary"
            ):
                open_editor(answer.id, answer, listed.changes)
            if not is_open:
                opening = partial(st.query_params.update, answer=answer.id)
                quiet_button("What it matches", "rule", opening, f"match-{answer.id}")
            warning = f"This removes the answer to “{shortened(answer.question, 80)}”, with its wordings, for good."
            confirm("Remove", warning, "Remove this answer", answer.id, remove, type="tertiary")


def show_wordings(answer: ApprovedAnswer) -> None:
    """The ways of asking that it is given for, and those that it is not."""
    approved, box = session.approved, f"wording-{answer.id}"

    def show_ruling(row: DeltaGenerator, text: str, run_id: str = "") -> None:
        same = row.button("Same question", f"same-{run_id or 'typed'}", icon=":material/check:", type="tertiary")
        other = row.button("Not the same", f"other-{run_id or 'typed'}", icon=":material/block:", type="tertiary")
        if same or other:
            with showing_errors(InputError):
                approved.add_wording(answer.id, text, same, run_id)
                if not run_id:
                    typed.forget(box)
                st.rerun()

    st.subheader("Other wordings", anchor=False)
    for wording in answer.wordings:
        row = wording_row(wording.text, *RULINGS[wording.is_same])
        remove = partial(approved.remove_wording, answer.id, wording.id)
        row.button("Remove", f"remove-{wording.id}", type="tertiary", on_click=remove)
    text = typed.text_box("Add a wording", box, placeholder="Another way to ask it, in any language, or a look-alike")
    show_ruling(st.container(horizontal=True), text)

    st.subheader("Past questions like it", anchor=False)
    past = result_of(approved.past_questions(answer), "Comparing it with the latest questions.")
    if past == []:
        st.caption("None of the latest questions is like it.")
    for each in past or ():
        show_ruling(wording_row(each.question, *RESULTS[each.result]), each.question, each.run_id)


def wording_row(text: str, tag: str, style: str) -> DeltaGenerator:
    row = st.container(horizontal=True, vertical_alignment="center", border=True)
    with row:
        show_html(div("pd-wording", markup.text_block(shortened(text, 300)), markup.tag(tag, style)))
    return row


@st.dialog("Import a spreadsheet", width="large")
def import_dialog() -> None:
    st.caption("Excel or CSV, with a question and its answer in each row. Nothing is in use until you press Import.")
    if file := st.file_uploader("Spreadsheet", max_upload_size=20):
        preview_with = partial(session.approved.preview_import, file.name, file.getvalue())
        show_import("answer", file.file_id, ROLE_NAMES, preview_with, show_rows, session.approved.confirm_import)


def show_rows(preview: ImportPreview[ProposedAnswer]) -> int:
    rows = []
    for place, row in preview.rows.items():
        answer, effect = row.answer, "Unchanged" if place in preview.unchanged else "New"
        effect = next((f"Replaces: {shortened(old.text, 200)}" for old in row.replaces), effect)
        days = period(answer.since, answer.until) or "Always"
        rows.append([place, answer.question, answer.text, answer.label or "Everyone", days, effect])
    if rows:
        show_table(["Row", "Question", "Answer", "Who gets it", "When", "Effect"], rows)
    return len(rows) - len(preview.unchanged)


def show_imports() -> None:
    if imported := st.session_state.pop("imported-answer", 0):
        st.success(f"Imported {count(imported, 'answer')}.", icon=":material/check:")
    for batch, number in session.approved.imports()[:3]:
        answers = count(number, "answer")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"{answers} from {batch.file}, {spelt(clock.local(batch.at).date())}"), width="content")
            warning = f"This removes {answers} and puts back any that they replaced. One that was edited since stays."
            undo = partial(session.approved.undo_import, batch.id)
            confirm("Undo the import", warning, f"Undo the import of {batch.file}", batch.id, undo, "undo", "tertiary")


everything = session.approved.listed()
if opened := next((each for each in everything if each.answer.id == st.query_params.get("answer")), None):
    quiet_button("All approved answers", "arrow_back", partial(st.query_params.pop, "answer", None))
    show_one(opened, is_open=True)
    show_wordings(opened.answer)
else:
    show_list(everything)
