"""The dialog's tab for Gemini."""

from functools import partial

import streamlit as st

from agent.settings import Settings
from ui import tab
from ui.confirm import confirm, digest
from ui.connect import trial
from ui.text import plain


def show_gemini(settings: Settings) -> None:
    outside = settings.set_outside.get("gemini_key")
    if outside:
        st.caption(plain(f"The key is set by {outside}. Change or remove it there."))
    elif settings.gemini_key:
        st.caption("A key is saved on this computer. Paste another to replace it.")
    else:
        st.caption(
            "Get a key from [Google AI Studio](https://aistudio.google.com/apikey). "
            "It is saved on this computer only, and never shown again."
        )
    typed = st.text_input("Gemini key", type="password", disabled=bool(outside), autocomplete="off").strip()
    model = settings.model if settings.provider == "gemini" else "gemini"
    key = typed or settings.gemini_key
    connection = {"model": model, "gemini_key": key}
    with st.container(horizontal=True):
        test, save = trial.show_buttons("gemini", connection)
        if settings.gemini_key and not outside:
            warning = "Nobody can ask Gemini until a key is pasted again."
            target, remove = digest(settings.gemini_key), partial(_remove_key, settings.gemini_key)
            confirm("Remove key", warning, "Remove the saved Gemini key", target, remove, type="tertiary")
    company = tab.session().company
    if company.has_consent():
        st.caption("HR has agreed that your documents go to Gemini.")
        st.button("Withdraw consent", type="tertiary", on_click=company.save_consent, args=[False])

    if (test or save) and not key:
        st.warning("Paste a key first.")
    elif test:
        trial.start(connection)
    elif save:
        trial.keep_verdict(connection)
        if not outside:
            tab.session().save_settings(gemini_key=key)
        trial.start_using(model)
    trial.show(connection)


def _remove_key(key: str) -> None:
    session = tab.session()
    session.forget_gemini_key(key)
    if session.settings.provider == "gemini":
        tab.choose(model="quotes")
    st.rerun()
