"""What a release stored keeps opening. Each test works on a copy of a home that a release made."""

import csv
import html
import io
import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from agent import ReActAgent
from agent.desk import Desk, token_holder
from agent.desk.access import SignIn
from agent.errors import AccessError, SignInEnded
from agent.insights.exports import FORMATS, as_reply, export_runs, read_log, report_docx, report_markdown
from agent.settings import load_settings
from agent.store import RunStore
from agent.store.document_store import DocumentStore
from cli.main import main
from tests.released.later_reading import TOKENS, claims_of, read_whole_home
from tests.released.reading import EMPLOYEE, HR, LOCAL, printed
from tests.support.desks import at
from tests.support.model_server import ModelServer
from tests.support.pages import open_app, shown
from tests.support.scripted import decision
from ui.frame import HISTORY_PAGE
from ui.replay import as_it_stood, caption, diagram, moments
from ui.run.standalone import standalone_html

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/home.json"))


def only(name):
    """For a test of what just one of the homes holds."""
    return pytest.mark.parametrize("release", [name], indirect=True)


@pytest.fixture(params=RELEASES)
def release(request):
    return HERE / request.param


@pytest.fixture
def recorded(release):
    return json.loads((release / "home.json").read_text("utf-8"))


@pytest.fixture
def server(monkeypatch):
    """Stands in for Gemini, which a home with a saved key would ask if its choice of quote mode were lost."""
    with ModelServer(decision("not_covered", "The handbook does not say.")) as server:
        monkeypatch.setenv("POLICYDESK_BASE_URL", server.gemini_url)
        yield server


@pytest.fixture
def released_url(release, home, database_url, server, monkeypatch):
    shutil.copytree(release / "home", home)
    if database_url.startswith("postgresql"):
        monkeypatch.setenv("POLICYDESK_DATABASE_URL", database_url)
        assert main(["copy-to-postgres", str(home)]) == 0
        (home / "runs.db").unlink()
    return database_url


@pytest.fixture
def runs(released_url, recorded):
    with closing(RunStore(released_url)) as store:
        runs = list(store.runs(LOCAL))
    assert len(runs) == len(recorded["runs"])
    return runs


def losses(then, now, path="home"):
    """Where a recorded value is gone or differs. A field that was added since is no loss."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from losses(value, now[key], f"{path}.{key}") if key in now else [f"{path}.{key} is gone"]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from losses(*pair, f"{path}[{index}]")
    elif then != now:
        yield f"{path} was {then!r} and is {now!r}"


def cited(run):
    return [source for source in run["sources"] if source["cited"] and source["standing"] == "in_force"]


def test_only_an_added_field_is_no_loss():
    then = {"runs": [{"rating": None, "steps": [1]}]}
    assert not list(losses(then, {"runs": [{"rating": None, "steps": [1], "approved": None}]}))
    for run in ({"steps": [1]}, {"rating": "up", "steps": [1]}, {"rating": None, "steps": []}, None):
        assert len(list(losses(then, {"runs": [run]}))) == 1


def test_everything_is_found(released_url, recorded):
    assert list(losses(recorded, read_whole_home(released_url))) == []


def test_every_stored_field_of_every_run_reads_back(release, runs):
    """From the release's own rows, so that it does not rest on what its reading showed."""
    with closing(sqlite3.connect(shutil.copy(release / "home" / "runs.db", "as-stored.db"))) as database:
        stored = {run_id: json.loads(record) for run_id, record in database.execute("SELECT * FROM run_records")}
    for record in stored.values():
        record.pop("replies", None)  # which the inbox holds
        if record["outcome"] == "running":  # it was stopped or killed, which is said on reading
            del record["outcome"], record["error"]
    read = {run.id: json.loads(json.dumps(run.model_dump(), default=lambda day: day.isoformat())) for run in runs}
    assert list(losses(stored, read)) == []


def test_every_run_draws(runs, recorded):
    app = open_app(HISTORY_PAGE)
    for run, then in zip(runs, recorded["runs"], strict=True):
        app.query_params["run"] = run.id
        assert not app.run().exception and not app.error, run.question
        said = [then["answer"] or then["error"], then["draft"]]
        said += [reply["text"] for reply in then.get("replies", [])]
        said += [offer["answer"] for offer in then.get("offers", [])]
        for page in (shown(app), html.unescape(standalone_html(run))):
            assert missing_from(page, then["question"], *said) == [], run.question
        for moment in moments(run):
            assert caption(run, moment) and diagram(as_it_stood(run, moment))


def missing_from(page, *texts):
    """Word by word, as citations and Markdown are drawn in their own way."""
    return [word for word in re.findall(r"\w+", re.sub(r"\[\d+\]", " ", " ".join(texts))) if word not in page]


def test_every_run_exports(runs, recorded):
    exported = {format: "".join(export_runs(runs, format)) for format in FORMATS}
    as_json = list(map(json.loads, exported["json"].splitlines()))
    as_csv = list(csv.DictReader(io.StringIO(exported["csv"].removeprefix("\ufeff"), newline="")))
    as_logs = [dict(run) for run in read_log(exported["md"].encode(), "runs.md")]
    said = [{name: run[name] for name in ("id", "question", "outcome", "answer")} for run in recorded["runs"]]
    assert list(losses([said] * 3, [as_json, as_csv, as_logs])) == []
    for run in runs:
        assert bool(as_reply(run)) == bool(run.answer)
        if run.plan:
            assert not missing_from(report_markdown(run).decode(), run.answer) and report_docx(run)


@only("caa5a2e")
def test_sign_ins_stay_bound_and_signed_out(released_url):
    desk = Desk(load_settings())

    def admit(claims):
        return SignIn(desk, claims, desk.settings, datetime.now(UTC)).admit()

    assert admit(claims_of(EMPLOYEE.id)) == EMPLOYEE
    with pytest.raises(SignInEnded, match="signed out"):
        admit(claims_of(EMPLOYEE.id, "signed out"))
    with pytest.raises(AccessError, match="another account"):
        admit(claims_of(EMPLOYEE.id) | {"sub": "someone else"})


@only("caa5a2e")
def test_a_token_keeps_its_runs_and_gets_a_year(released_url):
    desk = Desk(load_settings())
    owners = [token_holder(desk, f"pd_{TOKENS[name]}").id for name in ("intranet", "payroll")]
    assert owners == ["token:intranet", "token:payroll (hr)"]
    assert {(token.expires_at - datetime.now(UTC)).days for token in at(desk).tokens.all()} == {364}


@only("caa5a2e")
def test_an_offered_answer_learns_its_documents(release, home):
    shutil.copytree(release / "home", home)
    with closing(sqlite3.connect(home / "runs.db")) as database, database:  # the one offered there has no clause
        records = [json.loads(record) for (record,) in database.execute("SELECT record FROM approved_answers")]
        clause = next(record["clauses"][0] for record in records if record["clauses"])
        change = "UPDATE approved_answers SET record = json_set(record, '$.clauses', json(?))"
        database.execute(change, [json.dumps([clause])])
    [offer] = [offer for run in at(Desk(load_settings())).runs.all() for offer in run.offers]
    assert [file for file, _ in offer.rests_on] == [clause["file"]]


@only("caa5a2e")
def test_an_approved_answer_keeps_its_standing_and_its_place(released_url):
    approved = at(Desk(load_settings()), HR).approved
    listed = approved.listed()
    assert [each.state for each in listed] == ["withheld", "in_use", "in_use", "in_use"]
    for each in listed[1:]:  # the stored digest of its question, office and dates is still today's
        assert approved.approve(each.answer.model_copy(update={"id": "new"})).answer.id == each.answer.id


@only("42bcc01")
def test_the_uploads_answer_by_their_versions_dates_and_labels(released_url, server):
    for question, day, file, fact in [
        ("How many days of annual leave do I get?", "2023-12-31", "leave.md", "12 days"),
        ("How many days of annual leave do I get?", "2024-01-01", "leave.md", "15 days"),
        ("What is the mileage rate?", "2024-06-02", "travel.txt", "40 cents"),
        ("What is the mileage rate?", "2024-06-03", "travel-2024.md", "55 cents"),
        ("What is the gym subsidy?", "2023-12-31", "gym.md", "$25"),
        ("ค่าเครื่องแบบปีละเท่าไร", "2024-01-01", "สวัสดิการ.md", "2,000"),
    ]:
        [run] = printed("ask", question, "--as-of", day, "--json")
        [source] = cited(run)
        assert (run["outcome"], source["file"]) == ("answered", file)
        assert fact in source["text"] and fact in run["answer"]
        assert source["label"] == ("Bangkok" if file == "สวัสดิการ.md" else "")

    for question, day in [
        ("What is the mileage rate?", "2022-06-30"),  # before HR's date for the file
        ("What is the gym subsidy?", "2024-01-01"),  # after HR's date for the section
        ("How long does a sabbatical last?", "2024-01-01"),  # left out of search
    ]:
        [run] = printed("ask", question, "--as-of", day, "--json")
        assert (run["outcome"], cited(run)) == ("not_covered", [])
    assert not server.requests


@only("42bcc01")
def test_an_hr_only_upload_answers_hr_alone(released_url):
    question = "What is the severance budget?"

    def answers_the_employee():
        """A gap is tried again as the one who asked it."""
        return next(gap["closed"] for gap in printed("runs", "gaps", "--json") if question in gap["questions"])

    assert "$90,000" in ReActAgent().run(question).answer
    assert not answers_the_employee()
    with closing(RunStore(released_url)) as store:
        DocumentStore(store.database).change_options(HR, "uploads", {"severance.md": {"hr_only": False}})
    assert answers_the_employee()


def test_the_dismissed_conflict_stays_dismissed(released_url):
    session = at(Desk(load_settings()), HR)
    found = session.insights.find_conflicts(session.documents.shelf()).require(lambda progress: None)
    assert session.insights.dismissed() == {each.key for each in found if "home" in each.first_quote} != set()


@only("42bcc01")
def test_new_runs_join_the_old(released_url):
    with closing(RunStore(released_url)) as store:
        earlier = next(run for run in store.runs(LOCAL) if run.question == "do we have PET insurance")
        follow_up = ReActAgent().run("What is the meal allowance?", follows=earlier)
        assert store.conversation(LOCAL, earlier.conversation_id) == [earlier, follow_up]
        ReActAgent().run("Do we have pet insurance?")
        assert store.insights.gap_questions(LOCAL)[0].count == 3


@pytest.mark.parametrize(
    ("provider", "header", "key"),
    [("gemini", "x-goog-api-key", "AQ.saved-gemini-key"), ("openai", "authorization", "Bearer saved-server-key")],
)
def test_the_saved_settings_hold(release, home, server, monkeypatch, capsys, provider, header, key):
    shutil.copytree(release / "home", home)
    for name in ("POLICYDESK_MODEL", "POLICYDESK_BASE_URL"):
        monkeypatch.setenv(name, server.environ(provider)[name])
    printed("ask", "Do we have pet insurance?", "--json")
    assert server.requests[0].headers[header] == key
    rules = server.requests[0].messages[0][1]
    assert "search_context" in rules and "web_search" not in rules
    assert "Google" not in capsys.readouterr().err  # its notice has been read
    saved, kept = (json.loads((folder / "settings.json").read_text("utf-8")) for folder in (release / "home", home))
    assert list(losses(saved, kept)) == []
