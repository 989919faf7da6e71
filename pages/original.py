"""Where a citation leads: the original file, and for a PDF the cited page."""

import streamlit as st

from rag.documents import UnreadableDocument
from ui import tab
from ui.documents.document import show_download, show_passages
from ui.run.reader import show_page_picture
from ui.text import plain, showing_errors

session = tab.session()
shelf, name, page = tab.shelf(session), st.query_params.get("file", ""), st.query_params.get("page", "")
file = shelf.version(name, st.query_params.get("version", "")) or shelf.file(name)
if file and file.passages and session.documents.may_open(shelf, file):
    st.header(plain(file.name), anchor=False)
    unchanged = file.id == st.query_params.get("version")
    if not unchanged:
        st.warning("This file has changed since it was cited. What you can download here is today's version.")
    elif file.corrected:
        st.info("This is the version that was cited. It has been corrected since.")
    elif file.until:
        st.info(f"This is the version that was cited ({file.tenure}). A newer document takes its place.")
    show_download(session, file)
    if unchanged and page in {str(passage.page) for passage in file.passages if passage.page}:
        from rag.readers.pdf.highlight import marked_pages

        with showing_errors(UnreadableDocument):
            show_page_picture(marked_pages(file.entry.content(), int(page), "", [])[0])
    else:
        show_passages(file)
else:
    st.info("This file is no longer among the documents.")
