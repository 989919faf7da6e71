"""A document's dates, with HR's corrections."""

from datetime import date
from functools import partial

import streamlit as st

from agent import clock
from agent.desk import Session
from agent.errors import InputError
from agent.handbook import PolicyFile, Shelf, Stated
from agent.language.dates import FIRST_DAY, LAST_DAY, period, spelt
from agent.store import ChosenDates
from rag.documents import HEADING_SEPARATOR
from ui.documents.actions import attempt
from ui.run import markup
from ui.text import join, plain, shortened, show_html
from ui.words import section_name

DatedPart = tuple[str, str]  # a section and a clause; both empty for the whole file
WHOLE_FILE: DatedPart = ("", "")
CLAUSE_SHOWN = 70  # characters


def date_facts(file: PolicyFile) -> list[tuple[str, str]]:
    """Each with its badge's colour."""
    (first, last), today = file.last.period, clock.today()
    facts = [("Check a date", "orange")] if any(each.problem for each in file.dates) else []
    if file.last is not file:
        facts.append(("Another version is in use", "orange"))
    if last and last < today:
        facts.append((f"Ended {spelt(last)}", "orange"))
    elif first and first > today:
        facts.append((f"Coming {spelt(first)}", "violet"))
    elif first or last:
        facts.append((f"In force {period(first, last)}", "gray"))
    return facts


def show_dates(session: Session, shelf: Shelf, file: PolicyFile) -> None:
    st.subheader("Dates", anchor=False)
    for each in file.dates:
        if each.problem:
            st.warning(plain(f"{_name(_part(each))}: {each.summary} Set it below."), icon=":material/event_busy:")
    if known := [each for each in file.dates if each.day]:
        show_html(join(markup.dated_line(_name(_part(each)), each.summary, each.provenance) for each in known))
    elif not file.dates:
        st.caption("It has no dates of its own.")
    with st.expander(
        "Set or correct a date", any(each.problem for each in file.dates), icon=":material/edit_calendar:"
    ):
        part = st.selectbox("For", _parts(file), format_func=_name, key=f"part-{file.id}")
        _show_form(session, shelf, file, file, part)


def show_version_dates(session: Session, shelf: Shelf, file: PolicyFile, version: PolicyFile, where: str) -> None:
    """`where` tells apart two places on a page that offer this."""
    with st.popover("Set its dates", icon=":material/edit_calendar:", key=f"{where}-{version.entry.upload_id}"):
        _show_form(session, shelf, file, version, WHOLE_FILE, where)


def _show_form(
    session: Session, shelf: Shelf, file: PolicyFile, version: PolicyFile, part: DatedPart, where: str = ""
) -> None:
    days = {each.kind: each.day for each in version.dates if _part(each) == part}
    others = tuple(each for each in version.options.dates if _part(each) != part)
    key = f"{where}{version.entry.upload_id}{version.id}-{part}-{days}"

    # Callbacks, as a colleague's change gives the form another key, and a press on the old one must be answered.
    def keep(*chosen: ChosenDates) -> None:
        session.documents.change_version(shelf, file, version, dates=(*others, *chosen))

    def save() -> None:
        first, last = (st.session_state[f"{kind}-{key}"] for kind in ("effective", "expires"))
        if first and last and last < first:
            raise InputError("The last day is before the first, so nothing was saved. Correct one of them.")
        keep(ChosenDates(section=part[0], clause=part[1], effective=first, expires=last))

    with st.form(f"dates-{key}", border=False, enter_to_submit=False):
        with st.container(horizontal=True):
            _date_input("Effective from", days.get("effective"), f"effective-{key}")
            _date_input("Last day in force", days.get("expires"), f"expires-{key}")
        with st.container(horizontal=True):
            st.form_submit_button("Save dates", type="primary", on_click=attempt, args=[save])
            if any(days.values()):
                clear = partial(keep, ChosenDates(section=part[0], clause=part[1]))
                st.form_submit_button("Use no dates", type="tertiary", on_click=attempt, args=[clear])
            if others != version.options.dates:
                st.form_submit_button("Use the file's own", type="tertiary", on_click=attempt, args=[keep])


def _date_input(label: str, day: date | None, key: str) -> None:
    lowest, highest = min(FIRST_DAY, day or FIRST_DAY), max(LAST_DAY, day or LAST_DAY)
    st.date_input(label, day, lowest, highest, key, format="YYYY-MM-DD")


def _parts(file: PolicyFile) -> list[DatedPart]:
    """Those with dates come first."""
    paths = dict.fromkeys(tuple(passage.heading.split(HEADING_SEPARATOR)) for passage in file.passages)
    sections = [(HEADING_SEPARATOR.join(path[: depth + 1]), "") for path in paths for depth in range(len(path))]
    return list(dict.fromkeys([WHOLE_FILE, *map(_part, file.stated), *map(_part, file.options.dates), *sections]))


def _part(dated: Stated | ChosenDates) -> DatedPart:
    return dated.section, dated.clause


def _name(part: DatedPart) -> str:
    section, clause = part
    if clause:
        return f"The clause “{shortened(clause, CLAUSE_SHOWN)}”"
    return section_name(section) or "The whole file"
