from datetime import timedelta

import pytest
from sqlalchemy import insert, select

from agent.errors import AccessError, InputError
from agent.records import Match, Message, ModelCall, Run, Source, Step, now
from agent.store import ApprovedAnswer, EvalQuestion, PeopleSheet, Person, rows
from agent.store.account_store import AccountStore, Holder
from agent.store.chat_store import ChatEvent, ChatStore
from agent.store.inbox_store import Mail
from agent.store.personal import PLACES
from agent.store.tables import eval_table, metadata, run_table
from agent.viewer import Viewer
from tests.support.databases import everything_in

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
    added_at = now()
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
    store.reviews.save_eval_question(HR, EvalQuestion("How long is sick leave?", "30 days"))
    saved(store, ASKER, "How long is sick leave?", started_at=now() + timedelta(seconds=1))
    first = saved(store, ASKER, "Sick leave?", started_at=now() - timedelta(seconds=1))
    saved(store, ASKER, "Is it paid?", conversation_id=first.conversation_id)
    store.reviews.save_eval_question(HR, EvalQuestion("Is sick leave paid?", "yes"))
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


def trail(store):
    return [(entry.who, entry.action, entry.whose) for entry in store.audit.entries(HR)]


def leave_a_test_question(store):
    run = saved(store, ASKER, "Is narcolepsy a sick day?")
    store.reviews.save_eval_question(
        HR, EvalQuestion(run.question, "yes"), from_run=saved(store, HR, repeats=run.id).id
    )
    [listed] = store.reviews.eval_questions(HR)
    store.reviews.save_eval_question(HR, EvalQuestion("Is my narcolepsy a sick day?", "no", id=listed.id))
    store.delete(ASKER, [run.id])


def leave_a_retyped_test_question(store):
    run = saved(store, ASKER, "Is narcolepsy a sick day?")
    store.reviews.save_eval_question(HR, EvalQuestion(run.question.lower(), "yes"))
    store.personal.unsave(ASKER, run.conversation_id)


def leave_a_look(store):
    store.delete(ASKER, [store.get(HR, saved(store, ASKER).id).id])


def leave_a_pin(store):
    store.pins.add(Viewer(ASKER.id, is_hr=True), saved(store, HR).id)


def leave_an_action(store):
    store.audit.exported_list(Viewer(ASKER.id, is_hr=True), "gaps")


@pytest.mark.parametrize(
    ("leave", "kind"),
    [
        (leave_a_test_question, "test question"),
        (leave_a_retyped_test_question, "test question"),
        (leave_a_look, "audited use"),
        (leave_a_pin, "pin"),
        (leave_an_action, "audited action"),
    ],
)
def test_someone_with_no_runs_is_listed_exported_and_erased(store, leave, kind):
    leave(store)
    assert ASKER.id in store.personal.people(HR)
    assert store.personal.kept(ASKER, ASKER.id) == {kind: 1}
    [exported] = store.personal.besides_runs(ASKER, ASKER.id)
    assert exported["kind"] == kind and HR.id not in str(exported)
    store.personal.erase(HR, ASKER.id), store.personal.erase(HR, ASKER.id)
    assert not any(text in str(everything_in(store.database)) for text in (ASKER.id, "narcolepsy"))
    assert [action for _, action, _ in trail(store)].count("erased") == 1
    assert set(store.personal.people(HR)) == {HR.id}


def test_reviews_are_exported_and_only_to_the_person_or_hr(store):
    store.reviews.mark(HR, saved(store, ASKER, rating="down").id, "missing_policy")
    assert [row["cause"] for row in store.personal.besides_runs(HR, ASKER.id)] == ["missing_policy"]
    assert trail(store) == [(HR.id, "exported", ASKER.id)]
    for read in (store.personal.kept, store.personal.besides_runs):
        with pytest.raises(AccessError):
            read(Viewer("colleague@example.com"), ASKER.id)


def test_every_table_that_holds_an_address_is_a_listed_place(store):
    for leave in (leave_a_test_question, leave_a_look, leave_a_pin, leave_an_action):
        leave(store)
    saved(store, ASKER)
    AccountStore(store.database).bind(ASKER.id, "https://id.example.com", "1")
    AccountStore(store.database).remember_office(ASKER, "Leeds")
    store.people.replace(HR, [Person(ASKER.id, {"Hours": "20"}, "", now().date())], PeopleSheet(), "imported")
    store.outbox.add([Mail(ASKER.id, "HR has replied", "A link.")])
    ChatStore(store.database).add(event := ChatEvent("Slack", "U1", "D1/1.0", "ask", "Leave?"))
    ChatStore(store.database).save(event, owner=ASKER.id)
    store.approved.save(Viewer(ASKER.id, is_hr=True), ApprovedAnswer(question="When?", answer="Soon."))
    store.approved.save(HR, ApprovedAnswer(question="Leave?", answer="Gladly."))
    columns = [column for table in metadata.sorted_tables for column in table.c]
    holding = {str(column) for column in columns if ASKER.id in str(store.database.read(select(column)))}
    assert holding == {str(place.address) for place in PLACES}


def test_erasing_oneself_is_audited_once_and_covers_no_trail(store):
    saved(store, HR), store.get(HR, saved(store, ASKER).id)
    for viewer in (HR, HR, ASKER, ASKER):
        store.personal.erase(viewer, viewer.id)
    gone = "(erased)"
    assert trail(store) == [(gone, "erased", gone), (HR.id, "erased", gone), (HR.id, "opened a run", gone)]


def test_a_test_question_that_has_gone_is_not_brought_back(store):
    run = saved(store, ASKER)
    store.reviews.save_eval_question(HR, EvalQuestion(run.question, ""), from_run=run.id)
    [listed] = store.reviews.eval_questions(HR)
    store.personal.erase(HR, ASKER.id)
    for question, from_run in ((listed, ""), (EvalQuestion(run.question, "15 days"), run.id)):
        with pytest.raises(InputError, match="meanwhile"):
            store.reviews.save_eval_question(HR, question, from_run)


@pytest.mark.parametrize(
    ("question", "word"), [("Is leave for narcolepsy paid?", "narcolepsy"), ("ลาไปผ่าตัดได้ไหม", "ผ่าตัด")]
)
def test_only_the_copy_goes_and_later_turns_keep_none_of_its_words(store, question, word):
    before = saved(store, ASKER, "I live in Timbuktu. What is my allowance?")
    run = saved(store, ASKER, question, conversation_id=before.conversation_id)
    copy = saved(store, HR, question, repeats=run.id)
    saved(store, HR, question, conversation_id=copy.conversation_id, mode="plan")
    calls = [ModelCall(messages=[Message(role="user", content=question)], reply=f"On {word}")]
    fields = {
        "model": "openai:any",
        "answer": f"Interns get 1 day of leave for {word} in Timbuktu [1].",
        "steps": [Step(thought=f"They asked: {question}", action="search_context", input=word, calls=calls)],
        "sources": [Source(n=1, text="Interns get 1 day of leave.", cited=True)],
    }
    own = saved(store, HR, "And for interns?", conversation_id=copy.conversation_id, **fields)
    again = saved(store, HR, own.question, repeats=own.id, **fields)
    store.delete(ASKER, [run.id])
    assert {each.id for each in store.page(HR)} == {before.id, own.id, again.id}
    assert word not in str(everything_in(store.database))
    assert store.get(HR, own.id).answer == "Interns get 1 day of leave for […] in […] [1]."


def test_a_later_turn_loses_the_sources_that_were_carried_over_and_the_models_thinking(store):
    first = saved(store, ASKER, "Is leave for narcolepsy paid?")
    carried, found = Source(n=1, text="Leave for narcolepsy is paid."), Source(n=2, text="Payday is the 25th.")
    step = Step(thought="Payday.", thinking="Earlier: narcolepsy.", action="search_context", input="payday")
    step.matches = [Match(n=2)]
    fields = {"model": "openai:any", "steps": [step], "sources": [carried, found]}
    later = saved(store, ASKER, "When is payday?", conversation_id=first.conversation_id, **fields)
    store.delete(ASKER, [first.id])
    assert "narcolepsy" not in str(everything_in(store.database))
    assert store.get(ASKER, later.id).sources == [found]


def test_runs_are_given_back_though_both_names_have_the_same_pin_office_and_approved_question(store):
    accounts, earlier = AccountStore(store.database), Viewer(f"{ASKER.id} (until 2026-03-01)")
    both, own = saved(store, ASKER, "Is parking free?"), saved(store, earlier, "Is parking free?")
    store.approved.save(HR, ApprovedAnswer(question=both.question, answer="Yes."))
    for viewer, office, pins in ((earlier, "Oslo", (both, own)), (ASKER, "Lyon", (both,))):
        accounts.remember_office(viewer, office)
        for run in pins:
            store.pins.add(Viewer(viewer.id, is_hr=True), run.id)
    accounts.give_back(HR, Holder(earlier.id))
    assert store.personal.kept(HR, earlier.id) == {} and accounts.office(ASKER) == "Lyon"
    kept = store.personal.kept(HR, ASKER.id)
    assert (kept["run"], kept["pin"], kept["approved question"]) == (2, 2, 1)
