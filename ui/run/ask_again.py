"""Ask a past question again, then compare the two runs. Any page can call `show_ask_again`."""

import streamlit as st

from agent.desk import GEMINI_NOTICE, Session, where_text_goes
from agent.errors import PolicyDeskError
from agent.records import Run
from agent.request import repeat_of
from ui import frame, tab
from ui.run import polling
from ui.sidebar import model_choices
from ui.text import plain, show_error, show_text
from ui.words import model_name


def show_ask_again(run_id: str, quiet: bool = False, key: str = "again") -> None:
    """The button. `key` tells two for one run on one page apart."""
    if st.button(
        "Ask again", icon=":material/refresh:", type="tertiary" if quiet else "secondary", key=f"{key}-{run_id}"
    ):
        ask_again_dialog(run_id)


@st.dialog("Ask again")
def ask_again_dialog(run_id: str) -> None:
    session = tab.session_holding(run_id)
    run = session.runs.get(run_id)
    if run is None:
        st.info("There is no such run. It may have been deleted.")
        return
    show_text(run.question, "pd-fact")
    scope = f" for {run.label}" if run.label else ""
    st.caption(plain(f"First asked with {model_name(run.model)}. It is asked of today's documents{scope}."))
    models = model_choices(session.settings)
    model = st.selectbox("Model", models, models.index(session.settings.model), model_name, key=f"again-model-{run_id}")
    try:
        _offer(session.choosing(model=model), run)
    except PolicyDeskError as error:
        show_error(str(error))


def _offer(session: Session, run: Run) -> None:
    st.caption(plain(where_text_goes(session.settings)))
    notice = session.needs_consent()
    if notice:
        st.warning(GEMINI_NOTICE, icon=":material/privacy_tip:")
    if st.button("Send to Gemini" if notice else "Ask and compare", type="primary"):
        session, run = tab.to_ask_again(session.consent() if notice else session, run)
        frame.open_history(run.id, compare=polling.start(session, repeat_of(run)))
