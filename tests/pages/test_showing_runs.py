import re

import pytest

from agent.desk import Desk
from agent.desk.tour import STOPS
from agent.records import Message, ModelCall, PlanTask, Run, Source, Step
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from tests.support.desks import at
from tests.support.model_server import ModelServer, search_then_answer
from tests.support.pages import button, open_app, rerun_while, shown
from tests.support.scripted import decision
from tests.support.web_server import WebServer
from ui.frame import HISTORY_PAGE, TOUR_PAGE
from ui.history import comparison
from ui.replay import as_it_stood, caption, diagram, moments
from ui.run.details import spending
from ui.run.standalone import standalone_html

LEAVE = "How many days of annual leave do I get?"
MARKUP = "<img src=x> {input}"


@pytest.fixture
def desk():
    return Desk(load_settings())


def step(action="search_context", **fields):
    return Step(**{"thought": "Why", "action": action, "input": "leave", **fields})


def call(ms, tokens):
    return ModelCall(messages=[Message(role="system", content="EXACT MESSAGE")], ms=ms, input_tokens=tokens)


ODD_RUNS = {
    "failed": Run(question=MARKUP, outcome="failed", error=MARKUP),
    "stopped": Run(question="?", outcome="interrupted", steps=[step(status="acting", input=MARKUP)]),
    "imported": Run(question="?", model="unknown", outcome="answered", answer="Yes", steps=[step(MARKUP, thought="")]),
    "unreadable": Run(question="?", outcome="failed", error="No", steps=[step("", status="mistake", summary=MARKUP)]),
    "stopped plan": Run(
        question="?",
        mode="plan",
        outcome="interrupted",
        plan=[PlanTask(task=MARKUP, status="interrupted"), PlanTask(task="Pay")],
        steps=[step("make_plan", kind="plan", input=f"{MARKUP}\nPay"), step(task=0, status="acting")],
    ),
}


@pytest.mark.parametrize("run", ODD_RUNS.values(), ids=ODD_RUNS)
def test_any_run_replays_to_its_end_and_its_text_stays_text(desk, run):
    desk.store.add(LOCAL_USER, run)
    app = open_app(HISTORY_PAGE, run=run.id, view="replay")
    for moment in moments(run)[1:]:
        button(app, "Forward").click().run()
        assert not app.exception and caption(run, moment) in shown(app)
        assert not any("<img" in element.proto.body for element in app.get("html"))
    assert button(app, "Forward").disabled
    assert "<img" not in standalone_html(run) + comparison(run, ODD_RUNS["failed"])


def test_a_moment_holds_nothing_from_later(desk):
    run = at(desk).ask(Request(LEAVE))
    _, thought, acted, observed, *later, end = (as_it_stood(run, moment) for moment in moments(run))
    assert (thought.steps[0].input, acted.steps[0].input) == ("", run.steps[0].input)
    assert "15 days" not in acted.model_dump_json() and "15 days" in observed.model_dump_json()
    assert [then.answer for then in later] == [""] * len(later) and end == run


def test_a_task_shows_only_once_the_plan_has_it():
    run = Run(
        question="?",
        outcome="answered",
        plan=[
            PlanTask(task=task, status=status)
            for task, status in zip("ABC", ("answered", "dropped", "answered"), strict=True)
        ],
        steps=[
            step("make_plan", kind="plan", input="A\nB"),
            step(task=0),
            step("change_plan", kind="plan", input="C"),
            step(task=2),
        ],
    )
    plans = [" ".join(f"{task.task}:{task.status}" for task in as_it_stood(run, at).plan) for at in moments(run)]
    assert list(dict.fromkeys(plans)) == [
        "",
        "A:pending B:pending",
        "A:running B:pending",
        "A:answered B:dropped C:pending",
        "A:answered B:dropped C:running",
        "A:answered B:dropped C:answered",
    ]


def test_the_diagram_shows_the_path_taken():
    run = Run(question="?", outcome="not_covered", steps=[step(), step("not_covered")])
    drawn = diagram(run)
    assert re.findall(r"pd-arc pd-(\w+) pd-taken", drawn) == ["again", "skip"]
    assert re.findall(r"pd-node pd-lit[^>]*>(\w+)", drawn) == ["Answer"]
    assert re.findall(r'pd-node "[^>]*>(\w+)', drawn) == ["Check"]


def test_time_and_tokens_are_shared_out_by_kind_of_work():
    steps = [
        step("make_plan", kind="plan", ms=10, calls=[call(9, 1)]),
        step(ms=100, calls=[call(70, 20)]),
        step("final_answer", ms=50, calls=[call(50, 300)]),
        step("check_claims", kind="check", ms=30, calls=[call(20, 4000)]),
    ]
    spent = spending(Run(question="?", steps=steps, broken_calls=[call(5, 7)], ms=200))
    assert {name: (part.ms, part.tokens) for name, part in spent.items()} == {
        "Planning": (10, 1),
        "Thinking": (125, 327),
        "Tools": (30, 0),
        "Checking": (30, 4000),
        "Saving and other": (5, 0),
    }


def test_the_file_for_sharing_holds_nothing_private_and_leads_nowhere():
    source = Source(n=1, file="leave.md", text="15 days", cited=True, document_id="abc")
    steps = [step(calls=[call(1, 1)])]
    run = Run(
        question="?",
        owner="OWNER",
        comment="COMMENT",
        outcome="answered",
        answer="15 [1]",
        steps=steps,
        sources=[source],
    )
    page = standalone_html(run)
    assert not re.search(r"OWNER|COMMENT|EXACT MESSAGE|<script|src=|url\(|@import", page)
    assert re.findall(r'href="([^"]*)"', page) == [f"#source-{run.id}-1"]


def test_asking_gemini_again_about_own_documents_shows_the_notice_first(monkeypatch, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "leave.md").write_text("# Annual leave\n\nYou get 15 days of annual leave.")
    monkeypatch.setenv("POLICYDESK_DOCS", str(tmp_path / "docs"))
    run = at(Desk(load_settings())).ask(Request(LEAVE))
    with ModelServer(search_then_answer("You get 15 days [1].")) as model:
        for name, value in model.environ("gemini").items():
            monkeypatch.setenv(name, value)
        app = button(open_app(HISTORY_PAGE, run=run.id), "Ask again").click().run()
    assert "will be sent to Google" in shown(app) and button(app, "Send to Gemini")
    assert model.requests == []


def run_stop(app, name):
    app.session_state["stop"] = [stop.name for stop in STOPS].index(name)
    return wait(button(app.run(), "Run it live").click().run())


def wait(app):
    return rerun_while(app, lambda: "Stop" in [button.label for button in app.button])


def test_the_tour_saves_nothing_and_searches_the_web_only_when_asked(desk):
    with WebServer() as web:
        app = open_app(TOUR_PAGE)
        for stop in STOPS:
            words = shown(run_stop(app, stop.name))
            assert ("The answer is given" in words) == (stop.name in ("Direct answer", "Second look", "Calculation"))
            assert ("Caught" in words) == (stop.shows is None)
            assert "another way" not in words and "Open the original" not in words
        run_stop(app, "Not covered")
        assert web.queries == []
        wait(button(app, "Search the web").click().run())
    assert len(web.queries) == 1
    assert desk.store.count(LOCAL_USER) == 0


def test_with_no_model_the_tour_plays_a_recording_and_says_so(desk):
    app = open_app(TOUR_PAGE)
    button(app, "Play a recording of a chat model").click().run()
    assert "This is a recording" in shown(app) and "A question arrives" in shown(app)
    assert "This is a recording" not in shown(run_stop(app, "Direct answer"))


def test_the_tour_says_when_a_model_went_another_way(monkeypatch):
    with ModelServer(search_then_answer("Performance reviews take place every 6 months [1].")) as model:
        for name, value in model.environ("gemini").items():
            monkeypatch.setenv(name, value)
        app = run_stop(open_app(TOUR_PAGE), "Calculation")
    assert "another way" in shown(app) and "used the calculator" not in shown(app)


def test_a_chat_model_cannot_choose_the_web_on_the_tour(monkeypatch):
    with (
        WebServer() as web,
        ModelServer(decision("web_search", "pets"), decision("not_covered", "Not there.")) as model,
    ):
        for name, value in model.environ().items():
            monkeypatch.setenv(name, value)
        app = run_stop(open_app(TOUR_PAGE), "Not covered")
    assert web.queries == [] and not button(app, "Search the web").disabled


def test_a_pinned_run_becomes_the_tour(desk):
    run = at(desk).ask(Request("Can I smoke?"))
    app = open_app(HISTORY_PAGE, run=run.id)
    app.session_state[f"more-{run.id}"] = True
    button(app.run(), "Pin to the tour").click()
    app.session_state[f"more-{run.id}"] = True  # AppTest does not keep a menu open
    app.run()
    app = open_app(TOUR_PAGE)
    assert "Can I smoke?" in shown(app)
    assert "Can I smoke?" not in shown(button(app, "Unpin").click().run())


@pytest.mark.parametrize(("summary", "nothing"), [("Worded in any way.", True), ("", False)])
def test_an_empty_search_is_told_from_an_imported_one_by_the_record(summary, nothing):
    run = Run(question=LEAVE, outcome="not_covered", steps=[step(summary=summary, observation="Some text")])
    assert (caption(run, moments(run)[3]) == "The search finds nothing.") is nothing
