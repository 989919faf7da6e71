"""One document: its status, HR's choices for it, its owner and review date, and its text as it was read."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any

import streamlit as st

from agent import clock
from agent.desk import Session
from agent.handbook import PolicyFile, Shelf, names_in
from agent.language.dates import FIRST_DAY, LAST_DAY, spelt
from agent.records import as_source
from ui.confirm import attempt, confirm, digest
from ui.documents.actions import KEPT, show_endings, show_undo
from ui.documents.review import date_facts, show_dates, show_review, show_version_dates
from ui.documents.uploads import CORRECTION, show_uploader
from ui.downloads import show_file
from ui.run import markup
from ui.text import Markup, count, div, join, one_page, plain, show_error, show_html

OVERDUE = "Overdue for review"
_STATUS = {"ok": ("Read", "green"), "partial": ("Partly read", "orange"), "unreadable": ("Unreadable", "red")}
pick_offices = partial(st.multiselect, placeholder="Everyone", accept_new_options=True)


def status_facts(file: PolicyFile) -> list[tuple[str, str]]:
    """Each with its badge's colour."""
    facts = [_STATUS[file.status]]
    if not file.options.searched:
        facts.append(("Held for review" if file.options.held else "Left out of search", "orange"))
    return [*facts, ("HR only", "violet")] if file.options.hr_only else facts


def show_document(session: Session, shelf: Shelf, file: PolicyFile) -> None:
    st.header(plain(file.name), anchor=False)
    facts = [*status_facts(file), *date_facts(file), (plain(file.options.label), "blue")]
    badges = " ".join(f":{colour}-badge[{words}]" for words, colour in facts if words)
    st.markdown(f"{badges} :small[:gray[{count(len(file.passages), 'passage')}]]")
    if file.status == "unreadable":
        show_error(file.message)
    elif file.message:
        st.warning(plain(file.message), icon=":material/warning:")
    with st.container():
        show_review(session, shelf, file)
    show_endings(session, shelf, file)
    _show_options(session, shelf, file)
    show_ownership(session, shelf, file)
    with st.container(horizontal=True):
        if file.passages:
            show_download(session, file)
        if shelf.is_uploads:
            with st.popover("Replace", icon=":material/sync:", key=f"replace-{'-'.join(file.upload_ids)}"):
                show_uploader(session, "The new version", replacing=file.name)
            if file.earlier:
                show_undo(session, file, file, "Undo the replacement")
            _show_remove(session, file)
    if file.passages:
        show_dates(session, shelf, file)
    if file.earlier:
        _show_earlier_versions(session, shelf, file)
    if file.passages:
        show_passages(file)


def show_passages(file: PolicyFile) -> None:
    st.subheader("The text as it was read", anchor=False)
    with one_page(len(file.passages), size=40, key=file.id) as wanted:
        show_html(join(markup.passage(as_source(passage)) for passage in file.passages[wanted]))


def show_download(session: Session, file: PolicyFile, label: str = "Download the original") -> None:
    # Always a download, never shown in place: an HTML policy must not run as one of the app's own pages.
    name, key = file.name.rpartition("/")[2], f"download-{file.entry.upload_id}"
    original = partial(session.documents.original, file)
    show_file(label, original, name, "application/octet-stream", check=original, key=key)


def _show_earlier_versions(session: Session, shelf: Shelf, file: PolicyFile) -> None:
    st.subheader("Earlier versions" if file.last is file else "Other versions", anchor=False)
    st.caption("Each answers questions about its own period.")
    label, corrects = "The newest version is a correction of the one before", bool(file.options.corrects)
    mark = [session.documents.mark_correction, shelf, file, not corrects]
    st.toggle(label, corrects, f"corrects-{file.entry.upload_id}-{corrects}", CORRECTION, attempt, mark)
    for old in file.earlier:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            uploaded = f"uploaded {spelt(old.entry.uploaded)}" if old.entry.uploaded else ""
            show_html(markup.dated_line(old.name, old.tenure[0].upper() + old.tenure[1:], uploaded), width="stretch")
            show_download(session, old, "Download")
            show_version_dates(session, shelf, file, old, "listed")
            warning = f"The version before it, or else the one after, may then answer for its period. {KEPT}"
            remove = partial(session.documents.remove_version, old)
            confirm("Remove", warning, f"Remove {old.name} ({old.tenure})", old.entry.upload_id, remove)


def _show_remove(session: Session, file: PolicyFile) -> None:
    def remove() -> None:
        session.documents.remove(file)
        st.query_params.pop("file", None)

    earlier = f" or its {count(len(file.earlier), 'earlier version')}" if file.earlier else ""
    warning = f"Questions will no longer find it{earlier}. Past runs keep the passages that they saw"
    is_open = session.viewer.signed_in and not file.options.hr_only
    warning += f": if it is confidential, mark it HR only first. {KEPT}" if is_open else f". {KEPT}"
    confirm("Remove", warning, f"Remove {file.name}", "-".join(file.upload_ids), remove)


def _show_options(session: Session, shelf: Shelf, file: PolicyFile) -> None:
    def key(option: str) -> str:
        """It holds the stored value, so that the control follows a change made elsewhere."""
        return f"{option}-{file.name}-{getattr(file.options, option)}"

    def save(option: str) -> None:
        attempt(session.documents.change, shelf, file, **{option: st.session_state[key(option)]})

    def toggle(label: str, option: str, hint: str | None = None) -> None:
        st.toggle(label, getattr(file.options, option), key(option), hint, save, [option])

    def save_offices() -> None:
        attempt(session.documents.set_offices, shelf, [file], st.session_state[key("label")])

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        hint, own = "Pick its offices or groups. To add one to the list, type its name.", names_in(file.options.label)
        pick_offices("Applies to", shelf.offices, own, key=key("label"), help=hint, on_change=save_offices)
        toggle("Use in search", "searched")
        if session.viewer.signed_in or file.options.hr_only:
            toggle("HR only", "hr_only", "Employees' questions never search it.")
        if file.options.amends is not None:
            toggle("Amends others", "amends", "Its dated rules take the place of older ones on the same matters.")


def review_date(file: PolicyFile, before: str = "") -> Markup:
    if (day := file.options.review_by) is None:
        return Markup()
    if file.is_overdue(clock.today()):
        return markup.tag(f"Review was due {spelt(day)}", "pd-contradicted")
    return Markup("<span>{}{}</span>").format(before, spelt(day))


def show_ownership(session: Session, shelf: Shelf, file: PolicyFile) -> None:
    owner = f"Owner: {file.options.owner}" if file.options.owner else "No owner"
    facts = join([owner, review_date(file, "Review by ") or "No review date"], " · ")
    with st.container(horizontal=True, vertical_alignment="center"):
        show_html(div("pd-facts", facts), width="content")
        show_owner_menu(session, shelf, [file])


def show_owner_menu(session: Session, shelf: Shelf, files: Sequence[PolicyFile]) -> None:
    """A box that is left as it was changes nothing, so files that differ stay so."""
    owners, days = {file.options.owner for file in files}, {file.options.review_by for file in files}
    shown: dict[str, Any] = {"owner": owners.pop() if len(owners) == 1 else ""}
    shown["review_by"] = days.pop() if len(days) == 1 else None
    # It holds what is stored, so that the menu closes once that changes.
    key = digest(ascii([(file.name, file.options.owner, file.options.review_by) for file in files]))

    def save(**reviewed: object) -> None:
        typed = {name: st.session_state[f"{name}-{key}"] for name in shown}
        changes = {name: value for name, value in typed.items() if value != shown[name]}
        attempt(session.documents.change_all, shelf, files, **changes | reviewed)

    menu = st.popover("Owner and review", icon=":material/event_repeat:", type="tertiary", key=f"ownership-{key}")
    with menu, st.form(f"review-{key}", border=False):
        st.text_input("Owner", shown["owner"], key=f"owner-{key}", placeholder="A person or a team")
        st.date_input("Review by", shown["review_by"], FIRST_DAY, LAST_DAY, f"review_by-{key}", format="YYYY-MM-DD")
        with st.container(horizontal=True):
            st.form_submit_button("Save", type="primary", on_click=save)
            next_year = {"review_by": clock.today() + timedelta(days=365)}
            st.form_submit_button("Reviewed: due again in a year", on_click=save, kwargs=next_year)
