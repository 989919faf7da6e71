"""Text that someone has typed and not yet sent. It outlasts a closed dialog, a refusal and a visit to another page."""

from typing import Any

import streamlit as st


def text_box(label: str, name: str, first: str = "", height: int | None = None, **options: Any) -> str:
    """One line, unless it has a height. Not in a form, which would keep the text in the browser until it is sent."""
    key = f"{name}-{_turns()[name]}" if name in _turns() else name

    def keep() -> None:  # Streamlit's persist_state misses a text that is left by a quick tap on another page's link
        if key in st.session_state:
            _kept()[name] = st.session_state[key]

    options |= {"value": _kept().get(name, first), "key": key, "on_change": keep}
    return (st.text_area(label, height=height, **options) if height else st.text_input(label, **options)) or ""


def unsent(name: str) -> str:
    return _kept().get(name, "")


def forget(*names: str) -> None:
    """Once it is sent. The next box is a new one, so that a second click finds nothing to send."""
    for name in names:
        _kept().pop(name, None)
        _turns()[name] = _turns().get(name, 0) + 1


def _kept() -> dict[str, str]:
    return st.session_state.setdefault("typed", {})


def _turns() -> dict[str, int]:
    return st.session_state.setdefault("typed-turns", {})
