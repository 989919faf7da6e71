"""The synced copy: when it was last in step, what changed, and the new files that wait for review."""

from functools import partial

import streamlit as st

from agent.desk import Session
from agent.handbook import Shelf
from agent.store import SyncStatus
from ui import frame
from ui.confirm import confirm, digest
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
    st.caption(
        "The source's own permissions are not carried over: every employee can ask about every file, "
        "unless you mark it **HR only** here."
    )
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


def show_held(session: Session, shelf: Shelf) -> None:
    if not (held := shelf.held):
        return
    st.subheader(f"{count(len(held), 'new file')} to review", anchor=False)
    release = partial(session.documents.release, shelf)
    for file in held[:MOST_SHOWN]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            opening = partial(st.query_params.update, file=file.name)
            st.button(f"**{plain(file.name)}**", f"review-{file.name}", on_click=opening, type="tertiary")
            st.space("stretch")
            st.button("Open to everyone", f"release-{file.name}", on_click=release, args=[[file], False])
            st.button("HR only", f"release-hr-{file.name}", on_click=release, args=[[file], True])
    if held[1:]:
        warning, target = "Every employee can then ask about them, and download them.", str([each.id for each in held])
        button = f"Open {count(len(held), 'file')} to everyone"
        confirm("Open all to everyone", warning, button, digest(target), partial(release, held, False), "lock_open")


def tell_of_sync(session: Session, shelf: Shelf | None) -> None:
    """On the Ask page, where HR would otherwise not learn that the copy is going stale."""
    if not (session.viewer.is_hr and session.settings.sync_from):
        return
    status = session.sync.status()
    notices = [
        status.error and "The last sync failed",
        status.not_taken and f"{count(len(status.not_taken), 'file')} not synced",
        shelf and shelf.held and f"{count(len(shelf.held), 'new file')} to review",
    ]
    for notice in filter(None, notices):
        st.sidebar.page_link(frame.DOCUMENTS_PAGE, label=str(notice), icon=":material/sync_problem:")
