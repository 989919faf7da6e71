"""The dialog that connects a chat model, so that nobody has to edit a file, and tests it on the sample first."""

from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

import streamlit as st

from agent.desk import TRIAL, Memory, Session, TrialResult, forwarding_notice, trial_result
from agent.errors import ModelError, PolicyDeskError, SettingsError
from agent.records import Run
from agent.request import Request
from agent.settings import OLLAMA_URL, Settings
from ui import tab
from ui.confirm import confirm, digest
from ui.run.answer import show_answer
from ui.run.trace import show_trace
from ui.text import plain, show_error
from ui.words import model_name

TO_FILL_IN = "<resource>"
OTHER = "Other"


@dataclass(frozen=True)
class Preset:
    url: str
    help: str


PRESETS = {
    "Ollama": Preset(OLLAMA_URL, "Start Ollama, and install a chat model in it. It needs no key."),
    "LM Studio": Preset("http://localhost:1234/v1", "Load a model, and start the server on the Developer page."),
    "llama.cpp": Preset("http://localhost:8080/v1", "Start llama-server with a model."),
    "vLLM": Preset("http://localhost:8000/v1", "It needs a key only if it was started with one."),
    "OpenAI": Preset("https://api.openai.com/v1", "Paste an API key. Questions and passages go to OpenAI."),
    "Azure OpenAI": Preset(
        f"https://{TO_FILL_IN}.openai.azure.com/openai/v1",
        "Put your resource's name in the address. As the model, type your deployment's name, which is not listed.",
    ),
    "Anthropic": Preset(
        "https://api.anthropic.com/v1",
        "Paste an API key, and type the model's name. Questions and passages go to Anthropic.",
    ),
    "Groq": Preset("https://api.groq.com/openai/v1", "Paste an API key. Questions and passages go to Groq."),
    "OpenRouter": Preset(
        "https://openrouter.ai/api/v1",
        "Paste an API key. Questions and passages go to OpenRouter, and on to whoever runs the model.",
    ),
    OTHER: Preset("", "Any server that works like OpenAI's. Its address usually ends in /v1."),
}


def preset_of(url: str) -> str:
    if url.endswith(".openai.azure.com/openai/v1"):
        return "Azure OpenAI"
    return next((name for name, preset in PRESETS.items() if preset.url == url), OTHER)


POLL_SECONDS = 0.5
TRUST_HELP = (
    "Trusted, it decides what the handbook covers, writes the reply and judges its own claims. "
    "Otherwise quote mode finds the clause, and the model only puts it in its own words."
)


@dataclass
class _Trial:
    connection: dict[str, str]
    session: Session
    run_ids: list[str] = field(default_factory=list)
    result: TrialResult | None = None
    is_drawn: bool = False

    def runs(self) -> list[Run]:
        return [run for run in map(self.session.runs.get, self.run_ids) if run]

    def ask_next(self) -> None:
        """One at a time, as a laptop's server would make the others wait."""
        self.run_ids.append(self.session.start(Request(TRIAL[len(self.run_ids)].text)).run_id)

    def stop(self) -> None:
        self.session.stop(self.run_ids[-1])
        self.result = self.result or TrialResult("stopped", "The test was stopped.")

    @property
    def trust_key(self) -> str:
        return f"trust-{self.run_ids[0]}"


def _start_trial(connection: dict[str, str]) -> None:
    _end_trial()
    trial = _Trial(connection, tab.session().trying(Memory(), **connection))
    with st.spinner("Reading the sample handbook…"):
        trial.ask_next()
    st.session_state["trial"] = trial


def _end_trial() -> None:
    if trial := st.session_state.pop("trial", None):
        trial.stop()


def _show_buttons(name: str, connection: dict[str, str]) -> tuple[bool, bool]:
    """Return whether Test and Save were pressed. The test leads until it has a verdict."""
    trial = _of(connection)
    is_tested = bool(trial and trial.result and trial.result.trusted is not None)
    test = st.button("Test", f"test-{name}", type="secondary" if is_tested else "primary")
    return test, st.button("Save and use", f"save-{name}", type="primary" if is_tested else "secondary")


def _keep_verdict(connection: dict[str, str]) -> None:
    """Call it when the connection is saved. Without a verdict, the model is trusted as it was."""
    if (trial := _of(connection)) and trial.trust_key in st.session_state:
        tab.session().trust(st.session_state[trial.trust_key], **connection)
    _end_trial()


def _start_using(model: str) -> None:
    tab.choose(model=model)
    st.session_state["just-connected"] = model
    st.rerun()


def tell_of_connection() -> None:
    """On whichever page the dialog was opened."""
    if model := st.session_state.pop("just-connected", ""):
        st.toast(plain(f"Saved. Questions now go to {model_name(model)}."), icon=":material/link:")


def _of(connection: dict[str, str]) -> _Trial | None:
    """Only a test of just these settings, so that its verdict is never taken for another model's."""
    trial = st.session_state.get("trial")
    return trial if trial and trial.connection == connection else None


def _show_trial(connection: dict[str, str]) -> None:
    if not (trial := _of(connection)):
        st.caption(
            f"The test asks {len(TRIAL)} questions about the made-up sample handbook, some of which it does not "
            "answer, and says whether this model can be trusted. None of your documents is sent."
        )
        return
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
        st.caption(TRUST_HELP)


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
    model = settings.model if settings.provider == "gemini" else "gemini"
    key = typed or settings.gemini_key
    connection = {"model": model, "gemini_key": key}
    with st.container(horizontal=True):
        test, save = _show_buttons("gemini", connection)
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
        _start_trial(connection)
    elif save:
        _keep_verdict(connection)
        if not outside:
            tab.session().save_settings(gemini_key=key)
        _start_using(model)
    _show_trial(connection)


def _remove_key(key: str) -> None:
    session = tab.session()
    session.forget_gemini_key(key)
    if session.settings.provider == "gemini":
        tab.choose(model="quotes")
    st.rerun()


FEW_MODELS = 5


def _show_server(settings: Settings) -> None:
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
        test, save = _show_buttons("server", connection)
        if settings.server_model:
            warning = "Its address, model and key are removed, for everyone."
            button = f"Forget {settings.server_model} at {urlsplit(settings.server_url).hostname}"
            forget = partial(_forget_server, settings.server_url)
            confirm("Forget this server", warning, button, digest(settings.server_url), forget, type="tertiary")

    if (test or save) and (lacking := _lacking(url, key) or ("" if name else "Type or choose a model first.")):
        st.warning(plain(lacking))
    elif test:
        _start_trial(connection)
    elif save:
        _keep_verdict(connection)
        # In one step, so that nobody's question meanwhile takes the old key to the new address.
        saved_key = None if "server_key" in settings.set_outside else key or None
        tab.session().save_settings(server_url=url, server_model=name, server_key=saved_key)
        _start_using(connection["model"])
    _show_trial(connection)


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


def connect_dialog() -> None:
    _end_trial()
    _dialog()


@st.dialog("Connect a model", width="medium", on_dismiss=_end_trial)
def _dialog() -> None:
    settings = tab.session().settings
    for pane, show in zip(st.tabs(["Gemini", "Ollama or your own server"]), (_show_gemini, _show_server), strict=True):
        with pane:
            try:
                show(settings)
            except PolicyDeskError as error:
                show_error(str(error))
    _keep_following()
