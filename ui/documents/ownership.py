"""Who keeps a document up to date, and by when it is to be reviewed."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any

import streamlit as st

from agent import clock
from agent.desk import Session
from agent.handbook import PolicyFile, Shelf
from agent.language.dates import FIRST_DAY, LAST_DAY, spelt
from ui import frame
from ui.confirm import digest
from ui.documents.actions import attempt
from ui.run import markup
from ui.text import Markup, div, join, show_html

OVERDUE = "Overdue for review"
OVERDUE_NAMED = 5


def review_date(file: PolicyFile, before: str = "") -> Markup:
    if (day := file.options.review_by) is None:
        return Markup()
    if file.is_overdue(clock.today()):
        return markup.tag(f"Review was due {spelt(day)}", "pd-contradicted")
    return Markup("<span>{}{}</span>").format(before, spelt(day))


def show_overdue(summary: str, files: Sequence[PolicyFile]) -> None:
    """Show This week's row, with the longest overdue by name."""
    lines = (
        markup.quiet(join(filter(None, [file.name, file.options.owner, review_date(file)]), " · "))
        for file in files[:OVERDUE_NAMED]
    )
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        show_html(div("pd-wording", Markup("<b>{}</b>").format(summary), *lines))
        if st.button("Review", "to-do-overdue"):
            st.switch_page(frame.DOCUMENTS_PAGE, query_params={"show": OVERDUE})


def show_ownership(session: Session, shelf: Shelf, file: PolicyFile) -> None:
    owner = f"Owner: {file.options.owner}" if file.options.owner else "No owner"
    facts = join([owner, review_date(file, "Review by ") or "No review date"], " · ")
    with st.container(horizontal=True, vertical_alignment="center"):
        show_html(div("pd-facts", facts), width="content")
        show_owner_menu(session, shelf, [file])


def show_owner_menu(session: Session, shelf: Shelf, files: Sequence[PolicyFile]) -> None:
    """A box that is left as it was changes nothing, so files that differ stay so."""
    owners, days = {file.options.owner for file in files}, {file.options.review_by for file in files}
    shown: dict[str, Any] = {"owner": owners.pop() if len(owners) == 1 else ""}
    shown["review_by"] = days.pop() if len(days) == 1 else None
    # It holds what is stored, so that the menu closes once that changes.
    key = digest(ascii([(file.name, file.options.owner, file.options.review_by) for file in files]))

    def save(**reviewed: object) -> None:
        typed = {name: st.session_state[f"{name}-{key}"] for name in shown}
        changes = {name: value for name, value in typed.items() if value != shown[name]}
        attempt(partial(session.documents.change_all, shelf, files, **changes | reviewed))

    menu = st.popover("Owner and review", icon=":material/event_repeat:", type="tertiary", key=f"ownership-{key}")
    with menu, st.form(f"review-{key}", border=False):
        st.text_input("Owner", shown["owner"], key=f"owner-{key}", placeholder="A person or a team")
        st.date_input("Review by", shown["review_by"], FIRST_DAY, LAST_DAY, f"review_by-{key}", format="YYYY-MM-DD")
        with st.container(horizontal=True):
            st.form_submit_button("Save", type="primary", on_click=save)
            next_year = {"review_by": clock.today() + timedelta(days=365)}
            st.form_submit_button("Reviewed: due again in a year", on_click=save, kwargs=next_year)
