"""The Checklist tab: each thing to put right, with its button."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from agent.desk import Checklist, Session, Shortcoming, ShortcomingKind
from agent.handbook import PolicyFile, Shelf
from agent.records import as_source
from ui import frame
from ui.documents.actions import attempt, set_offices, show_refusal
from ui.insights.parts import show_progress, toolbar
from ui.paging import one_page
from ui.run import markup
from ui.run.side_by_side import side_by_side
from ui.text import Markup, count, div, join, show_error, show_html

PAGE_SIZE = 4  # of each kind
# Kind -> (the heading of its items, the line for when it has none)
CHECKS: dict[ShortcomingKind, tuple[str, str]] = {
    "sample_handbook": ("The sample handbook is in use", "Your own documents are in use"),
    "held": ("Files that wait for review", "No file waits for review"),
    "no_hr_contact": ("No HR contact", "Employees are told whom to ask"),
    "no_reporting_route": ("No reporting route", "Employees are told how to report harassment"),
    "link_only": ("Only a link or an embed", "No policy is only a link"),
    "unlabelled_office": ("For one office or group, with no label", "No office's file lacks its label"),
    "partly_read": ("Not fully read", "Every file was read in full"),
    "unwritten": ("Still to be written", "Nothing is still to be written"),
    "duplicate": ("Duplicates", "No file repeats another"),
    "conflict": ("Rules that disagree", "No rules were found to disagree"),
}
# Kind -> (its button, its page)
PLACES = {
    "sample_handbook": ("Add documents", frame.DOCUMENTS_PAGE),
    "held": ("Review", frame.DOCUMENTS_PAGE),
    "no_hr_contact": ("Add a contact", frame.SETTINGS_PAGE),
    "no_reporting_route": ("Set the route", frame.SETTINGS_PAGE),
}


def show_checklist(session: Session, shelf: Shelf) -> None:
    checklist = session.readiness.checklist(shelf)
    with session.insights.giving_way():
        with st.container():  # one place, so that what is below keeps its own
            show_refusal()
            _show_unfinished(checklist)
        with toolbar():
            show_html(div("pd-headline", _headline(checklist)), "content")
            shows_dismissed = bool(checklist.dismissed) and st.toggle("Show dismissed")
        for kind, (heading, _) in CHECKS.items():
            items = checklist.dismissed if shows_dismissed else checklist.open
            if of_kind := [each for each in items if each.kind == kind]:
                _show_kind(session, shelf, heading, of_kind, shows_dismissed)
        if not shows_dismissed:
            show_html(_passed(checklist))


def _headline(checklist: Checklist) -> str:
    if checklist.open:
        return f"{count(len(checklist.open), 'thing')} to put right{' so far' if checklist.unfinished else ''}"
    return "Nothing found so far" if checklist.unfinished else "Nothing to put right. Next, the common questions."


def _show_unfinished(checklist: Checklist) -> None:
    tasks = list(dict.fromkeys(checklist.unfinished.values()))
    for problem in dict.fromkeys(task.problem for task in tasks if task.problem):
        show_error(problem)
    if running := [task for task in tasks if not task.problem]:
        show_progress(running[0], "Checking the documents.")


def _passed(checklist: Checklist) -> Markup:
    """A check with a dismissed item is not said to have found nothing."""
    found = {each.kind for each in (*checklist.open, *checklist.dismissed)}
    passed = [line for kind, (_, line) in CHECKS.items() if kind not in found and kind not in checklist.unfinished]
    return Markup('<ul class="pd-passed">{}</ul>').format(join(map(Markup("<li>{}</li>").format, passed)))


def _show_kind(session: Session, shelf: Shelf, heading: str, items: Sequence[Shortcoming], is_dismissed: bool) -> None:
    with st.container(border=True, gap="xsmall", key=f"check-{items[0].kind}"):
        show_html(div("pd-check", heading, " ", markup.tag(f"{len(items):,}" if len(items) > 1 else "")))
        with one_page(len(items), PAGE_SIZE, key=(heading, is_dismissed)) as rows:
            for item in items[rows]:
                with st.container(horizontal=True, vertical_alignment="center", key=f"gap-{item.key}"):
                    show_html(_words(item))
                    if not is_dismissed:
                        _show_fix(session, shelf, item)
                    st.button(
                        "Restore" if is_dismissed else "Dismiss",
                        f"dismiss-{item.key}",
                        on_click=session.readiness.dismiss,
                        args=[item, not is_dismissed],
                        type="tertiary",
                    )


def _words(item: Shortcoming) -> Markup:
    if not (item.conflicts and item.file):
        return div("pd-wording pd-item", div("pd-fact", item.file), markup.text_block(item.message))
    clearest, *others = item.conflicts
    sources, quotes = (
        [as_source(clearest.first), as_source(clearest.second)],
        [clearest.first_quote, clearest.second_quote],
    )
    more = f"They differ in {count(len(others), 'more place')}. Insights lists each, under Conflicts." if others else ""
    return div("pd-wording pd-item", side_by_side(sources, quotes, clearest.note), markup.quiet(more))


def _show_fix(session: Session, shelf: Shelf, item: Shortcoming) -> None:
    key, file = f"fix-{item.key}", shelf.file(item.file)
    if item.conflicts and not file:
        if st.button("Read them", key):
            frame.open_tab(frame.INSIGHTS_PAGE, tab="Conflicts")
    elif not file:
        label, page = PLACES.get(item.kind, ("Open Documents", frame.DOCUMENTS_PAGE))
        if st.button(label, key):
            st.switch_page(page)
    elif item.kind == "unlabelled_office":
        _show_labelling(session, shelf, file, item)
    elif item.kind == "duplicate":
        leave_out = partial(session.documents.change, shelf, file, searched=False)
        st.button(
            "Leave this one out", key, "It stays on Documents, out of search.", on_click=attempt, args=[leave_out]
        )
    elif st.button("Open the file", key):
        st.switch_page(frame.DOCUMENTS_PAGE, query_params={"file": file.name})


def _show_labelling(session: Session, shelf: Shelf, file: PolicyFile, item: Shortcoming) -> None:
    def save() -> None:
        set_offices(session, shelf, [file], st.session_state[f"offices-{item.key}"])

    guess = shelf.spelling_of(item.label) or item.label
    with st.popover("Label it"), st.form(f"label-{item.key}", border=False):
        offices = list(dict.fromkeys([guess, *shelf.offices]))
        st.multiselect("Applies to", offices, [guess], key=f"offices-{item.key}", accept_new_options=True)
        st.caption("Employees pick their office from these names. To add one, type it.")
        st.form_submit_button("Save the label", on_click=save, type="primary")
