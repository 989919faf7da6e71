import pytest

from agent.errors import BrokenCall
from agent.llm import chat_model, server_models
from agent.settings import Settings, load_settings
from tests.support.model_server import KEY, ModelServer, Raw, error, search_then_answer
from tests.support.reasoning import QUESTION, reason
from tests.support.scripted import decision

ANSWER = decision("final_answer", "15 days [1].")
LLAMA_CPP = Raw(400, {"error": {"type": "exceed_context_size_error", "n_prompt_tokens": 3000, "n_ctx": 2048}})
VLLM = error(400, "This model's maximum context length is 2048 tokens. However, you requested 3000 tokens.")


def model_at(server, **changes):
    return chat_model(load_settings(server.environ()).changed(**changes))


def ended(why):
    return Raw(200, {"choices": [{"message": {"content": None}, "finish_reason": why}]})


def test_a_question_goes_to_this_server_alone_with_no_other_key(monkeypatch):
    with ModelServer(search_then_answer("15 days [1].")) as server, ModelServer() as other:
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Token: {KEY}")
        monkeypatch.setenv("OPENAI_BASE_URL", other.openai_url)
        run = reason(model_at(server, gemini_key=KEY, gemini_url=other.gemini_url))
    assert (run.answer, len(run.calls), other.requests) == ("15 days [1].", 2, [])
    request = server.requests[1]
    assert KEY not in str(request.headers)
    assert request.body["temperature"] == 0
    assert request.body["response_format"]["json_schema"]["schema"]["required"] == [
        "thought",
        "concern",
        "action",
        "input",
        "answer",
        "sums",
    ]
    assert request.messages == [(message.role, message.content) for message in run.calls[1].messages]
    assert min(run.calls[1].input_tokens, run.calls[1].output_tokens) > 0


def test_bare_openai_takes_the_first_chat_model():
    with ModelServer(ANSWER, models=["nomic-embed-text", "llama3:8b", "qwen"]) as server:
        assert server_models(Settings(server_url=server.openai_url)) == {"llama3:8b": "", "qwen": ""}
        model = model_at(server, model="openai", server_key=KEY)
        reason(model, search_first=True)
    assert (model.name, server.requests[0].body["model"]) == ("openai:llama3:8b", "llama3:8b")
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("page", "says"),
    [({"data": None}, "no chat model"), (Raw(200, "<html>"), "/v1"), (Raw(404, ""), "/v1"), (error(401, KEY), "key")],
)
def test_a_listing_that_fails(page, says):
    with ModelServer(pages={"/v1/models": page}) as server, pytest.raises(BrokenCall, match=says):
        server_models(Settings(server_url=server.openai_url))


@pytest.mark.parametrize(
    ("reply", "says", "requests"),
    [
        (error(401, f"Incorrect key {KEY}"), "did not accept the key", 1),
        (error(404, "model 'stand-in' not found"), "ollama pull stand-in", 1),
        (Raw(404, "404 page not found"), "ends in /v1", 1),
        (Raw(200, "<html>"), "ends in /v1", 1),
        (error(429, "Slow down", headers={"Retry-After": "2"}), "per minute", 3),
        (error(429, "Limit reached on requests per day"), "daily quota", 1),
        (error(429, "insufficient_quota"), "no credit", 1),
        (error(503, "Loading model"), "overloaded", 3),
        (error(500, f"Out of memory for {KEY}"), "Out of memory", 3),
        (Raw(200, {"choices": []}), "empty reply", 3),
        (ended("length"), "used up its output", 3),
        (ended("content_filter"), "blocked", 1),
    ],
)
def test_each_fault_has_its_message(reply, says, requests):
    with ModelServer(reply) as server, pytest.raises(BrokenCall, match=says) as caught:
        reason(model_at(server, server_key=KEY))
    assert len(server.requests) == len(caught.value.calls) == requests
    assert caught.value.blocked == (says == "blocked")
    assert KEY not in str(caught.value)
    assert caught.value.__context__ is None


def test_a_server_that_has_stopped():
    with ModelServer() as server:
        pass
    with pytest.raises(BrokenCall, match="could not be reached"):
        reason(model_at(server))


@pytest.mark.parametrize(
    ("pages", "overflow", "refusals"),
    [
        ({"/api/ps": {"models": [{"name": "stand-in:latest", "context_length": 2048}]}}, VLLM, 0),
        ({"/api/ps": {"models": []}, "/api/show": {"parameters": "stop x\nnum_ctx   2048"}}, VLLM, 0),
        ({"/api/ps": {"models": []}, "/api/show": {"model_info": {"llama.context_length": 2048}}}, VLLM, 0),
        ({"/v1/models": {"data": [{"id": "stand-in", "max_model_len": 2048}]}}, VLLM, 0),
        ({}, LLAMA_CPP, 1),
        ({}, VLLM, 1),
    ],
)
def test_five_long_observations_fit_a_window_of_2048(pages, overflow, refusals):
    script = [*(decision("search_context", f"leave {n}") for n in range(5)), decision("final_answer", "Policy [1].")]

    def reply(request):
        return overflow if sum(len(text) for _, text in request.messages) / 4 > 2048 else script.pop(0)

    with ModelServer(reply, pages=pages) as server:
        run = reason(model_at(server), passages=lambda query: [f"{query}.{n} " + "Policy. " * 150 for n in range(4)])
    assert (run.outcome, len(run.calls)) == ("answered", 6 + refusals)
    (_, rules), question, *_, (_, newest) = server.requests[-1].messages
    assert "Today is" in rules
    assert question == ("user", QUESTION)
    assert "leave 4.0" in newest
    assert "trimmed" in run.steps[-2].notes[0]
