"""Import a spreadsheet of answers: match its columns, read the preview, and undo it."""

from functools import partial

import streamlit as st

from agent import clock
from agent.desk import ImportPreview, Session
from agent.errors import InputError
from agent.language.dates import period, spelt
from ui.confirm import confirm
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
    prefix = f"column-{file.file_id}-"
    chosen = {str(key): role for key, role in st.session_state.items() if str(key).startswith(prefix) and role}
    roles = st.session_state.setdefault("column-roles", {})  # they hold for the file once it is corrected, too
    roles.update({key.removeprefix(prefix): role for key, role in chosen.items()})
    try:
        preview = _preview(session, file.file_id, file.name, file.getvalue(), roles)
        for column in preview.columns:
            st.selectbox(
                plain(f"“{column.header}” holds"),
                list(ROLE_NAMES),
                list(ROLE_NAMES).index(column.role) if column.role else None,
                lambda role: ROLE_NAMES[role],
                prefix + column.header,
                help=plain(f"Such as: {column.example}", 200),
                placeholder="Choose what it holds",
            )
        _show_preview(preview)
        new = len(preview.rows) - len(preview.unchanged)
        if st.button(f"Import {count(new, 'answer')}", type="primary", disabled=bool(preview.problems) or not new):
            st.session_state.pop("import-preview")
            session.approved.confirm_import(preview)
            st.session_state["imported"] = new
            st.rerun()
    except InputError as error:
        show_error(str(error))


def _preview(session: Session, file_id: str, name: str, content: bytes, roles: dict[str, str]) -> ImportPreview:
    made_for, preview = st.session_state.get("import-preview", ("", None))
    with st.spinner("Finding the clause behind each answer…"):
        if made_for != file_id:
            preview = session.approved.preview_import(name, content)
        if any(roles.get(each.header, each.role) != each.role for each in preview.columns):
            own = {each.header: roles[each.header] for each in preview.columns if each.header in roles}
            preview = session.approved.preview_import(name, content, own)
    st.session_state["import-preview"] = file_id, preview
    return preview


def _show_preview(preview: ImportPreview) -> None:
    if preview.problems:
        st.error("  \n".join(map(plain, preview.problems)), icon=":material/error:")
    if preview.warnings:
        st.warning("  \n".join(map(plain, preview.warnings)), icon=":material/warning:")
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
