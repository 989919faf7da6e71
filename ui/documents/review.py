"""What HR must settle: files that are held, a document's dates, and guesses about which rule is in force."""

from collections.abc import Callable
from datetime import date
from functools import partial
from operator import attrgetter

import streamlit as st

from agent import clock
from agent.desk import Session
from agent.errors import InputError
from agent.handbook import Ending, PolicyFile, Shelf, Stated
from agent.language.dates import FIRST_DAY, LAST_DAY, period, spelt
from agent.store import ChosenDates
from rag.documents import HEADING_SEPARATOR
from ui.confirm import attempt, confirm, digest
from ui.run import markup
from ui.text import count, join, plain, shortened, show_html
from ui.words import section_name

MOST_SHOWN = 20
BOTH_RULES = "Until you say so, both are in force, and answers show both rules."
EDITIONS = "Until you say so, a rule that only the older file has stays in force."
NONE_FOUND = "No rule that it would replace was found. Give the old rule's section an end date, or correct that file."
DatedPart = tuple[str, str]  # a section and a clause; both empty for the whole file
WHOLE_FILE: DatedPart = ("", "")
_part: Callable[[Stated | ChosenDates], DatedPart] = attrgetter("section", "clause")


def show_review(session: Session, shelf: Shelf, only: PolicyFile | None = None) -> None:
    """Show all that waits, or what concerns `only` this file."""
    names = {file.name for file in ([only] if only else shelf.files)}
    _show_held(session, shelf, [file for file in shelf.held if file.name in names])
    questions: list[Callable[[Session, Shelf], None]] = [
        *(partial(_ask_turn, file, version) for file, version in shelf.open_versions if file.name in names),
        *(partial(_ask_ending, file, each) for file, each in shelf.open_endings if {file.name, each.by} & names),
        *(partial(_ask_amendment, file) for file in shelf.open_amendments if file.name in names),
        *(partial(_ask_date, file) for file in shelf.open_dates if not only),  # its own page asks under Dates
    ]
    if questions:
        st.subheader(f"{count(len(questions), 'question')} for you", anchor=False)
    for ask in questions[:MOST_SHOWN]:
        with st.container(border=True):
            ask(session, shelf)


def _show_held(session: Session, shelf: Shelf, held: list[PolicyFile]) -> None:
    if held:
        st.subheader(f"{count(len(held), 'new file')} to review", anchor=False)
    release = partial(session.documents.release, shelf)
    for file in held[:MOST_SHOWN]:
        key, label = f"{file.name}-{file.id}", file.options.offered_label
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                opening = partial(st.query_params.update, file=file.name)
                st.button(f"**{plain(file.name)}**", f"review-{key}", on_click=opening, type="tertiary")
                st.space("stretch")
                if label:
                    _choice(f"Open for {label}", key, partial(release, [file], False, label))
                _choice(f"Open to {file.options.label or 'everyone'}", key, partial(release, [file], False))
                _choice("HR only", key, partial(release, [file], True, label))
            if like := file.options.like:
                st.caption(plain(f"It may be a copy or another edition of {like}{_why_it_matters(shelf, file)}"))
    # One that may be a marked file is not opened unseen.
    others = [file for file in held if not file.options.like]
    if len(others) > 1:
        warning = "Every employee can then ask about them, and download them."
        warning += " Those that resemble a marked file stay held." if others != held else ""
        button, target = f"Open {count(len(others), 'file')} to everyone", digest(str([each.id for each in others]))
        confirm("Open all to everyone", warning, button, target, partial(release, others, False), "lock_open")


def _why_it_matters(shelf: Shelf, file: PolicyFile) -> str:
    like = shelf.file(file.options.like)
    if label := file.options.offered_label:
        return f", which is for {label}. For another office, press this file's name and choose under Applies to."
    if like and like is not file and like.options.searched and not like.options.hr_only:
        return ", which is in use. If you open it, both answer."
    return ", which is not open to everyone."


def _ask_turn(file: PolicyFile, version: PolicyFile, session: Session, shelf: Shelf) -> None:
    key, change = version.entry.upload_id, partial(session.documents.change_version, shelf, file, version)
    why = version.doubt or f"It is dated before the version in use ({file.last.tenure})."
    came = f", which came on {spelt(version.entry.uploaded)}," if version.entry.uploaded else ""
    in_use = "the version in use" if file.last.name == version.name else file.last.name
    st.markdown(f"Is **{plain(version.name)}**{came} older than {plain(in_use)}? {plain(why)} It is not used yet.")
    with st.container(horizontal=True):
        if version.doubt:
            _choice("It is the newest: use it", key, partial(change, placed="newest"))
        else:
            _choice("It corrects the one in use", key, partial(session.documents.mark_correction, shelf, file))
        _choice("It is an older edition", key, partial(change, placed="older"))
        show_version_dates(session, shelf, file, version, "asked")


def _ask_ending(file: PolicyFile, ending: Ending, session: Session, shelf: Shelf) -> None:
    key, keep = f"{file.name}-{ending}", partial(session.documents.keep_in_force, shelf, file, ending)
    st.markdown(f"Does **{plain(ending.by)}** replace **{plain(file.name)}**? It says: “{plain(ending.quote)}”")
    st.caption(EDITIONS if ending.is_edition else BOTH_RULES)
    with st.container(horizontal=True):
        _choice(f"Yes, end it on {spelt(ending.last_day)}", key, partial(keep, False))
        _choice("No, keep it in force", key, partial(keep, True))


def _ask_amendment(file: PolicyFile, session: Session, shelf: Shelf) -> None:
    change = partial(session.documents.change, shelf, file)
    st.markdown(f"**{plain(file.name)}** reads as an amendment. Do its rules replace older ones on the same matters?")
    old_rules = session.documents.amended_by(shelf, file)
    for old in old_rules[:MOST_SHOWN]:
        st.caption(plain(f"It would replace “{old.text}” in {old.passage.file}."))
    st.caption(f"{BOTH_RULES} To end any other rule, give its section an end date." if old_rules else NONE_FOUND)
    with st.container(horizontal=True):
        _choice("Yes, it amends them", file.name, partial(change, amends=True))
        _choice("No, it does not", file.name, partial(change, amends=False))


def _ask_date(file: PolicyFile, session: Session, shelf: Shelf) -> None:
    st.markdown(f"Which day does **{plain(file.name)}** mean? It says: “{plain(file.unclear_dates[0].quote, 200)}”")
    st.button("Set the date", f"date-{file.name}", on_click=partial(st.query_params.update, file=file.name))


def _choice(label: str, key: str, change: Callable[[], object]) -> None:
    st.button(plain(label), f"{label}-{key}", on_click=attempt, args=[change])


def date_facts(file: PolicyFile) -> list[tuple[str, str]]:
    """Each with its badge's colour."""
    (first, last), today = file.last.period, clock.today()
    facts = [("Check a date", "orange")] if file.unclear_dates else []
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
    for each in file.unclear_dates:
        st.warning(plain(f"{_name(_part(each))}: {each.summary} Set it below."), icon=":material/event_busy:")
    if known := [each for each in file.dates if each.day]:
        show_html(join(markup.dated_line(_name(_part(each)), each.summary, each.provenance) for each in known))
    elif not file.dates:
        st.caption("It has no dates of its own.")
    with st.expander("Set or correct a date", bool(file.unclear_dates), icon=":material/edit_calendar:"):
        part = st.selectbox("For", _parts(file), format_func=_name, key=f"part-{file.id}")
        _show_form(session, shelf, file, file, part)


def show_version_dates(session: Session, shelf: Shelf, file: PolicyFile, version: PolicyFile, where: str) -> None:
    """`where` tells apart two places on a page that offer this."""
    with st.popover("Set its dates", icon=":material/edit_calendar:", key=f"{where}-{version.entry.upload_id}"):
        _show_form(session, shelf, file, version, WHOLE_FILE, where)


def _show_form(
    session: Session, shelf: Shelf, file: PolicyFile, version: PolicyFile, part: DatedPart, where: str = ""
) -> None:
    days: dict[str, date | None] = {each.kind: each.day for each in version.dates if _part(each) == part}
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
            for kind, label in (("effective", "Effective from"), ("expires", "Last day in force")):
                day = days.get(kind)
                lowest, highest = min(FIRST_DAY, day or FIRST_DAY), max(LAST_DAY, day or LAST_DAY)
                st.date_input(label, day, lowest, highest, f"{kind}-{key}", format="YYYY-MM-DD")
        with st.container(horizontal=True):
            st.form_submit_button("Save dates", type="primary", on_click=attempt, args=[save])
            if any(days.values()):
                undated = ChosenDates(section=part[0], clause=part[1])
                st.form_submit_button("Use no dates", type="tertiary", on_click=attempt, args=[keep, undated])
            if others != version.options.dates:
                st.form_submit_button("Use the file's own", type="tertiary", on_click=attempt, args=[keep])


def _parts(file: PolicyFile) -> list[DatedPart]:
    """Those with dates come first."""
    paths = dict.fromkeys(tuple(passage.heading.split(HEADING_SEPARATOR)) for passage in file.passages)
    sections = [(HEADING_SEPARATOR.join(path[: depth + 1]), "") for path in paths for depth in range(len(path))]
    return list(dict.fromkeys([WHOLE_FILE, *map(_part, file.stated), *map(_part, file.options.dates), *sections]))


def _name(part: DatedPart) -> str:
    section, clause = part
    return f"The clause “{shortened(clause, 70)}”" if clause else section_name(section) or "The whole file"
