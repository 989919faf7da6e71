"""What a press does: ask first if it destroys something, and say what came of it."""

import threading
from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from typing import Literal, NoReturn

import streamlit as st

from agent.errors import AccessError, PolicyDeskError
from ui.text import plain, show_error


def attempt(action: Callable[..., object], *arguments: object, **options: object) -> None:
    """For a callback. If the action is refused, the page that follows says why.

    A fragment's callback must draw nothing, as that would take the place of the page's styles.
    """
    try:
        action(*arguments, **options)
    except AccessError:
        raise  # the page must not be drawn
    except PolicyDeskError as refusal:
        st.session_state["refused"] = str(refusal)
        tell(str(refusal), "error")


def tell(news: str, icon: str = "check") -> NoReturn:
    """Close any dialog, and draw the whole page again with the news in a toast."""
    st.session_state["toast"] = {"body": plain(news), "icon": f":material/{icon}:", "duration": "long"}
    st.rerun()


def show_news(keeps_refusal: bool) -> None:
    """A toast is seen wherever the button was. With `keeps_refusal`, a refusal also stays at the top of the page."""
    if toast := st.session_state.pop("toast", None):
        st.toast(**toast)
    with st.container():  # one place, so that what is below keeps its own
        if (refusal := st.session_state.pop("refused", "")) and keeps_refusal:
            show_error(refusal)


def confirm(
    label: str,
    warning: str,
    button: str,
    target: str,
    action: Callable[[], object],
    icon: str = "delete",
    type: Literal["secondary", "tertiary"] = "secondary",
) -> None:
    """`button` names the target, and `action` is bound to it.

    The target is part of the button's identity, so a late or second click can never land on what has taken its place.
    """
    name = f"{label}-{target}"
    with st.popover(label, icon=f":material/{icon}:", type=type, key=f"ask-{_identity(name)}"):
        st.caption(plain(warning))
        confirm_button(button, name, action)


def confirm_button(button: str, name: str, action: Callable[[], object]) -> None:
    """For a dialog that has itself given the warning. `name` holds the target.

    A second click can cut `action` short at any use of Streamlit, so it should do what it must with none in between.
    """
    identity, turn = _identity(name), st.session_state.setdefault("confirming", threading.Lock())

    def act_once() -> None:
        with turn:  # each click has a thread of its own, and the second must not draw the page before this ends
            if _identity(name) == identity:
                st.session_state["confirmed"][name] += 1
                attempt(action)

    st.button(plain(button), f"confirm-{identity}", on_click=act_once, type="primary")


def digest(secret: str) -> str:
    """For a target that is secret, as a widget's key reaches the browser."""
    return sha256(secret.encode()).hexdigest()[:8]


def _identity(name: str) -> str:
    """It changes with each use, which closes the popover and leaves a second click nothing to press."""
    times = st.session_state.setdefault("confirmed", Counter())[name]
    return f"{name}-{times}" if times else name
