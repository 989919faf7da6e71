import threading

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
