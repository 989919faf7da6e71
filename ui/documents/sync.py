"""The synced copy: when it was last in step, and what changed."""

from functools import partial

import streamlit as st

from agent.desk import Session
from agent.handbook import Shelf
from agent.store import SyncStatus
from ui import frame
from ui.confirm import confirm
from ui.documents.actions import attempt
from ui.run import markup, polling
from ui.text import count, plain, show_error, show_html, show_table
from ui.words import moment

POLL_SECONDS = 1
QUICK_SECONDS = 2  # a sync that ends this soon is shown done at once
MOST_SHOWN = 20
KINDS = {"added": "Added", "held": "Held for review", "changed": "Changed", "renamed": "Renamed", "removed": "Removed"}


def show_sync(session: Session) -> None:
    sync = session.sync
    status = sync.status()
    with st.container(horizontal=True, vertical_alignment="center"):
        when = f"Last synced {moment(status.synced_at)}" if status.synced_at else "Not synced yet"
        show_html(markup.quiet(f"{when}, from {sync.source}"))
        st.button("Sync now", icon=":material/sync:", disabled=sync.is_running, on_click=_start, args=[session])
    if sync.is_running:
        _wait_for(session)
    elif status.error:
        _show_failure(session, status)
    for name, why in list(status.not_taken.items())[:MOST_SHOWN]:
        st.warning(plain(f"{name} was not taken. {why}"), icon=":material/warning:")
    if others := list(status.not_taken.items())[MOST_SHOWN:]:
        with st.expander(f"{count(len(others), 'more file')} not taken"):
            show_table(["File", "Why"], others)
    if status.changed_at:
        with st.expander(plain(f"{count(len(status.changes), 'change')} on {moment(status.changed_at)}")):
            rows = ([KINDS[each.kind], each.name, each.old_name and f"was {each.old_name}"] for each in status.changes)
            show_table(["Change", "File", ""], rows)
    st.caption("The source's own permissions are not carried over. Here, a file is for everyone or for **HR only**.")
    holds, fixed = sync.holds_new_files(), session.settings.set_outside.get("sync_review")
    st.toggle(
        "Hold new files until I have reviewed them",
        holds,
        f"hold-{holds}",
        plain(f"Set by {fixed}. Change it there.") if fixed else None,
        disabled=bool(fixed),
        on_change=attempt,
        args=[partial(sync.hold_new_files, not holds)],
    )


def _start(session: Session, accept_removals: bool = False) -> None:
    session.sync.start(accept_removals).join(QUICK_SECONDS)


@st.fragment(run_every=POLL_SECONDS)
def _wait_for(session: Session) -> None:
    if not session.sync.is_running:
        polling.stop_polling()
    st.info("Syncing. Questions use the last copy meanwhile, and you can leave this page.", icon=":material/sync:")


def _show_failure(session: Session, status: SyncStatus) -> None:
    kept = " The last good copy stays in use." if status.synced_at else ""
    show_error(f"The sync {f'of {moment(status.tried_at)} ' if status.tried_at else ''}failed. {status.error}{kept}")
    if status.many_gone:
        warning = "The files that are no longer at the source are no longer used here."
        confirm("They should go", warning, "Remove them", str(status.tried_at), partial(_start, session, True))


def tell_of_sync(session: Session, shelf: Shelf | None) -> None:
    """On the Ask page, where HR would otherwise not learn that the copy is going stale, or that something waits."""
    if not session.viewer.is_hr:
        return
    status = session.sync.status() if session.settings.sync_from else SyncStatus()
    notices = [
        status.error and "The last sync failed",
        status.not_taken and f"{count(len(status.not_taken), 'file')} not synced",
        shelf and shelf.held and f"{count(len(shelf.held), 'new file')} to review",
        shelf and shelf.open_questions and f"{count(shelf.open_questions, 'question')} on the documents",
    ]
    for notice in filter(None, notices):
        st.page_link(frame.DOCUMENTS_PAGE, label=str(notice), icon=":material/sync_problem:")
    if session.settings.people_from and session.people.sheet().error:
        st.page_link(frame.PEOPLE_PAGE, label="The records could not be synced", icon=":material/sync_problem:")
