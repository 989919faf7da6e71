"""Documents: add policies, and sort, filter and change them in a table, of which only one page is ever drawn."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from agent import clock
from agent.handbook import Batch, PolicyFile, Shelf, names_in, once_named
from agent.store import DAYS_KEPT
from ui import frame, tab
from ui.confirm import attempt, confirm, digest
from ui.documents.actions import show_endings
from ui.documents.document import OVERDUE, pick_offices, review_date, show_document, show_owner_menu, status_facts
from ui.documents.review import date_facts, show_review
from ui.documents.uploads import show_progress, show_receipts, show_sync, show_uploader
from ui.run import markup
from ui.sidebar import show_search_status
from ui.text import Markup, count, div, join, one_page, plain, quiet_button, search_box, show_html
from ui.words import moment

REMOVED = {"document": "Removed", "version": "A version, removed", "upload": "An upload, not added"}
_WORST_FIRST = ("unreadable", "partial", "ok")
COLUMNS: dict[str, Callable[[PolicyFile], Any]] = {
    "File": lambda file: file.name.casefold(),
    "Status": lambda file: (_WORST_FIRST.index(file.status), file.options.searched, not file.options.hr_only),
    "Applies to": lambda file: (not file.options.label, file.options.label.casefold()),
    "Dates": lambda file: file.last.period[0] or date.max,
    "Owner": lambda file: (not file.options.owner, file.options.owner.casefold()),
    "Review by": lambda file: file.options.review_by or date.max,
}
FILTERS: dict[str, Callable[[PolicyFile], bool]] = {
    "All files": lambda file: True,
    "Not fully read": lambda file: file.status != "ok",
    "HR only": lambda file: file.options.hr_only,
    "Left out of search": lambda file: not file.options.searched,
    "With no office": lambda file: not file.options.label,
    "With no owner": lambda file: not file.options.owner,
    OVERDUE: lambda file: file.is_overdue(clock.today()),
}
_TAG_STYLES = {"red": "pd-contradicted", "violet": "pd-closed", "orange": ""}

session = tab.session()
chosen_names: set[str] = st.session_state.setdefault("chosen-files", set())


def show_shelf(shelf: Shelf, batch: Batch) -> None:
    st.title("Documents", anchor=False)
    if session.settings.sync_from:
        show_sync(session)
    elif not session.documents.takes_uploads:
        st.caption(plain(f"From {shelf.place}, which is only read. A change there reaches the next question."))
    else:
        label = "Drop Word, PDF, Excel, PowerPoint, ODT, RTF, CSV, HTML, Markdown or text files, or a ZIP"
        show_uploader(session, label)
    show_news(shelf, batch)
    with st.container():
        show_review(session, shelf)
    if shelf.is_sample:
        st.info("These are a made-up company's policies. Your first upload takes their place.", icon=":material/info:")
    show_files(shelf)
    show_removed()
    if shelf.in_use:  # last, as it builds the index
        with st.sidebar:
            show_search_status(session.documents.handbook(shelf))


def show_news(shelf: Shelf, batch: Batch) -> None:
    with st.container():  # one place, so that what is below keeps its own
        if batch.unread:
            show_progress(session)
        else:
            show_receipts(session, shelf, batch.receipts)


def show_files(shelf: Shelf) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(count(len(shelf.files), "file"), anchor=False, width="stretch")
        part = search_box("Find a file", "find-file", "Name, office or owner", width=260)
        kind = st.selectbox("Show", FILTERS, key="show", label_visibility="collapsed", width=200, bind="query-params")
    column, is_reversed = st.session_state.setdefault("file-order", ("Status", False))
    texts = ((file, f"{file.name} {file.options.label} {file.options.owner}".casefold()) for file in shelf.files)
    files = [file for file, text in texts if FILTERS[kind](file) and all(w in text for w in part.casefold().split())]
    files = sorted(sorted(files, key=COLUMNS["File"]), key=COLUMNS[column], reverse=is_reversed)
    # A file that is out of the list is not chosen, so that nothing is changed unseen.
    chosen_names.intersection_update(file.name for file in files)
    chosen = [file for file in files if file.name in chosen_names]
    with st.container(horizontal=True, vertical_alignment="center", key="file-tools"):
        _show_tools(shelf, chosen, len(files))
    with st.container(gap=None):
        with st.container(key="file-head", horizontal=True):
            _check_box("Choose all", "choose-all", bool(files) and len(chosen) == len(files), files)
            for name in COLUMNS:
                arrow = (" ↓" if is_reversed else " ↑") if name == column else ""
                sort = partial(st.session_state.update, {"file-order": (name, name == column and not is_reversed)})
                st.button(name + arrow, f"sort-{name}", type="tertiary", on_click=sort)
        listing = "files", part, kind, column, is_reversed, len(files)
        with one_page(len(files), size=25, key=listing) as wanted, st.container(gap=None):
            for number, file in enumerate(files[wanted]):
                with st.container(key=f"file-row-{number}"):
                    _show_row(shelf, file)


def _check_box(label: str, key: str, is_checked: bool, files: Sequence[PolicyFile]) -> None:
    def choose() -> None:
        change = chosen_names.update if st.session_state[key] else chosen_names.difference_update
        change(file.name for file in files)

    st.session_state[key] = is_checked
    st.checkbox(plain(label), key=key, on_change=choose, label_visibility="collapsed")


def _show_row(shelf: Shelf, file: PolicyFile) -> None:
    _check_box(f"Choose {file.name}", f"choose-file-{file.name}", file.name in chosen_names, [file])
    opening = partial(st.query_params.update, file=file.name)
    folder, _, name = file.name.rpartition("/")
    label = f"**{plain(name)}**" + (f"  \n:small[:gray[{plain(folder)}]]" if folder else "")
    st.button(label, f"open-{file.name}", on_click=opening, type="tertiary", width="stretch")
    cells = [_tags(status_facts(file)), markup.tag(file.options.label, "pd-label"), _tags(date_facts(file))]
    named = Markup('<div data-name="Owner" dir="auto">{}</div><div data-name="Review">{}</div>')
    show_html(div("pd-cells", *(div("", each) for each in cells), named.format(file.options.owner, review_date(file))))
    if file.message:
        show_html(markup.quiet(file.message))
    show_endings(session, shelf, file)


def _tags(facts: Sequence[tuple[str, str]]) -> Markup:
    """Only what is out of the ordinary has a colour."""
    tags = (markup.tag(text, _TAG_STYLES[colour]) if colour in _TAG_STYLES else div("", text) for text, colour in facts)
    return join(tags, " ")


def _show_tools(shelf: Shelf, files: Sequence[PolicyFile], listed: int) -> None:
    if not files:
        st.caption("Tick files to change them together." if listed else "No file matches.")
        return
    these = count(len(files), "file")
    # A menu is bound to the files as they stand, and so closes once it has changed them.
    target = digest(ascii([(file.name, file.id, file.upload_ids, file.options) for file in files]))
    st.markdown(f"**{len(files):,} of {listed:,} chosen**", width="content")
    with st.popover("Applies to", icon=":material/location_on:", type="tertiary", key=f"offices-menu-{target}"):
        labels = {file.options.label for file in files}
        shared = names_in(labels.pop()) if len(labels) == 1 else []
        offices = pick_offices("Offices or groups", shelf.offices, shared, key=f"offices-{target}")
        label = plain(f"Make {these} apply to {', '.join(offices) or 'everyone'}")
        change = [session.documents.set_offices, shelf, files, offices]
        st.button(label, f"set-offices-{target}", on_click=attempt, args=change, type="primary")
    show_owner_menu(session, shelf, files)

    def offer(label: str, warning: str, button: str, icon: str, **options: bool) -> None:
        if any(getattr(file.options, name) != value for file in files for name, value in options.items()):
            change = partial(session.documents.change_all, shelf, files, **options)
            confirm(label, warning, button, target, change, icon, "tertiary")

    warning = "Questions will no longer find them."
    offer("Leave out", warning, f"Leave {these} out of search", "search_off", searched=False)
    offer("Use in search", "Questions will find them again.", f"Use {these} in search", "search", searched=True)
    if session.viewer.signed_in:
        offer("HR only", "Employees will no longer see them.", f"Make {these} HR only", "lock", hr_only=True)
    warning = "Every employee can then read them, ask about them and download them."
    offer("Open to employees", warning, f"Open {these} to employees", "lock_open", hr_only=False)
    if shelf.is_uploads:
        warning = f"Questions will no longer find them, in any version. You can restore each for {DAYS_KEPT} days."
        remove = partial(session.documents.remove, *files)
        confirm("Remove", warning, f"Remove {these}", target, remove, type="tertiary")


def show_removed() -> None:
    if not (removed := session.documents.removed()):
        return
    with st.expander(f"Recently removed ({len(removed):,})", icon=":material/restore_from_trash:"):
        st.caption(f"Each is deleted for good {DAYS_KEPT} days after it was removed.")
        with one_page(len(removed), size=10, key="removed") as wanted:
            for each in removed[wanted]:
                with st.container(horizontal=True, vertical_alignment="center"):
                    said = f"**{plain(each.name)}** :gray[{REMOVED[each.kind]} {plain(moment(each.removed_at))}]"
                    st.markdown(said, width="stretch")
                    st.button("Restore", f"restore-{each.id}", on_click=attempt, args=[session.documents.restore, each])


batch = session.documents.batch()  # first, so that the shelf holds all that it has receipts for
shelf = None if session.settings.sync_from and not session.sync.status().synced_at else tab.shelf(session)
if shelf is None:
    st.title("Documents", anchor=False)
    show_sync(session)
elif opened := once_named(st.query_params.get("file", ""), shelf.files):
    if opened.name != st.query_params["file"]:
        st.query_params["file"] = opened.name
    quiet_button("All documents", "arrow_back", partial(st.query_params.pop, "file", None))
    show_news(shelf, batch)
    show_document(session, shelf, opened)
    frame.start_at(opened.name)
else:
    with st.container(key="documents"):
        show_shelf(shelf, batch)
    frame.start_at("documents")
