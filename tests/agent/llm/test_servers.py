"""Each stand-in behaves as one real server is documented, or reported, to."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import pytest

from agent.errors import BrokenCall
from agent.llm import chat_model, server_models
from agent.llm.base import PromptTooLong, Written
from agent.records import Message
from agent.settings import load_settings
from tests.support.model_server import ModelServer, Raw, Streamed, Thinking, error, ollama_pages, whole
from tests.support.reasoning import reason
from tests.support.scripted import decision

HELLO = [Message(role="user", content="Hello")]
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": False}
JSON = '{"a": "b"}'


def model_at(server, model="openai:stand-in", **settings):
    return chat_model(load_settings({**server.environ(), "POLICYDESK_MODEL": model, **settings}))


def ask(server, model="openai:stand-in", watch=None):
    """As a new question does, with a model of its own."""
    chat = model_at(server, model)
    chat.window()
    return chat.complete(HELLO, SCHEMA, watch)


def sent(server, part):
    return [request.body.get(part) for request in server.requests]


@pytest.mark.parametrize("says_so_in", ["/api/tags", "/api/show"])
def test_ollama_a_forwarded_model_is_never_the_default(says_so_in):
    models = {"gpt-oss:120b-cloud": "", "glm:cloud": "", "ours:latest": "https://ollama.com:443", "cloudy:3b": ""}
    with ModelServer(JSON, pages=ollama_pages(models, says_so_in)) as server:
        ask(server, "openai")
        listed = server_models(load_settings(server.environ()))
    assert sent(server, "model") == ["cloudy:3b"]
    assert list(listed.items()) == [("cloudy:3b", ""), *((name, "ollama.com") for name in list(models)[:3])]


@pytest.mark.parametrize("pages", [{}, {"/api/tags": error(500, "Busy"), "/api/show": error(500, "Busy")}])
def test_ollama_with_only_forwarded_models_is_sent_nothing(pages):
    with ModelServer(JSON, pages=ollama_pages({"ours:latest": "https://ollama.com:443"}) | pages) as server:
        with pytest.raises(BrokenCall, match="Ollama's cloud, so none was chosen"):
            ask(server, "openai")
        assert not server.requests


def test_ollama_a_forwarded_model_that_is_named_keeps_its_window():
    with ModelServer(JSON, pages=ollama_pages({"big:cloud": "https://ollama.com:443"})) as server:
        assert model_at(server, "openai:big:cloud").window() == 131072
        ask(server, "openai:big:cloud")
    assert sent(server, "max_tokens") == [None]


def test_ollama_thinking_is_shown_and_left_on():
    seen, go_on = [], threading.Event()

    def watch(written):
        seen.append(written)
        if written.thinking:
            go_on.set()

    with ModelServer(Streamed([Thinking("Let me see."), go_on, JSON])) as server:
        [call] = ask(server, "openai:qwen3:4b", watch).calls
    assert Written(thinking="Let me see.") in seen and (call.reply, call.thinking) == (JSON, "Let me see.")
    assert (sent(server, "reasoning_effort"), sent(server, "temperature")) == ([None], [0.6])


@pytest.mark.parametrize(
    "endless",
    [
        Streamed([Thinking("Hmm.")], "length"),
        Streamed(["<think>Hmm."], "length"),
        Streamed(repeat(Thinking("Hm" * 999))),
    ],
)
def test_ollama_thinking_that_uses_up_the_output_is_turned_off_and_remembered(endless):
    def reply(request):
        return JSON if request.body.get("reasoning_effort") == "none" else endless

    with ModelServer(reply, pages=ollama_pages({"stand-in": "", "other": ""})) as server:
        assert [ask(server, model).text for model in ("openai:stand-in", "openai:stand-in", "openai:other")] == [
            JSON
        ] * 3
    assert sent(server, "reasoning_effort") == [None, "none", "none", None, "none"]


def test_thinking_that_cannot_be_turned_off_gets_a_temperature():
    def reply(request):
        if "reasoning_effort" in request.body:
            return error(400, "Unsupported value: 'reasoning_effort' does not support 'none'")
        return JSON if request.body["temperature"] else Streamed([Thinking("Hmm.")], "length")

    with ModelServer(reply) as server:
        assert ask(server).text == JSON
        assert len(ask(server).calls) == 1


@pytest.mark.parametrize("streams", [True, False])
def test_lm_studio_json_in_reasoning_content_is_the_reply(streams):
    message = {"content": "", "reasoning_content": JSON}
    plain = Raw(200, {"choices": [{"message": message, "finish_reason": "stop"}]})
    seen = []
    with ModelServer(Streamed([{"choices": [{"delta": message}]}]) if streams else plain) as server:
        assert ask(server, watch=seen.append).text == JSON
    assert not any(written.thinking for written in seen)  # an answer is not shown before its check


def test_a_draft_among_thinking_is_no_reply():
    with ModelServer(Streamed([Thinking(f"Perhaps {JSON}")])) as server, pytest.raises(BrokenCall, match="empty reply"):
        ask(server)


def test_a_draft_inside_thinking_tags_is_not_the_answer():
    draft, answer = decision("final_answer", "30 days [1]."), decision("final_answer", "15 days [1].")
    with ModelServer(f"<thinking>{draft}</thinking>{answer}") as server:
        assert reason(model_at(server), search_first=True).answer == "15 days [1]."


@pytest.mark.parametrize(
    ("listed", "setting", "window"),
    [
        ({"meta": {"n_ctx": 32768, "n_ctx_train": 131072}}, "", 32768),
        ({"meta": {"n_ctx": 32768}}, "8192", 8192),
        ({"meta": {"n_ctx": 2048}}, "8192", 2048),
        ({"meta": None}, "16384", 16384),
        ({}, "", 4096),
    ],
)
def test_llama_cpp_lists_its_window_and_there_is_a_setting(listed, setting, window):
    with ModelServer(pages={"/v1/models": {"data": [{"id": "stand-in", **listed}]}}) as server:
        assert model_at(server, POLICYDESK_CONTEXT_WINDOW=setting).window() == window


def test_a_window_that_a_refusal_named_is_remembered_until_the_server_lists_another(monkeypatch):
    monkeypatch.setattr("agent.llm.openai_server.FRESH_S", 0)
    overflow = Raw(400, {"error": {"type": "exceed_context_size_error", "n_ctx": 2048}})
    with ModelServer(overflow) as server:
        with pytest.raises(PromptTooLong):
            ask(server)
        assert (model_at(server).window(), model_at(server, "openai:other").window()) == (2048, 4096)
        server.pages["/v1/models"] = {"data": [{"id": "stand-in", "meta": {"n_ctx": 8192}}]}
        assert model_at(server).window() == 8192


def test_many_questions_ask_for_the_window_once_and_again_when_the_server_was_lost():
    listings = []

    def listing(request):
        listings.append(request)
        return {"data": [{"id": "stand-in", "max_model_len": 8192 * len(listings)}]}

    with ModelServer(Streamed([JSON], "cut"), pages={"/v1/models": listing}) as server, ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: model_at(server).window(), range(16))) == {8192}
        with pytest.raises(BrokenCall, match="broke off"):
            ask(server)
        assert model_at(server).window() == 16384


def test_ollama_a_guessed_window_gives_way_as_soon_as_the_model_is_loaded():
    with ModelServer(JSON, pages=ollama_pages({"stand-in": ""})) as server:
        ask(server)
        server.pages["/api/ps"] = {"models": [{"name": "stand-in", "context_length": 32768}]}
        ask(server)
    assert sent(server, "max_tokens") == [2048, 16384]


def test_anthropic_gets_strict_and_its_refusal_of_temperature_is_remembered():
    def reply(request):
        if not request.body["response_format"]["json_schema"].get("strict"):
            return error(400, "response_format.json_schema.strict: Field required")
        return error(400, "`temperature` is deprecated for this model.") if "temperature" in request.body else JSON

    with ModelServer(reply) as server:
        assert [ask(server).text for _ in "12"] == [JSON] * 2
    assert sent(server, "temperature") == [0, None, None]


@pytest.mark.parametrize(
    ("part", "refusal", "kept"),
    [
        ("stream_options", error(422, "Extra inputs are not permitted: stream_options"), "stream"),
        ("stream", error(400, "Streaming is not supported with response_format"), "response_format"),
        ("stream", error(500, "stream is not implemented"), "response_format"),
        ("stream", Raw(400, "Bad request"), "response_format"),
        ("stream", Raw(200, '{"text": "In"}\n{"text": " lines"}\n'), "response_format"),
        ("strict", error(400, "Unknown field response_format.json_schema.strict"), "response_format"),
        ("response_format", error(400, "json_schema is not supported upstream"), "stream"),
    ],
)
def test_only_what_a_server_refuses_is_left_out_and_that_is_remembered(part, refusal, kept):
    with ModelServer(lambda request: refusal if f'"{part}"' in json.dumps(request.body) else JSON) as server:
        assert [len(ask(server).calls) for _ in "12"] == [2, 1]
    assert kept in server.requests[-1].body


def test_a_server_may_refuse_more_parts_than_there_are_attempts():
    def reply(request):
        unknown = [name for name in request.body if name not in ("model", "messages")]
        return error(400, f"Unknown parameter: {unknown[-1]}") if unknown else whole(request, JSON)

    with ModelServer(reply) as server:
        assert ask(server).text == JSON


def test_what_was_left_out_in_vain_is_not_remembered():
    with ModelServer(*[error(400, "No such adapter")] * 2, JSON) as server:
        with pytest.raises(BrokenCall, match="No such adapter"):
            ask(server)
        ask(server)
    assert sent(server, "stream") == [True, None, True]


@pytest.mark.parametrize("in_the_stream", [False, True])
def test_groq_a_missed_schema_is_asked_again_without_it_this_once(in_the_stream):
    missed = {"error": {"code": "json_validate_failed", "failed_generation": "The daily temperature stream"}}
    with ModelServer(Streamed([missed]) if in_the_stream else Raw(400, missed), JSON) as server:
        assert [ask(server).text for _ in "12"] == [JSON] * 2
    assert list(map(bool, sent(server, "response_format"))) == [True, False, True]


def test_groq_413_shortens_the_prompt():
    too_large = error(413, "Request too large for model `x` on tokens per minute (TPM): Limit 2000, Requested 3000")

    def reply(request):
        return too_large if len(str(request.messages)) / 4 > 2000 else decision("final_answer", "Rule [1].")

    pages = {"/v1/models": {"data": [{"id": "stand-in", "context_window": 131072}]}}
    with ModelServer(reply, pages=pages) as server:
        run = reason(model_at(server), search_first=True, passages=lambda _: [f"{n} Rule. " * 300 for n in range(5)])
        assert (run.answer, len(server.requests), model_at(server).window()) == ("Rule [1].", 2, 2000)


@pytest.mark.parametrize(
    "reply",
    [
        error(502, "Provider is down"),
        Raw(200, error(502, "Provider is down").body),
        Raw(200, {"choices": [{"message": {"content": "Half"}, **error(502, "Provider is down").body}]}),
        Streamed(["Half", {"error": {"code": "server_error", "message": "Provider is down"}, "choices": []}]),
    ],
)
def test_openrouter_an_error_even_inside_a_200_is_retried_and_told(reply, pauses):
    with ModelServer(reply) as server, pytest.raises(BrokenCall, match="error 502: “Provider is down”"):
        ask(server)
    assert pauses == [1, 2]


def test_openrouter_403_for_moderation_is_not_about_the_key():
    flagged = {"code": 403, "message": "Flagged", "metadata": {"reasons": ["harassment"], "flagged_input": "Hello"}}
    with (
        ModelServer(Raw(403, {"error": flagged})) as server,
        pytest.raises(BrokenCall, match="safety filter") as caught,
    ):
        ask(server)
    assert caught.value.blocked


def test_azure_takes_a_deployment_that_it_does_not_list():
    def reply(request):
        unknown = Raw(404, {"error": {"code": "DeploymentNotFound", "message": "It does not exist."}})
        return JSON if request.body["model"] == "hr-chat" else unknown

    with ModelServer(reply, models=["gpt-5"]) as server:
        assert ask(server, "openai:hr-chat").text == JSON
        with pytest.raises(BrokenCall, match="no deployment “gpt-5”"):
            ask(server, "openai")
