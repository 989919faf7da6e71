"""The dialog's tab for an OpenAI-compatible server."""

from functools import partial
from urllib.parse import urlsplit

import streamlit as st

from agent.desk import forwarding_notice
from agent.errors import ModelError, SettingsError
from agent.settings import Settings
from ui import tab
from ui.confirm import confirm, digest
from ui.connect import trial
from ui.connect.presets import PRESETS, TO_FILL_IN, preset_of
from ui.text import plain, show_error

FEW_MODELS = 5


def show_server(settings: Settings) -> None:
    preset, url = _ask_address(settings)
    key = _ask_key(settings, preset, url)
    saved = settings.server_model if url == settings.server_url else ""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    name_box = row.container()
    # With no name to go by, Test takes the model that the list would offer first.
    is_unnamed = st.session_state.get("test-server") and not (saved or st.session_state.get(f"name-{preset}"))
    if row.button("List its models") or (is_unnamed and not _lacking(url, key)):
        _list_models(url, key)
    listed: dict[str, str] = st.session_state.get("listed_models", {}).get(url, {})
    with name_box:
        name = _ask_model(preset, listed, saved)
    if notice := forwarding_notice(name, listed.get(name, "")):
        st.warning(plain(notice), icon=":material/cloud:")

    connection = {"model": f"openai:{name}", "server_url": url, "server_key": key or ""}
    with st.container(horizontal=True):
        test, save = trial.show_buttons("server", connection)
        if settings.server_model:
            warning = "Its address, model and key are removed, for everyone."
            button = f"Forget {settings.server_model} at {urlsplit(settings.server_url).hostname}"
            forget = partial(_forget_server, settings.server_url)
            confirm("Forget this server", warning, button, digest(settings.server_url), forget, type="tertiary")

    if (test or save) and (lacking := _lacking(url, key) or ("" if name else "Type or choose a model first.")):
        st.warning(plain(lacking))
    elif test:
        trial.start(connection)
    elif save:
        trial.keep_verdict(connection)
        # In one step, so that nobody's question meanwhile takes the old key to the new address.
        saved_key = None if "server_key" in settings.set_outside else key or None
        tab.session().save_settings(server_url=url, server_model=name, server_key=saved_key)
        trial.start_using(connection["model"])
    trial.show(connection)


def _ask_address(settings: Settings) -> tuple[str, str]:
    outside, saved = settings.set_outside.get("server_url"), preset_of(settings.server_url)
    left, right = st.columns([1, 2])
    preset = left.selectbox("Kind of server", list(PRESETS), list(PRESETS).index(saved), disabled=bool(outside))
    filled = settings.server_url if preset == saved else PRESETS[preset].url
    typed = right.text_input("Server address", filled, key=f"address-{preset}", disabled=bool(outside))
    st.caption(plain(f"The address is set by {outside}." if outside else PRESETS[preset].help))
    return preset, _full_address(typed)


def _ask_key(settings: Settings, preset: str, url: str) -> str | None:
    """A key belongs to the address that it was given for. None: HR has yet to agree that it goes to this one."""
    same_address = url == settings.server_url
    if outside := settings.set_outside.get("server_key"):  # it would go to whichever address is saved
        if same_address:
            st.caption(plain(f"The key is set by {outside}. Change or remove it there."))
        elif not st.checkbox(plain(f"Send this server the key that is set by {outside}"), key=f"agree-{digest(url)}"):
            return None
        return settings.server_key
    saved = settings.server_key if same_address else ""
    typed = st.text_input(
        "Key, if the server wants one",
        type="password",
        autocomplete="off",
        placeholder="Saved. Paste another to replace it." if saved else "",
        key=f"key-{preset}",
    )
    return typed.strip() or saved


def _ask_model(preset: str, listed: dict[str, str], saved: str) -> str:
    if not listed:
        return st.text_input(
            "Model", saved, placeholder="Type its name, or leave it to Test", key=f"name-{preset}"
        ).strip()
    names = list(dict.fromkeys([*listed, *filter(None, [saved])]))
    # A long list is a hosted service's, whose first entry may be costly or unable to chat.
    default = saved or next((name for name in listed if not listed[name] and len(listed) <= FEW_MODELS), "")
    chosen = st.selectbox(
        "Model",
        names,
        names.index(default) if default else None,
        placeholder="Choose one, or type its name",
        accept_new_options=True,
    )
    return (chosen or "").strip()


def _list_models(url: str, key: str | None) -> None:
    if lacking := _lacking(url, key):
        st.warning(plain(lacking))
        return
    try:
        with st.spinner("Asking the server…"):
            st.session_state["listed_models"] = {url: tab.session().server_models(url, key or "")}
    except (ModelError, SettingsError) as error:  # a name can still be typed
        show_error(str(error))


def _lacking(url: str, key: str | None) -> str:
    if not url:
        return "Type the server's address first."
    if TO_FILL_IN in url:
        return f"In the address, replace {TO_FILL_IN} with the name of your resource."
    return "Tick the box to send that key to this server, or remove the key where it is set." if key is None else ""


def _forget_server(url: str) -> None:
    session = tab.session()
    session.forget_server(url)
    if session.settings.provider == "openai":
        tab.choose(model="quotes")
    st.rerun()


def _full_address(typed: str) -> str:
    """People type "localhost:11434" for "http://localhost:11434/v1"."""
    url = typed.strip().rstrip("/")
    if not url:
        return ""
    url = url if "://" in url else f"http://{url}"
    return url if url.count("/") > 2 else f"{url}/v1"
