import pytest

from agent.desk import Desk, Memory
from agent.desk.tour import STOPS
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from tests.support.desks import at
from tests.support.handbooks import handbook_in
from tests.support.models import real_models


@pytest.mark.parametrize("models", ["off", "small"])
def test_each_stop_shows_what_it_promises_from_the_sample_and_off_the_record(tmp_path, models):
    if models == "small":
        real_models()
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "rules.md").write_text("# Annual leave\n\nFull-time employees get 25 days of annual leave.")
    own = Desk(load_settings(docs=tmp_path / "own", local_models=models))
    session = at(own).on_the_sample(Memory())
    for stop in STOPS:
        if stop.shows is None:
            checked = session.check_draft(stop.text)
            assert [claim.failed for claim in checked.claims] == [True, False]
            assert "15 days" in checked.claims[0].quote
        else:
            run = session.ask(stop.request())
            assert stop.shows(run), stop.name
            assert all(source.kind == "handbook" and source.file != "rules.md" for source in run.sources)
    assert own.store.count(LOCAL_USER) == 0
    assert [file.name for file in own.library.shelf(LOCAL_USER).files] == ["rules.md"]


@pytest.mark.parametrize("stop", [stop for stop in STOPS if stop.shows], ids=lambda stop: stop.name)
def test_each_recording_shows_a_model_doing_what_its_stop_promises(stop):
    run = stop.recording()
    assert stop.shows(run) and any(step.by == "model" for step in run.steps)
    sample = {line for passage in handbook_in().passages for line in passage.text.split("\n")}
    assert {line for source in run.sources for line in source.text.split("\n")} <= sample
