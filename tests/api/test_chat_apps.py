"""Slack's and Teams' own SDKs against stand-ins. Most tests hold for both."""

import json
import os
import socket
import sys
import threading
import time
from contextlib import ExitStack, closing
from datetime import timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from sqlalchemy import select, update
from starlette.testclient import TestClient

from agent.desk import Timer, courier
from agent.errors import SettingsError, StoreError
from agent.records import now
from agent.settings import chat_apps_set, load_settings
from agent.store import PeopleSheet, Person, RunStore
from agent.store.account_store import AccountStore
from agent.store.chat_store import ChatStore
from agent.store.rows import shared_time
from agent.store.tables import chat_table
from agent.viewer import Viewer
from api import chat_apps
from api.app import build_api
from cli.main import main
from tests.support.databases import everything_in, let_pass
from tests.support.desks import at
from tests.support.model_server import ModelServer
from tests.support.scripted import ScriptedModel, answering, decision
from tests.support.waiting import until

for module in ("slack_sdk", "microsoft_teams"):
    pytest.importorskip(module, reason='The chat apps need pip install ".[slack,teams]"')
from tests.support.chat_services import (  # noqa: E402
    LOST,
    OTHER_TENANT,
    PROXIES,
    SlackService,
    TeamsService,
    app_with,
    on_loopback_only,
    point_at,
)

FILES = {
    "leave.md": "# Leave\n\n## Annual leave\n\nEmployees get 15 days of annual leave a year.\n",
    "pay.md": "# Pay bands\n\n## Director salary\n\nA director's salary is 90,000 baht a month.\n",
}
LEAVE, ANSWER = "How many days of annual leave do I get?", "Employees get 15 days of annual leave a year."
ANN, HR = Viewer("ann@example.com"), Viewer("hr@example.com", True)
DONE = "HR can read your questions"
slack_only = pytest.mark.parametrize("service", [SlackService], indirect=True)
teams_only = pytest.mark.parametrize("service", [TeamsService], indirect=True)


@pytest.fixture(autouse=True)
def surroundings(tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    for name, text in FILES.items():
        (tmp_path / "docs" / name).write_text(text, encoding="utf-8")
    monkeypatch.setenv("POLICYDESK_DOCS", str(tmp_path / "docs"))
    monkeypatch.setenv("POLICYDESK_WEB", "off")
    for name in PROXIES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(socket, "getaddrinfo", on_loopback_only(socket.getaddrinfo))


@pytest.fixture(params=[SlackService, TeamsService], ids=["slack", "teams"])
def service(request, tmp_path):
    with closing(request.param(tmp_path)) as service:
        yield service


@pytest.fixture
def desk(service, monkeypatch):
    """The app's own wiring in this process, with short waits. It is in quote mode until a test sets `model`."""
    for name, value in (service.settings | service.environment).items():
        monkeypatch.setenv(name, value)
    point_at(service.environment, monkeypatch.setattr)
    for name in ("ROUND_SECONDS", "STEP_SECONDS", "FIRST_PAUSE"):
        monkeypatch.setattr(courier, name, 0.05)
    monkeypatch.setattr(chat_apps, "_running", running := {})
    ended = threading.Event()

    def timer(name, work, *when, **more):  # the app's own have no end
        return Timer(name, lambda: threading.Event().wait() if ended.is_set() else work(), *when, **more)

    for module in ("agent.desk.courier", "api.slack"):
        monkeypatch.setattr(f"{module}.Timer", timer)
    desk = chat_apps.shared_desk(load_settings())
    desk.model, desk.chat_model = None, lambda settings: desk.model
    service.endpoint = TestClient(build_api(os.environ))
    chat_apps.start_chat_apps(os.environ)
    yield desk
    ended.set()
    if slack := running.get("slack"):
        threading.Thread(target=slack._socket.close, daemon=True).start()  # the SDK takes seconds over it


def settled(desk):
    return until(lambda: not desk.store.database.read(select(chat_table).where(chat_table.c.owed > 0)))


def runs_of(desk, viewer=ANN):
    return list(at(desk, viewer).runs.all())[::-1]


def sent_to_hr(service, desk):
    service.say("ann", LEAVE)
    service.press("ann", service.shown("ann", DONE), "Ask HR")
    service.press("ann", service.shown("ann", "HR will see"), "Send to HR")
    service.shown("ann", "Sent to HR")
    return at(desk, HR).inbox.page("open")[0]


def test_a_question_is_answered_with_its_source_followed_up_and_rated(service, desk):
    service.say("ann", LEAVE)
    service.say("ann", "Is it paid & carried over?")
    service.say("bob", LEAVE)
    service.shown("ann", DONE, 2), service.shown("bob", DONE)
    answer, _ = service.to("ann")
    assert ANSWER in answer.text and "[1] Leave > Annual leave (leave.md)" in answer.text
    first, second = runs_of(desk)
    assert second.question == "Is it paid & carried over?" and second.conversation_id == first.conversation_id
    assert runs_of(desk, Viewer("bob@example.com"))[0].conversation_id != first.conversation_id

    service.press("bob", answer, "Helpful")
    service.shown("bob", "no such run")
    service.press("ann", answer, "Not helpful")
    service.shown("ann", "rating is saved")
    assert [run.rating for run in runs_of(desk)] == ["down", None]

    desk.store.database.write(update(chat_table).values(received_at=shared_time(ago=timedelta(hours=2))))
    service.say("ann", LEAVE)
    service.shown("ann", DONE, 3)
    assert runs_of(desk)[-1].conversation_id != first.conversation_id


def test_steps_show_while_the_model_works(service, desk):
    seen = threading.Event()
    search = decision("search_context", "annual leave", "I will look with search_context.")
    desk.model = ScriptedModel(search, lambda _: seen.wait(60) and answering(f"{ANSWER} [1]"))
    service.say("ann", LEAVE)
    message = service.shown("ann", "Observation: ")
    assert "Thought: I will look with “Search the handbook”." in message.text and not message.buttons
    seen.set()
    assert service.shown("ann", DONE) is message and ANSWER in message.text


def test_hr_gets_only_what_is_sent_and_each_reply_comes_once(service, desk):
    service.say("ann", "What is a director paid?")
    service.say("ann", LEAVE)
    service.press("ann", service.shown("ann", DONE, 2), "Ask HR")
    preview, inbox = service.shown("ann", "HR will see"), at(desk, HR).inbox
    assert "director" in preview.text and not inbox.count("open")
    service.press("ann", preview, "Send with the earlier questions", "I joined in May.")
    service.shown("ann", "Sent to HR")
    [item] = inbox.page("open")
    assert (item.owner, item.question, item.note, len(item.earlier)) == (ANN.id, LEAVE, "I joined in May.", 1)
    for words in ("You have ten.", "And two more."):
        inbox.reply(item.id, words)
        assert LEAVE in service.shown("ann", words).text
    settled(desk)
    assert sum("Reply from HR" in each.text for each in service.to("ann")) == 2


def test_someone_in_hr_has_an_employees_rights(service, desk, monkeypatch):
    monkeypatch.setenv("POLICYDESK_HR_EMAILS", ANN.id)
    service.say("ann", "What is a director's salary?")
    assert "90,000" in service.shown("ann", DONE).text
    documents = at(desk).documents
    documents.change(shelf := documents.shelf(), shelf.file("pay.md"), hr_only=True)
    service.say("ann", "What is a director's salary?")
    assert "90,000" not in str(service.shown("ann", DONE, 2).versions)


def test_each_person_gets_their_own_record(service, desk):
    days = {"ann": "7.5", "bob": "12.5"}
    fields = {name: {"Leave left": left, "Grade": "Senior"} for name, left in days.items()}
    rows = [Person(f"{name}@example.com", fields[name], "", now().date()) for name in days]
    desk.store.people.replace(HR, rows, PeopleSheet(), "imported")
    for name in days:
        service.say(name, "How much leave left do I have?")
        assert [left for left in days.values() if left in service.shown(name, DONE).text] == [days[name]]
    service.say("bob", "How much leave left do I have?", in_channel=True)
    answer = service.shown("bob", DONE, 2)
    assert "Leave left: 12.5" in answer.text and "Senior" not in str(answer.versions)
    assert len(service.messages) == len(service.to("ann") + service.to("bob"))


OUTSIDERS = {
    "slack": [
        ({"is_restricted": True}, "own staff"),
        ({"is_ultra_restricted": True}, "own staff"),
        ({"team_id": "T2"}, "own staff"),
        ({"team_id": "T2", "enterprise_user": {"enterprise_id": "E2"}}, "own staff"),
        ({"is_email_confirmed": False}, "not verified"),
        ({"profile": {}}, "no email address"),
        ({"profile": {"email": "x@example.org"}}, "may not use"),
    ],
    "teams": [
        ({"userRole": "guest"}, "own staff"),
        ({"userPrincipalName": "x_example.org#EXT#@example.onmicrosoft.com"}, "own staff"),
        ({"tenantId": OTHER_TENANT}, "own staff"),
        ({"email": None}, "no email address"),
        ({"email": "x@example.org"}, "may not use"),
    ],
}


def test_guests_and_other_organisations_are_refused(service, desk, monkeypatch):
    monkeypatch.setenv("POLICYDESK_ALLOWED_DOMAINS", "example.com")
    for number, (account, refusal) in enumerate(OUTSIDERS[service.name]):
        service.people[f"x{number}"] = account
        service.say(f"x{number}", LEAVE)
        service.shown(f"x{number}", refusal)
    settled(desk)
    assert not runs_of(desk, HR) and LEAVE not in str(everything_in(desk.store.database))


def test_hrs_reply_does_not_go_to_someone_who_has_become_a_guest(service, desk):
    item = sent_to_hr(service, desk)
    service.people["ann"] = OUTSIDERS[service.name][0][0]
    at(desk, HR).inbox.reply(item.id, "You have ten.")
    settled(desk)
    assert "Sent to HR" in service.messages[-1].text


def test_a_mention_is_answered_in_private(service, desk):
    service.say("ann", LEAVE, in_channel=True)
    assert f"You asked: {LEAVE}" in service.shown("ann", DONE).text
    assert service.messages == service.to("ann") and runs_of(desk)[0].question == LEAVE


def test_a_repeated_event_is_answered_once_even_by_two_processes(service, desk):
    running = chat_apps.chat_apps(os.environ)[service.name]
    courier.Courier(running, desk, load_settings)
    service.send(event := service.say("ann", LEAVE))
    press = service.press("ann", service.shown("ann", DONE), "Helpful")
    service.send(event), service.send(press)
    settled(desk)
    assert len(runs_of(desk)) == 1 and len(service.messages) == 2


@pytest.mark.parametrize("fault", [429, 503, LOST], ids=["rate limit", "outage", "lost reply"])
def test_a_fault_at_any_call_loses_no_answer_and_doubles_none(service, desk, fault):
    service.faults = {kind: [fault] for kind in ("identify", "post", "edit")}
    service.say("ann", LEAVE)
    service.shown("ann", DONE), settled(desk)
    assert sum(DONE in each.text for each in service.messages) == len(runs_of(desk)) == 1
    assert not any(service.faults.values())
    calls = zip(service.calls, service.calls[1:], strict=False)
    assert all(later - at >= 0.99 for (_, status, at), (_, _, later) in calls if status == 429)

    at(desk, ANN).inbox.send(run_id := runs_of(desk)[0].id)
    service.faults = {"post": [429, 503]}
    at(desk, HR).inbox.reply(run_id, "You have ten.")
    service.shown("ann", "You have ten.")


def test_an_answer_is_posted_anew_if_its_steps_were_deleted(service, desk):
    gone = threading.Event()
    desk.model = ScriptedModel(lambda _: gone.wait(60) and answering("", "not_covered"))
    service.say("ann", LEAVE)
    service.messages.remove(service.shown("ann", "Looking"))
    gone.set()
    service.shown("ann", DONE)


def test_a_refused_question_and_a_failed_one_say_so(service, desk, monkeypatch):
    monkeypatch.setenv("POLICYDESK_QUESTIONS_A_MINUTE", "2")
    desk.model = ScriptedModel(StoreError("/srv/private is unreadable"))
    for question, reply in ("leave " * 800, "too long"), (LEAVE, "went wrong"), (LEAVE, "2 a minute"):
        service.say("ann", question)
        assert "/srv" not in service.shown("ann", reply).text


def test_text_stays_text_and_a_long_answer_comes_whole(service, desk):
    lively = "<!channel> @channel <@U1> <at>Everyone</at> https://example.org/x {{DATE(2027-01-01T00:00:00Z)}}"
    lines = [f"Rule {n}: ลาได้ {lively}" for n in range(70)]
    item = sent_to_hr(service, desk)
    at(desk, HR).inbox.reply(item.id, "\n".join(lines))
    service.shown("ann", lines[-1])
    pages = [each for each in service.messages if "Reply from HR" in each.text]
    assert len(pages) > 1 and [line for page in pages for line in page.text.split("\n") if "Rule" in line] == lines
    for payload in (page.payload for page in pages):
        if service.name == "slack":
            [block] = payload["blocks"]
            assert {part["type"] for element in block["elements"] for part in element["elements"]} == {"text"}
            assert (payload["text"], payload["unfurl_links"], payload["unfurl_media"]) == (
                "Reply from HR",
                False,
                False,
            )
        else:
            card = payload["attachments"][0]["content"]
            assert {block["type"] for block in card["body"]} == {"RichTextBlock"} and "{{DATE" not in json.dumps(card)
            assert not (payload.get("text") or payload.get("entities"))


@pytest.mark.parametrize("how", ["erased", "expired"])
def test_what_is_kept_of_a_chat_is_exported_and_goes_with_the_person(service, desk, how):
    sent_to_hr(service, desk), settled(desk)
    service.faults = {"identify": [503] * 1000}
    service.say("ann", "A question that still waits")
    exported = "".join(at(desk, ANN).runs.export_person(ANN.id, "json"))
    assert "A question that still waits" in exported and service.chat_with("ann") in exported
    if how == "erased":
        at(desk, HR).runs.erase(ANN.id)
    else:
        desk.store.personal.erase_before(now() + timedelta(seconds=1))
    assert not everything_in(desk.store.database)["chat_events"]


def test_runs_from_a_chat_are_still_theirs_after_a_first_sign_in(service, desk):
    item = sent_to_hr(service, desk)
    AccountStore(desk.store.database).bind(ANN.id, "https://id.example.com", "1")
    at(desk, HR).inbox.reply(item.id, "You have ten.")
    service.shown("ann", "You have ten.")
    assert len(runs_of(desk)) == 1 and at(desk, HR).runs.people().count(ANN.id) == 1
    assert not [person for person in at(desk, HR).runs.people() if "until" in person]


@pytest.mark.parametrize("how", ["left", "a new chat account", "released"])
def test_a_leavers_chat_does_not_pass_to_the_next_holder_of_the_address(service, desk, how):
    item, accounts = sent_to_hr(service, desk), AccountStore(desk.store.database)
    if how == "released":
        accounts.release(HR, accounts.holder(ANN.id), same_person=False)
    else:
        service.people["ann"] = OUTSIDERS[service.name][0][0]
    if how == "a new chat account":
        service.people["new"] = {"email": ANN.id, "profile": {"email": ANN.id}}
        service.say("new", "What is a director paid?")
        service.shown("new", DONE)
    accounts.bind(ANN.id, "https://id.example.com", "2")
    at(desk, HR).inbox.reply(item.id, "You have ten.")
    settled(desk)
    assert LEAVE not in [run.question for run in runs_of(desk)]
    assert not any("You have ten." in each.text for each in service.messages)


@slack_only
def test_slack_threads_are_conversations_and_other_events_are_let_pass(service, desk):
    service.people["ann"] = {"team_id": "T2", "enterprise_user": {"enterprise_id": "E1"}}
    for other in {"subtype": "message_changed"}, {"bot_id": "B1"}, {"channel_type": "channel"}:
        service.say("ann", "Not for the bot", **other)
    service.say("ann", LEAVE)
    answer = service.shown("ann", DONE)
    event = service.saying("ann", "", thread_ts=answer.id)
    event["event"]["text"] = "Is <http://a.example|a.example> &lt;ok&gt; for <@U2>?"
    service.send(event)
    service.say("ann", LEAVE, thread_ts="1.0")
    assert [service.shown("ann", DONE, n).thread for n in (2, 3)] == [answer.id, "1.0"]
    first, second, third = runs_of(desk)
    assert first.conversation_id == second.conversation_id != third.conversation_id
    assert second.question == "Is a.example <ok> for @someone?"


@slack_only
def test_slack_is_connected_again_and_an_event_is_acknowledged_only_once_it_is_saved(service, desk, monkeypatch):
    lost = until(lambda: service.connections[:])[0]
    lost.close()
    until(lambda: service.connections and lost not in service.connections)
    with monkeypatch.context() as patch:
        patch.setattr(ChatStore, "add", _failing)
        envelope = service.send(event := service.saying("ann", LEAVE), waits=False)
        service.send(service.saying("ann", "", subtype="message_changed"))
    assert envelope not in service.acknowledged
    service.send(event)
    service.shown("ann", ANSWER)


def _failing(*_):
    raise StoreError("The disk is full.")


@teams_only
def test_teams_takes_only_what_microsoft_signed_for_this_app(service, desk, monkeypatch):
    monkeypatch.setenv("DANGEROUSLY_ALLOW_UNAUTHENTICATED_REQUESTS", "true")
    activity, elsewhere = service.saying("ann", LEAVE), f"{service.url}/elsewhere"
    tokens = ["", "nonsense", service.token(rsa.generate_private_key(65537, 2048)), service.token(aud=OTHER_TENANT)]
    tokens += [service.token(iss=elsewhere), service.token(exp=time.time() - 600), service.token(serviceurl=None)]
    assert {service.post(activity, token) for token in tokens} == {401}
    assert {service.post(activity | {"serviceUrl": url}, service.token()) for url in (elsewhere, "")} == {401}
    assert service.post(activity | {"from": None}, service.token()) == 400
    for ignored in {"channelId": "webchat"}, {"type": "conversationUpdate"}:
        service.send(activity | ignored)
    assert not everything_in(desk.store.database)["chat_events"]

    activity["conversation"]["tenantId"] = OTHER_TENANT
    service.send(activity)
    service.shown("ann", "own staff")


@teams_only
def test_a_wrong_secret_is_named_in_the_log_and_the_question_waits(service, desk, caplog):
    right, service.secret = service.secret, "another"
    service.say("ann", LEAVE)
    until(lambda: "POLICYDESK_TEAMS_SECRET" in caplog.text)
    assert right not in caplog.text and LEAVE not in caplog.text
    assert [row.text for row in desk.store.database.read(select(chat_table).where(chat_table.c.owed > 0))] == [LEAVE]


def test_the_real_app_is_killed_while_it_answers_and_loses_nothing(tmp_path):
    killed = threading.Event()
    with ExitStack() as stack:
        services = [stack.enter_context(closing(kind(tmp_path))) for kind in (SlackService, TeamsService)]
        model = stack.enter_context(ModelServer(lambda _: killed.wait(120) and answering(f"{ANSWER} [1]")))
        app = stack.enter_context(
            app_with(*services, POLICYDESK_MODEL="openai:stand-in", POLICYDESK_BASE_URL=model.openai_url)
        )
        for service in services:
            service.say("ann", LEAVE)
            service.shown("ann", "Observation")
        app.kill()
        killed.set()
        store = stack.enter_context(closing(RunStore(load_settings().store_url)))
        let_pass(store, 60)
        store.database.write(update(chat_table).values(due_at=shared_time()))
        app.start()
        for service in services:
            assert ANSWER in service.shown("ann", DONE).text and len(service.messages) == 1
        assert "Traceback" not in app.log() and LEAVE not in app.log()


def test_each_is_off_until_it_is_set_and_says_what_it_lacks(service, monkeypatch, capsys):
    assert chat_apps_set(load_settings()) == []
    assert TestClient(build_api(os.environ)).post("/api/messages", json={}).status_code == 404
    *given, last = service.settings
    with pytest.raises(SettingsError, match=f"also needs {last}"):
        chat_apps_set(load_settings({name: service.settings[name] for name in given}))
    with pytest.raises(SettingsError, match=given[0]) as refusal:
        load_settings({given[0]: "pasted-in-the-wrong-place"})
    assert "pasted" not in str(refusal.value)
    for name, value in service.settings.items():
        monkeypatch.setenv(name, value)
    for module in ("slack_sdk", "microsoft_teams"):
        monkeypatch.setitem(sys.modules, module, None)
    assert main(["serve", "--no-browser"]) == 2 and f'pip install ".[{service.name}]"' in capsys.readouterr().err
