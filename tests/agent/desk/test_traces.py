import base64
import json
import os
import subprocess
import sys

import pytest

from agent.desk import Desk, Memory
from agent.errors import SettingsError
from agent.request import Request
from agent.settings import load_settings
from tests.support.certificates import self_signed
from tests.support.collector import Collector, attributes
from tests.support.desks import at
from tests.support.model_server import ModelServer, error
from tests.support.scripted import decision
from tests.support.servers import free_port

QUESTION = "How many days of annual leave do I get, as Somchai's deputy?"
REPLIES = (
    decision("search_context", "annual leave days"),
    decision("final_answer", "Full-time employees get 15 days of annual leave [1]."),
)


@pytest.fixture
def collector():
    with Collector() as collector:
        yield collector


def desk_for(url, **environment):
    return Desk(load_settings(os.environ | {"POLICYDESK_TRACES_URL": url, "POLICYDESK_WEB": "off"} | environment))


def traced(desk, question=QUESTION, session=None):
    run = (session or at(desk)).ask(Request(question))
    desk.traces.close()
    return run


def test_a_run_is_one_tree_of_steps_searches_calls_and_checks(collector):
    with ModelServer(*REPLIES) as model:
        run = traced(desk_for(collector.url, **model.environ("gemini")))
    by_kind, by_id = {}, {span.span_id: span for span in collector.spans}
    for span in collector.spans:
        by_kind.setdefault(attributes(span)["openinference.span.kind"], []).append(span)
    assert set(by_kind) == {"AGENT", "CHAIN", "RETRIEVER", "LLM", "GUARDRAIL"}
    (root,) = by_kind["AGENT"]
    assert (root.parent_span_id, attributes(root)["policydesk.run_id"]) == (b"", run.id)
    assert {span.trace_id for span in collector.spans} == {root.trace_id}
    assert by_id[by_kind["RETRIEVER"][0].parent_span_id].name == "1. search_context"
    tokens = [attributes(span)["llm.token_count.total"] for span in by_kind["LLM"]]
    assert tokens == [call.input_tokens + call.output_tokens for call in run.calls]
    assert all(tokens)
    assert all(root.start_time_unix_nano <= span.start_time_unix_nano for span in collector.spans)


@pytest.mark.parametrize(("setting", "is_sent"), [({}, False), ({"POLICYDESK_TRACES_TEXT": "on"}, True)])
def test_text_goes_only_if_it_is_allowed(collector, setting, is_sent):
    with ModelServer(decision("Somchai_tool", "x"), *REPLIES) as model:
        traced(desk_for(collector.url, **model.environ("gemini"), **setting))
    assert collector.spans
    assert [words in collector.bytes for words in (b"Somchai", b"annual leave", b"15 days")] == [is_sent] * 3


def test_and_never_for_an_unsaved_conversation(collector):
    desk = desk_for(collector.url, POLICYDESK_TRACES_TEXT="on")
    traced(desk, session=at(desk).off_the_record(Memory()))
    assert collector.spans
    assert b"leave" not in collector.bytes


def test_nor_for_an_account_of_harm_or_what_follows_it(collector):
    desk = desk_for(collector.url, POLICYDESK_TRACES_TEXT="on")
    told = at(desk).ask(Request("My manager Somchai is sexually harassing me and touches me."))
    at(desk).ask(Request("Can I take annual leave to get away from Somchai?", told.conversation_id))
    desk.traces.close()
    assert told.concern
    assert len({span.trace_id for span in collector.spans}) == 2
    assert b"Somchai" not in collector.bytes
    assert b"harass" not in collector.bytes


def test_a_failed_run_is_marked_and_its_error_stays_here(collector):
    with ModelServer(error(400, "No such model as Somchai")) as model:
        assert traced(desk_for(collector.url, **model.environ("gemini"))).outcome == "failed"
    assert [span.status.code for span in collector.spans if not span.parent_span_id] == [2]
    assert b"Somchai" not in collector.bytes


@pytest.mark.parametrize("path", ["/api/public/otel", "/api/public/otel/", "/api/public/otel/v1/traces"])
def test_langfuses_address_and_keys(collector, path):
    traced(desk_for(collector.url.replace("//", "//pk-lf-1:sk-lf-2@") + path))
    sent_to, headers, _ = collector.received[0]
    assert sent_to == "/api/public/otel/v1/traces"
    assert headers["Authorization"] == f"Basic {base64.b64encode(b'pk-lf-1:sk-lf-2').decode()}"


def test_runs_end_while_the_collector_hangs(collector):
    collector.answering.clear()
    desk = desk_for(collector.url)
    runs = [at(desk).ask(Request(QUESTION)) for _ in range(3)]
    assert [at(desk).runs.get(run.id).outcome for run in runs] == ["answered"] * 3
    collector.answering.set()
    desk.traces.close()
    assert len({span.trace_id for span in collector.spans}) == 3


@pytest.mark.parametrize("is_up", [True, False])
def test_a_command_sends_its_trace_before_it_ends_and_needs_no_collector(collector, is_up):
    environment = os.environ | {"POLICYDESK_TRACES_URL": collector.url if is_up else f"http://127.0.0.1:{free_port()}"}
    command = [
        sys.executable,
        "-c",
        "from cli.main import main; main()",
        "ask",
        "--json",
        "How many days of annual leave do I get?",
    ]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert json.loads(done.stdout)["outcome"] == "answered"
    assert bool(collector.spans) == is_up
    assert b"Traceback" not in done.stderr


def test_without_the_extra_the_setting_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "agent.desk.traces", None)
    assert Desk(load_settings()).traces is None
    with pytest.raises(SettingsError, match=r"\[traces\]"):
        desk_for("http://127.0.0.1:1")


def test_a_companys_own_langfuse_gets_its_header_and_the_session_on_every_span(tmp_path, monkeypatch):
    context, root = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", root)  # which requests by itself ignores
    with Collector(tls=context) as collector:
        traced(desk_for(f"{collector.url}/api/public/otel"))
    assert collector.received[0][1]["x-langfuse-ingestion-version"] == "4"
    assert len(collector.spans) > 1 and len({attributes(span)["session.id"] for span in collector.spans}) == 1
