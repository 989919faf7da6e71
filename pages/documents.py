"""Documents: add policies, see how each was read, and say whom it is for."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from agent.desk import Session
from agent.handbook import Batch, PolicyFile, Shelf
from ui import frame, tab
from ui.documents.actions import show_refusal, show_removed
from ui.documents.document import show_document
from ui.documents.review import show_review
from ui.documents.table import show_files
from ui.documents.uploads import show_progress, show_receipts, show_sync, show_uploader
from ui.sidebar import show_search_status
from ui.text import plain


def close_file() -> None:
    st.query_params.pop("file", None)


def show_shelf(session: Session, shelf: Shelf, news: Callable[[], None]) -> None:
    st.title("Documents", anchor=False)
    if session.settings.sync_from:
        show_sync(session)
    elif not session.documents.takes_uploads:
        st.caption(plain(f"From {shelf.place}, which is only read. A change there reaches the next question."))
    else:
        show_uploader(
            session, "Drop Word, PDF, Excel, PowerPoint, ODT, RTF, CSV, HTML, Markdown or text files, or a ZIP"
        )
    news()
    with st.container():
        show_review(session, shelf)
    if shelf.is_sample:
        st.info("These are a made-up company's policies. Your first upload takes their place.", icon=":material/info:")
    show_files(session, shelf)
    show_removed(session)
    if shelf.in_use:  # last, as it builds the index
        with st.sidebar:
            show_search_status(session.documents.handbook(shelf))


def show_news(session: Session, shelf: Shelf, batch: Batch) -> None:
    with st.container():  # one place, so that what is below keeps its own
        show_refusal()
        if batch.unread:
            show_progress(session)
        else:
            show_receipts(session, shelf, batch.receipts)


def opened_file(shelf: Shelf) -> PolicyFile | None:
    """A replacement may have given the file another name."""
    name = st.query_params.get("file", "")
    renamed = (file for file in shelf.files if any(old.name == name for old in file.earlier))
    if (file := shelf.file(name) or next(renamed, None)) and file.name != name:
        st.query_params["file"] = file.name
    return file


def show_page() -> None:
    session = tab.session()
    batch = session.documents.batch()  # first, so that the shelf holds all that it has receipts for
    if session.settings.sync_from and not session.sync.status().synced_at:
        st.title("Documents", anchor=False)
        show_sync(session)
        return
    shelf = tab.shelf(session)
    news = partial(show_news, session, shelf, batch)
    if (file := opened_file(shelf)) is None:
        with st.container(key="documents"):
            show_shelf(session, shelf, news)
        frame.start_at("documents")
        return
    st.button("All documents", icon=":material/arrow_back:", type="tertiary", on_click=close_file)
    news()
    show_document(session, shelf, file)
    frame.start_at(file.name)


show_page()
