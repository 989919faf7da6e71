import json
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from agent.errors import AccessError
from agent.insights.use import Accuracy
from agent.records import PlanTask, Run, now
from agent.store.tables import spot_check_table
from agent.viewer import LOCAL_USER, Viewer
from tests.support.desks import at
from tests.support.insights import LEAVE, desk_on

ASKER = Viewer("asker@example.com")


@pytest.fixture
def desk(database_url, monkeypatch):
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", database_url)
    return desk_on(leave_md=LEAVE)


def answered(desk, number=1, **fields):
    runs = [Run(**{"question": f"Question {n}?", "outcome": "answered"} | fields) for n in range(number)]
    for run in runs:
        desk.store.add(ASKER, run)
    return runs


def test_ten_are_drawn_from_all_over_the_week_and_stay_the_same(desk):
    runs = [answered(desk, id=f"{n * 37 % 100:02}", started_at=now() - timedelta(hours=n))[0] for n in range(100)]
    waiting = at(desk).insights.weekly_sample().waiting
    assert [run.id for run in waiting] == sorted(run.id for run in runs)[:10]
    at(desk).insights.spot_check(waiting[0], "right")
    assert at(desk).insights.weekly_sample().waiting == waiting[1:]


@pytest.mark.parametrize(
    "fields",
    [
        {"concern": "harassment"},
        {"web_barred": True},
        {"plan": [PlanTask(task="Leave")]},
        {"repeats": "another"},
        {"outcome": "not_covered"},
        {"started_at": now() - timedelta(8)},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_what_is_never_drawn(desk, fields):
    answered(desk, **fields)
    (plain,) = answered(desk)
    assert [run.id for run in at(desk).insights.weekly_sample().waiting] == [plain.id]


def test_a_week_takes_ten_verdicts_and_the_next_takes_ten_more(desk):
    answered(desk, 25)
    insights = at(desk).insights
    assert [(each.kind, each.count) for each in at(desk).week().to_do] == [("weekly_check", 10)]
    for verdict in ["unsure", *["right"] * 8, "wrong", "wrong"]:
        insights.spot_check(insights.weekly_sample().waiting[0], verdict)
    week = at(desk).week()
    assert [(each.kind, each.count) for each in week.to_do] == [("rated_down", 2)]
    assert week.to_json()["accuracy"] == [{"model": "quotes", "right": 8, "marked": 10, "low": 0.49, "high": 0.943}]
    assert "quotes: 8 of 10, likely 49% to 94%" in week.text(with_questions=False)

    marked = insights.weekly_sample().marked
    desk.store.database.write(update(spot_check_table).values(marked_at=now().replace(tzinfo=None) - timedelta(7)))
    following = insights.weekly_sample()
    assert (following.done, len(following.waiting)) == (0, 10)
    assert not marked.keys() & {run.id for run in following.waiting}


def test_each_model_has_its_own_share_and_hrs_answers_are_no_models(desk):
    insights = at(desk).insights
    for fields, verdict in [
        ({"model": "gemini"}, "right"),
        ({"model": "gemini"}, "wrong"),
        ({"model": "gemini", "approved": "an id"}, "right"),
        ({"model": "openai"}, "unsure"),
        ({"started_at": now() - timedelta(100)}, "wrong"),
    ]:
        insights.spot_check(answered(desk, **fields)[0], verdict)
    assert insights.recent_accuracy() == [Accuracy("gemini", 1, 2), Accuracy("approved", 1, 1)]
    assert insights.accuracy(None)[-1] == Accuracy("quotes", 0, 1)


@pytest.mark.parametrize(
    ("right", "marked", "interval"), [(10, 10, (0.7225, 1)), (81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))]
)
def test_the_margin_is_wilsons(right, marked, interval):
    assert Accuracy("", right, marked).interval == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize("way", ["erased", "expired", "deleted"])
def test_a_mark_is_exported_with_its_asker_and_goes_with_its_run(desk, way):
    (run,), hr = answered(desk), at(desk)
    hr.insights.spot_check(run, "wrong")
    _, kept = json.loads(next(iter(hr.runs.export_person(ASKER.id, "json"))))["also_kept"]
    assert (kept["kind"], kept["run_id"], kept["verdict"]) == ("checked answer", run.id, "wrong")
    if way == "erased":
        desk.store.personal.erase(LOCAL_USER, ASKER.id)
    elif way == "expired":
        desk.store.personal.erase_before(now())
    else:
        at(desk, ASKER).runs.delete([run.id])
    hr.insights.spot_check(run, "right")  # from a tab that was open
    assert desk.store.database.read(select(spot_check_table)) == []


def test_employees_cannot_mark(desk):
    with pytest.raises(AccessError):
        desk.store.spot_checks.mark(ASKER, answered(desk)[0], "right")
