"""The chat models. Importing this package imports no SDK and contacts no server."""

from agent.errors import SettingsError
from agent.llm.base import ChatModel
from agent.llm.gemini import Gemini
from agent.llm.openai_server import OpenAIServer
from agent.records import Message
from agent.settings import Settings

__all__ = ["ChatModel", "chat_model", "check_gemini", "server_models"]


def chat_model(settings: Settings) -> ChatModel | None:
    """The model that the settings name, or None in quote mode."""
    if settings.provider == "gemini":
        return _gemini(settings)
    return OpenAIServer(settings) if settings.provider == "openai" else None


def check_gemini(settings: Settings) -> None:
    """Try the Gemini key with one small request, whichever model is in use. Raises ModelError."""
    _gemini(settings if settings.provider == "gemini" else settings.changed(model="gemini")).complete(
        [Message(role="user", content="{}")], {}
    )


def server_models(settings: Settings) -> list[str]:
    """The chat models that the OpenAI-compatible server lists. Raises ModelError, also when there are none."""
    return list(OpenAIServer(settings).chat_models())


def _gemini(settings: Settings) -> Gemini:
    # Without a key the SDK would go looking for this computer's Google credentials.
    if not settings.gemini_key:
        raise SettingsError("Gemini needs a key. Paste one in the app, set GEMINI_API_KEY, or use quote mode.")
    return Gemini(settings)
