"""The ways of OpenAI, Groq and OpenRouter."""

import pytest

from agent.errors import BrokenCall
from agent.llm import chat_model, server_models
from agent.records import Message
from agent.settings import load_settings
from tests.support.model_server import ModelServer, Raw, error


def ask(server):
    return chat_model(load_settings(server.environ())).complete([Message(role="user", content="Hi")], {}).text


def test_a_native_tool_call_is_sampled_again_and_not_remembered():
    called = Raw(400, {"error": {"message": "Tool choice is none, but model called a tool", "code": "tool_use_failed"}})
    with ModelServer(called, "{}") as server:
        assert ask(server) == ask(server) == "{}"
    assert [request.body["temperature"] for request in server.requests] == [0, 0.6, 0]
    with ModelServer(called) as server, pytest.raises(BrokenCall, match="call a tool"):
        ask(server)


@pytest.mark.parametrize(
    "reason",
    [
        "No endpoints found matching your data policy.",
        "This is not a chat model and thus not supported in the v1/chat/completions endpoint.",
        "The model `stand-in` was not found, or you do not have access to it.",
    ],
)
def test_a_404_gives_its_reason(reason, monkeypatch):
    monkeypatch.setattr("agent.llm.openai_server.is_nearby", lambda url: False)
    with ModelServer(error(404, reason)) as server, pytest.raises(BrokenCall) as caught:
        ask(server)
    assert reason in str(caught.value) and "ollama" not in str(caught.value)


def test_models_that_cannot_chat_are_not_offered():
    others = ["davinci-002", "gpt-4o-transcribe", "gpt-realtime", "meta-llama/llama-prompt-guard-2-86m", "sora-2"]
    listed = [{"id": name} for name in [*others, "gemini-2.5-pro", "llama-3.3-70b-instruct"]]
    listed += [{"id": "painter", "architecture": {"output_modalities": ["image"]}}, {"id": "old", "active": False}]
    with ModelServer(pages={"/v1/models": {"data": listed}}) as server:
        assert list(server_models(load_settings(server.environ()))) == ["gemini-2.5-pro", "llama-3.3-70b-instruct"]
