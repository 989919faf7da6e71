import threading
from functools import partial

from rag.models.turns import URGENT, Turns, holding
from tests.support.waiting import until


def test_the_oldest_ticket_goes_first_and_each_knows_its_place():
    turns, order = Turns(1), []

    def call(ticket):
        with holding(ticket), turns.take():
            order.append(ticket)

    threads = {ticket: threading.Thread(target=call, args=[ticket]) for ticket in (7, 3, URGENT, 5)}
    with turns.take():
        for ticket, thread in threads.items():
            thread.start()
            until(partial(turns.place, ticket))
        assert [turns.place(ticket) for ticket in (URGENT, 3, 5, 7, 9)] == [1, 2, 3, 4, 0]
    for thread in threads.values():
        thread.join()
    assert order == [URGENT, 3, 5, 7]
