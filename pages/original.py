"""Where a citation leads: the original file, and for a PDF the cited page."""

import streamlit as st

from rag.documents import UnreadableDocument
from ui import tab
from ui.documents.document import show_download, show_passages
from ui.run.reader import show_page_picture
from ui.text import plain, show_error


def show_page() -> None:
    session = tab.session()
    shelf, name = tab.shelf(session), st.query_params.get("file", "")
    file = shelf.version(name, st.query_params.get("version", "")) or shelf.file(name)
    if file is None or not file.passages or not session.documents.may_open(shelf, file):
        st.info("This file is no longer among the documents.")
        return
    st.header(plain(file.name), anchor=False)
    unchanged = file.id == st.query_params.get("version")
    if not unchanged:
        st.warning("This file has changed since it was cited. What you can download here is today's version.")
    elif file.corrected:
        st.info("This is the version that was cited. It has been corrected since.")
    elif file.until:
        st.info(f"This is the version that was cited ({file.tenure}). A newer document takes its place.")
    show_download(session, file)
    page = st.query_params.get("page", "")
    if unchanged and page in {str(passage.page) for passage in file.passages if passage.page}:
        from rag.readers.pdf.highlight import marked_pages

        try:
            show_page_picture(marked_pages(file.entry.content(), int(page), "", [])[0])
        except UnreadableDocument as error:
            show_error(str(error))
    else:
        show_passages(file)


show_page()
