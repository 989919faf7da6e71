"""What someone has typed or chosen and not yet sent.

It outlasts a closed dialog, a refusal, a visit to another page and a restart of the server. A box that they have not
changed follows the saved value, so that their Save cannot undo a colleague's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ui.confirm import digest

PREFIX = "typed"


@dataclass(frozen=True)
class Draft:
    text: str
    basis: str  # the digest of what the box held before it was changed


def text_box(label: str, name: str, first: str = "", height: int | None = None, **options: Any) -> str:
    """One line, unless it has a height. Not in a form, which would keep the text in the browser until it is sent."""
    text, keeping = _keeping(name, first)
    options |= {"value": text, **keeping}
    return (st.text_area(label, height=height, **options) if height else st.text_input(label, **options)) or ""


def select_box(label: str, name: str, choices: Sequence[str], first: str = "", **options: Any) -> str:
    text, keeping = _keeping(name, first)
    return st.selectbox(label, choices, choices.index(text) if text in choices else None, **options, **keeping) or ""


def unsent(name: str) -> str:
    return _drafts()[name].text if name in _drafts() else ""


def is_changed(name: str) -> bool:
    return name in _drafts()


def is_overtaken(name: str, saved: str) -> bool:
    """Whether something else has been saved since this box was changed."""
    draft = _drafts().get(name)
    return draft is not None and draft.basis != digest(saved) and draft.text.strip() != saved


def rebase(name: str, saved: str) -> None:
    """Once its writer has been shown what was saved meanwhile."""
    _drafts()[name] = Draft(unsent(name), digest(saved))


def forget(*names: str) -> None:
    """Once it is sent. The next box is a new one, so that a second click finds nothing to send."""
    for name in names:
        _drafts().pop(name, None)
        _turns()[name] = _turns().get(name, 0) + 1


def recover() -> None:
    """In a new session, take over the boxes of a tab that has reconnected. Their keys hold the rest."""
    if "typed" in st.session_state:
        return
    st.session_state["typed"] = {}
    for key, text in _texts_in_the_browser().items():
        match key.split("~", 3):
            case [prefix, turn, basis, name] if prefix == PREFIX and turn.isdecimal():
                _turns()[name] = int(turn)
                _keep(name, Draft(text, basis))


def _keeping(name: str, first: str) -> tuple[str, dict[str, Any]]:
    """The box's text, and the widget's options that keep it."""
    draft = _drafts().get(name, Draft(first, digest(first)))
    key = f"{PREFIX}~{_turns().get(name, 0)}~{draft.basis}~{name}"

    def keep() -> None:  # Streamlit's persist_state misses a text that is left by a quick tap on another page's link
        if key in st.session_state:
            _keep(name, Draft(st.session_state[key] or "", draft.basis))

    return draft.text, {"key": key, "on_change": keep}


def _keep(name: str, draft: Draft) -> None:
    if digest(draft.text) == draft.basis:
        _drafts().pop(name, None)
    else:
        _drafts()[name] = draft


def _texts_in_the_browser() -> dict[str, str]:
    """By key. No public call gives a widget that has yet to be drawn: tests/browser/test_restart.py guards this."""
    context = get_script_run_ctx()
    sent = context.session_state._state._new_widget_state.states if context else {}
    widgets = (getattr(state, "value", None) for state in sent.values())
    return {
        widget.id.split("-", 2)[-1]: widget.string_value
        for widget in widgets
        if isinstance(widget, WidgetState) and widget.HasField("string_value")
    }


def _drafts() -> dict[str, Draft]:
    return st.session_state.setdefault("typed", {})


def _turns() -> dict[str, int]:
    return st.session_state.setdefault("typed-turns", {})
