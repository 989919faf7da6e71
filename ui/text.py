"""Text from users, documents, models and the web stays text. Everything shown goes through here."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit finds links, emoji codes and arrows after it has removed the backslashes. A word joiner hides them.
_STILL_SPECIAL = re.compile(r":(?=//|[\w+/-]{1,60}:)|www(?=\.)|@|[-<>~](?=[->=])", re.IGNORECASE)


def plain(text: str, limit: int | None = None) -> str:
    """One line for a label or caption, which Streamlit always reads as Markdown."""
    line = " ".join(text.split())
    if limit and len(line) > limit:
        line = line[: limit - 1].rstrip() + "…"
    return _PUNCTUATION.sub(r"\\\1", _STILL_SPECIAL.sub("\\g<0>\u2060", line))


def show_text(text: str, style: str = "") -> None:
    st.html(f'<div class="pd-text {style}" dir="auto">{escape(text)}</div>')


def show_fact(title: str, text: str) -> None:
    st.html(f'<div class="pd-fact">{escape(title)}</div><div class="pd-quiet">{escape(text)}</div>')


def show_error(message: str) -> None:
    st.error(plain(message), icon=":material/error:")


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join("<tr>" + "".join(f"<td>{escape(str(cell))}</td>" for cell in row) + "</tr>" for row in rows)
    st.html(f'<div class="pd-scroll"><table class="pd-table"><tr>{head}</tr>{body}</table></div>')


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
