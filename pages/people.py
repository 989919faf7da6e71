"""Employee records: import or sync the sheet, and choose what a hosted model may read of it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import streamlit as st

from agent import clock
from agent.desk import ImportPreview, PeopleFile
from agent.errors import SyncError
from agent.language.dates import FIRST_DAY, spelt
from agent.store import Person
from ui import tab
from ui.confirm import attempt, confirm
from ui.importing import show_import
from ui.text import count, plain, show_error, show_fact, show_table
from ui.words import moment

ROLE_NAMES = {
    "address": "The address that they sign in with",
    "office": "Their office",
    "keep": "Something that they may see",
}

people = tab.session().people
sheet = people.sheet()


@st.dialog("Import a spreadsheet", width="large")
def import_dialog(fetched: PeopleFile | None) -> None:
    st.caption("Excel or CSV, with one person in each row. Nothing is in use until you press Import.")
    if fetched:
        file, file_id = fetched, str(hash(fetched))
    elif upload := st.file_uploader("Spreadsheet", max_upload_size=20):
        file, file_id = PeopleFile(upload.name, upload.getvalue(), clock.today()), upload.file_id
    else:
        return
    as_of = st.date_input("The day that it was exported", file.as_of, FIRST_DAY, clock.today(), format="YYYY-MM-DD")
    preview_with = partial(people.preview_import, replace(file, as_of=as_of))
    show_import("record", f"{file_id}-{as_of}", ROLE_NAMES, preview_with, show_rows, people.confirm_import)


def show_rows(preview: ImportPreview[Person]) -> int:
    total, changed = len(preview.rows), len(preview.rows) - len(preview.unchanged)
    if shown := dict(islice(preview.rows.items(), 20)):
        columns = list(dict.fromkeys(column for person in shown.values() for column in person.fields))
        rows = ([place, each.email, *(each.fields.get(name, "") for name in columns)] for place, each in shown.items())
        show_table(["Row", "Address", *columns], rows)
        st.caption(f"{len(shown)} of {count(total, 'record')} shown. New or changed: {changed:,}.")
    return total


def show_sync() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Preview and import", icon=":material/upload:", type="secondary" if sheet.file else "primary"):
            with st.spinner("Fetching the sheet…"):
                file = people.fetch()
            import_dialog(file)
        if sheet.file and st.button("Sync now", icon=":material/sync:"):
            with suppress(SyncError), st.spinner("Syncing…"):  # the page shows a failure from what is stored
                people.sync()
            st.rerun()
        tried = f" Last tried {moment(sheet.tried_at)}." if sheet.tried_at else ""
        st.caption(plain(f"From {people.source}.{tried}"))
    if sheet.error:
        show_error(f"The last sync failed, and the records stay as they were. {sheet.error}")


def show_hosted() -> None:
    st.subheader("Columns that may go to a hosted model", anchor=False)
    st.caption(
        "A hosted model, such as Gemini, reads only those that you turn on, and only of the person who asks. "
        "The rest is shown to them beside its answer. A model on your own network reads them all."
    )
    for column in sheet.columns:
        is_on = column in sheet.hosted
        change = partial(people.allow_hosted, column, not is_on)
        st.toggle(plain(column), is_on, f"hosted-{column}-{is_on}", on_change=attempt, args=[change])
        if sheet.roles[column] == "office" and not is_on:
            st.caption(
                "While this is off, a hosted model goes by the office of the sign-in, or the asker's own choice."
            )


st.title("Employee records", anchor=False)
st.caption("With the sheet that your HR system exports, each person who signs in can ask about their own row.")
if sheet.as_of:
    show_fact(f"{count(people.count(), 'record')}, as of {spelt(sheet.as_of)}", sheet.file)
if people.source:
    show_sync()
elif st.button("Import", icon=":material/upload:", type="primary"):
    import_dialog(None)
if sheet.as_of:
    show_hosted()
    warning = "This removes everyone's record, and stops any sync. Earlier answers keep what they showed."
    confirm("Remove all records", warning, f"Remove {sheet.file}", str(sheet.as_of), people.remove_all)
