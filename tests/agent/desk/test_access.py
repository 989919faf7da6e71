import json
import threading
from datetime import timedelta
from pathlib import Path

import pytest

from agent.desk import Desk
from agent.desk.access import viewer_from
from agent.desk.limits import RateLimiter
from agent.errors import AccessError, InputError, SettingsError
from agent.handbook.uploads import upload
from agent.records import Run, now
from agent.request import Request, repeat_of
from agent.settings import Settings, load_settings
from agent.store import EvalQuestion
from agent.store.document_store import UPLOADS
from agent.viewer import LOCAL_USER, Viewer
from cli.main import main
from rag.documents import Document
from tests.support.desks import at
from tests.support.model_server import ModelServer
from tests.support.scripted import decision
from tests.support.sign_in import write_secrets

ASKER, COLLEAGUE, HR = Viewer("asker@example.com"), Viewer("colleague@example.com"), Viewer("hr@example.com", True)
SETTINGS = Settings(
    hr_emails="HR@example.com; lead@example.com", hr_groups="People Team", allowed_domains="@example.com"
)
PRIVATE = "Is quetzalcoatlitis covered by sick leave?"


@pytest.fixture
def desk():
    return Desk(load_settings())


def trail(desk):
    return [(entry.who, entry.action, entry.whose) for entry in desk.store.audit.entries(HR)]


def on_disk(home, text):
    return [path.name for path in home.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("claims", "is_hr"),
    [
        ({"email": "Hr@Example.com"}, True),
        ({"email": "a@example.com", "groups": ["Sales", "people team"]}, True),
        ({"email": "a@example.com", "groups": "Sales,People Team"}, True),
        ({"email": "a@example.com", "groups": ["People Team Fans"]}, False),
        ({"email": "thr@example.com"}, False),
    ],
)
def test_hr_is_named_by_email_or_group(claims, is_hr):
    assert viewer_from(claims, SETTINGS) == Viewer(claims["email"].lower(), is_hr)


@pytest.mark.parametrize(
    "claims",
    [{}, {"email": "a@notexample.com"}, {"email": "example.com"}, {"email": "hr@example.com", "email_verified": False}],
)
def test_who_may_not_come_in(claims):
    with pytest.raises(AccessError):
        viewer_from(claims, SETTINGS)


def test_a_limit_written_under_the_auth_section_is_not_ignored():
    write_secrets()
    with Path(".streamlit/secrets.toml").open("a") as file:
        file.write('POLICYDESK_ALLOWED_DOMAINS = "example.com"\n')
    with pytest.raises(SettingsError, match="top of the file"):
        load_settings()


def test_an_employee_reaches_only_their_own_runs(desk):
    store, run, older = desk.store, at(desk, ASKER).ask(Request(PRIVATE)), at(desk).ask(Request("Hello"))
    assert store.get(ASKER, older.id) is None and store.get(HR, older.id)
    assert store.get(COLLEAGUE, run.id) is None
    assert store.conversation(COLLEAGUE, run.conversation_id, owner=ASKER.id) == []
    assert (store.count(COLLEAGUE), list(store.runs(COLLEAGUE)), store.delete(COLLEAGUE, [run.id])) == (0, [], 0)
    assert (store.count(ASKER), store.count(HR)) == (1, 2)
    for viewer in (COLLEAGUE, HR):
        store.rate(viewer, run.id, "down")
    assert store.get(ASKER, run.id).rating is None


def test_what_only_hr_may_do_is_refused_by_the_store(desk):
    store, documents = desk.store, desk.library.store
    for attempt in (
        lambda: documents.add(ASKER, "a.md", b"Text."),
        lambda: documents.remove(ASKER, {"a.md": None}),
        lambda: documents.change_options(ASKER, UPLOADS, {"a.md": {"hr_only": False}}),
        lambda: store.audit.entries(ASKER),
        lambda: store.personal.erase(ASKER, COLLEAGUE.id),
        lambda: store.reviews.eval_questions(ASKER),
    ):
        with pytest.raises(AccessError):
            attempt()


def test_an_hr_only_document_never_reaches_an_employee_in_any_version(desk):
    def add(name, text, **options):
        list(upload(desk.library, HR, Document(name, text.encode()), **options))

    add("leave.md", "# Leave\n\nYou get 12 days of leave.")
    add("bands.md", "# Salary bands\n\nThe salary band of a director is 777,000 baht.", hr_only=True)
    add("bands.md", "# Salary bands\n\nThe salary band of a director is 888,000 baht.")
    question = "What is the salary band of a director?"
    assert "888,000" in at(desk, HR).ask(Request(question)).answer
    for day in (None, now().date() - timedelta(days=30)):
        seen = at(desk, ASKER).ask(Request(question, as_of=day)).model_dump_json()
        assert ",000" not in seen and "bands.md" not in seen
    assert ",000" not in str(at(desk, ASKER).check_draft("A director's salary band is 5 baht."))
    assert [file.name for file in desk.library.shelf(ASKER).files] == ["leave.md"]


def test_the_audit_list_records_other_peoples_runs_and_document_changes(desk):
    store, run = desk.store, at(desk, ASKER).ask(Request(PRIVATE))
    store.get(ASKER, run.id)
    store.get(HR, at(desk).ask(Request("Hello")).id)
    assert trail(desk) == []
    store.get(HR, run.id), store.get(HR, run.id)
    list(store.audit.exporting(HR, store.runs(HR)))
    desk.library.store.add(HR, "a.md", b"Text.")
    assert trail(desk) == [
        (HR.id, "uploaded a document", ""),
        (HR.id, "exported", ASKER.id),
        (HR.id, "opened a run", ASKER.id),
    ]


def test_erased_text_is_gone_from_every_file_while_the_app_runs(desk, home):
    run, kept = at(desk, ASKER).ask(Request(PRIVATE)), at(desk, COLLEAGUE).ask(Request("Hello"))
    desk.store.rate(ASKER, run.id, "down", "quetzalcoatlitis is real")
    at(desk, HR).ask(repeat_of(at(desk, HR).ask(repeat_of(run))))
    desk.store.reviews.save_eval_question(HR, EvalQuestion(PRIVATE, "30 days"))
    assert on_disk(home, "quetzalcoatlitis")
    assert desk.store.personal.erase(HR, ASKER.id) == 1
    assert on_disk(home, "quetzalcoatlitis") == on_disk(home, ASKER.id) == []
    assert [run.id for run in desk.store.runs(HR)] == [kept.id]


def test_a_conversation_that_is_taken_back_leaves_the_journal_too(desk, home):
    run = at(desk, ASKER).ask(Request(PRIVATE))
    desk.store.personal.unsave(COLLEAGUE, run.conversation_id)
    assert on_disk(home, "quetzalcoatlitis")
    desk.store.personal.unsave(ASKER, run.conversation_id)
    assert on_disk(home, "quetzalcoatlitis") == []


def test_the_command_line_exports_and_erases_one_person(desk, capsysbinary):
    at(desk, ASKER).ask(Request(PRIVATE)), at(desk, COLLEAGUE).ask(Request("Hello"))
    assert main(["person", "export", "Asker@example.com"]) == 0
    assert json.loads(capsysbinary.readouterr().out)["question"] == PRIVATE
    assert (main(["person", "erase", ASKER.id]), main(["person", "erase", ASKER.id])) == (0, 2)
    assert desk.store.count(LOCAL_USER) == 1


def test_runs_past_the_retention_period_are_erased(desk, home):
    for question, days in ((PRIVATE, 31), ("Recent", 29)):
        desk.store.add(ASKER, Run(question=question, outcome="answered", started_at=now() - timedelta(days=days)))
    assert [run.question for run in Desk(load_settings(retention_days=30)).store.runs(HR)] == ["Recent"]
    assert on_disk(home, "quetzalcoatlitis") == []


def test_each_person_has_their_own_pace_and_the_command_line_has_none():
    clock = [0.0]
    pace = RateLimiter(lambda: clock[0])
    for viewer in (ASKER, ASKER, COLLEAGUE, LOCAL_USER, LOCAL_USER, LOCAL_USER):
        pace.count(viewer, limit=2)
    clock[0] = 45
    with pytest.raises(InputError, match="in 15 seconds"):
        pace.count(ASKER, limit=2)
    clock[0] = 60
    pace.count(ASKER, limit=2)


def test_runs_wait_in_order_and_a_stopped_one_gives_up_its_place(home):
    release = threading.Event()
    with ModelServer(lambda request: release.wait(60) and decision("not_covered")) as model:
        environ = {"POLICYDESK_HOME": str(home), "POLICYDESK_LOCAL_MODELS": "off", **model.environ()}
        desk = Desk(load_settings(environ, runs_at_once=1), wait=False)
        workers = [at(desk, ASKER).start(Request(f"What is rule {letter}?")) for letter in "ABC"]
        third, second, first = (run.id for run in desk.store.page(ASKER))
        assert [at(desk, ASKER).place_in_queue(run) for run in (first, second, third)] == [0, 1, 2]
        at(desk, ASKER).stop(second)
        workers[1].end.result(60)
        assert at(desk, ASKER).place_in_queue(third) == 1
        release.set()
        workers[2].end.result(60)
    assert [run.outcome for run in desk.store.page(ASKER)] == ["not_covered", "interrupted", "not_covered"]
    assert len(model.requests) == 2


def test_serve_refuses_other_addresses_without_sign_in(capsys):
    assert main(["serve", "--host", "0.0.0.0"]) == 2
    assert "sign-in" in capsys.readouterr().err
