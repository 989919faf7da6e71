"""The entry. Start it with `streamlit run app.py` or `policydesk`.

It imports almost nothing, so that the server answers at once, and the rest loads while the browser loads its part.
"""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

import ui.environment  # noqa: F401  # before Streamlit changes it


def main() -> None:
    from ui.site import show_site

    show_site()


def explain(error: Exception) -> bool:
    from ui.site import explain

    return explain(error)


def get_ready() -> None:
    from ui.site import get_ready

    get_ready()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    threading.Thread(target=get_ready, name="start", daemon=True).start()
    yield


# With a plain script, a deep link to a cold server would run its page without this file.
app = st.App(main, lifespan=lifespan, on_script_error=explain)
