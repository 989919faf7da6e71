"""Text from users, documents, models and the web stays text. Everything shown goes through here."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import streamlit as st
from markupsafe import Markup, escape

from agent.desk import count as count
from agent.desk import shortened as shortened

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit finds links, emoji codes and arrows after it has removed the backslashes. A word joiner hides them.
_STILL_SPECIAL = re.compile(r":(?=//|[\w+/-]{1,60}:)|www(?=\.)|@|[-<>~](?=[->=])", re.IGNORECASE)


def plain(text: str, limit: int | None = None) -> str:
    """One line for a label or caption, which Streamlit always reads as Markdown."""
    line = " ".join(text.split())
    if limit and len(line) > limit:
        line = line[: limit - 1].rstrip() + "…"
    return _PUNCTUATION.sub(r"\\\1", _STILL_SPECIAL.sub("\\g<0>\u2060", line))


def show_html(body: str, width: int | Literal["stretch", "content"] = "stretch", scripts: bool = False) -> None:
    """Only a Markup is drawn as HTML. An f-string or str.join makes a plain str of one, which is escaped."""
    html = escape(body)
    # Without a tag, Streamlit would look for a file of that name.
    st.html(html if "<" in html else Markup("<p>{}</p>").format(html), width=width, unsafe_allow_javascript=scripts)


def join(parts: Iterable[str], between: str = "") -> Markup:
    return escape(between).join(parts)


def div(style: str, *parts: str) -> Markup:
    return Markup('<div class="{}">{}</div>').format(style, join(parts))


def show_text(text: str, style: str = "") -> None:
    show_html(Markup('<div class="pd-text {}" dir="auto">{}</div>').format(style, text))


def show_fact(title: str, text: str) -> None:
    show_html(div("pd-fact", title) + div("pd-quiet", text))


def show_heading(title: str, text: str) -> None:
    show_html(div("pd-welcome", Markup("<h1>{}</h1><p>{}</p>").format(title, text)))


def show_error(message: str) -> None:
    st.error(plain(message), icon=":material/error:")


def quiet_button(label: str, icon: str, on_click: Callable[[], Any] | None = None, key: str | None = None) -> bool:
    return st.button(label, key, on_click=on_click, type="tertiary", icon=f":material/{icon}:")


def search_box(label: str, key: str, hint: str, **options: Any) -> str:
    options |= {"icon": ":material/search:", "label_visibility": "collapsed", "persist_state": "session"}
    return st.text_input(label, key=key, placeholder=hint, **options)


def choose_one(label: str, options: Iterable[str], **more: Any) -> str:
    """Show a row of choices without its label. The first is chosen until another is."""
    names = list(options)
    settings: dict[str, Any] = {"default": names[0], "required": True, "label_visibility": "collapsed"} | more
    return str(st.segmented_control(label, names, **settings))


@contextmanager
def showing_errors(*kinds: type[Exception]) -> Iterator[None]:
    """Show an error of these kinds in place of the rest of the block, and go on with the page."""
    try:
        yield
    except kinds as error:
        show_error(str(error))


@contextmanager
def one_page(total: int, size: int, key: object) -> Iterator[slice]:
    """Yield the rows of a long list to draw, with the page numbers below them. A new key starts at the first page."""
    rows = st.container(gap="xsmall")
    pages = math.ceil(total / size)
    page = st.pagination(pages, key=f"page-{hash(key)}", persist_state="session") if pages > 1 else 1
    with rows:
        yield slice((page - 1) * size, page * size)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    show_html(table(header, rows))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    head = join(map(Markup("<th>{}</th>").format, header))
    body = join(Markup("<tr>{}</tr>").format(join(map(Markup("<td>{}</td>").format, row))) for row in rows)
    return div("pd-scroll", Markup('<table class="pd-table"><tr>{}</tr>{}</table>').format(head, body))
