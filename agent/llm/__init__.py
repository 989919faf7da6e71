"""The chat models. Importing this package imports no SDK and contacts no server."""

from agent.errors import SettingsError
from agent.llm.base import ChatModel
from agent.llm.gemini import Gemini
from agent.llm.ollama import Ollama, has_cloud_name
from agent.llm.openai_client import is_nearby
from agent.llm.openai_server import OpenAIServer
from agent.settings import Settings


def chat_model(settings: Settings) -> ChatModel | None:
    """The model that the settings name, or None in quote mode."""
    if settings.provider != "gemini":
        return OpenAIServer(settings) if settings.provider == "openai" else None
    # Without a key the SDK would go looking for this computer's Google credentials.
    if not settings.gemini_key:
        raise SettingsError("Gemini needs a key. Paste one in the app, set GEMINI_API_KEY, or use quote mode.")
    return Gemini(settings)


def is_trusted(settings: Settings) -> bool:
    """Whether the model judges claims and decides what is covered. An untested local one is taken to be small."""
    if settings.trust_model is not None:
        return settings.trust_model
    if settings.model_at in settings.trusted_models:
        return settings.trusted_models[settings.model_at]
    return settings.provider == "gemini" or not is_nearby(settings.server_url) or has_cloud_name(settings.model_name)


def is_hosted(settings: Settings, ask_server: bool = True) -> bool:
    """Whether a prompt may leave the company's network. A server there is asked, and doubt counts as yes.

    Without `ask_server` it goes by the model's name, which is quick enough for drawing a page.
    """
    if settings.provider != "openai":
        return settings.provider == "gemini"
    model = settings.model_name  # one that is passed on is never chosen by default
    if not is_nearby(settings.server_url) or has_cloud_name(model):
        return True
    return bool(model and ask_server) and Ollama(settings).forwards(model) != ""


def server_models(settings: Settings) -> dict[str, str]:
    """The server's chat models, each with the host that it is forwarded to, if any. Raises ModelError."""
    return OpenAIServer(settings).chat_models()
