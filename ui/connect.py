"""The dialog that connects a chat model, so that nobody has to edit a file, and tests it on the sample first."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

import streamlit as st

from agent.desk import TRIAL, Memory, Session, TrialResult, forwarding_notice, trial_result
from agent.errors import ModelError, PolicyDeskError, SettingsError
from agent.records import Run, new_id
from agent.request import Request
from agent.settings import OLLAMA_URL, Settings
from ui import tab
from ui.confirm import confirm, digest, tell
from ui.run.answer import show_answer
from ui.run.trace import show_trace
from ui.text import plain, showing_errors
from ui.words import model_name

TO_FILL_IN = "<resource>"
# The common servers. Each only fills in the address and a line of help.
PRESETS = {
    "Ollama": (OLLAMA_URL, "Start Ollama, and install a chat model in it. It needs no key."),
    "LM Studio": ("http://localhost:1234/v1", "Load a model, and start the server on the Developer page."),
    "llama.cpp": ("http://localhost:8080/v1", "Start llama-server with a model."),
    "vLLM": ("http://localhost:8000/v1", "It needs a key only if it was started with one."),
    "OpenAI": ("https://api.openai.com/v1", "Paste an API key. Questions and passages go to OpenAI."),
    "Azure OpenAI": (
        f"https://{TO_FILL_IN}.openai.azure.com/openai/v1",
        "Put your resource's name in the address. As the model, type your deployment's name, which is not listed.",
    ),
    "Anthropic": (
        "https://api.anthropic.com/v1",
        "Paste an API key, and type the model's name. Questions and passages go to Anthropic.",
    ),
    "Groq": ("https://api.groq.com/openai/v1", "Paste an API key. Questions and passages go to Groq."),
    "OpenRouter": (
        "https://openrouter.ai/api/v1",
        "Paste an API key. Questions and passages go to OpenRouter, and on to whoever runs the model.",
    ),
    "Other": ("", "Any server that works like OpenAI's. Its address usually ends in /v1."),
}
FEW_MODELS = 5
POLL_SECONDS = 0.5


def connect_dialog() -> None:
    _end_trial()
    st.dialog("Connect a model", width="medium", on_dismiss=_end_trial)(_show_tabs)()


def _show_tabs() -> None:
    settings = tab.session().settings
    gemini, server = st.tabs(["Gemini", "Ollama or your own server"])
    with gemini, showing_errors(PolicyDeskError):
        _show_gemini(settings)
    with server, showing_errors(PolicyDeskError):
        _show_server(settings)
    _keep_following()


def _show_gemini(settings: Settings) -> None:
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
    key = typed or settings.gemini_key
    connection = {"model": settings.model if settings.provider == "gemini" else "gemini", "gemini_key": key}
    with st.container(horizontal=True):
        pressed = _show_buttons("gemini", connection)
        if settings.gemini_key and not outside:
            warning = "Nobody can ask Gemini until a key is pasted again."
            target, remove = digest(settings.gemini_key), partial(_forget, "gemini", settings.gemini_key)
            confirm("Remove key", warning, "Remove the saved Gemini key", target, remove, type="tertiary")
    company = tab.session().company
    if company.has_consent():
        st.caption("HR has agreed that your documents go to Gemini.")
        st.button("Withdraw consent", type="tertiary", on_click=company.save_consent, args=[False])
    _test_or_save(pressed, connection, "" if key else "Paste a key first.", {} if outside else {"gemini_key": key})


def _show_server(settings: Settings) -> None:
    preset, url = _ask_address(settings)
    key = _ask_key(settings, preset, url)
    saved, lacking = settings.server_model if url == settings.server_url else "", _lacking(url, key)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    name_box, is_listing = row.container(), row.button("List its models")
    # With no name to go by, Test takes the model that the list would offer first.
    is_unnamed = st.session_state.get("test-server") and not (saved or st.session_state.get(f"name-{preset}"))
    if is_listing and lacking:
        st.warning(plain(lacking))
    elif (is_listing or is_unnamed) and not lacking:
        with showing_errors(ModelError, SettingsError), st.spinner("Asking the server…"):  # a name can still be typed
            st.session_state["listed_models"] = {url: tab.session().server_models(url, key or "")}
    listed: dict[str, str] = st.session_state.get("listed_models", {}).get(url, {})
    with name_box:
        name = _ask_model(preset, listed, saved).strip()
    if notice := forwarding_notice(name, listed.get(name, "")):
        st.warning(plain(notice), icon=":material/cloud:")

    connection = {"model": f"openai:{name}", "server_url": url, "server_key": key or ""}
    with st.container(horizontal=True):
        pressed = _show_buttons("server", connection)
        if settings.server_model:
            warning = "Its address, model and key are removed, for everyone."
            button = f"Forget {settings.server_model} at {urlsplit(settings.server_url).hostname}"
            forget = partial(_forget, "openai", settings.server_url)
            confirm("Forget this server", warning, button, digest(settings.server_url), forget, type="tertiary")
    # In one step, so that nobody's question meanwhile takes the old key to the new address.
    saved_key = None if "server_key" in settings.set_outside else key or None
    to_save = {"server_url": url, "server_model": name, "server_key": saved_key}
    _test_or_save(pressed, connection, lacking or ("" if name else "Type or choose a model first."), to_save)


def _ask_address(settings: Settings) -> tuple[str, str]:
    """Return the kind of server, and its address."""
    saved = next((name for name, (url, _) in PRESETS.items() if url == settings.server_url), "Other")
    if settings.server_url.endswith(".openai.azure.com/openai/v1"):
        saved = "Azure OpenAI"
    outside, (left, right) = settings.set_outside.get("server_url"), st.columns([1, 2])
    preset = left.selectbox("Kind of server", list(PRESETS), list(PRESETS).index(saved), disabled=bool(outside))
    usual, advice = PRESETS[preset]
    filled = settings.server_url if preset == saved else usual
    typed = right.text_input("Server address", filled, key=f"address-{preset}", disabled=bool(outside))
    st.caption(plain(f"The address is set by {outside}." if outside else advice))
    if url := typed.strip().rstrip("/"):  # people type "localhost:11434" for "http://localhost:11434/v1"
        url = url if "://" in url else f"http://{url}"
        url = url if url.count("/") > 2 else f"{url}/v1"
    return preset, url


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
    label, hint = "Key, if the server wants one", "Saved. Paste another to replace it." if saved else ""
    typed = st.text_input(label, type="password", autocomplete="off", placeholder=hint, key=f"key-{preset}")
    return typed.strip() or saved


def _ask_model(preset: str, listed: dict[str, str], saved: str) -> str:
    if not listed:
        return st.text_input("Model", saved, placeholder="Type its name, or leave it to Test", key=f"name-{preset}")
    names = list(dict.fromkeys([*listed, *filter(None, [saved])]))
    # A long list is a hosted service's, whose first entry may be costly or unable to chat.
    default = saved or next((name for name in listed if not listed[name] and len(listed) <= FEW_MODELS), "")
    index, hint = names.index(default) if default else None, "Choose one, or type its name"
    return st.selectbox("Model", names, index, placeholder=hint, accept_new_options=True) or ""


def _lacking(url: str, key: str | None) -> str:
    if not url:
        return "Type the server's address first."
    if TO_FILL_IN in url:
        return f"In the address, replace {TO_FILL_IN} with the name of your resource."
    return "Tick the box to send that key to this server, or remove the key where it is set." if key is None else ""


def _forget(provider: str, key_or_url: str) -> None:
    session = tab.session()
    forget = session.forget_gemini_key if provider == "gemini" else session.forget_server
    forget(key_or_url)
    if session.settings.provider == provider:
        tab.choose(model="quotes")
    st.rerun()


@dataclass
class _Trial:
    """A few real questions about the sample, with settings that are not saved yet."""

    connection: dict[str, str]
    session: Session
    run_ids: list[str] = field(default_factory=list)
    result: TrialResult | None = None
    is_drawn: bool = False
    trust_key: str = field(default_factory=new_id)  # of its check box

    def runs(self) -> list[Run]:
        return [run for run in map(self.session.runs.get, self.run_ids) if run]

    def ask_next(self) -> None:
        """One at a time, as a laptop's server would make the others wait."""
        self.run_ids.append(self.session.start(Request(TRIAL[len(self.run_ids)].text)).run_id)

    def stop(self) -> None:
        self.session.stop(self.run_ids[-1])
        self.result = self.result or TrialResult("stopped", "The test was stopped.")


def _show_buttons(name: str, connection: dict[str, str]) -> str:
    """Return "test" or "save", if either was pressed. The test leads until it has a verdict."""
    trial = _trial_of(connection)
    is_tested = bool(trial and trial.result and trial.result.trusted is not None)
    test = st.button("Test", f"test-{name}", type="secondary" if is_tested else "primary")
    save = st.button("Save and use", f"save-{name}", type="primary" if is_tested else "secondary")
    return "test" if test else "save" if save else ""


def _test_or_save(pressed: str, connection: dict[str, str], lacking: str, to_save: Mapping[str, str | None]) -> None:
    trial, model = _trial_of(connection), connection["model"]
    if pressed and lacking:
        st.warning(plain(lacking))
    elif pressed == "test":
        _end_trial()
        trial = _Trial(connection, tab.session().trying(Memory(), **connection))
        with st.spinner("Reading the sample handbook…"):
            trial.ask_next()
        st.session_state["trial"] = trial
    elif pressed == "save":
        if trial and trial.trust_key in st.session_state:  # without a verdict, the model is trusted as it was
            tab.session().trust(st.session_state[trial.trust_key], **connection)
        _end_trial()
        if to_save:
            tab.session().save_settings(**to_save)
        tab.choose(model=model)
        tell(f"Saved. Questions now go to {model_name(model)}.", "link")
    if trial:
        _show_trial(trial)
    else:
        st.caption(
            f"The test asks {len(TRIAL)} questions about the made-up sample handbook, some of which it does not "
            "answer, and says whether this model can be trusted. None of your documents is sent."
        )


def _trial_of(connection: dict[str, str]) -> _Trial | None:
    """Only a test of just these settings, so that its verdict is never taken for another model's."""
    trial = st.session_state.get("trial")
    return trial if trial and trial.connection == connection else None


def _end_trial() -> None:
    if trial := st.session_state.pop("trial", None):
        trial.stop()


def _show_trial(trial: _Trial) -> None:
    trial.is_drawn, runs = True, trial.runs()
    with st.container(border=True, gap="xsmall"):
        if trial.result:
            _show_verdict(trial, trial.result)
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.progress((len(runs) - 1) / len(TRIAL), f"Question {len(runs)} of {len(TRIAL)}")
                st.button("Stop", "stop-trial", icon=":material/stop_circle:", on_click=trial.stop)
        for question, run in zip(TRIAL, runs, strict=False):
            if run.outcome == "running":
                st.caption(plain(f"Asked of the sample handbook: “{run.question}”"))
                show_trace(run)
            elif run.answer:
                is_wrong = bool(question.fault(run))
                mark = "Wrong" if is_wrong else "Right" if question.fact else "Rightly declined"
                label = f":{'red' if is_wrong else 'green'}-badge[{mark}] {plain(run.question)}"
                with st.expander(label, is_wrong, type="compact", key=f"trial-{run.id}"):
                    show_answer(run)


def _show_verdict(trial: _Trial, result: TrialResult) -> None:
    boxes = {"good": st.success, "poor": st.warning, "failed": st.error, "stopped": st.info}
    boxes[result.tone](plain(result.text))
    if result.trusted is None:
        return
    settings = tab.session().settings
    if outside := settings.set_outside.get("trust_model"):
        st.caption(plain(f"Whether it is trusted is set by {outside}."))
    elif settings.local_models == "off":
        st.caption("With the local models off, nothing else can judge an answer, so any model that you use is trusted.")
    else:
        st.checkbox("Trust this model", result.trusted, trial.trust_key)
        st.caption(
            "Trusted, it decides what the handbook covers, writes the reply and judges its own claims. "
            "Otherwise quote mode finds the clause, and the model only puts it in its own words."
        )


def _keep_following() -> None:
    """Draws the dialog again while its test runs. The chat's way of following ends in a rerun, which would close it."""
    if not (trial := st.session_state.get("trial")) or trial.result:
        return
    if not trial.is_drawn:  # its settings were changed, so nobody can see it
        trial.stop()
        return
    trial.is_drawn = False
    trial.session.wait(trial.run_ids[-1], POLL_SECONDS)
    runs = trial.runs()
    trial.result = trial_result(runs)
    if not trial.result and runs[-1].outcome != "running":
        trial.ask_next()
    st.rerun(scope="fragment")
