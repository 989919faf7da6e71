"""Saved runs as a list: filters, rows and exports."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial

import streamlit as st

from agent.desk import Session
from agent.insights.exports import ExportFormat, action_name
from agent.language.dates import FIRST_DAY, LAST_DAY
from agent.records import Run
from agent.store import RunFilter, RunSummary
from ui import kept
from ui.downloads import show_file
from ui.text import plain
from ui.words import OUTCOMES, model_name, outcome_badge, when_and_model

RATINGS = {"up": "Thumbs up", "down": "Thumbs down", "none": "Not rated"}
FORMATS: dict[ExportFormat, tuple[str, str]] = {
    "md": ("Markdown", "text/markdown"),
    "json": ("JSON", "application/json"),
    "csv": ("CSV", "text/csv"),
}
_IN_THE_MENU = [
    f"filter-{name}" for name in ("From", "To", "Person", "Outcome", "Model", "Tool used", "Rating", "corrected")
]
_KEYS = ["filter-text", *_IN_THE_MENU]
_THUMB_ICONS = {"up": " · :material/thumb_up:", "down": " · :material/thumb_down:", None: ""}


def choose_filter(session: Session) -> RunFilter:
    """Draw the search box and the filters, side by side in the caller's row."""
    kept.restore(_KEYS)
    text = st.text_input(
        "Search runs",
        placeholder="Search questions, answers and comments",
        icon=":material/search:",
        label_visibility="collapsed",
        key="filter-text",
        persist_state="session",
    )
    people = list(filter(None, session.runs.people())) if session.viewer.is_hr else []
    choices = {"Person": people, "Model": session.runs.models(), "Tool used": session.runs.tools()}
    for label, options in choices.items():
        if st.session_state.get(f"filter-{label}") not in options:  # such as someone who has been erased
            st.session_state[f"filter-{label}"] = None
    active = sum(bool(st.session_state.get(key)) for key in _IN_THE_MENU)
    with st.popover(f"Filters ({active})" if active else "Filters", icon=":material/filter_list:", key="filters"):
        with st.container(horizontal=True):
            since, until = _pick_day("From"), _pick_day("To")
        wanted = RunFilter(
            text=text,
            since=since,
            until=until,
            owner=(_pick("Person", people, str) or None) if people else None,
            outcome=_pick("Outcome", OUTCOMES, lambda outcome: OUTCOMES[outcome][0]),
            model=_pick("Model", choices["Model"], model_name),
            tool=_pick("Tool used", choices["Tool used"], action_name),
            rating=_pick("Rating", RATINGS, RATINGS.__getitem__),
            corrected=st.checkbox("Only corrected answers", key="filter-corrected", persist_state="session"),
        )
    kept.keep(_KEYS)
    return wanted


def _pick_day(label: str) -> date | None:
    key = f"filter-{label}"
    return st.date_input(label, None, FIRST_DAY, LAST_DAY, key, format="YYYY-MM-DD", persist_state="session")


def _pick(label: str, options: Iterable[str], name: Callable[[str], str]) -> str:
    key = f"filter-{label}"
    return st.selectbox(label, list(options), None, name, key, placeholder="Any", persist_state="session") or ""


def show_row(run: Run | RunSummary, on_open: Callable[[str], None]) -> None:
    with st.container(border=True, gap=None):
        question = f"**{plain(run.question, 140)}**"
        st.button(question, type="tertiary", width="stretch", key=f"open-{run.id}", on_click=on_open, args=[run.id])
        facts = plain(when_and_model(run))
        st.markdown(f"{outcome_badge(run.outcome)} :small[:gray[{facts}{_THUMB_ICONS[run.rating]}]]")


def show_exports(session: Session, wanted: RunFilter, name: str) -> None:
    check = partial(session.runs.require, wanted.run_id) if wanted.run_id else None
    for extension, (label, mime) in FORMATS.items():
        make = partial(_exported, session, wanted, extension)
        show_file(label, make, f"{name}.{extension}", mime, check, type="tertiary")


def _exported(session: Session, wanted: RunFilter, extension: ExportFormat) -> bytes:
    as_list = extension == "json" and wanted.run_id is None
    return "".join(session.runs.export(wanted, "json_array" if as_list else extension)).encode("utf-8")
