"""Where new documents come in: uploads, with progress and a receipt for each, or the sync and what it changed."""

from collections.abc import Sequence
from concurrent.futures import wait
from functools import partial

import streamlit as st

from agent.desk import Session
from agent.handbook import Kinship, PolicyFile, Receipt, Shelf, effects_of
from agent.store import Removal, SyncStatus
from rag.documents import Document
from rag.readers.limits import MAX_FILE_MB
from ui import frame
from ui.confirm import attempt, confirm
from ui.documents.actions import show_undo
from ui.run import markup
from ui.run.polling import stop_polling
from ui.text import count, one_page, plain, show_error, show_html, show_table
from ui.words import moment

QUICK_UPLOAD_SECONDS = 0.5  # one that ends this quickly is drawn once, with its receipt
QUICK_SYNC_SECONDS = 2  # one that ends this soon is shown done at once
MOST_SHOWN = 20
RECEIPTS_A_PAGE = 10
CORRECTION = "A new version is for a rule that has changed: the old one still answers for past days."
CORRECTION += " A correction mends a mistake, and answers for those days too."
ANSWERS: dict[Kinship, str] = {"version": "New version", "correction": "Correction", "separate": "Keep both"}
KINDS = {"added": "Added", "held": "Held for review", "changed": "Changed", "renamed": "Renamed", "removed": "Removed"}


def show_uploader(session: Session, label: str, replacing: str = "") -> None:
    # A new key empties the box. Every type is let in, so that an old .doc gets advice instead of a bare refusal.
    key = f"upload-{replacing}-{st.session_state.get('uploads_done', 0)}"
    # Chosen beforehand, so that a confidential file is never searchable by employees, even for a moment.
    if session.viewer.signed_in and not replacing:
        st.checkbox("The files that I add next are for HR only", key="add-for-hr")
    hand_over = partial(hand_over_files, session, key, replacing)
    if replacing:
        st.checkbox("This is a correction", key=f"correction-{key}", help=CORRECTION)
        st.file_uploader(label, key=key, max_upload_size=MAX_FILE_MB, on_change=hand_over)
    else:
        st.file_uploader(label, accept_multiple_files=True, key=key, max_upload_size=MAX_FILE_MB, on_change=hand_over)


def hand_over_files(session: Session, key: str, replacing: str = "") -> None:
    """As a callback it runs before the page does, so a click that leaves the page cannot cut it short.

    Until the box is drawn empty, the browser may report it again, with the same files and perhaps more.
    """
    state = st.session_state
    if not (chosen := state.get(key)):
        return
    files = {file.file_id: file for file in ([chosen] if replacing else chosen)}
    taken = state.setdefault("files-handed-over", set()) & files.keys()
    state["files-handed-over"] |= files.keys()
    if documents := [Document(file.name, file.getvalue()) for each, file in files.items() if each not in taken]:
        hr_only, correction = state.get("add-for-hr", False), state.get(f"correction-{key}", False)
        started = session.documents.upload(documents, replacing, hr_only and not replacing, correction, bool(taken))
        state["uploads_done"] = state.get("uploads_done", 0) + 1
        wait([started], QUICK_UPLOAD_SECONDS)


@st.fragment(run_every=0.5)
def show_progress(session: Session) -> None:
    if not (batch := session.documents.batch()).unread:
        stop_polling()
    so_far = f"{count(len(batch.receipts), 'file')} done. You can leave this page: the receipt will wait here."
    st.info(plain(f"Reading {batch.unread[0]}… {so_far}"), icon=":material/hourglass_top:")


def show_receipts(session: Session, shelf: Shelf, receipts: Sequence[Receipt]) -> None:
    if waiting := [each.waiting for each in receipts if each.waiting]:
        _show_questions(session, shelf, waiting)
    if not (settled := sorted((each for each in receipts if not each.waiting), key=lambda each: each.saved)):
        return
    uploads = {version.entry.upload_id: (file, version) for file in shelf.files for version in file.versions}
    saved = {each.id: uploads[each.upload_id] for each in receipts if each.upload_id and each.upload_id in uploads}
    said = {receipt_id: effects_of(shelf, *found) for receipt_id, found in saved.items()}
    notable = [each for each in settled if (each.message or said.get(each.id) != "") and not each.is_unchanged]
    with st.container(border=True):
        if saved:
            in_use = all(version is file and not file.options.held for file, version in saved.values())
            st.success(f"{count(len(saved), 'file')} saved{' and in use' if in_use else ''}.", icon=":material/check:")
        if same := [each for each in settled if each.is_unchanged]:
            which = f"{_name(same[0])} was" if len(same) == 1 else f"{len(same):,} files were"
            st.info(plain(f"{which} already here, unchanged."), icon=":material/info:")
        if saved and "file" not in st.query_params and (undecided := len(shelf.held) + shelf.open_questions):
            things = count(undecided, "thing")
            st.warning(f"Further down this page: {things} for you to decide.", icon=":material/help:")
        with one_page(len(notable), RECEIPTS_A_PAGE, key=settled[0].id) as wanted:
            for receipt in notable[wanted]:
                if not receipt.saved:
                    show_error(f"{_name(receipt)} was not added. {receipt.message}")
                elif not receipt.upload_id:
                    st.info(plain(f"{_name(receipt)}: {receipt.message}"), icon=":material/info:")
                elif receipt.id not in saved:
                    st.info(plain(f"{_name(receipt)}: this upload has been undone or removed."), icon=":material/undo:")
                else:
                    _show_saved(session, shelf, receipt, said[receipt.id], *saved[receipt.id])
        dismiss = [session.documents.dismiss, [each.id for each in settled]]
        with st.container(horizontal=True, vertical_alignment="center"):
            if saved and st.button("See what to put right", icon=":material/checklist:"):
                frame.open_tab(frame.READINESS_PAGE, step="Checklist")
            st.button("Dismiss", f"dismiss-{settled[-1].id}", on_click=attempt, args=dismiss, type="tertiary")


def _show_saved(
    session: Session, shelf: Shelf, receipt: Receipt, effect: str, file: PolicyFile, version: PolicyFile
) -> None:
    if receipt.message:
        st.warning(plain(f"{_name(receipt)}: {receipt.message}"), icon=":material/warning:")
    if not effect:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(_name(receipt))}**: {plain(effect)}", width="stretch")
        if version is file and file.since and file.since != file.effective and not file.options.corrects:
            mark = [session.documents.mark_correction, shelf, file]
            st.button("This is a correction", f"correct-{receipt.id}", CORRECTION, attempt, mark)
        show_undo(session, file, version, "Undo")


def _show_questions(session: Session, shelf: Shelf, waiting: Sequence[Removal]) -> None:
    with st.container(border=True):
        with one_page(len(waiting), RECEIPTS_A_PAGE, key=("waiting", len(waiting))) as wanted:
            for new in waiting[wanted]:
                old = shelf.file(new.twin)
                like = "has the name of" if new.twin == new.name else f"resembles {new.twin},"
                label = f" for {old.options.label}" if old and old.options.label else ""
                question = f"{_name(new)} is not added yet. It {like} a document that you already have{label}."
                question += " Does it take that one's place?"
                if old and new.hr_only and not old.options.hr_only:
                    question += " It is for HR only, so employees keep the present file only if you choose Keep both."
                st.warning(plain(question), icon=":material/help:")
                _show_answers(session, [new.id])
        if len(waiting) > 1:
            st.markdown(f"**The same for all {len(waiting):,}**")
            _show_answers(session, [each.id for each in waiting])
        st.caption(f"{CORRECTION} Keep both for another office's or team's file.")


def _show_answers(session: Session, ids: list[str]) -> None:
    def answer(kinship: Kinship) -> None:
        wait([session.documents.answer(ids, kinship)], QUICK_UPLOAD_SECONDS)

    key = f"{ids[0]}-{ids[-1]}-{len(ids)}"
    with st.container(horizontal=True):
        for kinship, label in ANSWERS.items():
            st.button(label, f"{kinship}-{key}", on_click=answer, args=[kinship])
        st.button("Don't add it", f"skip-{key}", None, attempt, [session.documents.dismiss, ids], type="tertiary")


def _name(receipt: Receipt | Removal) -> str:
    return f"{receipt.name} (from {receipt.archive})" if receipt.archive else receipt.name


def show_sync(session: Session) -> None:
    sync = session.sync
    is_running, status = sync.is_running(), sync.status()  # in this order, so that no sync ends unseen
    with st.container(horizontal=True, vertical_alignment="center"):
        when = f"Last synced {moment(status.synced_at)}" if status.synced_at else "Not synced yet"
        show_html(markup.quiet(f"{when}, from {sync.source}"))
        st.button("Sync now", icon=":material/sync:", disabled=is_running, on_click=_start, args=[session])
    if is_running:
        _wait_for(session)
    elif status.error:
        of, kept = status.tried_at and f"of {moment(status.tried_at)} ", " The last good copy stays in use."
        show_error(f"The sync {of or ''}failed. {status.error}{kept if status.synced_at else ''}")
        if status.many_gone:
            warning = "The files that are no longer at the source are no longer used here."
            confirm("They should go", warning, "Remove them", str(status.tried_at), partial(_start, session, True))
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
    label, hint = "Hold new files until I have reviewed them", fixed and plain(f"Set by {fixed}. Change it there.")
    st.toggle(label, holds, f"hold-{holds}", hint, attempt, [sync.hold_new_files, not holds], disabled=bool(fixed))


def _start(session: Session, accept_removals: bool = False) -> None:
    session.sync.start(accept_removals).join(QUICK_SYNC_SECONDS)


@st.fragment(run_every=1)
def _wait_for(session: Session) -> None:
    if not session.sync.is_running():
        stop_polling()
    st.info("Syncing. Questions use the last copy meanwhile, and you can leave this page.", icon=":material/sync:")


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
