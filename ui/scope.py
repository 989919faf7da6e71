"""Whom and which day a question is asked for: "Applies to" and "As of"."""

from collections.abc import Sequence
from datetime import date

import streamlit as st

from agent import clock
from agent.desk import Session, day_asked
from agent.handbook import Shelf
from agent.language.dates import FIRST_DAY, LAST_DAY, spelt
from agent.records import Run
from ui import kept, tab
from ui.text import plain

KEYS = ("applies_to", "as_of", "scope_of")  # the last is the conversation that they were chosen in


def resume_scope(session: Session, runs: Sequence[Run]) -> None:
    """As it was before a reload. After a restart, or on continuing a conversation, as its last question had it."""
    kept.restore(KEYS)
    if st.session_state.get("scope_of") != tab.conversation_id():
        st.session_state["scope_of"] = tab.conversation_id()
        if runs:
            last = runs[-1]
            typed = day_asked(last.question, clock.today()) == last.as_of  # which held for that question alone
            label = "" if last.office_column else last.label_chosen  # what their record gave is no choice of theirs
            st.session_state.update(applies_to=label or None, as_of=None if typed else last.as_of)
        if not session.viewer.is_hr and (office := session.office.name()):
            st.session_state["applies_to"] = office


def show_applies_to(session: Session, shelf: Shelf) -> None:
    labels = shelf.choices
    office = st.session_state["given_office"] = "" if session.viewer.is_hr else session.office.given()
    if chosen_label() not in labels:
        respelt = shelf.spelling_of(chosen_label())
        st.session_state["applies_to"] = respelt if respelt in labels else None
    if labels and office:
        st.bottom.caption(plain(f"Your office: {office}"))
    elif labels:
        st.bottom.pills(
            "Applies to",
            labels,
            format_func=plain,
            key="applies_to",
            persist_state="session",
            on_change=lambda: session.office.remember(chosen_label()),
        )


def show_as_of() -> None:
    day = chosen_day()
    label = f"As of {spelt(day)}" if day else "As of today"
    with st.popover(label, icon=":material/event:", type="secondary" if day else "tertiary", key="as-of-menu"):
        st.date_input(
            "Answer with the rules in force on",
            None,
            min(FIRST_DAY, day or FIRST_DAY),
            max(LAST_DAY, day or LAST_DAY),
            "as_of",
            format="YYYY-MM-DD",
            persist_state="session",
        )
        if day:
            st.button("Back to today", type="tertiary", on_click=st.session_state.update, kwargs={"as_of": None})


def keep_scope() -> None:
    kept.keep(KEYS)


def chosen_label() -> str:
    return "" if st.session_state.get("given_office") else st.session_state.get("applies_to") or ""


def chosen_day() -> date | None:
    return st.session_state.get("as_of")
