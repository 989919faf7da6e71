"""Draw a picture of a document's page."""

from base64 import b64encode
from io import BytesIO
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from rag.readers.pdf.highlight import MarkedPage


def show_page_picture(page: "MarkedPage") -> None:
    """The picture is inside its own address, as one that Streamlit gave it would work for anyone."""
    page.picture.save(png := BytesIO(), "PNG")
    st.image(f"data:image/png;base64,{b64encode(png.getvalue()).decode()}", f"Page {page.number}", "stretch")
