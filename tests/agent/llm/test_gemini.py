import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agent.errors import BrokenCall, SettingsError
from agent.llm import chat_model
from agent.records import Message
from agent.settings import Settings, load_settings
from tests.support.model_server import KEY, ModelServer, Raw, error, search_then_answer
from tests.support.reasoning import reason
from tests.support.scripted import decision

RPC = "type.googleapis.com/google.rpc."


def model_at(server, **changes):
    return chat_model(load_settings(server.environ("gemini")).changed(**changes))


def quota(name, delay="7s", message="Quota exceeded"):
    violated = {"@type": f"{RPC}QuotaFailure", "violations": [{"quotaId": f"GenerateRequests{name}PerProject"}]}
    return error(429, message, [violated, {"@type": f"{RPC}RetryInfo", "retryDelay": delay}])


def ended(why):
    return Raw(200, {"candidates": [{"finishReason": why}]})


def test_a_question_through_the_real_sdk():
    with ModelServer(search_then_answer("15 days [1].")) as server:
        run = reason(model_at(server))
    assert (run.answer, len(run.calls)) == ("15 days [1].", 2)
    request, call = server.requests[1], run.calls[1]
    assert request.path == "/v1beta/models/gemini-3.5-flash-lite:streamGenerateContent"
    assert request.body["generationConfig"] == {"responseMimeType": "application/json"}
    assert request.messages == [(message.role, message.content) for message in call.messages]
    assert min(call.input_tokens, call.output_tokens, call.ms) > 0


@pytest.mark.parametrize(
    ("reply", "says", "requests"),
    [
        (error(400, f"API key not valid: {KEY}"), "did not accept the key", 1),
        (error(401, "Unauthenticated"), "did not accept the key", 1),
        (error(403, f"Consumer {KEY} is suspended"), "may not use Gemini", 2),
        (error(404, "no longer available"), "retired", 2),
        (quota("PerMinute"), "per minute", 3),
        (quota("PerMinute", "900s"), "per minute", 1),
        (quota("PerDay"), "daily quota", 1),
        (quota("PerMinute", message="limit: 0, model: x"), "no quota", 1),
        (Raw(429, [quota("PerDay").body]), "daily quota", 1),  # a stream's error comes in a list
        (error(503, "High demand"), "overloaded", 3),
        (error(500, "x" * 290 + KEY), "error 500", 3),
        (Raw(200, "<html>Sign in</html>"), "could not be read", 2),
        (Raw(200, {}), "empty reply", 3),
        (ended("MAX_TOKENS"), "used up its output", 3),
        (ended("SAFETY"), "blocked", 1),
        (Raw(200, {"promptFeedback": {"blockReason": "SAFETY"}}), "blocked", 1),
    ],
)
def test_each_fault_has_its_message(reply, says, requests):
    """Two requests: the stand-in is a gateway, which may only lack the streaming route."""
    with ModelServer(reply) as server, pytest.raises(BrokenCall, match=says) as caught:
        reason(model_at(server))
    assert len(server.requests) == len(caught.value.calls) == requests
    assert caught.value.blocked == (says == "blocked")
    assert KEY[:8] not in str(caught.value)
    assert caught.value.__context__ is None


def test_the_minute_limit_is_waited_out(pauses):
    with ModelServer(quota("PerMinute"), decision("final_answer", "15 days [1].", f"It is {KEY}")) as server:
        run = reason(model_at(server), search_first=True)
    assert (pauses, len(run.calls), run.steps[1].thought) == ([8], 2, "It is [key hidden]")


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        (error(429, "Your project has exceeded its monthly spending cap."), "Raise the cap"),
        (error(402, "Your prepayment credits are depleted."), "Add credit"),
    ],
)
def test_spent_money_is_not_waited_for(reply, says):
    with ModelServer(reply) as server, pytest.raises(BrokenCall, match=says):
        reason(model_at(server))
    assert len(server.requests) == 1


def test_500_and_504_pass_with_back_off(pauses):
    with ModelServer(error(500, "Internal"), error(504, "Deadline"), decision("final_answer", "15 [1].")) as server:
        assert reason(model_at(server), search_first=True).answer == "15 [1]."
    assert pauses == [1, 2]


def test_a_gateway_without_the_streaming_route_is_remembered():
    with ModelServer(lambda request: Raw(404, "Not found") if request.streams else "{}") as server:
        assert [model_at(server).complete([Message(role="user", content="Hi")], {}).text for _ in "12"] == ["{}"] * 2
    assert [request.streams for request in server.requests] == [True, False, False]


def test_models_with_different_keys_can_be_called_at_once():
    keys = [f"key-number-{n % 3}" for n in range(12)]
    with ModelServer("{}") as server, ThreadPoolExecutor(6) as pool:
        list(
            pool.map(
                lambda key: model_at(server, gemini_key=key).complete([Message(role="user", content=key)], {}), keys
            )
        )
    assert len(server.requests) == 12
    assert all(request.headers["x-goog-api-key"] == request.messages[0][1] for request in server.requests)


def test_no_key_and_quote_mode():
    assert chat_model(Settings()) is None
    with pytest.raises(SettingsError, match="needs a key"):
        chat_model(Settings(model="gemini"))


def test_choosing_a_model_imports_no_sdk():
    script = """
import sys
from agent.llm import chat_model
from agent.settings import Settings
print(*(chat_model(Settings(model=model, gemini_key="k")).name for model in ("gemini:a", "openai:b:c")))
print({"openai", "google.generativeai"} & set(sys.modules))"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[3], text=True)
    assert printed.split() == ["gemini:a", "openai:b:c", "set()"]


HI = [Message(role="user", content="Hi")]


def reply_of(*parts, why="STOP"):
    return Raw(200, {"candidates": [{"content": {"parts": parts}, "finishReason": why}]})


def test_a_delay_that_was_rounded_down_to_nothing_is_still_waited_for(pauses):
    with ModelServer(quota("PerMinute", "0s"), quota("PerMinute", "59s"), "{}") as server:
        assert model_at(server).complete(HI, {}).text == "{}"
    assert pauses == [1, 60]


@pytest.mark.parametrize(
    ("why", "says", "requests"),
    [
        ("OTHER", "stopped before.*OTHER", 2),
        (5, "stopped before.*OTHER", 2),
        ("MALFORMED_RESPONSE", "stopped before.*MALFORMED_RESPONSE", 2),
        (77, "stopped before", 2),
        ("UNEXPECTED_TOOL_CALL", "call a tool", 2),
        ("PUP_LIMITED_DISABLED", "disabled this key's account", 1),
        ("ESCALATION", "blocked", 1),
    ],
)
def test_text_that_ends_for_another_reason_is_not_taken_as_whole(why, says, requests):
    with ModelServer(reply_of({"text": '{"answer": "15'}, why=why)) as server, pytest.raises(BrokenCall, match=says):
        model_at(server).complete(HI, {})
    assert len(server.requests) == requests


@pytest.mark.parametrize("streams", [True, False])
def test_thoughts_are_kept_apart_from_the_reply(streams):
    reply = reply_of({"text": "Perhaps 20.", "thought": True}, {"text": "{}"})
    with ModelServer(lambda request: reply if request.streams == streams else Raw(404, "Not found")) as server:
        call = model_at(server).complete(HI, {}).calls[-1]
    assert (call.reply, call.thinking) == ("{}", "Perhaps 20.")
    assert server.requests[-1].query == "%24alt=json"  # so that reasons come by name


def test_a_connection_that_is_dropped_before_the_reply_is_tried_again():
    def drop(request):
        raise ConnectionResetError

    with ModelServer(drop, "{}") as server:
        assert model_at(server).complete(HI, {}).text == "{}"
