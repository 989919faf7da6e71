import json
from datetime import date, timedelta

import pytest

from agent.handbook.conflicts import rivals
from agent.handbook.dates.timeline import is_conflict
from agent.handbook.uploads import upload
from agent.insights.exports.answers import as_reply
from agent.insights.exports.log import read_log, write_log
from agent.request import Request
from agent.store.document_store import UPLOADS, ChosenDates, FileOptions
from agent.viewer import LOCAL_USER
from cli.main import main
from rag.documents import Document
from rag.models.catalogue import ENGLISH, READER, RERANKER
from tests.support.desks import ScriptableDesk, at, confirm_amendments
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel, decision, is_for_the_judge, supporting, verdicts

HOW_LONG = "How many weeks of parental leave do I get?"
JUNE = date(2026, 6, 1)
POLICY = """# Family policy

Effective 1 January 2024

## Parental leave

Eligible employees receive 12 weeks of paid parental leave after the birth or adoption of a child. Give your manager
4 weeks' notice before parental leave begins. Parental leave must be taken within 52 weeks of the birth.

Part-time employees receive 6 weeks of parental leave. Health insurance continues during parental leave.

## Returning from parental leave

After parental leave you return to the same job. You may work shorter days for 8 weeks.

## Sick leave

Employees receive 2 weeks of paid sick leave a year.
"""
AMENDMENTS = [
    "Effective 1 March 2026\n\nParental leave is 16 weeks.",
    "# Amendment\n\nEffective 1 March 2026, paid parental leave increases from 12 weeks to 16 weeks.",
    "---\neffective: 2026-03-01\n---\n# Parental leave amendment\n\nEmployees now receive 16 weeks of paid leave.",
    "# Notice to staff\n\nParental leave is extended to 16 weeks, effective March 1, 2026.\n\nAll other terms stay.",
]


def desk_with(*texts, models=None):
    desk = ScriptableDesk(models)
    for number, text in enumerate(texts):
        add(desk, f"file-{number}.md", text)
    confirm_amendments(desk)
    return desk


def add(desk, name, text, **options):
    assert next(upload(desk.library, LOCAL_USER, Document(name, text.encode()), **options)).saved


def ask(desk, question=HOW_LONG, day=JUNE, **options):
    return at(desk).ask(Request(question, as_of=day, **options))


def rule(run):
    return run.answer.split("\n\n")[0]


@pytest.mark.parametrize("amendment", AMENDMENTS)
@pytest.mark.parametrize("models", ["off", "on"])
def test_a_short_amendment_beats_the_long_policy_that_it_amends(amendment, models):
    desk = desk_with(POLICY, amendment, models=real_models(ENGLISH, RERANKER, READER) if models == "on" else None)
    run = ask(desk)
    assert run.outcome == "answered" and "16 weeks" in rule(run) and not run.conflicts
    assert "Effective 1 March 2026" in run.answer
    assert "Earlier rule (from 1 January 2024 until 28 February 2026): Eligible employees receive 12" in run.answer
    assert all("receive 12 weeks" not in step.observation for step in run.steps if step.matches)

    before = ask(desk, day=date(2026, 2, 28))
    assert "12 weeks" in rule(before) and "Coming rule (from 1 March 2026)" in before.answer
    assert all("16 weeks" not in step.observation for step in before.steps if step.matches)


@pytest.mark.parametrize("amendment", AMENDMENTS)
@pytest.mark.parametrize("models", ["off", "on"])
def test_an_amendment_replaces_only_the_sentence_that_it_covers(amendment, models):
    desk = desk_with(POLICY, amendment, models=real_models() if models == "on" else None)
    text = " ".join(passage.text for passage in desk.library.passages_in_force(desk.library.shelf(LOCAL_USER), JUNE))
    assert "receive 12 weeks" not in text
    assert all(
        kept in text for kept in ("4 weeks' notice", "52 weeks", "6 weeks of", "8 weeks", "2 weeks of paid sick")
    )
    run = ask(desk, "How much notice do I give my manager before parental leave?")
    assert "4 weeks' notice" in rule(run)


@pytest.mark.parametrize("amendment", AMENDMENTS)
def test_a_chat_model_cannot_answer_with_the_old_figure(amendment):
    search = decision("search_context", "parental leave weeks")
    old, new = (decision("final_answer", f"You get {weeks} weeks of parental leave [1].") for weeks in (12, 16))
    desk = desk_with(POLICY, amendment)
    desk.model = ScriptedModel(search, old)
    run = ask(desk)
    quoted = next(part.text for part in run.parts if part.kind == "quote")
    assert run.is_quoted and "16 weeks" in quoted and "12 weeks of" not in quoted

    steps, in_force = iter([search, old, new]), next(line for line in amendment.splitlines() if "16 weeks" in line)

    def reply(messages):
        if not is_for_the_judge(messages):
            return next(steps)
        return verdicts(("contradicted" if "You get 12" in messages[-1].content else "supported", in_force))

    model = ScriptedModel(reply)
    desk.model = model
    run = ask(desk)
    assert run.outcome == "answered" and "16 weeks" in rule(run) and "Earlier rule" in run.answer
    assert "2026-06-01" in model.requests[0][0].content


@pytest.mark.parametrize("policy", [POLICY, POLICY.replace("Effective 1 January 2024", "")])
def test_what_reads_as_an_amendment_is_a_conflict_until_hr_confirms_it(policy):
    desk = desk_with(policy)
    add(desk, "memo.md", "Effective 1 March 2026\n\nThis memo amends the rules. Parental leave is 18 weeks.")
    run = ask(desk)
    assert run.conflicts and run.answer.index("18 weeks") < run.answer.index("12 weeks")
    confirm_amendments(desk)
    run = ask(desk)
    assert "18 weeks" in rule(run) and "Earlier rule" in run.answer and not run.conflicts


def test_each_task_of_a_report_uses_the_rule_in_force():
    run = ask(desk_with(POLICY, AMENDMENTS[0]), "Write a report on sick leave and parental leave", mode="plan")
    earlier = next(source for source in run.sources if source.standing == "earlier")
    assert "16 weeks" in run.answer and f"of a child. [{earlier.n}]" in run.answer
    assert all("Earlier rule" in line for line in run.answer.splitlines() if "12 weeks" in line)


def test_the_old_rule_returns_when_a_temporary_one_ends():
    desk = desk_with(POLICY, "Valid from 1 March 2026 to 31 May 2026\n\nParental leave is 16 weeks.")
    assert "16 weeks" in rule(ask(desk, day=date(2026, 5, 31))) and "12 weeks" in rule(ask(desk))


@pytest.mark.parametrize(("dates", "note"), [("expires: 2025-12-31", "Earlier"), ("effective: 2027-01-01", "Coming")])
def test_a_rule_that_is_not_in_force_is_named_as_such(dates, note):
    run = ask(desk_with(f"---\n{dates}\n---\n# Parental leave\n\nYou get 12 weeks of parental leave."))
    assert (run.outcome, rule(run)) == ("not_covered", "No rule on this is in force on 1 June 2026.")
    assert f"{note} rule" in run.answer and "12 weeks" in run.answer


def test_a_clause_with_its_own_date_leaves_its_neighbours_alone():
    desk = desk_with("# Meals\n\nThe meal allowance is $40 a day. From 1 July 2026, the meal allowance is $50 a day.")
    now, then = (ask(desk, "How much is the meal allowance?", day) for day in (JUNE, date(2026, 7, 1)))
    assert "$40" in rule(now) and "$50" not in rule(now) and "Coming rule" in now.answer
    assert "$50" in rule(then) and "$40" not in rule(then)


def test_a_thai_question_gets_thai_notes():
    old = "มีผลตั้งแต่ 1 มกราคม 2567\n\n# ลาคลอด\n\nพนักงานลาคลอดได้ 90 วัน"
    run = ask(desk_with(old, "มีผลตั้งแต่ 1 มีนาคม 2569\n\n# ลาคลอด\n\nพนักงานลาคลอดได้ 120 วัน"), "ลาคลอดได้กี่วัน")
    assert "120" in rule(run) and "มีผลตั้งแต่ 1 มีนาคม 2569" in run.answer and "ข้อกำหนดเดิม" in run.answer


UNDATED = "# Parental leave\n\nYou get 12 weeks of parental leave."
DATED = "Effective 1 March 2026\n\n# Parental leave\n\nYou get 16 weeks of parental leave."


def test_a_dated_rule_conflicts_with_an_undated_one_unless_it_says_that_it_replaces_it():
    desk = desk_with(UNDATED, DATED)
    run = ask(desk)
    (conflict,) = run.to_json()["conflicts"]
    assert {run.source(n).file for n in conflict["sources"]} == {"file-0.md", "file-1.md"}
    assert "disagree" in run.answer and "12 weeks" in run.answer and "16 weeks" in run.answer
    (disagreement,) = rivals(at(desk).documents.handbook().passages[0], at(desk).documents.handbook().corpus)
    assert is_conflict(disagreement, JUNE) and not is_conflict(disagreement, date(2026, 1, 1))
    (again,) = read_log(write_log(run).encode(), "log.md")
    assert (again.as_of, again.conflicts[0].sources) == (JUNE, conflict["sources"])

    add(desk, "file-2.md", f"{DATED} This policy replaces the earlier one.")
    confirm_amendments(desk)
    run = ask(desk)
    assert "16 weeks" in rule(run) and not run.conflicts


def test_without_dates_a_handbook_is_searched_as_it_is():
    desk = desk_with(UNDATED)
    assert at(desk).documents.handbook().timeline.is_empty
    assert ask(desk).answer == "You get 12 weeks of parental leave. [1]"


def test_a_replaced_upload_still_answers_for_the_past_until_it_is_removed():
    desk, yesterday = desk_with(UNDATED), date.today() - timedelta(days=1)
    first = ask(desk, day=None).sources[0]
    add(desk, "new.txt", "You get 14 weeks of parental leave.", replacing="file-0.md")
    run = ask(desk, day=None)
    assert "14 weeks" in rule(run) and "Earlier rule" in run.answer and not run.conflicts
    assert "12 weeks" in rule(ask(desk, day=yesterday))
    (file,) = desk.library.shelf(LOCAL_USER).files
    assert file.earlier[0].period == (None, yesterday)
    assert desk.library.shelf(LOCAL_USER).version(first.file, first.document_id).entry.content() == UNDATED.encode()
    desk.library.store.remove_version(LOCAL_USER, file.earlier[0].entry.upload_id)
    assert "14 weeks" in rule(ask(desk, day=yesterday))


def test_a_version_stays_in_force_until_the_next_takes_effect_and_goes_with_its_file():
    desk = desk_with(UNDATED)
    add(desk, "file-0.md", DATED.replace("2026", "2099"))
    run = ask(desk, day=None)
    assert "12 weeks" in rule(run) and "Coming rule (from 1 March 2099)" in run.answer
    desk.library.store.remove(LOCAL_USER, {"file-0.md": None})
    assert not desk.library.store.uploads()


def test_hr_settles_an_ambiguous_date_and_the_command_line_asks_as_of_a_day(capsys):
    desk = desk_with(POLICY, "Effective 03/04/2026\n\nParental leave is 16 weeks.")
    assert main(["docs"]) == 0 and "ambiguous" in capsys.readouterr().out
    chosen = FileOptions(dates=(ChosenDates(effective=date(2026, 4, 3)),))
    desk.library.store.change_options(LOCAL_USER, UPLOADS, {"file-1.md": dict(chosen)})
    for day, weeks in (("2026-04-02", "12 weeks"), ("2026-04-03", "16 weeks")):
        assert main(["ask", HOW_LONG, "--as-of", day, "--json"]) == 0
        run = json.loads(capsys.readouterr().out)
        assert run["as_of"] == day and weeks in run["answer"].split("\n\n")[0]
    assert main(["docs", "--json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[1])["dates"][0]["origin"] == "HR"


@pytest.mark.parametrize(
    "texts",
    [
        (POLICY, "Effective 03/04/2026\n\nParental leave is 16 weeks."),
        (POLICY.replace("Effective 1 January 2024", ""), AMENDMENTS[0]),
    ],
)
def test_a_terse_change_that_its_dates_do_not_settle_is_a_conflict(texts):
    run = ask(desk_with(*texts, models=None))
    assert len(run.conflicts) == 1 and "16 weeks" in run.answer and "12 weeks" in run.answer


def test_a_new_edition_replaces_a_reworded_rule_that_has_no_figure():
    edition = "Effective 1 January {}\n\n# Expenses\n\nExpenses are approved by your {}."
    desk = desk_with(edition.format(2024, "line manager"), edition.format(2026, "finance partner"))
    run = ask(desk, "Who approves expenses?")
    assert "finance partner" in rule(run) and "Earlier rule" in run.answer


def test_one_sentence_with_two_figures_is_a_conflict_said_once_and_not_a_choice_of_groups():
    meals = "# Meals\n\nThe meal allowance on trips is ${} a day."
    run = ask(desk_with(meals.format(50), meals.format(60)), "What is the meal allowance?")
    assert run.answer.startswith("The documents disagree") and "depends" not in run.answer
    assert (run.answer.count("$50"), run.answer.count("$60"), run.conflicts[0].sources) == (1, 1, [1, 2])


@pytest.mark.parametrize(("dates", "note"), [("expires: 2021-01-01", "Earlier"), ("effective: 2099-01-01", "Coming")])
def test_a_report_gives_the_rule_of_another_time_and_its_reply_lists_each_source_once(dates, note):
    desk = desk_with(POLICY, f"---\n{dates}\n---\n# Gym allowance\n\nThe gym allowance is $30 a month.")
    run = ask(desk, "Write a briefing on sick leave, gym allowance and pets", mode="plan")
    assert "No rule is in force on: Gym allowance. Not found in the handbook: Pets." in run.answer
    assert f"**Gym allowance**: no rule on this is in force. {note} rule" in run.answer and "$30" in run.answer
    assert as_reply(run).splitlines()[-1] == "• Gym allowance (file-1.md)"


def test_the_search_of_other_dates_is_a_step_that_the_model_is_not_shown():
    desk = desk_with(POLICY, AMENDMENTS[0])
    answer = decision("final_answer", "You get 16 weeks of parental leave [1].")
    desk.model = ScriptedModel(decision("search_context", "parental leave weeks"), answer, supporting)
    run = ask(desk)
    assert [step.action for step in run.steps] == [
        "search_context",
        "final_answer",
        "check_claims",
        "search_other_dates",
    ]
    assert run.outcome == "answered" and "receive 12 weeks" in run.steps[-1].observation
    assert all("receive 12 weeks" not in message.content for request in desk.model.requests for message in request)


def test_an_answer_is_stored_as_typed_parts():
    desk = desk_with(POLICY, AMENDMENTS[0])
    run = desk.store.get(LOCAL_USER, ask(desk).id)
    assert run.parts[0].kind == "quote" and "16 weeks" in run.parts[0].text
    assert [(part.kind, part.role) for part in run.parts[-2:]] == [("note", ""), ("note", "other_time")]
    assert run.answer == "\n\n".join(part.written for part in run.parts)


def test_a_question_about_a_past_month_gets_that_months_rule():
    run = at(desk_with(POLICY, AMENDMENTS[0])).ask(Request("How long was parental leave in June 2025?"))
    assert run.as_of == date(2025, 6, 1)
    assert "12 weeks" in run.parts[0].text
