from datetime import timedelta

import pytest
from sqlalchemy import insert

from agent.records import Run, now
from agent.store import rows
from agent.store.tables import eval_table, run_table
from agent.viewer import Viewer

ASKER, HR = Viewer("asker@example.com"), Viewer("hr@example.com", True)


def saved(store, viewer, question="Leave?", **fields):
    run = Run(question=question, outcome="answered", **fields)
    store.add(viewer, run)
    return run


def test_erasing_follows_a_long_chain_of_copies_and_takes_many_test_questions(store):
    runs = [Run(question=f"Question {n}?") for n in range(450)]
    copies = [Run(question=run.question, repeats=run.id) for run in runs]
    for _ in range(1100):
        copies.append(Run(question=runs[-1].question, repeats=copies[-1].id))
    added_at = rows.stored_time(now())
    listed = [
        {"id": run.id, "added_at": added_at, "question": run.question, "folded": run.question.lower(), "expected": ""}
        for run in runs
    ]
    with store.database.transaction() as connection:
        for viewer, theirs in ((ASKER, runs), (HR, copies)):
            connection.execute(insert(run_table), [rows.new_columns(run, viewer.id) for run in theirs])
        connection.execute(insert(eval_table), listed)
    saved(store, HR)
    assert store.personal.erase(HR, ASKER.id) == 450
    assert (store.count(HR), store.reviews.eval_questions(HR)) == (1, [])


def test_erasing_takes_a_spelt_out_follow_up_off_the_test_list_but_not_what_hr_listed_first(store):
    store.reviews.save_eval_question(HR, "How long is sick leave?", "30 days")
    saved(store, ASKER, "How long is sick leave?", started_at=now() + timedelta(seconds=1))
    first = saved(store, ASKER, "Sick leave?", started_at=now() - timedelta(seconds=1))
    saved(store, ASKER, "Is it paid?", conversation_id=first.conversation_id)
    store.reviews.save_eval_question(HR, "Is sick leave paid?", "yes")
    store.personal.erase(ASKER, ASKER.id)
    assert [each.question for each in store.reviews.eval_questions(HR)] == ["How long is sick leave?"]


@pytest.mark.parametrize("how", ["deleted", "expired", "unsaved"])
def test_a_copy_that_hr_made_does_not_outlive_its_run(store, how):
    run = saved(store, ASKER, started_at=now() - timedelta(days=9))
    own, _ = saved(store, ASKER, repeats=run.id), saved(store, HR, repeats=run.id)
    if how == "deleted":
        assert store.delete(ASKER, [run.id]) == 1
    elif how == "expired":
        assert store.personal.erase_before(now() - timedelta(days=5)) == 1
    else:
        store.personal.unsave(ASKER, run.conversation_id)
    assert [each.id for each in store.page(HR)] == ([] if how == "unsaved" else [own.id])
