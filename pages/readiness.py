"""Ready to launch: what to put right in the handbook, and the questions that every company gets."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from agent.desk import Checklist, CommonQuestion, Shortcoming, ShortcomingKind
from agent.errors import InputError
from agent.handbook import PolicyFile
from agent.insights.exports import with_tables
from agent.store import ApprovedAnswer
from ui import frame, tab
from ui.approved import APPROVED, ICON, open_editor
from ui.confirm import attempt, tell
from ui.insights.parts import conflict_sides, show_progress, show_tabs, toolbar
from ui.run import markup
from ui.text import Markup, choose_one, count, div, join, one_page, plain, show_error, show_html
from ui.words import model_name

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
QUESTIONS_A_PAGE = 6
# State -> (its name, the line for when it has none)
VIEWS = {
    "found": ("To approve", "No answer is waiting for your approval."),
    "not_found": ("No answer", "No question is left without an answer."),
    "approved": ("Approved", "None is approved yet."),
    "dismissed": ("Dismissed", "None is dismissed."),
}

session = tab.session()
shelf = tab.shelf(session)
readiness = session.readiness


def show_checklist() -> None:
    checklist = readiness.checklist(shelf)
    with session.insights.giving_way():
        with st.container():  # one place, so that what is below keeps its own
            for problem in dict.fromkeys(task.problem for task in checklist.unfinished.values() if task.problem):
                show_error(problem)
            if running := [task for task in checklist.unfinished.values() if not task.problem]:
                show_progress(running[0], "Checking the documents.")
        with toolbar():
            show_html(div("pd-headline", _headline(checklist)), "content")
            shows_dismissed = bool(checklist.dismissed) and st.toggle("Show dismissed")
        for kind, (heading, _) in CHECKS.items():
            items = checklist.dismissed if shows_dismissed else checklist.open
            if of_kind := [each for each in items if each.kind == kind]:
                _show_kind(heading, of_kind, shows_dismissed)
        if not shows_dismissed:
            show_html(_passed(checklist))


def _headline(checklist: Checklist) -> str:
    if checklist.open:
        return f"{count(len(checklist.open), 'thing')} to put right{' so far' if checklist.unfinished else ''}"
    return "Nothing found so far" if checklist.unfinished else "Nothing to put right. Next, the common questions."


def _passed(checklist: Checklist) -> Markup:
    """A check with a dismissed item is not said to have found nothing."""
    found = {each.kind for each in (*checklist.open, *checklist.dismissed)}
    passed = [line for kind, (_, line) in CHECKS.items() if kind not in found and kind not in checklist.unfinished]
    return Markup('<ul class="pd-passed">{}</ul>').format(join(map(Markup("<li>{}</li>").format, passed)))


def _show_kind(heading: str, items: Sequence[Shortcoming], is_dismissed: bool) -> None:
    with st.container(border=True, gap="xsmall", key=f"check-{items[0].kind}"):
        show_html(div("pd-check", heading, " ", markup.tag(f"{len(items):,}" if len(items) > 1 else "")))
        with one_page(len(items), size=4, key=(heading, is_dismissed)) as rows:
            for item in items[rows]:
                with st.container(horizontal=True, vertical_alignment="center", key=f"gap-{item.key}"):
                    show_html(_words(item))
                    if not is_dismissed:
                        _show_fix(item)
                    toggle = partial(readiness.dismiss_item, item, not is_dismissed)
                    label = "Restore" if is_dismissed else "Dismiss"
                    st.button(label, f"dismiss-{item.key}", on_click=toggle, type="tertiary")


def _words(item: Shortcoming) -> Markup:
    if not (item.conflicts and item.file):
        return div("pd-wording pd-item", div("pd-fact", item.file), markup.text_block(item.message))
    clearest, *others = item.conflicts
    more = f"They differ in {count(len(others), 'more place')}. Insights lists each, under Conflicts." if others else ""
    return div("pd-wording pd-item", conflict_sides(clearest), markup.quiet(more))


def _show_fix(item: Shortcoming) -> None:
    key, file = f"fix-{item.key}", shelf.file(item.file)
    if item.conflicts and not file:
        if st.button("Read them", key):
            frame.open_tab(frame.INSIGHTS_PAGE, tab="Conflicts")
    elif not file:
        label, page = PLACES.get(item.kind, ("Open Documents", frame.DOCUMENTS_PAGE))
        if st.button(label, key):
            st.switch_page(page)
    elif item.kind == "unlabelled_office":
        _show_labelling(file, item)
    elif item.kind == "duplicate":
        leave_out = partial(attempt, session.documents.change, shelf, file, searched=False)
        st.button("Leave this one out", key, "It stays on Documents, out of search.", on_click=leave_out)
    elif st.button("Open the file", key):
        st.switch_page(frame.DOCUMENTS_PAGE, query_params={"file": file.name})


def _show_labelling(file: PolicyFile, item: Shortcoming) -> None:
    def save() -> None:
        attempt(session.documents.set_offices, shelf, [file], st.session_state[f"offices-{item.key}"])

    guess = shelf.spelling_of(item.label) or item.label
    with st.popover("Label it"), st.form(f"label-{item.key}", border=False):
        offices = list(dict.fromkeys([guess, *shelf.offices]))
        st.multiselect("Applies to", offices, [guess], key=f"offices-{item.key}", accept_new_options=True)
        st.caption("Employees pick their office from these names. To add one, type it.")
        st.form_submit_button("Save the label", on_click=save, type="primary")


def show_questions() -> None:
    if not shelf.in_use or shelf.is_sample:
        st.info("Add your own documents first. These questions are then asked of them.")
        st.page_link(frame.DOCUMENTS_PAGE, label="Add documents", icon=":material/folder_open:")
        return
    st.caption("Every company gets these. Read what an employee would be told, and approve it only if it is right.")
    progress = st.container()
    with toolbar():
        views, label = st.container(width="content"), ""
        if shelf.choices:
            names = {each: f"For {each or 'everyone'}" for each in ("", *shelf.choices)}
            label = st.selectbox("Asked for", names, 0, names.__getitem__, label_visibility="collapsed", width=200)
    tasks = [readiness.ask_questions(shelf, label), readiness.asking_the_model()]
    with session.insights.giving_way():
        questions = readiness.questions(shelf, label)
        counts = Counter[str](each.state for each in questions)
        # After an approval there is nothing new to ask, and a bar that came and went would move the buttons.
        awaited = tasks if counts["not_asked"] else tasks[1:]
        busy = next((task for task in awaited if task and not task.problem and task.result is None), None)
        with views:
            view = _choose_view(counts)
        listed = [each for each in questions if each.state == view]
        if not (listed or counts["not_asked"]):
            st.info(VIEWS[view][1])
        with one_page(len(listed), QUESTIONS_A_PAGE, key=("common", view, label)) as rows:
            editing = [each for each in listed[rows] if _show_question(each)]
        if not busy and session.settings.provider != "quotes":
            again = f"Ask the open questions again with {plain(model_name(session.settings.model))}"
            hint = "Quote mode asks first, as it is free. A chat model takes about three calls a question."
            ask = [readiness.ask_the_model, shelf, label]
            st.button(again, help=hint, icon=":material/auto_awesome:", on_click=attempt, args=ask)
    with progress:
        for task in tasks:
            if task and task.problem:
                show_error(task.problem)
        if busy and not editing:  # drawing the page again would close the dialog

            def has_more() -> bool:
                now = sum(each.state == view for each in readiness.questions(shelf, label))
                return len(listed) < min(now, QUESTIONS_A_PAGE)

            show_progress(busy, "Asking the questions.", has_more)
    for asked in editing:
        first = ApprovedAnswer(question=asked.question, answer=asked.answer, label=asked.label)
        open_editor(f"common-{asked.key}", first)


def _choose_view(counts: Counter[str]) -> str:
    """The names change with the counts, so the choice is kept apart from the control."""

    def keep() -> None:
        st.session_state["common-view"] = st.session_state[key]

    view, key = st.session_state.setdefault("common-view", "found"), f"common-view-{counts}"
    names = {state: f"{name} ({counts[state]})" for state, (name, _) in VIEWS.items()}
    choose_one("Show", VIEWS, default=view, format_func=names.get, key=key, on_change=keep)
    return view


def _show_question(asked: CommonQuestion) -> bool:
    """Return whether it is to be opened in the editor."""
    dismiss = partial(readiness.dismiss_item, asked)
    with st.container(border=True, gap="xsmall", key=f"common-{asked.key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_html(div("pd-wording", Markup("<b>{}</b>").format(asked.question)))
            if asked.state == "approved":
                st.page_link(frame.APPROVED_PAGE, label="See approved answers")
                return False
            if asked.state == "dismissed":
                st.button("Restore", f"restore-{asked.key}", on_click=dismiss, args=[False], type="tertiary")
                return False
            approves = asked.can_be_approved and st.button("Approve", f"approve-{asked.key}", icon=ICON)
            edits = st.button("Correct it" if asked.answer else "Write an answer", f"correct-{asked.key}")
            st.button("Dismiss", f"dismiss-{asked.key}", on_click=dismiss, type="tertiary")
        show_html(_answer(asked))
        return edits or (approves and _approve(asked))


def _approve(asked: CommonQuestion) -> bool:
    """Return True if HR has a warning to read first, which the editor then shows."""
    with suppress(InputError):  # the editor meets it too, and there it can be put right
        if readiness.approve(asked):
            tell(APPROVED, "verified")
    st.session_state["proposal-pressed"] = "approve"
    return True


def _answer(asked: CommonQuestion) -> Markup:
    if not (run := asked.run):
        return Markup()
    if not asked.answer:
        nearest = [each for each in run.sources if each.suggested or each.cited]
        return div("pd-rated", markup.source_list(run, nearest, "The nearest sections"))
    answer = with_tables(asked.answer, run.cited_sources) if run.is_quoted else asked.answer
    sources = markup.source_list(run, run.cited_sources)
    return div("pd-passage pd-rated", markup.prose(answer, run), markup.conflicts_of(run), sources)


show_tabs("Ready to launch", "step", {"Checklist": show_checklist, "Common questions": show_questions})
