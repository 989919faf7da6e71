import pytest

from agent.records import Run
from agent.viewer import LOCAL_USER, Viewer


@pytest.fixture
def store(store):
    for name in "abc":
        store.add(LOCAL_USER, Run(id=name, question=name, outcome="answered"))
    return store


def test_pins_keep_their_order_and_go_with_their_run(store):
    for name in "cabc":
        store.pins.add(LOCAL_USER, name)
    assert [run.id for run in store.pins.runs(LOCAL_USER)] == ["c", "a", "b"]
    store.pins.remove(LOCAL_USER, "a")
    store.delete(LOCAL_USER, ["c"])
    assert [store.pins.has(LOCAL_USER, name) for name in "abc"] == [False, True, False]


def test_pins_are_each_viewers_own(store):
    other = Viewer("other")
    store.pins.add(LOCAL_USER, "a")
    store.pins.add(other, "a")
    assert not store.pins.has(other, "a") and store.pins.runs(other) == []
    store.pins.remove(other, "a")
    assert store.pins.has(LOCAL_USER, "a")
