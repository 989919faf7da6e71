"""A document that becomes HR-only leaves all that an employee can read."""

import pytest

from agent.desk.visibility import ANSWER_WITHHELD
from agent.errors import InputError
from agent.request import Request
from agent.store import ApprovedAnswer, RunFilter
from agent.viewer import Viewer
from rag.documents import Document
from tests.support.desks import ScriptableDesk, at
from tests.support.scripted import ScriptedModel, answering, decision, verdicts

ANN, HR = Viewer("ann@example.com"), Viewer("hr@example.com", True)
BONUS = "A retention bonus is 71,500 baht."
TRAVEL = "A travel bonus is 300 baht."


@pytest.fixture
def desk(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "secret.md").write_text(f"# Zanzibar\n\n## Retention bonus\n\n{BONUS}")
    (docs / "open.md").write_text(f"# Travel bonus\n\n{TRAVEL}")
    return ScriptableDesk(docs=docs)


def mark(desk, **options):
    documents = at(desk, HR).documents
    shelf = documents.shelf()
    documents.change(shelf, shelf.file("secret.md"), **options)


def everything(session, run):
    runs = session.runs
    read = [runs.get(run.id), runs.for_export(run.id), *runs.all()]
    read += [*runs.conversation(run.conversation_id), *runs.latest(run.conversation_id, 9)]
    exports = [runs.export(RunFilter(), format) for format in ("md", "json", "csv")]
    exports.append(runs.export_person(ANN.id, "json"))
    return "".join([*(each.model_dump_json() for each in read), *map("".join, exports)])


def leaks(text):
    return [word for word in ("71,500", "Zanzibar", "secret.md") if word in text]


def test_a_quoted_answer_is_withheld_until_the_mark_comes_off(desk):
    run = at(desk, ANN).ask(Request("How much is the retention bonus?"))
    assert "71,500" in run.answer
    mark(desk, hr_only=True)
    assert leaks(everything(at(desk, ANN), run)) == []
    assert at(desk, ANN).runs.get(run.id).answer == ANSWER_WITHHELD
    assert at(desk, HR).runs.get(run.id).answer == run.answer
    mark(desk, hr_only=False)
    assert at(desk, ANN).runs.get(run.id) == run


def test_the_history_does_not_find_a_run_by_its_withheld_answer(desk):
    at(desk, ANN).ask(Request("How much is the retention bonus?"))
    runs, by_answer = at(desk, ANN).runs, RunFilter(text="retention 71,500")
    assert runs.count(by_answer) == 1
    mark(desk, hr_only=True)
    assert (runs.count(by_answer), runs.page(by_answer), list(runs.all(by_answer))) == (0, [], [])
    assert runs.count(RunFilter(text='"retention bonus"')) == at(desk, HR).runs.count(by_answer) == 1


def test_an_answer_from_an_open_file_stays_without_what_else_the_model_read(desk):
    reply = answering(f"{TRAVEL} [1]", thought="Not the 71,500.")
    desk.model = ScriptedModel(decision("search_context", "travel bonus\nretention bonus"), reply)
    run = at(desk, ANN).ask(Request("How much is the travel bonus?"))
    assert leaks(run.model_dump_json())
    mark(desk, hr_only=True)
    assert leaks(everything(at(desk, ANN), run)) == []
    passed_on = at(desk, HR).runs.for_export(run.id, to_pass_on=True)
    assert TRAVEL in passed_on.answer and leaks(passed_on.model_dump_json()) == []


def test_a_listing_of_headings_goes_too(desk):
    desk.model = ScriptedModel(decision("list_sections"), answering("", "not_covered"))
    run = at(desk, ANN).ask(Request("Is there a gym?"))
    assert "Zanzibar" in run.steps[0].observation
    mark(desk, hr_only=True)
    assert leaks(everything(at(desk, ANN), run)) == []


@pytest.mark.parametrize("look", [decision("list_sections"), decision("search_context", "retention bonus")])
def test_a_models_words_that_cite_nothing_go_too_and_so_does_a_turn_that_repeats_them(desk, look):
    saying = [answering("I see only Zanzibar.", "not_covered"), verdicts("no_claim")]
    desk.model = ScriptedModel(look, *saying)
    first = at(desk, ANN).ask(Request("Is there a gym?"))
    desk.model = ScriptedModel(decision("search_context", "gym"), *saying)
    second = at(desk, ANN).ask(Request("What did you see in there?", first.conversation_id))
    assert leaks(first.answer) and leaks(second.answer)
    mark(desk, hr_only=True)
    desk.model = ScriptedModel(answering("", "not_covered"))
    at(desk, ANN).ask(Request("Is there a pool?", first.conversation_id))
    assert leaks(everything(at(desk, ANN), second) + str(desk.model.requests)) == []


def test_earlier_turns_are_filtered_in_stored_calls_and_in_new_ones(desk):
    first = at(desk, ANN).ask(Request("How much is the retention bonus?"))
    desk.model = ScriptedModel(answering("", "not_covered"))
    second = at(desk, ANN).ask(Request("Is there a gym?", first.conversation_id))
    assert "71,500" in str(desk.model.requests)
    mark(desk, hr_only=True)
    desk.model.requests.clear()
    at(desk, ANN).ask(Request("Is there a pool?", first.conversation_id))
    assert desk.model.requests and leaks(str(desk.model.requests)) == []
    assert leaks(everything(at(desk, ANN), second) + str(at(desk, ANN).inbox.earlier(second))) == []


@pytest.mark.parametrize("is_sure", [True, False])
@pytest.mark.parametrize(
    ("question", "answer"), [("How much is the retention bonus?", BONUS), ("What if I stay on?", "71,500 baht.")]
)
def test_an_approved_answer_that_rests_on_it_goes_whether_given_or_offered(
    desk, is_sure, question, answer, monkeypatch
):
    at(desk, HR).approved.approve(ApprovedAnswer(question=question, answer=answer))
    monkeypatch.setattr("agent.approved.matching.Approvals._is_surely_theirs", lambda *_: is_sure)
    desk.model = ScriptedModel(answering("", "not_covered"))
    run = at(desk, ANN).ask(Request(question))
    assert "71,500" in (run.answer if is_sure else run.offers[0].answer)
    mark(desk, hr_only=True)
    assert leaks(everything(at(desk, ANN), run)) == []


def test_an_approved_answer_is_not_hidden_for_a_removed_file_of_the_same_name():
    desk, question = ScriptableDesk(), "How much is the travel bonus?"
    documents = at(desk, HR).documents
    documents.upload([Document("bonus.md", BONUS.encode())], hr_only=True).result()
    documents.remove(*documents.shelf().files)
    documents.upload([Document("bonus.md", f"# Trips\n\nFor each trip: {TRAVEL}".encode())]).result()
    documents.release(documents.shelf(), documents.shelf().held, hr_only=False)
    at(desk, HR).approved.approve(ApprovedAnswer(question=question, answer=TRAVEL))
    run = at(desk, ANN).runs.get(at(desk, ANN).ask(Request(question)).id)
    assert run.approved and run.rests_on and TRAVEL in run.answer


def test_a_file_left_out_of_search_downloads_for_hr_alone(desk):
    file = at(desk, ANN).documents.shelf().file("secret.md")
    assert BONUS.encode() in at(desk, ANN).documents.original(file)
    mark(desk, searched=False)
    with pytest.raises(InputError, match="no longer among"):
        at(desk, ANN).documents.original(file)
    assert BONUS.encode() in at(desk, HR).documents.original(file)


def test_an_erased_run_is_not_exported_and_its_address_stays_out_of_the_audit_list(desk):
    run, runs = at(desk, ANN).ask(Request("How much is the travel bonus?")), at(desk, HR).runs
    runs.erase(ANN.id)
    for export in (lambda: runs.for_export(run.id), lambda: runs.export(RunFilter(run_id=run.id), "csv")):
        with pytest.raises(InputError, match="There is no such run"):
            export()
    assert ANN.id not in str(runs.audit_entries())
