"""The buttons that change which rule is in force. Each is bound to the file as the page showed it."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from agent.desk import Session
from agent.errors import InputError
from agent.handbook import Ending, PolicyFile, Shelf
from agent.language.dates import spelt
from agent.store import DAYS_KEPT
from ui.confirm import confirm
from ui.text import count, one_page, plain, show_error
from ui.words import moment

REMOVED_A_PAGE = 10
MAX_LABEL_CHARS = 60
KEPT = f"You can restore it for {DAYS_KEPT} days, under Recently removed."
REMOVED = {"document": "Removed", "version": "A version, removed", "upload": "An upload, not added"}


def attempt(change: Callable[[], object]) -> None:
    """For a callback: a refusal is shown on the page that follows, instead of in its place."""
    try:
        change()
    except InputError as refusal:
        st.session_state["refused_change"] = str(refusal)


def show_refusal() -> None:
    if refusal := st.session_state.pop("refused_change", ""):
        show_error(refusal)
        st.toast(plain(refusal), icon=":material/error:", duration="long")  # the button may be far down the page


def set_offices(session: Session, shelf: Shelf, files: Sequence[PolicyFile], typed: Sequence[str]) -> None:
    attempt(partial(session.documents.set_offices, shelf, files, [name[:MAX_LABEL_CHARS] for name in typed]))


def show_remove(session: Session, file: PolicyFile) -> None:
    def remove() -> None:
        session.documents.remove(file)
        st.query_params.pop("file", None)

    earlier = f" or its {count(len(file.earlier), 'earlier version')}" if file.earlier else ""
    warning = f"Questions will no longer find it{earlier}. Past runs keep the passages that they saw"
    is_open = session.viewer.signed_in and not file.options.hr_only
    warning += f": if it is confidential, mark it HR only first. {KEPT}" if is_open else f". {KEPT}"
    confirm("Remove", warning, f"Remove {file.name}", "-".join(file.upload_ids), partial(attempt, remove))


def show_remove_version(session: Session, old: PolicyFile) -> None:
    warning = f"The version before it, or else the one after, may then answer for its period. {KEPT}"
    remove = partial(attempt, partial(session.documents.remove_version, old))
    confirm("Remove", warning, f"Remove {old.name} ({old.tenure})", old.entry.upload_id, remove)


def show_undo(session: Session, file: PolicyFile, version: PolicyFile, label: str) -> None:
    def undo() -> None:
        name = session.documents.undo_upload(file, version)
        if name and st.query_params.get("file") == file.name:
            st.query_params["file"] = name

    warning = f"The rules go back to what they were without this upload. {KEPT}"
    if file.earlier and file.options.hr_only:
        warning += " The file stays for HR only."
    target = "-".join([version.entry.upload_id, *file.upload_ids])
    confirm(label, warning, f"Undo the upload of {version.name}", target, partial(attempt, undo), "undo")


def show_removed(session: Session) -> None:
    if not (removed := session.documents.removed()):
        return
    with st.expander(f"Recently removed ({len(removed):,})", icon=":material/restore_from_trash:"):
        st.caption(f"Each is deleted for good {DAYS_KEPT} days after it was removed.")
        with one_page(len(removed), REMOVED_A_PAGE, key="removed") as wanted:
            for each in removed[wanted]:
                with st.container(horizontal=True, vertical_alignment="center"):
                    said = f"**{plain(each.name)}** :gray[{REMOVED[each.kind]} {plain(moment(each.removed_at))}]"
                    st.markdown(said, width="stretch")
                    restore = partial(session.documents.restore, each)
                    st.button("Restore", f"restore-{each.id}", on_click=attempt, args=[restore])


def show_endings(session: Session, shelf: Shelf, file: PolicyFile) -> None:
    """Show what HR has decided where another file says that it replaces this one."""
    for ending in (each for each in file.endings if not each.is_open):
        _show_ending(session, shelf, file, ending)


def _show_ending(session: Session, shelf: Shelf, file: PolicyFile, ending: Ending) -> None:
    last = f"Its last day in force is {spelt(ending.last_day)}, as"
    said = f"{'HR keeps it in force, though' if ending.undone else last} {ending.by} says: “{ending.quote}”"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(said), width="stretch")
        st.button(
            "Let it end" if ending.undone else "Undo: keep it in force",
            f"ending-{file.name}-{ending}",
            on_click=attempt,
            args=[partial(session.documents.keep_in_force, shelf, file, ending, not ending.undone)],
            type="tertiary",
            icon=":material/event_busy:" if ending.undone else ":material/undo:",
        )
