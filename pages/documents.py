"""Documents: add policies, see how each was read, and try a search."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from agent.desk import Session
from agent.handbook import Batch, PolicyFile, Shelf
from agent.records import as_source
from agent.request import MAX_QUESTION_CHARS
from ui import tab
from ui.documents.actions import show_endings, show_refusal, show_removed
from ui.documents.document import file_facts, show_document
from ui.documents.review import show_review
from ui.documents.sync import show_sync
from ui.documents.uploads import show_progress, show_receipts, show_uploader
from ui.paging import one_page
from ui.run import markup
from ui.sidebar import show_search_status
from ui.text import count, join, plain, show_html

FILES_A_PAGE = 25
TROUBLE_FIRST = ("unreadable", "partial", "ok")


def open_file(name: str) -> None:
    st.query_params["file"] = name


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
    if shelf.in_use:
        show_search(session, shelf)
    show_files(session, shelf)
    show_removed(session)


def show_search(session: Session, shelf: Shelf) -> None:
    handbook = session.documents.handbook(shelf)
    with st.sidebar:
        show_search_status(handbook)
    query = st.text_input(
        "Try a search", max_chars=MAX_QUESTION_CHARS, icon=":material/search:", placeholder="A question, or a few words"
    )
    if query.strip():
        found = join(markup.passage(as_source(hit.passage), hit.words) for hit in handbook.search(query))
        show_html(found or markup.quiet("No passage matches these words."))


def show_files(session: Session, shelf: Shelf) -> None:
    st.subheader(count(len(shelf.files), "file"), anchor=False)
    files = sorted(shelf.files, key=lambda file: TROUBLE_FIRST.index(file.status))
    if len(files) > FILES_A_PAGE:
        part = st.text_input("Find a file by name").strip().casefold()
        files = [file for file in files if part in file.name.casefold()]
    with one_page(len(files), FILES_A_PAGE, key=("files", len(files))) as wanted:
        for file in files[wanted]:
            with st.container(border=True, gap=None):
                name = f"**{plain(file.name)}**"
                st.button(
                    name, f"open-{file.name}", on_click=open_file, args=[file.name], type="tertiary", width="stretch"
                )
                st.markdown(file_facts(file))
                if file.message:
                    show_html(markup.quiet(file.message))
                show_endings(session, shelf, file)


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
        open_file(file.name)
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
        show_shelf(session, shelf, news)
        return
    st.button("All documents", icon=":material/arrow_back:", type="tertiary", on_click=close_file)
    news()
    show_document(session, shelf, file)


show_page()
