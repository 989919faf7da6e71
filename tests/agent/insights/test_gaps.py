import json

from agent.desk import Desk
from agent.insights.gaps import grouped
from agent.records import SEARCH_WEB, Source, Step
from agent.request import Request
from agent.viewer import LOCAL_USER, Viewer
from cli.main import main
from tests.support.desks import at
from tests.support.insights import LEAVE, QUESTION, desk_on, gaps, not_covered, write
from tests.support.models import real_models

PETS = ["Do we offer pet insurance?", "do we offer PET insurance", "Is there insurance for pets?"]
PET_POLICY = "# Pet insurance\n\nWe offer pet insurance for cats and dogs."


def test_gaps_are_grouped_ranked_and_closed_without_saving_a_run(database_url, monkeypatch):
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", database_url)
    desk = desk_on(leave_md=LEAVE)
    not_covered(desk, "Do we offer dental insurance?", *PETS)
    assert [(gap.count, len(gap.questions), gap.closed_by) for gap in gaps(desk)] == [(3, 2, ""), (1, 1, "")]
    write(leave_md=LEAVE, pets_md=PET_POLICY)
    # No server is set for this model, so asking it would fail.
    chatting = Desk(desk.settings.changed(model="gemini"))
    assert [(gap.count, gap.closed_by) for gap in gaps(chatting)] == [(1, ""), (3, "Pet insurance")]
    assert desk.store.count(LOCAL_USER) == 4
    assert desk.store.insights.gap_questions(Viewer("someone else")) == []


def test_questions_with_no_word_in_common_are_grouped_by_meaning():
    questions = [
        "Is there a daycare allowance?",
        "How long is paternity leave?",
        "Does the company pay for childcare?",
        "Can I park here?",
    ]
    assert grouped(questions, real_models(), print) == [[0, 2], [1], [3]]


def test_harm_is_counted_without_its_words_and_a_web_search_is_not_counted():
    desk = desk_on(leave_md=LEAVE)
    not_covered(desk, "Somchai keeps touching me", concern="harassment", web_barred=True)
    not_covered(desk, "Can Somchai be moved?", web_barred=True)
    not_covered(desk, "Who is Somchai?", steps=[Step(thought="", by="rules", action=SEARCH_WEB, input="Somchai")])
    found = gaps(desk)
    assert [gap.count for gap in found] == [1, 1]
    assert "Somchai" not in str([gap.to_json() for gap in found])
    write(conduct_md="# Reporting harassment\n\nYou should report harassment to HR.")
    assert gaps(desk)[-1].closed_by == "Reporting harassment"


def test_a_section_that_hr_confirmed_closes_the_gap_of_where_to_turn():
    desk = desk_on(people_md="# Ombud\n\nRing Dana on 123.")
    not_covered(desk, "Somchai keeps touching me", concern="harassment", web_barred=True)
    assert gaps(desk)[0].closed_by == ""
    sections = at(desk).route_choice("reporting").sections
    at(desk).company.save(reporting_section=next(key for key in sections if "Ombud" in key))
    assert gaps(desk)[0].closed_by == "Ombud"


def test_a_follow_up_is_named_with_its_subject():
    desk = desk_on(leave_md=LEAVE)
    first = at(desk).ask(Request("Is there a sabbatical?"))
    not_covered(desk, "Is it paid?", conversation_id=first.conversation_id)
    assert all("sabbatical" in gap.topic for gap in gaps(desk))


def test_a_passage_that_a_chat_model_turned_down_does_not_close_its_gap():
    desk = desk_on(leave_md=LEAVE)
    not_covered(desk, QUESTION, model="gemini", sources=[Source(n=1, text=LEAVE.split("\n")[-2])])
    assert gaps(desk)[0].closed_by == ""


def test_the_commands(capsys):
    desk = desk_on(leave_md=LEAVE)
    run = at(desk).ask(Request(QUESTION))
    not_covered(desk, *PETS, "Is there a gym?")
    folder = str(write(leave_md=LEAVE.replace("15", "20"), pets_md=PET_POLICY))

    def printed(*words):
        assert main(["runs", *words, "--docs", folder]) == 0
        return capsys.readouterr().out

    rows = [json.loads(line) for line in printed("gaps", "--json").splitlines()]
    assert [(row["count"], row["closed"]) for row in rows] == [(1, False), (3, True)]
    assert rows[0]["questions"] == [rows[0]["topic"]] == ["Is there a gym?"]
    assert "open    Is there a gym?" in printed("gaps")
    row = json.loads(printed("stale", "--json"))
    assert (row["id"], row["answer"]) == (run.id, run.answer)
    assert "20 days" in row["changes"][0]["new"]
    assert "Now: Employees get 20 days" in printed("stale")


def test_grouping_an_employees_follow_up_opens_no_run():
    desk, asker = desk_on(leave_md=LEAVE), Viewer("asker@example.com")
    first = at(desk, asker).ask(Request(PETS[0]))
    at(desk, asker).ask(Request("Is it free?", first.conversation_id))
    (gap,) = gaps(desk)
    assert gap.topic == PETS[0] and any(each.history for each in gap.asked)
    assert desk.store.audit.entries(LOCAL_USER) == []


def test_an_hr_only_document_closes_no_employees_gap():
    desk = desk_on(leave_md=LEAVE)
    at(desk, Viewer("asker@example.com")).ask(Request(PETS[0]))
    write(leave_md=LEAVE, pets_md=PET_POLICY)
    for hr_only, closed_by in ((True, ""), (False, "Pet insurance")):
        desk.library.store.change_options(
            LOCAL_USER, desk.library.shelf(LOCAL_USER).place, {"pets.md": {"hr_only": hr_only}}
        )
        assert [gap.closed_by for gap in gaps(desk)] == [closed_by]


def test_one_offices_rule_closes_no_other_offices_gap():
    desk = desk_on(leave_md=LEAVE)
    not_covered(desk, *PETS, label="Porto")
    not_covered(desk, PETS[0], label="Tallinn")
    at(desk, Viewer("asker@example.com", office="Riga")).ask(Request(PETS[0]))
    write(leave_md=LEAVE, pets_md=f"---\napplies_to: Porto\n---\n{PET_POLICY}")
    assert {gap.label: bool(gap.closed_by) for gap in gaps(desk)} == {"Porto": True, "Tallinn": False, "Riga": False}
    write(leave_md=LEAVE, pets_md=PET_POLICY)
    assert all(gap.closed_by for gap in gaps(desk))


def test_a_gap_is_closed_by_rules_that_disagree():
    rule = "# {}\n\n## Study budget\n\nEmployees get a study budget of {} baht a year.\n"
    desk = desk_on(training_md=rule.format("Training", "5,000"), benefits_md=rule.format("Benefits", "8,000"))
    question = "How much is the study budget?"
    not_covered(desk, question)
    assert [gap.closed_by.endswith("Study budget") for gap in gaps(desk)] == [True]
    assert at(desk).ask(Request(question)).conflicts
    assert not at(desk).ask(Request(question, with_conflicts=False)).conflicts
