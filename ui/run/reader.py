"""The pane beside the chat in which a citation opens: its section as a document, and for a PDF the page."""

from base64 import b64encode
from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING

import streamlit as st

from agent.desk import Session
from agent.errors import InputError
from agent.insights.exports import renumbered
from agent.records import Source
from rag.documents import UnreadableDocument
from ui import frame, tab
from ui.run import markup
from ui.section import link
from ui.text import Markup, div, show_html

if TYPE_CHECKING:
    from rag.readers.pdf.highlight import MarkedPage

CITED = "cited"  # in the session: the conversation, and the anchor of the citation that was pressed in it


@st.fragment
def show_reader(session: Session) -> None:
    """Only the pane is drawn again when it opens or closes."""
    with st.container(key="script-citations"):
        listener = st.components.v2.component("citations", js=str(frame.static("citations.js")))
        if pressed := listener(key="citations", on_pressed_change=lambda: None).pressed:
            st.session_state[CITED] = tab.conversation_id(), str(pressed)
    if not (source := _cited_source(session)):
        return
    with st.container(key="reader"):
        with st.container(horizontal=True, wrap=False, key="reader-head"):
            show_html(div("pd-reader-title", markup.source_title(source, source.cited)))
            close = ":material/close:"
            st.button(
                "Close", "close-reader", on_click=st.session_state.pop, args=[CITED, ""], icon=close, type="tertiary"
            )
        text = markup.source_body(source, source.marked)
        if pages := _pages(session, source):
            page_tab, text_tab = st.tabs(["Page", "Text"])
            with page_tab:
                for page in pages:
                    _show_page(page)
            with text_tab:
                show_html(text)
        else:
            show_html(text)
        if source.document_id:
            show_html(link("Read the whole policy", "pd-whole", policy=source.file, edition=source.document_id))


def _cited_source(session: Session) -> Source | None:
    """Read afresh, so that it goes once its run is deleted or its file is closed to the viewer."""
    conversation, anchor = st.session_state.get(CITED, ("", ""))
    run = session.runs.get(markup.run_of(anchor)) if conversation == tab.conversation_id() else None
    sources = renumbered(run).sources if run else []
    return next((each for each in sources if run and markup.anchor(run, each.n) == anchor), None)


def _pages(session: Session, source: Source) -> list["MarkedPage"]:
    if source.page and (file := session.documents.shelf(at_a_glance=True).version(source.file, source.document_id)):
        from rag.readers.pdf.highlight import marked_pages

        with suppress(InputError, UnreadableDocument):  # the run's own copy of the text is still shown
            return marked_pages(session.documents.original(file), source.page, source.text, source.marked)
    return []


def show_page_picture(page: "MarkedPage") -> None:
    """The picture is inside its own address, as one that Streamlit gave it would work for anyone."""
    page.picture.save(png := BytesIO(), "PNG")
    st.image(f"data:image/png;base64,{b64encode(png.getvalue()).decode()}", f"Page {page.number}", "stretch")


def _show_page(page: "MarkedPage") -> None:
    with st.container(key=f"pdf-page-{page.number}", gap=None):
        show_page_picture(page)
        show_html(Markup('<i class="pd-marked" style="top: {:.1%}"></i>').format(page.first_mark))
