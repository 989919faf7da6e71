"""Import a spreadsheet of answers: match its columns, read the preview, and undo it."""

from functools import partial

import streamlit as st

from agent import clock
from agent.desk import ImportPreview, ProposedAnswer, Session
from agent.errors import InputError
from agent.language.dates import period, spelt
from ui.confirm import confirm
from ui.importing import forget_preview, show_columns
from ui.text import count, plain, shortened, show_error, show_table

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
