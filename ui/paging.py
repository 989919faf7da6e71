"""Show a long list a page at a time."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st


@contextmanager
def one_page(total: int, size: int, key: object) -> Iterator[slice]:
    """Yields the rows to draw, with the page numbers below them. A new key starts at the first page."""
    rows = st.container(gap="xsmall")
    pages = math.ceil(total / size)
    page = st.pagination(pages, key=f"page-{hash(key)}", persist_state="session") if pages > 1 else 1
    with rows:
        yield slice((page - 1) * size, page * size)
