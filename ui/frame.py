"""What every page has around it: title, logo and style."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import streamlit as st

from ui.confirm import digest
from ui.text import Markup, div, join, show_html

Draw = TypeVar("Draw", bound=Callable[..., None])
NEWS_SECONDS = 10  # between two looks for a new question or reply
_HERE = Path(__file__).parent
CHAT_PAGE = _HERE.parent / "pages" / "chat.py"
DOCUMENTS_PAGE = _HERE.parent / "pages" / "documents.py"
HANDBOOK_PAGE = _HERE.parent / "pages" / "handbook.py"
ORIGINAL_PAGE = _HERE.parent / "pages" / "original.py"
CHECK_PAGE = _HERE.parent / "pages" / "check.py"
TOUR_PAGE = _HERE.parent / "pages" / "tour.py"
INSIGHTS_PAGE = _HERE.parent / "pages" / "insights.py"
PRIVACY_PAGE = _HERE.parent / "pages" / "privacy.py"
ACCOUNT_PAGE = _HERE.parent / "pages" / "account.py"
INBOX_PAGE = _HERE.parent / "pages" / "inbox.py"
APPROVED_PAGE = _HERE.parent / "pages" / "approved.py"
PEOPLE_PAGE = _HERE.parent / "pages" / "people.py"
READINESS_PAGE = _HERE.parent / "pages" / "readiness.py"
SETTINGS_PAGE = _HERE.parent / "pages" / "settings.py"
HISTORY_PAGE = _HERE.parent / "pages" / "history.py"


def set_up() -> None:
    icon = str(static("icon.svg"))
    # Without an icon of our own, the browser would fetch the page's icon from Google.
    st.set_page_config(page_title="Policy Desk", page_icon=icon)
    st.logo(str(static("logo.svg")), icon_image=icon, size="large")
    show_html(Markup("<style>{}</style>").format(static("style.css")))


def show_company(name: str, logo: bytes) -> None:
    if name:
        st.set_page_config(page_title=f"Policy Desk · {name}")
        with st.sidebar:
            show_html(div("pd-fact", name))
    if logo:
        st.logo(logo, size="large")


def add_scripts() -> None:
    with st.sidebar.container(key="script-open-page"):
        scripts = join(map(static, ("open_page.js", "reconnect.js", "copy.js", "alerts.js", "double_click.js")))
        show_html(Markup("<script>{}</script>").format(scripts), scripts=True)


def add_chat_scripts() -> None:
    show_html(Markup("<script>{}{}</script>").format(static("scroll.js"), static("one_question.js")), scripts=True)


def redrawn(draw: Draw, seconds: float | None) -> Draw:
    """Draw again every so many seconds, if any. A fragment costs too much to make one that never runs by itself."""
    return st.fragment(draw, run_every=seconds) if seconds else draw


def start_at(view: object, element_id: str = "") -> None:
    """Scroll to an element, or to the top, when the page comes to show another `view`. Call it last."""
    script = Markup('<script>{{ const view = "{}", id = "{}";\n{} }}</script>')
    with st.container(key="script-start-at"):
        show_html(script.format(digest(ascii(view)), quote(element_id), static("start_at.js")), scripts=True)


@cache
def static(name: str) -> Markup:
    return Markup((_HERE / "static" / name).read_text("utf-8"))  # noqa: S704  # the app's own files


def open_tab(page: Path, **tab: str) -> None:
    """Go to that tab of a page. The address alone would yield to the tab that was last open there."""
    st.session_state.update(tab)
    st.switch_page(page, query_params=tab)


def open_history(run_id: str, **view: str) -> None:
    """Each view of a saved run has an address, so it can be reloaded and sent."""
    st.switch_page(HISTORY_PAGE, query_params={"run": run_id, **view})
