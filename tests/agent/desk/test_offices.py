import pytest

from agent.errors import UnknownLabel
from agent.insights.evaluation import read_cases
from agent.records import FINAL_ANSWER, SEARCH_HANDBOOK
from agent.request import Request, repeat_of
from cli.main import main
from tests.support.desks import ScriptableDesk, at
from tests.support.scripted import ScriptedModel, decision

FILES = {
    "leeds.md": "---\napplies_to: Leeds office\n---\n# Canteen\nThe canteen serves a free lunch.\n"
    "# Dogs\nDogs are welcome on Mondays.\n# Study leave\nYou get 9 days of study leave a year.\n",
    "porto.md": "---\napplies_to: Porto office\n---\n# Dogs\nDogs must stay outside.\n"
    "# Marriage leave\nYou get 6 days of marriage leave a year.\n",
    "all.md": "# Study leave\nYou get 4 days of study leave a year.\n# Payday\nSalaries are paid on the 25th.\n",
}
DOGS, LUNCH, STUDY = "Are dogs welcome?", "Does the canteen serve lunch?", "How many days of study leave do I get?"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    for name, text in FILES.items():
        (tmp_path / "docs" / name).write_text(text)
    return tmp_path / "docs"


@pytest.fixture
def desk(folder):
    return ScriptableDesk(docs=folder)


def talk(desk, *turns):
    """Each turn is a message, or a message and the label chosen. Gives the last run."""
    for turn in turns:
        message, label = (turn, "") if isinstance(turn, str) else turn
        run = at(desk).ask(Request(message, "talk", label=label))
    return run


def quotes(run):
    return [f"{part.label} {part.text.rpartition(' [')[0]}".strip() for part in run.parts if part.kind == "quote"]


def labels(run):
    return {source.label for source in run.sources} - {""}


def test_a_labelled_rule_names_its_label(desk):
    assert quotes(talk(desk, LUNCH)) == ["Leeds office: The canteen serves a free lunch."]


def test_a_general_rule_alone_has_no_label(desk):
    assert quotes(talk(desk, "When are salaries paid?")) == ["Salaries are paid on the 25th."]


def test_with_no_office_known_each_rule_is_given_though_none_has_a_figure(desk):
    run = talk(desk, DOGS)
    assert quotes(run) == ["Leeds office: Dogs are welcome on Mondays.", "Porto office: Dogs must stay outside."]
    assert run.parts[0].role == "by_group" and [claim.verdict for claim in run.claims] == ["supported"] * 2


@pytest.mark.parametrize("label", ["", " leeds  OFFICE"])
def test_an_offices_rule_comes_before_the_general_one_and_other_leave_is_left_out(desk, label):
    assert quotes(talk(desk, (STUDY, label))) == [
        "Leeds office: You get 9 days of study leave a year.",
        "General rule: You get 4 days of study leave a year.",
    ]


def test_search_brings_an_office_that_the_best_five_lack(desk, folder):
    crowd = "".join(f"# Dogs welcome {n}\nDogs are welcome in room {n}.\n" for n in range(7))
    (folder / "leeds.md").write_text(FILES["leeds.md"] + crowd)
    assert "Porto office: Dogs must stay outside." in quotes(talk(desk, DOGS))


@pytest.mark.parametrize(
    "turns",
    [
        [f"I am based in Porto. {LUNCH}"],
        ["I work in Porto. When are salaries paid?", LUNCH],
        [(f"I work in Porto. {LUNCH}", "Leeds office")],
        [(f"I work in Porto. {DOGS}", "Leeds office"), (LUNCH, "Leeds office")],
        [f"I work in Leeds. {DOGS}", (LUNCH, "Porto office")],
        [f"I work in Leeds. {DOGS}", f"I have moved to Porto. {LUNCH}"],
        ["I work in Porto. Does the Leeds office canteen serve lunch?"],
    ],
)
def test_a_rule_is_kept_from_someone_who_is_elsewhere(desk, turns):
    run = talk(desk, *turns)
    assert run.label == "Porto office" and "Leeds office" not in labels(run) and "free lunch" not in run.answer


def test_a_denied_office_is_left_out(desk):
    run = talk(desk, f"I don't work in Leeds. {DOGS}")
    assert (run.label, labels(run)) == ("", {"Porto office"})


def test_an_office_that_is_asked_about_is_not_remembered_or_chosen(desk):
    asked = talk(desk, "Are dogs welcome in Porto?")
    assert labels(asked) == {"Porto office"} and repeat_of(at(desk).runs.get(asked.id)).label == ""
    assert talk(desk, LUNCH).outcome == "answered"


def test_a_kind_of_contract_says_nothing_of_the_office(desk, folder):
    (folder / "interns.md").write_text("---\napplies_to: Interns\n---\n# Mentors\nEach has a mentor.")
    assert "Leeds office" in labels(talk(desk, f"I am an intern. {LUNCH}"))


def test_a_chat_model_sees_no_other_office_and_its_answer_is_labelled(desk):
    desk.model = ScriptedModel(decision(SEARCH_HANDBOOK, "dogs"), decision(FINAL_ANSWER, "Dogs must stay outside. [1]"))
    run = talk(desk, f"I am based in Porto. {DOGS}")
    assert "Mondays" not in str(desk.model.requests)
    assert run.answer == "Dogs must stay outside. [1]\n\nThis applies to Porto office only. [1]"


def test_labels_spelt_differently_are_one_and_their_rules_can_conflict(desk, folder):
    (folder / "more.md").write_text(FILES["leeds.md"].replace("Leeds office", "leeds  OFFICE").replace("9", "7"))
    assert at(desk).documents.shelf().labels == ["Leeds office", "Porto office"]
    assert talk(desk, (STUDY, "Leeds office")).conflicts


def test_no_answer_warns_of_a_conflict_that_hr_has_dismissed(desk, folder):
    (folder / "more.md").write_text(FILES["all.md"].replace("4 days", "7 days"))
    insights = at(desk).insights
    [conflict] = insights.find_conflicts(at(desk).documents.shelf()).get(wait=True)
    for is_dismissed in (True, False):
        insights.dismiss(conflict.key, is_dismissed)
        assert bool(talk(desk, (STUDY, "Porto office")).conflicts) != is_dismissed


def test_a_visitor_gets_both_offices_rules_for_one_question(desk):
    visiting = talk(desk, (f"I am in Porto this week. {DOGS}", "Leeds office"))
    assert {source.label for source in visiting.cited_sources} == {"Leeds office", "Porto office"}
    assert labels(talk(desk, (DOGS, "Leeds office"))) == {"Leeds office"}


@pytest.mark.parametrize(("typed", "label"), [("York", "York"), ("everyone", ""), ("", "Leeds office")])
def test_hr_overrules_the_front_matter(desk, typed, label):
    documents = at(desk).documents
    documents.change(documents.shelf(), documents.shelf().file("leeds.md"), label=typed)
    assert documents.shelf().file("leeds.md").options.label == label


def test_a_file_may_be_for_several_offices(desk, folder):
    (folder / "bikes.md").write_text("---\napplies_to: [York, Porto office]\n---\n# Bikes\nBikes are lent free.")
    assert at(desk).documents.shelf().choices == ["Leeds office", "Porto office", "York"]
    for label, outcome in [("york", "answered"), ("Porto office", "answered"), ("Leeds office", "not_covered")]:
        assert at(desk).ask(Request("Are bikes lent free?", label=label)).outcome == outcome


def test_an_unknown_label_is_refused_with_the_known_ones(desk):
    with pytest.raises(UnknownLabel, match=r"“Oslo”\. The labels are: Leeds office, Porto office"):
        talk(desk, (DOGS, "Oslo"))


def test_an_unknown_label_fails_only_its_own_listed_question(desk):
    rows = f"question,expected,applies_to\n{STUDY},9,Oslo\n{STUDY},9,LEEDS office"
    unknown, known = at(desk).insights.mark(read_cases("list", rows.encode()))
    assert "Oslo" in unknown.run.error and known.run.label == "Leeds office"


def test_the_command_takes_a_label(folder, capsys):
    assert main(["ask", STUDY, "--docs", str(folder), "--applies-to", "porto office"]) == 0
    assert "9 days" not in capsys.readouterr().out
    assert main(["ask", STUDY, "--docs", str(folder), "--applies-to", "Oslo"]) != 0
    assert "No document applies to “Oslo”" in capsys.readouterr().err


def test_a_report_sets_a_row_as_a_table(desk, folder):
    (folder / "pay.md").write_text("# Allowances\n|Allowance|Amount|Paid|\n|-|-|-|\n|Travel|40 euros|monthly|\n")
    report = at(desk).ask(Request("How much is the travel allowance?", mode="plan")).answer
    assert "| Travel | 40 euros | monthly |" in report and "Allowance: Travel" not in report
