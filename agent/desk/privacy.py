"""What users are told about where their text goes."""

from urllib.parse import urlsplit

from agent.language.wording import count
from agent.llm.ollama import CLOUD, forwarded_to, has_cloud_name
from agent.loopback import is_loopback
from agent.settings import Settings
from agent.viewer import Viewer

GEMINI_NOTICE = (
    "Questions and passages from your documents will be sent to Google. On Gemini's free tier, Google forbids "
    "personal or confidential data, may use what is sent to improve its products, and its staff may read it. "
    "Use a paid key, or a model on your own computer, for anything confidential."
)
GEMINI_NOT_NAMED = (
    "Quote mode is used, as nobody has agreed to send your documents to Gemini. "
    "To send them, set POLICYDESK_MODEL=gemini, or have HR agree in the app."
)


def where_text_goes(settings: Settings) -> str:
    """Never waits for a server."""
    if settings.provider == "quotes":
        model = "It stays on the computer that runs Policy Desk."
    elif settings.provider == "gemini":
        to = _server(settings.gemini_url) if settings.gemini_url else "Google"
        model = f"It is sent, with the passages found, to Gemini at {to}."
    else:
        model = f"It is sent, with the passages found, to the model server at {_model_server(settings)}."
    if not settings.web:
        return f"{model} Web search is off."
    unasked = "" if settings.provider == "quotes" else " On the sample handbook, the model may search unasked."
    return f"{model} A web query goes to DuckDuckGo once you have seen it and pressed “Search the web”.{unasked}"


def destination_in_doubt(settings: Settings) -> bool:
    """Whether a server on this computer has yet to say if it passes questions on."""
    return is_loopback(_host(settings.server_url)) and forwarded_to(settings) is None


def forwarding_notice(model: str, host: str) -> str:
    """For whoever is choosing this model. `host` is what the server's list said of it."""
    host = host or (CLOUD if has_cloud_name(model) else "")
    return host and f"This model does not run on your server. Questions and passages are passed on to {host}."


def where_traces_go(settings: Settings) -> str:
    """Empty unless they are sent."""
    if not settings.traces_url:
        return ""
    sent = f"The steps, times and token counts of each run go to {_server(settings.traces_url)}, without who asked"
    if not settings.traces_text:
        return f"{sent} or any text."
    return (
        f"{sent}. So do the question, passages and answer, except from an unsaved conversation or an account of harm. "
        "Deleting a run here does not delete it there."
    )


def who_can_read(viewer: Viewer) -> str:
    if viewer.signed_in:
        return "You and HR, and whoever administers the server. When HR opens or exports your run, that is recorded."
    return "Anyone who uses this computer."


def how_long_kept(settings: Settings) -> str:
    days = settings.retention_days
    return f"Runs are erased after {count(days, 'day')}." if days else "Until they are deleted or erased."


def _model_server(settings: Settings) -> str:
    host, onward = _host(settings.server_url), forwarded_to(settings)
    if onward:
        return f"{host}, which passes it on to {onward}"
    if onward is None and is_loopback(host):
        return f"{host}, which has not yet said whether it passes it on"
    return _server(settings.server_url)


def _server(url: str) -> str:
    host = _host(url)
    return f"{host} (this computer)" if is_loopback(host) else host


def _host(url: str) -> str:
    return urlsplit(url).hostname or url
