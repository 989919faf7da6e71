"""Recent conversations, which model and documents are in use, and where a question's text goes."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.desk import Session, destination_in_doubt, where_text_goes, where_traces_go, who_can_read
from agent.handbook import Handbook, Shelf
from agent.settings import Settings
from ui import tab
from ui.connect import connect_dialog
from ui.frame import DOCUMENTS_PAGE, redrawn
from ui.run import markup
from ui.text import count, plain, show_fact, show_html
from ui.words import model_name

STATUS_SECONDS = 1.5
RECENT_CHATS = 6
TITLE_CHARS = 60


def show_sidebar(session: Session) -> tuple[DeltaGenerator, DeltaGenerator, DeltaGenerator]:
    """Return its places from the top: for what needs attention, for recent chats, and the fold of facts."""
    settings = session.settings
    notices = st.sidebar.container(gap=None, key="notices")
    with (chats := st.sidebar.container(gap=None, key="chats")):
        st.button(
            "New chat", "new-chat", icon=":material/edit_square:", width="stretch", on_click=tab.open_conversation
        )
    with (fold := st.sidebar.expander("Privacy, model and documents", type="compact")):
        show_destination("Where your question goes", settings)
        if session.viewer.signed_in and not tab.is_unsaved():
            show_fact("Who can read it", who_can_read(session.viewer))
        if traces := where_traces_go(settings):
            show_fact("Where traces go", traces)
        _show_model(settings)
    return notices, chats, fold


def show_recent(session: Session) -> None:
    """Anyone passing by can read a sidebar, so a personal conversation is not named by its words."""
    for chat in session.runs.recent(RECENT_CHATS):
        if st.button(
            "A personal matter" if chat.is_personal else plain(chat.title, TITLE_CHARS),
            f"chat-{chat.id}",
            type="tertiary",
            disabled=chat.id == tab.conversation_id(),
            width="stretch",
            wrap=False,
        ):
            tab.open_conversation(chat.id)
            st.rerun()


def show_destination(title: str, settings: Settings) -> None:
    """Drawn again once the server has said whether it passes questions on."""
    redrawn(_show_destination, STATUS_SECONDS if destination_in_doubt(settings) else None)(title, settings)


def _show_destination(title: str, settings: Settings) -> None:
    show_fact(title, where_text_goes(settings))


def show_documents(
    shelf: Shelf, handbook: Handbook, fold: DeltaGenerator | None = None, notices: DeltaGenerator | None = None
) -> None:
    """What needs attention stays outside the fold."""
    notices, fold = notices or st.sidebar.container(), fold or st.sidebar.expander("Documents in use", type="compact")
    with fold:
        sample = " The company and its policies are made up." if shelf.is_sample else ""
        show_fact("Documents", f"{shelf.name}, {count(len(shelf.in_use), 'file')}.{sample}")
    if tab.viewer().is_hr and (unread := shelf.not_fully_read):
        # Otherwise the handbook would seem silent on what those files say.
        notices.page_link(DOCUMENTS_PAGE, label=f"{count(unread, 'file')} not fully read", icon=":material/warning:")
    with fold if handbook.corpus.status().ready else st.sidebar:
        show_search_status(handbook)


def show_search_status(handbook: Handbook) -> None:
    """Says what the local models are doing, or why search goes without them."""
    redrawn(_show_status, None if handbook.corpus.status().ready else STATUS_SECONDS)(handbook)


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


def _show_model(settings: Settings) -> None:
    if settings.provider == "quotes":
        show_fact("Model", "Quote mode is not a chat model: it picks the handbook's own sentences.")
    else:
        show_fact("Model", f"In use: {settings.model_name or 'the first chat model that the server lists'}.")


def show_model_choice(settings: Settings, on_connect: Callable[[], None] = connect_dialog) -> None:
    st.session_state["model"] = settings.model
    with st.container(gap="xsmall"):
        st.selectbox(
            "**Model**",
            model_choices(settings),
            format_func=model_name,
            key="model",
            on_change=lambda: tab.choose(model=st.session_state["model"]),
        )
        st.button("Connect a model", icon=":material/link:", type="tertiary", on_click=on_connect)
