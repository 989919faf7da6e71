"""The switches beside the question box: whom and which day it is asked for, Report, and Options."""

from datetime import date
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent import clock
from agent.desk import Session, day_asked
from agent.errors import InputError
from agent.handbook import Shelf
from agent.language.dates import FIRST_DAY, LAST_DAY, spelt
from agent.reports.template import PLACEHOLDERS, read_template, template_for
from agent.settings import Settings
from ui import tab
from ui.confirm import confirm_button
from ui.connect import connect_dialog
from ui.run import markup
from ui.run.trace import KEEP_OPEN
from ui.sidebar import show_model_choice
from ui.text import count, plain, shortened, show_error, show_html

KEYS = ("applies_to", "as_of", KEEP_OPEN, "scope_of")  # the last is the conversation that they were chosen in
MENU = "options"


def prepare(session: Session) -> None:
    """Call it before any run is drawn. What it draws must not wait for the menu to be opened."""
    _resume_scope(session)
    tab.remember_saving()
    if st.session_state.get("switching") == (tab.is_unsaved(), tab.conversation_id()):
        _confirm_switch()
    elif st.session_state.pop("connecting", False):
        connect_dialog()


def show_switches(session: Session) -> None:
    with st.bottom.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="switches"):
        _show_report_switch()
        _show_as_of()
        _show_options(session)


def _resume_scope(session: Session) -> None:
    """As it was before a reload. After a restart, or on continuing a conversation, as its last question had it."""
    tab.restore(KEYS)
    if st.session_state.get("scope_of") != tab.conversation_id():
        for last in session.runs.latest(tab.conversation_id(), 1):
            typed = day_asked(last.question, clock.today()) == last.as_of  # which held for that question alone
            label = "" if last.office_column else last.label_chosen  # what their record gave is no choice of theirs
            st.session_state.update(applies_to=label or None, as_of=None if typed else last.as_of)
        if not session.viewer.is_hr and (office := session.office.name()):
            st.session_state["applies_to"] = office
        st.session_state["scope_of"] = tab.conversation_id()


def show_applies_to(session: Session, shelf: Shelf, place: DeltaGenerator) -> None:
    labels = shelf.choices
    office = st.session_state["given_office"] = "" if session.viewer.is_hr else session.office.given()
    if chosen_label() not in labels:
        respelt = shelf.spelling_of(chosen_label())
        st.session_state["applies_to"] = respelt if respelt in labels else None
    if labels and office:
        place.caption(plain(f"Your office: {office}"))
    elif labels:
        place.pills(
            "Applies to",
            labels,
            format_func=plain,
            key="applies_to",
            persist_state="session",
            on_change=lambda: session.office.remember(chosen_label()),
        )


def _show_as_of() -> None:
    day = chosen_day()
    label = f"As of {spelt(day)}" if day else "As of today"
    with st.popover(label, icon=":material/event:", type="secondary" if day else "tertiary", key="as-of-menu"):
        st.date_input(
            "Answer with the rules in force on",
            None,
            min(FIRST_DAY, day or FIRST_DAY),
            max(LAST_DAY, day or LAST_DAY),
            "as_of",
            format="YYYY-MM-DD",
            persist_state="session",
        )
        if day:
            st.button("Back to today", type="tertiary", on_click=st.session_state.update, kwargs={"as_of": None})


def chosen_label() -> str:
    return "" if st.session_state.get("given_office") else st.session_state.get("applies_to") or ""


def chosen_day() -> date | None:
    return st.session_state.get("as_of")


def _show_report_switch() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small", height=40, border=False):
        explained = "Plans a task for each topic of your request, and writes a report that you can download."
        if st.toggle("Report", key="report", help=explained, persist_state="session"):
            name = st.session_state.get("template", ("Template", ""))[0]
            with st.popover(plain(name, 30), icon=":material/description:", type="tertiary", key="template-menu"):
                _show_template_choice()


def chosen_template() -> str:
    """Empty unless one was uploaded."""
    return str(st.session_state.get("template", ("", ""))[1])


def _show_template_choice() -> None:
    names = ", ".join(f"{{{{{name}}}}}" for name in PLACEHOLDERS)
    show_html(markup.quiet(f"A template is a Markdown file with any of {names}."), width=420)
    st.file_uploader(
        "Use your own template",
        type=["md", "markdown", "txt"],
        key="template-file",
        on_change=_keep_template,
        max_upload_size=1,
    )
    if problem := st.session_state.get("template-problem"):
        show_error(problem)
    st.download_button("Download the standard template", template_for(""), "report-template.md", type="tertiary")
    if chosen_template():
        st.button("Stop using my template", type="tertiary", on_click=lambda: st.session_state.pop("template", None))


def _keep_template() -> None:
    """Kept apart from the uploader, which forgets its file whenever it is not drawn."""
    for key in ("template", "template-problem"):
        st.session_state.pop(key, None)
    if file := st.session_state["template-file"]:
        try:
            st.session_state["template"] = (file.name, read_template(file.getvalue(), file.name))
        except InputError as error:
            st.session_state["template-problem"] = str(error)


def _show_options(session: Session) -> None:
    """The menu's own label says when the conversation is not being saved."""
    label, icon = ("Options · not saved", "visibility_off") if tab.is_unsaved() else ("Options", "tune")
    kind: Literal["secondary", "tertiary"] = "secondary" if tab.is_unsaved() else "tertiary"
    with st.popover(label, icon=f":material/{icon}:", type=kind, key=MENU, on_change="rerun"):
        with st.container(gap=None, width=290):
            _show_saving()
            _show_web(session.settings)
            st.toggle("Keep the steps open", key=KEEP_OPEN, persist_state="session")
        if session.viewer.is_hr:
            show_model_choice(session.settings, on_connect=_connect)


def _connect() -> None:
    st.session_state.update({MENU: False, "connecting": True})


def _show_web(settings: Settings) -> None:
    locked = not (settings.web or tab.unchosen_session().may_choose_web)
    st.session_state["web"] = settings.web
    st.toggle(
        "Allow web search",
        key="web",
        disabled=locked,
        help=plain(f"Turned off by {settings.set_outside.get('web', 'HR')}.") if locked else None,
        on_change=lambda: tab.choose(web=st.session_state["web"]),
    )


def _show_saving() -> None:
    st.session_state["unsaved"] = tab.is_unsaved()
    st.toggle(
        "Don't save this conversation",
        key="unsaved",
        help="It stays out of the history, and is gone when you close or reload this tab.",
        on_change=_switch_saving,
    )


def _at_stake() -> list[str]:
    """The questions that a press of the switch would destroy, oldest first. They are the viewer's own.

    "New chat" leaves earlier unsaved conversations in the tab.
    """
    session = tab.chat_session()
    runs = list(session.runs.all())[::-1] if tab.is_unsaved() else session.runs.conversation(tab.conversation_id())
    return [run.question for run in runs]


def _switch_saving() -> None:
    if st.session_state["unsaved"] == tab.is_unsaved():
        return
    st.session_state[MENU] = False
    if _at_stake():
        st.session_state["switching"] = (tab.is_unsaved(), tab.conversation_id())
    elif tab.is_unsaved():
        tab.save_again()
    else:
        tab.stop_saving(tab.conversation_id())


def _keep_the_switch() -> None:
    st.session_state.pop("switching", None)


@st.dialog("Don't save this conversation", on_dismiss=_keep_the_switch)
def _confirm_switch() -> None:
    if "switching" not in st.session_state:
        st.rerun()
    unsaved, conversation = st.session_state["switching"]
    questions = _at_stake()
    what = count(len(questions), "question") + (f", ending with “{shortened(questions[-1], 80)}”" if questions else "")
    if unsaved:
        warning = f"Turning this off discards what is not saved, for good: {what}. A new, saved chat begins."
    else:
        warning = (
            f"This deletes the conversation from the history, for good: {what}. "
            "Anything that you sent to HR from it is withdrawn. "
            "You can go on with it here until you turn this off, or close or reload the tab."
        )

    def switch() -> None:
        if unsaved:
            tab.save_again()
        else:
            tab.stop_saving(conversation)
        _keep_the_switch()
        st.rerun()

    st.markdown(plain(warning))
    with st.container(horizontal=True):
        button = "Discard it and save from now on" if unsaved else "Delete it from the history"
        confirm_button(button, f"saving-{unsaved}-{conversation}", switch)
        st.button("Cancel", on_click=_keep_the_switch)
