"""The buttons that change which rule is in force. Each is bound to the file as the page showed it."""

import streamlit as st

from agent.desk import Session
from agent.handbook import PolicyFile, Shelf
from agent.language.dates import spelt
from agent.store import DAYS_KEPT
from ui.confirm import attempt, confirm
from ui.text import plain

KEPT = f"You can restore it for {DAYS_KEPT} days, under Recently removed."


def show_undo(session: Session, file: PolicyFile, version: PolicyFile, label: str) -> None:
    def undo() -> None:
        name = session.documents.undo_upload(file, version)
        if name and st.query_params.get("file") == file.name:
            st.query_params["file"] = name

    warning = f"The rules go back to what they were without this upload. {KEPT}"
    if file.earlier and file.options.hr_only:
        warning += " The file stays for HR only."
    target = "-".join([version.entry.upload_id, *file.upload_ids])
    confirm(label, warning, f"Undo the upload of {version.name}", target, undo, "undo")


def show_endings(session: Session, shelf: Shelf, file: PolicyFile) -> None:
    """Show what HR has decided where another file says that it replaces this one."""
    for ending in (each for each in file.endings if not each.is_open):
        said = f"Its last day in force is {spelt(ending.last_day)}, as"
        label, icon = "Undo: keep it in force", ":material/undo:"
        if ending.undone:
            said, label, icon = "HR keeps it in force, though", "Let it end", ":material/event_busy:"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"{said} {ending.by} says: “{ending.quote}”"), width="stretch")
            reverse = [session.documents.keep_in_force, shelf, file, ending, not ending.undone]
            st.button(label, f"ending-{file.name}-{ending}", None, attempt, reverse, type="tertiary", icon=icon)
