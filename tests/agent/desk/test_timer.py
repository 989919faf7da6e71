import threading

from agent.desk.timer import Timer
from agent.errors import StoreUnavailable
from tests.support.waiting import until


def test_work_is_tried_until_it_succeeds_and_then_no_more(caplog):
    tries = []

    def connect():
        tries.append(threading.current_thread())
        if len(tries) < 3:
            raise StoreUnavailable("The server is away.")

    Timer("Connecting", connect, 0.01, until_done=True)
    until(lambda: tries and not tries[0].is_alive())
    assert len(tries) == 3
    assert caplog.text.count("Connecting failed, and will be tried again: The server is away.") == 2
