import threading
from types import SimpleNamespace

from agent.insights.background import Background
from rag.progress import Progress


def test_a_task_pauses_for_a_page_unless_the_page_asks_for_it():
    background, go = Background(), threading.Event()

    def work(report):
        go.wait(30)
        report(Progress("Half way."))
        return "done"

    other, wanted = background.start("other", 1, work), background.start("wanted", 1, work)
    with background.giving_way():
        go.set()
        assert background.start("wanted", 1, work) is wanted and wanted.get(wait=True) == "done"
        assert other.running
    assert other.get(wait=True) == "done"


def test_threads_take_short_turns_until_the_last_task_ends(monkeypatch):
    turns = [0.005]
    python = SimpleNamespace(setswitchinterval=turns.append)
    monkeypatch.setattr("agent.insights.background.sys", python)
    background = Background()

    def outlast_another(report):
        background.start("inner", 1, bool).get(wait=True)
        return turns[-1]

    assert background.start("outer", 1, outlast_another).get(wait=True) < 0.001
    assert turns[-1] == 0.005
