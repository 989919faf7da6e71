import os
import threading
from datetime import date

import pytest

from agent.desk import Desk, Memory, open_session
from agent.errors import InputError
from agent.request import Request, repeat_of
from agent.settings import load_settings
from agent.store import EvalQuestion, database
from agent.viewer import LOCAL_USER, Viewer
from tests.support.desks import ScriptableDesk, at
from tests.support.insights import desk_on
from tests.support.model_server import ModelServer
from tests.support.scripted import ScriptedModel, decision

ASKER, HR = Viewer("asker@example.com"), Viewer("hr@example.com", True)
PRIVATE = "Do I get sick leave for narcolepsy?"


def on_disk(home, text):
    return [path.name for path in home.glob("runs.db*") if text.encode() in path.read_bytes()]


@pytest.mark.parametrize("quick_to_rewrite", [database.QUICK_TO_REWRITE, 0])
@pytest.mark.parametrize("chat", [False, True])
def test_a_deleted_question_leaves_the_disk_and_the_turns_after_it(home, monkeypatch, chat, quick_to_rewrite):
    monkeypatch.setattr(database, "QUICK_TO_REWRITE", quick_to_rewrite)
    desk = ScriptableDesk()
    if chat:
        desk.model = ScriptedModel(decision("not_covered", "Nothing on narcolepsy.", thought="Narcolepsy, then."))
    run = at(desk, ASKER).ask(Request(PRIVATE))
    later = [
        at(desk, viewer).ask(Request("And for part-timers?", first.conversation_id))
        for viewer, first in ((HR, at(desk, HR).ask(repeat_of(run))), (ASKER, run))
    ]
    assert all("narcolepsy" in each.model_dump_json() for each in later)
    at(desk, ASKER).runs.delete([run.id])
    assert on_disk(home, "arcolepsy") == []
    assert {each.id for each in desk.store.runs(HR)} == {each.id for each in later}
    assert not at(desk, ASKER).runs.rate(run.id, "up") and at(desk, ASKER).runs.rate(later[1].id, "up")


def test_runs_under_way_and_in_the_queue_end_unsaved(home):
    release, memory = threading.Event(), Memory()
    with ModelServer(lambda request: release.wait(60) and decision("not_covered", "It is not covered.")) as model:
        desk = Desk(load_settings({**os.environ, **model.environ()}, runs_at_once=1), wait=False)
        workers = [at(desk, ASKER).start(Request(PRIVATE, "chat")) for _ in range(2)]
        at(desk, ASKER).runs.unsave("chat", memory)
        release.set()
        assert [worker.end.result(60).outcome for worker in workers] == ["not_covered"] * 2
    assert [run.outcome for run in memory.runs(ASKER)] == ["not_covered"] * 2
    assert on_disk(home, "narcolepsy") == on_disk(home, ASKER.id) == []
    assert [entry.action for entry in desk.store.audit.entries(HR)] == ["deleted a conversation"]


def test_only_the_key_or_server_that_was_named_is_forgotten():
    desk, url = Desk(load_settings()), "http://127.0.0.1:1/v1"
    at(desk).save_settings(gemini_key="AQ.the-newer-key", server_url=url, server_model="small")

    def today():
        return open_session(desk, LOCAL_USER, load_settings())

    for forget, named in (("forget_gemini_key", "AQ.the-newer-key"), ("forget_server", url)):
        with pytest.raises(InputError, match="meanwhile"):
            getattr(today(), forget)("an older one")
        getattr(today(), forget)(named)
        with pytest.raises(InputError, match="meanwhile"):
            getattr(today(), forget)(named)
    assert not (load_settings().gemini_key or load_settings().server_model)
    assert desk.store.audit.count(HR) == 2


def grades(session):
    return [mark.grade for mark in session.insights.run_test_list().require(lambda progress: None).values()]


def test_an_earlier_rule_is_not_the_answer_unless_the_question_has_its_day():
    rule = "# Training\n\nEffective 1 January 2020\n\n## Study leave\n\nEmployees receive 4 days of study leave a year."
    session = at(desk_on(training_md=rule, change_md="Effective 1 January 2023\n\nStudy leave is 9 days a year."))
    question = "How many days of study leave do I get?"
    assert all(days in session.ask(Request(question)).answer for days in ("4 days", "9 days"))
    for expected, day in (("4 days", None), ("4 days", date(2021, 5, 1)), ("9 days", date(2021, 6, 1))):
        session.insights.save_to_test_list(EvalQuestion(question, expected, as_of=day))
    assert grades(session) == ["wrong", "right", "wrong"]


def test_a_listed_question_is_asked_for_its_office():
    rule = "# Meals\n\nThe meal allowance is {} euros a day."
    session = at(desk_on(north_md=rule.format(11), south_md=rule.format(27)))
    shelf = session.documents.shelf()
    for file in shelf.files:
        session.documents.change(shelf, file, label=file.name.removesuffix(".md"))
    for label in ("north", "south"):
        session.insights.save_to_test_list(EvalQuestion("What is the meal allowance?", "27 euros", label=label))
    assert grades(session) == ["wrong", "right"]
