"""Wait for a live run, then draw only what holds it. tests/pages/test_polling.py guards its use of private calls."""

from collections.abc import Sequence
from typing import NoReturn

import streamlit as st
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_run_context import RunLocation, ThreadState

from agent.desk import Session
from agent.request import Request

# A run that ends this quickly is drawn once, whole, instead of flickering through its steps.
QUICK_RUN_SECONDS = 0.15
PAUSE_FOR_EACH_RUN = 0.06  # seconds
LONGEST_PAUSE = 1.5  # a new step, or a press of Stop, waits no longer


def start(session: Session, request: Request) -> str:
    """The new run's id."""
    run_id = session.start(request).run_id
    session.wait(run_id, QUICK_RUN_SECONDS)
    return run_id


def pause(session: Session, run_id: str) -> bool:
    """Whether the run ends meanwhile. It is longer the more are under way, as drawing takes the time that they need."""
    return session.wait(run_id, min(LONGEST_PAUSE, PAUSE_FOR_EACH_RUN * session.runs_under_way))


def is_drawn_alone() -> bool:
    """Whether the fragment that calls this is run by itself, and not as a part of the page or of another fragment."""
    context, own = get_script_run_ctx(), ThreadState.get().fragment_id
    due = set(context.fragment_ids_this_run or ()) if context else set()
    return bool(context and own in due and not context.fragment_storage.has_ancestor_in(own, due))


def stop_polling(within: Sequence[str] = ()) -> NoReturn:
    """End the calling fragment's polls, and draw the fragments with these keys, or else the whole page."""
    context, polled = get_script_run_ctx(), ThreadState.get().fragment_id
    if not (context and polled and is_drawn_alone()):
        st.rerun()
    # A poll that Streamlit accepted just as the drawing ended would leave it half sent.
    context.fragment_storage.delete(polled)
    message = ForwardMsg()
    message.stop_auto_rerun.fragment_ids.append(polled)
    context.enqueue(message)
    draw_only(within)


def draw_only(keys: Sequence[str]) -> NoReturn:
    """Draw the fragments with these keys, in order. With none, or if it is due anyway, draw the whole page."""
    context = get_script_run_ctx()
    with ThreadState.scoped(run_location=RunLocation.CALLBACK):  # only a callback may name a fragment
        st.rerun(list(keys) if keys and context and context.fragment_ids_this_run else "app")
