"""Which model and documents are in use, and where a question's text goes."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.desk import Session, destination_in_doubt, where_text_goes, where_traces_go, who_can_read
from agent.handbook import Handbook, Shelf
from agent.settings import Settings
from ui import tab
from ui.confirm import confirm_button
from ui.connect import connect_dialog
from ui.frame import DOCUMENTS_PAGE
from ui.run import markup
from ui.text import count, plain, shortened, show_fact, show_html
from ui.words import model_name

STATUS_SECONDS = 1.5


def show_sidebar(session: Session) -> DeltaGenerator:
    """Returns the fold that holds its paragraphs."""
    settings = session.settings
    with st.sidebar:
        st.button("New chat", icon=":material/edit_square:", width="stretch", on_click=tab.open_conversation)
        if session.viewer.is_hr:
            show_model_choice(settings)
        with st.container(gap=None):
            _show_web(settings)
            _show_saving()
    with (fold := st.sidebar.expander("Privacy, model and documents", type="compact")):
        show_destination("Where your question goes", settings)
        if session.viewer.signed_in and not tab.is_unsaved():
            show_fact("Who can read it", who_can_read(session.viewer))
        if traces := where_traces_go(settings):
            show_fact("Where traces go", traces)
        show_model(settings)
    return fold


def show_destination(title: str, settings: Settings) -> None:
    """Drawn again once the server has said whether it passes questions on."""
    st.fragment(_show_destination, run_every=STATUS_SECONDS if destination_in_doubt(settings) else None)(
        title, settings
    )


def _show_destination(title: str, settings: Settings) -> None:
    show_fact(title, where_text_goes(settings))


def show_documents(shelf: Shelf, handbook: Handbook, fold: DeltaGenerator | None = None) -> None:
    """What needs attention stays outside the fold."""
    fold = fold or st.sidebar.expander("Documents in use", type="compact")
    with fold:
        sample = " The company and its policies are made up." if shelf.is_sample else ""
        show_fact("Documents", f"{shelf.name}, {count(len(shelf.in_use), 'file')}.{sample}")
    if tab.viewer().is_hr and (unread := shelf.not_fully_read):
        # Otherwise the handbook would seem silent on what those files say.
        st.sidebar.page_link(DOCUMENTS_PAGE, label=f"{count(unread, 'file')} not fully read", icon=":material/warning:")
    with fold if handbook.corpus.status().ready else st.sidebar:
        show_search_status(handbook)


def show_search_status(handbook: Handbook) -> None:
    """Says what the local models are doing, or why search goes without them."""
    st.fragment(_show_status, run_every=None if handbook.corpus.status().ready else STATUS_SECONDS)(handbook)


def _show_status(handbook: Handbook) -> None:
    status = handbook.corpus.status()
    if not status.ready:
        st.progress(status.fraction or 0.0)
    if status.message:
        show_html(markup.quiet(status.message))


def model_choices(settings: Settings) -> list[str]:
    if not tab.viewer().is_hr:
        return [settings.model]
    models = ["quotes", tab.configured().model, settings.model]
    if settings.gemini_key and not any(model.startswith("gemini") for model in models):
        models.append("gemini")
    if settings.server_model:
        models.append(f"openai:{settings.server_model}")
    return list(dict.fromkeys(models))


def show_model(settings: Settings) -> None:
    if settings.provider == "quotes":
        show_fact("Model", "Quote mode is not a chat model: it picks the handbook's own sentences.")
    else:
        show_fact("Model", f"In use: {settings.model_name or 'the first chat model that the server lists'}.")


def show_model_choice(settings: Settings) -> None:
    st.session_state["model"] = settings.model
    with st.container(gap="xsmall"):
        st.selectbox(
            "**Model**",
            model_choices(settings),
            format_func=model_name,
            key="model",
            on_change=lambda: tab.choose(model=st.session_state["model"]),
        )
        if st.button("Connect a model", icon=":material/link:", type="tertiary"):
            connect_dialog()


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
    tab.remember_saving()
    if st.session_state.get("switching") == (tab.is_unsaved(), tab.conversation_id()):
        _confirm_switch()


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
