import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer, Streamed, search_then_answer
from tests.support.servers import ROOT

LEAVE = "How many days of annual leave do I get?"
SALARY = "What is a director's salary?"


def ask(program, question=LEAVE, **more):
    reply = program.post("/ask", json={"question": question, **more})
    assert reply.is_success, reply.text
    return reply.json()


def events(program, run):
    with program.stream("GET", f"/runs/{run['id']}/events") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        for line in stream.iter_lines():
            field, _, value = line.partition(": ")
            if field == "event":
                kind = value
            elif field == "data":
                yield kind, json.loads(value)


def test_a_question_gets_a_run_that_can_be_read_again(site):
    program = site.program()
    run = ask(program)
    assert (run["outcome"], run["steps"][0]["action"]) == ("answered", "search_context")
    assert "15 days" in run["answer"]
    assert program.get(f"/runs/{run['id']}").json() == run == site.hr.runs.get(run["id"]).to_json()


def test_a_conversation_keeps_its_office_day_and_mode(site):
    program = site.program()
    first = ask(program, conversation_id="thread-1", as_of="2025-03-01")
    report = ask(program, "Annual leave", conversation_id="thread-1", mode="plan")
    ask(program)
    assert str(site.hr.runs.get(first["id"]).as_of) == "2025-03-01"
    assert report["plan"]
    listed = program.get("/runs", params={"conversation_id": "thread-1", "limit": 1}).json()
    assert (listed["total"], [run["id"] for run in listed["runs"]]) == (2, [report["id"]])
    assert "Mars" in program.post("/ask", json={"question": LEAVE, "office": "Mars"}).json()["detail"]


@pytest.mark.parametrize("token", [None, "pd_made-up"])
@pytest.mark.parametrize("route", ["POST /ask", "GET /runs", "GET /openapi.json", "GET /nowhere"])
def test_nothing_opens_without_a_valid_token(site, token, route):
    reply = site.holding(token).request(*route.split())
    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")


def test_a_token_is_stored_hashed_and_ends_when_revoked(site):
    token = site.hr.tokens.create("intranet", "employee")
    program = site.holding(token)
    ask(program)
    assert not any(token.encode() in file.read_bytes() for file in site.hr.settings.home.glob("runs.db*"))
    site.hr.tokens.revoke("Intranet")
    assert program.get("/runs").status_code == 401


def test_a_run_is_hidden_from_other_employees_and_hr_reading_it_is_audited(site):
    run, other, hr = ask(site.program()), site.program(), site.program("hr", "reader")
    path = f"/runs/{run['id']}"
    replies = [other.get(path), other.get(f"{path}/events"), other.post(f"{path}/stop")]
    replies += [other.put(f"{path}/rating", json={"rating": "up"}), other.post(f"{path}/send-to-hr", json={})]
    assert [reply.status_code for reply in replies] == [404] * 5
    assert other.get("/runs").json() == {"total": 0, "runs": []}
    assert hr.get(path).json()["question"] == LEAVE
    assert hr.put(f"{path}/rating", json={"rating": "up"}).status_code == 403
    assert "token:reader" in str(site.hr.runs.audit_entries(0, 50))


@pytest.mark.parametrize(("role", "sees"), [("employee", False), ("hr", True)])
def test_an_hr_only_file_is_for_hr_tokens(site, role, sees):
    program = site.program(role)
    assert ("90,000" in json.dumps(ask(program, SALARY))) == sees
    assert ("90,000" in program.post("/search", json={"query": SALARY}).text) == sees
    assert ("90,000" in program.post("/check", json={"text": "A director's salary is 80,000 baht."}).text) == sees


def test_a_past_run_loses_a_file_that_has_become_hr_only_and_been_renamed(site_with):
    site = site_with()
    program, documents = site.program(), site.hr.documents
    run = ask(program)
    documents.change(shelf := documents.shelf(), shelf.file("leave.md"), hr_only=True)
    (site.hr.settings.docs / "leave.md").rename(site.hr.settings.docs / "time-off.md")
    (site.hr.settings.docs / "gym.md").write_text("# Gym\n\nThe gym opens at 7.")
    documents.release(shelf := documents.shelf(), shelf.held, hr_only=False)
    path = f"/runs/{run['id']}"
    replies = [program.get(path), program.get(f"{path}/events"), program.post(f"{path}/stop")]
    replies += [program.put(f"{path}/rating", json={"rating": "up"}), program.post(f"{path}/send-to-hr", json={})]
    replies += [program.post("/search", json={"query": LEAVE}), program.post("/ask", json={"question": LEAVE})]
    assert "15 days" in run["answer"] and replies[0].json()["withheld"]
    assert [(each.status_code, "15 days" in each.text) for each in replies] == [(200, False)] * 7


def test_a_draft_is_checked(site):
    checked = site.program().post("/check", json={"text": "Employees get 25 days of annual leave a year."}).json()
    assert checked["verdict"] == "unsupported" and "25" in checked["claims"][0]["reason"]
    assert "15 days" in checked["quote"] and (checked["corrected"], checked["skipped"]) == ("", [])


def test_a_run_is_rated_sent_to_hr_and_replied_to(site):
    program = site.program()
    path = f"/runs/{ask(program, 'Is parking free?')['id']}"
    assert program.put(f"{path}/rating", json={"rating": "down", "comment": "no use"}).json()["rating"] == "down"
    item = program.post(f"{path}/send-to-hr", json={"note": "I drive on Fridays"}).json()
    assert (item["status"], item["note"]) == ("open", "I drive on Fridays")
    site.hr.inbox.reply(item["id"], "Yes, on level 2.")
    assert [reply["text"] for reply in program.get(path).json()["replies"]] == ["Yes, on level 2."]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{}", 422, "question: Field required"),
        ('{"question": "  "}', 400, "question"),
        ('{"question": "leave", "ofice": "Bangkok"}', 422, "ofice"),
        ('{"question": "leave", "as_of": "1/3/2026"}', 422, "as_of"),
        ('{"question": "leave", "mode": "fast"}', 422, "mode"),
        (json.dumps({"question": "leave " * 1000}), 400, "4,000"),
        ("question=leave", 400, "JSON"),
        (b'{"question": "cong\xe9"}', 400, "body"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_is_refused_with_its_cause_and_not_saved(site, body, status, cause):
    program = site.program()
    reply = program.post("/ask", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == status
    assert cause in reply.json()["detail"]
    assert program.get("/runs").json()["total"] == 0


def test_an_oversized_body_is_refused_before_it_is_sent(site):
    connection = HTTPConnection("127.0.0.1", site.server.port, timeout=30)
    headers = {"Authorization": site.program().headers["Authorization"], "Content-Type": "application/json"}
    connection.request("POST", "/api/v1/ask", headers=headers | {"Content-Length": str(10**9)})
    reply = connection.getresponse()
    assert reply.status == 413
    assert "128 KB" in json.load(reply)["detail"]
    connection.close()


def test_so_is_one_that_does_not_say_its_length(site):
    reply = site.program().post(
        "/ask", content=iter([b" " * 100_000] * 2), headers={"Content-Type": "application/json"}
    )
    assert reply.status_code == 413
    assert "128 KB" in reply.json()["detail"]


def test_too_many_questions_are_told_when_to_come_back(site_with):
    site = site_with(POLICYDESK_QUESTIONS_A_MINUTE=2)
    program = site.program()
    replies = [program.post("/ask", json={"question": LEAVE}) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 0 < int(replies[2].headers["retry-after"]) <= 60
    ask(site.program())


def test_runs_queue_and_can_be_followed_and_stopped(site_with):
    go_on, answer = threading.Event(), search_then_answer("Employees get 15 days of annual leave a year [1].")
    with ModelServer(lambda request: Streamed([go_on, answer(request)])) as model:
        program = site_with(**model.environ(), POLICYDESK_RUNS_AT_ONCE=1).program()
        first, second, third = (ask(program, wait=False) for _ in range(3))
        assert next(events(program, third)) == ("queue", {"place": 2})
        assert program.post(f"/runs/{second['id']}/stop").json()["outcome"] == "interrupted"
        following = events(program, first)
        assert next(following)[1]["action"] == "search_context"
        go_on.set()
        *steps, (last, run) = following
        assert (last, run["outcome"], steps[-1][1]["n"]) == ("end", "answered", len(run["steps"]))


def test_nothing_goes_to_gemini_before_hr_agrees(site_with):
    with ModelServer() as model:
        site = site_with(**model.environ("gemini"))
        assert "15 days" in ask(site.program())["answer"]
        refused = site.program("hr").post("/ask", json={"question": LEAVE})
        assert refused.is_client_error
        assert "Google" in refused.json()["detail"]
        assert model.requests == []


def test_there_is_a_description_and_no_page(site):
    program = site.program()
    assert "/api/v1/ask" in program.get("/openapi.json").json()["paths"]
    assert {program.get(f"{site.server.url}/api/{page}").status_code for page in ("docs", "v1/docs", "redoc")} == {404}


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="curl or sh is not on the PATH")
def test_the_manuals_example(site):
    example = re.search(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "POLICYDESK_HOME": str(site.hr.settings.home)}
    command = ["sh", "-ec", example.replace("http://127.0.0.1:8501", site.server.url)]
    assert "15 days" in json.loads(subprocess.check_output(command, env=environment))["answer"]


@pytest.mark.parametrize("role", ["employee", "hr"])
def test_generated_requests_find_no_fault(site, role, tmp_path):
    program = site.program(role)
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.run_id" = "{ask(program)["id"]}"\n')
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json", "--seed=7"]
    command += [
        "--max-examples=15",
        "--phases=coverage,fuzzing",
        "--checks=not_a_server_error,response_schema_conformance",
    ]
    command += ["--header", f"Authorization: {program.headers['Authorization']}"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert program.get("/runs").json()["total"] > 1
    assert "Traceback" not in site.server.log()


def test_an_employees_token_does_not_inherit_from_an_hr_token_of_its_name(site):
    run = ask(site.program("hr", "bot"), SALARY)
    site.hr.tokens.revoke("bot")
    assert site.program("employee", "bot").get(f"/runs/{run['id']}").status_code == 404
