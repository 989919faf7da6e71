import json
import re
from datetime import date, timedelta

import pytest

from agent import clock
from agent.desk import Memory, PeopleFile, open_session
from agent.errors import AccessError, InputError
from agent.insights.exports import as_reply
from agent.insights.gaps import find_gaps
from agent.request import Request, repeat_of
from agent.store import ApprovedAnswer, RunFilter
from agent.store.account_store import AccountStore, Holder
from agent.viewer import Viewer
from tests.support.collector import Collector
from tests.support.databases import everything_in
from tests.support.desks import ScriptableDesk, at
from tests.support.model_server import ModelServer, ollama_pages
from tests.support.scripted import ScriptedModel, answering, decision, is_for_the_judge, supporting

ASKER, COLLEAGUE, HR = Viewer("asker@example.com"), Viewer("colleague@example.com"), Viewer("hr@example.com", True)
SHEET = """Email,Office,Leave left,Salary
Asker@Example.com,Tromso,11.75,48213
colleague@example.com,Porto,3.25,59127
hr@example.com,Porto,8.5,61009
"""
FILES = {
    "all.md": "# Carrying over leave\nYou can carry over up to 5 days of leave.\n# Payday\nSalaries are paid monthly.",
    "porto.md": "---\napplies_to: Porto\n---\n# Dogs\nDogs are welcome on Mondays.\n",
    "leeds.md": "---\napplies_to: Leeds\n---\n# Dogs\nDogs must stay outside.\n",
}
LEFT, DOGS = "How much leave do I have left, and can I carry it over?", "Are dogs welcome?"
READ, SEARCH = decision("my_record"), decision("search_context", "carry over leave")
FIGURE_AND_RULE = answering("You have 11.75 days left [1]. You can carry over up to 5 days of leave [2].")
RULE = answering("You can carry over up to 5 days of leave [1].")


@pytest.fixture
def new_desk(tmp_path):
    (tmp_path / "docs").mkdir()
    for name, text in FILES.items():
        (tmp_path / "docs" / name).write_text(text)

    def build(**settings):
        desk = ScriptableDesk(docs=tmp_path / "docs", questions_a_minute=99, **settings)
        import_sheet(desk)
        at(desk).consent()
        return desk

    return build


@pytest.fixture
def desk(new_desk):
    return new_desk()


def import_sheet(desk, sheet=SHEET):
    people = at(desk, HR).people
    people.confirm_import(people.preview_import(PeopleFile("staff.csv", sheet.encode(), date(2026, 3, 4))))


def with_model(desk, *steps, viewer=ASKER, **settings):
    """A hosted one, unless the settings name another. Its judge supports everything."""
    waiting = list(steps)
    desk.model = ScriptedModel(lambda sent: supporting(sent) if is_for_the_judge(sent) else waiting.pop(0))
    return open_session(desk, viewer, desk.settings.changed(**{"model": "gemini"} | settings))


def sent(desk):
    return "\n".join(message.content for request in desk.model.requests for message in request)


@pytest.mark.parametrize("question", [LEFT, "What is my leave balance? Can I carry over leave?"])
def test_with_no_model_the_row_is_shown_beside_the_clause(desk, question):
    run = at(desk, ASKER).ask(Request(question))
    record = next(source for source in run.cited_sources if source.kind == "record")
    assert run.answer.startswith(f"Your record, as of 4 March 2026: [{record.n}]\n- Leave left: 11.75\n\n")
    assert record.text == "Office: Tromso\nLeave left: 11.75\nSalary: 48213"
    assert any("up to 5 days" in source.text for source in run.sources if source.cited or source.suggested)
    assert "cannot see" not in run.answer and "my_record" in [step.action for step in run.steps]
    assert "left: 3.25" not in run.model_dump_json() and "11.75" not in as_reply(run)


def test_a_cell_is_shown_for_its_columns_name_and_not_for_words_before_a_colon_in_it(desk):
    import_sheet(desk, f"Email,Leave left,Remarks\n{ASKER.id},4,Leave in May: unpaid")
    run = at(desk, ASKER).ask(Request(LEFT))
    assert "- Leave left: 4" in run.answer and "unpaid" not in run.answer


@pytest.mark.parametrize(
    ("question", "outcome", "is_missed"),
    [
        ("How many vouchers do I have left, and can I carry over leave?", "answered", False),
        ("How many vouchers do I have left?", "answered", False),
        ("How many vouchers do I have left? Is there a pension scheme? Can I carry over leave?", "answered", True),
        ("How many vouchers do I have left? What is my staff number? Can I carry over leave?", "answered", True),
        ("How many vouchers do I have left? Is there a pension scheme?", "not_covered", True),
    ],
)
def test_only_what_the_row_does_not_answer_is_said_to_be_missing(desk, question, outcome, is_missed):
    import_sheet(desk, f"Email,Vouchers left,Grade\n{ASKER.id},4,B")
    run = at(desk, ASKER).ask(Request(question))
    assert "- Vouchers left: 4" in run.answer and "How many vouchers" not in run.answer
    assert (run.outcome, "find" in run.answer) == (outcome, is_missed)


@pytest.mark.parametrize("question", ["Can I carry over leave?", "What are the office hours?", "Thanks!"])
def test_a_question_on_policy_alone_does_not_read_it(desk, question):
    run = at(desk, ASKER).ask(Request(question))
    assert not run.is_personal and "left: 11.75" not in run.model_dump_json()


def test_nobody_else_gets_a_row(desk):
    asked = at(desk, ASKER).ask(Request(LEFT))
    runs = [
        at(desk).ask(Request(LEFT)),
        at(desk, Viewer("stranger@example.com")).ask(Request(LEFT)),
        at(desk, HR).ask(repeat_of(asked)),
        at(desk, HR).on_the_sample(Memory()).ask(Request(LEFT)),
        at(desk, HR).ask(Request(LEFT, mode="plan")),
    ]
    assert [run.has_record for run in runs] == [False] * 5
    assert "8.5" in at(desk, HR).ask(Request(LEFT)).answer
    with pytest.raises(AccessError):
        at(desk, ASKER).people.listed()


def test_a_model_cites_the_columns_that_hr_allows_whatever_its_input(desk):
    at(desk).people.allow_hosted("Leave left", True)
    run = with_model(desk, decision("my_record", COLLEAGUE.id), SEARCH, FIGURE_AND_RULE).ask(Request(LEFT))
    assert run.outcome == "answered" and run.answer.startswith("You have 11.75 days left [1]")
    assert [(claim.verdict, claim.source) for claim in run.claims] == [("supported", 1), ("supported", 2)]
    assert (run.sources[0].heading, run.sources[0].text) == ("Your record, as of 4 March 2026", "Leave left: 11.75")
    assert not any(private in sent(desk) for private in ("48213", "Tromso", "3.25", ASKER.id, "staff.csv"))
    assert ["48213" in source.text for source in run.sources if source.suggested] == [True]


def test_a_figure_that_the_record_lacks_fails_its_check(desk):
    at(desk).people.allow_hosted("Leave left", True)
    wrong = answering("You have 17 days left [1].")
    assert with_model(desk, READ, wrong, wrong).ask(Request(LEFT)).outcome == "unverified"


def test_by_default_a_hosted_model_gets_nothing_and_the_asker_gets_the_row(desk):
    session = with_model(desk, READ, SEARCH, RULE, RULE)
    first = session.ask(Request(LEFT))
    second = session.ask(Request("And next year?", first.conversation_id))
    assert "Leave left: 11.75" in first.answer and "up to 5 days" in first.answer
    assert second.outcome == "answered" and "up to 5 days" in desk.model.requests[-1][2].content
    assert not any(private in sent(desk) for private in ("11.75", "48213", "Tromso"))


def test_an_answer_is_kept_from_a_model_that_may_no_longer_read_its_columns(desk):
    at(desk).people.allow_hosted("Leave left", True)
    first = with_model(desk, READ, SEARCH, FIGURE_AND_RULE).ask(Request(LEFT))
    repeating = answering("You can carry over 5 of your 11.75 days [1].")
    second = with_model(desk, repeating).ask(Request("So how many?", first.conversation_id))
    assert "11.75" in second.answer and second.has_record and second.is_personal

    at(desk).people.allow_hosted("Leave left", False)
    with_model(desk, RULE).ask(Request("And next year?", first.conversation_id))
    assert "11.75" not in sent(desk) and "So how many?" in sent(desk)
    with_model(desk, RULE, viewer=HR).ask(repeat_of(second))
    assert "11.75" not in sent(desk) and LEFT in sent(desk)


@pytest.mark.parametrize("trusted", [True, False])
def test_what_quote_mode_showed_does_not_reach_a_later_model(desk, trusted):
    first = at(desk, ASKER).ask(Request(DOGS))
    second = at(desk, ASKER).ask(Request(LEFT, first.conversation_id))
    assert "No document is for Tromso" in first.answer and "11.75" in second.answer
    with_model(desk, SEARCH, RULE, RULE, trust_model=trusted).ask(
        Request("Can I carry over leave?", first.conversation_id)
    )
    assert DOGS in sent(desk) and not any(private in sent(desk) for private in ("11.75", "48213", "Tromso"))


@pytest.mark.parametrize(("forwarded_to", "is_sent"), [("", True), ("https://ollama.com", False)])
def test_a_model_on_this_computer_reads_all_of_it_unless_its_server_passes_it_on(desk, forwarded_to, is_sent):
    with ModelServer(pages=ollama_pages({"near": forwarded_to})) as server:
        with_model(desk, READ, SEARCH, RULE, model="openai:near", server_url=server.openai_url).ask(Request(LEFT))
    assert ("48213" in sent(desk)) == is_sent


def test_the_office_comes_from_it(desk):
    run = at(desk, Viewer(COLLEAGUE.id, office="Leeds")).ask(Request(DOGS))
    assert (run.label, run.is_personal) == ("Porto", False) and "outside" not in run.answer


def test_a_hosted_model_cannot_tell_the_office_until_hr_allows_it(desk):
    def prompts_for(viewer):
        session = with_model(desk, decision("search_context", "dogs"), answering("", "not_covered"), viewer=viewer)
        session.ask(Request(DOGS))
        return session.office.given(), sent(desk)

    assert prompts_for(COLLEAGUE) == prompts_for(ASKER)
    at(desk).people.allow_hosted("Office", True)
    office, prompts = prompts_for(COLLEAGUE)
    assert office == "Porto" and "office or group: Porto" in prompts and "stay outside" not in prompts


def test_an_earlier_answer_for_their_office_does_not_tell_a_hosted_model_either(desk):
    first = at(desk, COLLEAGUE).ask(Request(DOGS))
    assert "Mondays" in first.answer
    for viewer, request in (
        (COLLEAGUE, Request("Can I carry over leave?", first.conversation_id)),
        (HR, repeat_of(first)),
    ):
        with_model(desk, SEARCH, RULE, viewer=viewer).ask(request)
        assert DOGS in sent(desk) and "Porto" not in sent(desk) and "Mondays" not in sent(desk)
    assert at(desk, HR).ask(repeat_of(first)).reveals_record_office


def test_insights_names_an_office_only_where_the_record_did_not_give_it(desk):
    pension = "Is there a pension scheme?"
    for viewer, label in (ASKER, ""), (COLLEAGUE, ""), (COLLEAGUE, "Porto"), (ASKER, "Leeds"):
        at(desk, viewer).ask(Request(pension, label=label))
    counted = desk.store.insights.gap_questions(HR)
    gaps = find_gaps(desk.store.insights, HR, at(desk).documents.handbook().models, counted, lambda _: None)
    assert len(counted) == 2 and [(gap.label, gap.count) for gap in gaps] == [("", 3), ("Leeds", 1)]

    run = at(desk, ASKER).ask(Request(DOGS))
    at(desk, ASKER).runs.rate(run.id, "down", "")
    [review], sample = desk.store.reviews.queue(HR, False), at(desk, HR).insights.weekly_sample().waiting
    assert "No document is for Tromso" in run.answer and run.id in [each.id for each in sample]
    assert not any("Tromso" in each.model_dump_json() for each in (review.run, *sample))


def test_nothing_of_it_goes_to_the_web(monkeypatch):
    queries = []
    monkeypatch.setattr("agent.tools.web._ask_duckduckgo", lambda query: queries.append(query) or [])
    import_sheet(desk := ScriptableDesk())  # on the sample, where a model may search unasked
    at(desk).people.allow_hosted("Leave left", True)
    search, giving_up = decision("web_search", "is 11.75 days a lot"), answering("", "not_covered")
    with_model(desk, decision("web_search", "usual leave"), giving_up).ask(Request(LEFT))
    session = with_model(desk, READ, search, giving_up, search, giving_up)
    first = session.ask(Request(LEFT))
    second = session.ask(Request("Is that a lot?", first.conversation_id))
    assert queries == ["usual leave"] and session.web_query(first) == session.web_query(second) == ""
    with pytest.raises(InputError, match="none of it is sent to the web"):
        session.ask(Request("Is that a lot?", first.conversation_id, web_query="11.75 days"))


def test_nothing_of_it_goes_to_traces(new_desk):
    with Collector() as collector:
        desk = new_desk(traces_url=collector.url, traces_text=True)
        at(desk, ASKER).ask(Request("When is payday?"))
        at(desk, ASKER).ask(Request(LEFT))
        at(desk, COLLEAGUE).ask(Request("May I bring a dog?"))
        assert "Tromso" in at(desk, ASKER).ask(Request(DOGS)).answer
        at(desk).people.allow_hosted("Leave left", True)
        with_model(desk, READ, SEARCH, FIGURE_AND_RULE).ask(Request(LEFT))
        desk.traces.close()
    assert b"When is payday?" in collector.bytes and b"my_record" in collector.bytes
    assert DOGS.encode() in collector.bytes
    assert not any(private in collector.bytes for private in (b"11.75", b"Tromso", b"bring a dog"))


def test_it_stays_out_of_insights_and_of_a_page_to_pass_on(desk):
    at(desk).approved.approve(ApprovedAnswer(question=LEFT, answer="See your payslip."))
    approved, silent = (at(desk, ASKER).ask(Request(each)) for each in (LEFT, "What is my start date?"))
    assert approved.approved and "11.75" in approved.answer and silent.outcome == "not_covered"
    assert at(desk, HR).insights.weekly_sample().waiting == [] == desk.store.insights.gap_questions(HR)
    with pytest.raises(InputError, match="not for passing on"):
        at(desk, HR).runs.for_export(approved.id, to_pass_on=True)
    assert "11.75" not in "".join(at(desk, COLLEAGUE).runs.export(RunFilter(), "json"))


def test_an_unsaved_run_that_is_sent_to_hr_stays_personal(desk):
    session = at(desk, ASKER).off_the_record(Memory())
    session.inbox.send(session.ask(Request(LEFT)).id)
    [run] = at(desk, HR).runs.all()
    assert run.is_personal and run.has_record


def test_export_erasure_and_the_audit_list_cover_it(new_desk, database_url):
    desk = new_desk(database_url=database_url)
    exported = json.loads("".join(at(desk, ASKER).runs.export_person(ASKER.id, "json")))["also_kept"]
    assert [json.loads(row["fields"])["Salary"] for row in exported if "fields" in row] == ["48213"]
    at(desk, ASKER).ask(Request(LEFT))
    people = at(desk, HR).people
    people.allow_hosted("Salary", True)
    at(desk, HR).runs.erase(ASKER.id)
    assert not re.search(r"\b48213\b", str(everything_in(desk.store.database))) and len(people.listed()) == 2
    people.remove_all()
    assert not re.search(r"\b59127\b", str(everything_in(desk.store.database))) and people.sheet().hosted == []
    assert [(each.action, each.subject) for each in at(desk, HR).runs.audit_entries() if each.who == HR.id][::-1] == [
        ("imported employee records", "staff.csv"),
        ("let a column go to a hosted model", "Salary"),
        ("erased", "1 run"),
        ("listed employee records", "staff.csv"),
        ("removed all employee records", "staff.csv"),
    ]


def test_an_address_that_goes_to_someone_new_does_not_bring_the_record(desk):
    accounts = AccountStore(desk.store.database)
    earlier = accounts.release(HR, Holder(ASKER.id), same_person=False)
    assert not at(desk, ASKER).ask(Request(LEFT)).has_record
    accounts.give_back(HR, Holder(earlier))
    assert at(desk, ASKER).ask(Request(LEFT)).has_record


def test_a_sheet_cannot_be_from_the_future(desk):
    file = PeopleFile("staff.csv", SHEET.encode(), clock.today() + timedelta(1))
    assert "in the future" in at(desk).people.preview_import(file).problems[0]
