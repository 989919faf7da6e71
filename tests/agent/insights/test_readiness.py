import json
import shutil

import pytest

from agent.desk import Desk
from agent.errors import AccessError
from agent.handbook import Disagreement
from agent.insights.readiness import common_questions, of_conflicts
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER, Viewer
from cli.main import main
from rag.documents import Passage
from tests.support.desks import ScriptableDesk, at
from tests.support.insights import LEAVE, desk_on, finished, write
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel

ROUTE = "# Reporting harassment\n\nYou should report harassment to HR.\n"
WIKI = "https://wiki.example.com/page"
TRAVEL = (
    "# Travel\n\nBook trains through the agency, and fly only where the train takes six hours. Keep every receipt, "
    "and hand them to finance together with the form once you are back. Hotels may cost up to 120 euros a night. "
    "A taxi is paid for late at night, or when you carry equipment. Nobody has to share a room with a colleague.\n"
)
DRESS = "Is there a dress code?"
DRESS_CODE = "# Dress code\n\nThe dress code is smart casual.\n"


def checklist(desk):
    readiness, shelf = at(desk).readiness, at(desk).documents.shelf()
    for task in readiness.checklist(shelf).unfinished.values():
        finished(task)
    return readiness.checklist(shelf)


def found(models=None, **files):
    shutil.rmtree("policies", ignore_errors=True)
    folder = write(conduct_md=ROUTE)
    for name, text in files.items():
        (path := folder / name).parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
    desk = Desk(load_settings(docs=folder).changed(hr_contact="hr@example.com"), models=models)
    return [(each.kind, each.file, *filter(None, [each.label])) for each in checklist(desk).open]


def asked(desk, label=""):
    readiness, shelf = at(desk).readiness, at(desk).documents.shelf()
    finished(readiness.ask_questions(shelf, label))
    return {each.question: each for each in readiness.questions(shelf, label)}


@pytest.fixture(params=["words only", "models"])
def models(request):
    return real_models() if request.param == "models" else None


def test_the_sample_is_sound(models):
    assert [each.kind for each in checklist(Desk(load_settings(), models=models)).open] == [
        "sample_handbook",
        "no_hr_contact",
    ]


def test_a_policy_that_is_not_there_is_named(models):
    stubs = {
        "address.md": (f"# Overtime\n\n{WIKI}", "link_only"),
        "frame.html": (f'<h1>Leave</h1><iframe src="{WIKI}"></iframe>', "link_only"),
        "link.md": (f"# Holidays\n\nOur holiday rules are now kept [on the wiki]({WIKI}).", "link_only"),
        "section.md": (f"{TRAVEL}\n## Sick leave\n\nRead [this page]({WIKI}).", "link_only"),
        "later.md": ("# Bonus\n\nThis one is still to be written.", "unwritten"),
        "part.md": (f"{LEAVE}\n## Study leave\n\nTBD.", "unwritten"),
        "damaged.docx": ("Not a Word file", "partly_read"),
    }
    files = {name: text for name, (text, _) in stubs.items()}
    assert sorted(found(models, **files)) == sorted((kind, name) for name, (_, kind) in stubs.items())


def test_a_link_to_another_file_of_the_handbook_is_no_item():
    signposts = {
        "trips.md": "---\ntitle: Trips\nredirect_to: /money/travel/#hotels\n---\n",
        "hotels.html": '<meta http-equiv="refresh" content="0; url=Travel.html">',
        "taxis.md": "# Taxis\n\nPlease see [the travel page](travel/index.md) for details.",
    }
    dead_ends = {
        "fares.md": "---\nredirect_to: https://wiki.example.com/travel\n---\n",
        "bonus.md": "---\nredirect_to: /pay/\n---\n",
        "pay.md": "# Pay\n\nPlease see [the pay page](/pay/) for details.",
    }
    assert sorted(found(**signposts)) == [("link_only", name) for name in sorted(signposts)]
    items = found(**signposts, **dead_ends, **{"travel/index.md": TRAVEL})
    assert sorted(items) == [("link_only", name) for name in sorted(dead_ends)]


def test_a_short_rule_further_reading_and_a_like_word_are_no_items(models):
    files = {
        "press.md": "# Resigning\n\nA resignation must be in writing.",
        "bikes.md": f"# Bikes\n\nWe pay 300 euros towards a bike. Use [the form]({WIKI}).",
        "travel.md": f"{TRAVEL}\n## Further reading\n\nSee [the wiki]({WIKI}).",
        "usage.md": "# Usage of international calls\n\nCalls abroad may last 10 minutes.",
        "about-us.md": "# About us\n\nThe firm began in 1999.",
        "states.md": "---\napplies_to: US\n---\n# Lunch\n\nIt is at 12.",
        "vacaciones.md": "# Vacaciones\n\nLos empleados tienen 23 días al año, que se piden con antelación.",
    }
    assert found(models, **files) == []


@pytest.mark.parametrize(
    ("name", "title", "label"),
    [
        ("a.md", "Leave (Canadian employees)", "Canadian"),
        ("canada-leave.md", "Leave (Canadian employees)", "Canada"),
        ("uk-leave.md", "Leave", "UK"),
        ("us/leave.md", "Leave", "US"),
        ("a.md", "Leave for part-time staff", "Part-time"),
        ("a.md", "การลา สำนักงานเชียงใหม่", "เชียงใหม่"),
    ],
)
def test_a_file_for_some_needs_a_label(name, title, label):
    text = f"# {title}\n\nYou get 12 days."
    assert found(**{name: text}) == [("unlabelled_office", name, label)]
    for stated in ("Somewhere", "Everyone"):
        assert found(**{name: f"---\napplies_to: {stated}\n---\n{text}"}) == []


def test_an_office_is_known_from_another_files_label_or_by_the_models():
    files = {"a.md": "# Parking in Tallinn\n\nThere are 4 spaces.", "b.md": "# Using Figma\n\nWe have 9 seats."}
    assert found(**files) == []
    labelled = "---\napplies_to: Tallinn office\n---\n# Lunch\n\nIt is at 12."
    assert found(**files, **{"c.md": labelled}) == [("unlabelled_office", "a.md", "Tallinn")]
    assert found(real_models(), **files) == [("unlabelled_office", "a.md", "Tallinn")]


def test_a_place_of_two_words_is_named_whole():
    files = {"a.md": "# Parking in Buenos Aires\n\nThere are 4 spaces for parking in the yard."}
    assert found(real_models(), **files) == [("unlabelled_office", "a.md", "Buenos Aires")]


def test_a_place_that_every_file_names_needs_no_label(tmp_path):
    (tmp_path / "all.md").write_text(f"# Acme Canada handbook\n\nYou get 12 days.\n\n{ROUTE}")
    assert [each.kind for each in checklist(Desk(load_settings(docs=tmp_path))).open] == ["no_hr_contact"]


def test_copies_are_named_unless_each_is_for_its_own_office():
    copies = {"travel.md": TRAVEL, "travel (1).md": TRAVEL, "travel-old.md": f"{TRAVEL}Be kind to the driver."}
    assert sorted(found(**copies)) == [("duplicate", "travel (1).md"), ("duplicate", "travel-old.md")]
    assert found(**{"policies/travel.md": TRAVEL, "travel (1).md": TRAVEL}) == [("duplicate", "travel (1).md")]
    assert found(**{f"{n}.md": f"---\napplies_to: Site {n}\n---\n{TRAVEL}" for n in "ab"}) == []


def test_a_dismissal_lasts_and_is_shared_with_insights():
    desk = desk_on(leave_md=LEAVE, guide_md="# Annual leave\n\nEmployees get 20 days of annual leave a year.")
    contact, route, conflict = checklist(desk).open
    assert (contact.kind, route.kind, conflict.kind) == ("no_hr_contact", "no_reporting_route", "conflict")
    assert all(words in conflict.file + conflict.message for words in ("15 days", "20 days", "guide.md", "leave.md"))
    at(desk).readiness.dismiss_item(contact)
    at(desk).insights.dismiss(finished(at(desk).insights.find_conflicts(at(desk).documents.shelf()))[0].key)
    assert checklist(Desk(desk.settings)).open == [route]


def test_two_files_make_one_item_however_often_they_disagree():
    rules = (
        "# Annual leave\n\nEmployees get {} days of annual leave a year.\n\n# Probation\n\nProbation lasts {} months."
    )
    desk = desk_on(a_md=rules.format(15, 3), b_md=rules.format(20, 6))
    (item,) = (each for each in checklist(desk).open if each.kind == "conflict")
    assert item.message.endswith("(1 more like it)")
    at(desk).readiness.dismiss_item(item)
    assert checklist(desk).dismissed == [item] and len(at(desk).insights.dismissed()) == 2


def test_pairs_in_unlike_words_share_one_item():
    def pair(one, other):
        return Disagreement(Passage("a.md", "", one), Passage("b.md", "", other), one, other, "")

    plain = pair("Notice is 4 weeks.", "Notice is 6 weeks.")
    loose = [pair("Lunch lasts 30 minutes.", "Meetings end after 50 minutes."), pair("Gifts cost $5.", "Meals are $9.")]
    items = of_conflicts([loose[0], plain, loose[1]])
    assert [(each.file, each.conflicts) for each in items] == [("a.md", (plain,)), ("", tuple(loose))]


def test_the_route_must_be_one_that_employees_can_read():
    desk = desk_on(conduct_md=ROUTE)
    at(desk).company.save(hr_contact="hr@example.com")
    assert checklist(desk).open == []
    shelf = at(desk).documents.shelf()
    at(desk).documents.change(shelf, shelf.file("conduct.md"), hr_only=True)
    assert [each.kind for each in checklist(desk).open] == ["no_reporting_route"]
    at(desk).company.save(harassment_reply="Ring Dana on 123.")
    assert checklist(desk).open == []


def test_a_common_question_is_approved_and_then_given_and_no_run_is_saved():
    desk = desk_on(dress_md=DRESS_CODE)
    questions = asked(desk)
    assert len(questions) == len(common_questions()) == 50
    assert (questions[DRESS].state, questions["Is overtime paid?"].state) == ("found", "not_found")
    assert desk.store.count(LOCAL_USER) == 0
    assert at(desk).readiness.approve(questions[DRESS])
    at(desk).readiness.dismiss_item(questions["Is overtime paid?"])
    assert [asked(desk)[each].state for each in (DRESS, "Is overtime paid?")] == ["approved", "dismissed"]
    run = at(desk, Viewer("asker@example.com")).ask(Request(DRESS))
    assert run.approved and "smart casual" in run.answer

    write(dress_md=DRESS_CODE, pay_md="# Pay day\n\nPay day is the 25th.")
    assert [asked(desk)[each].state for each in (DRESS, "When is pay day?")] == ["approved", "found"]
    at(desk).approved.remove(run.approved)
    assert asked(desk)[DRESS].state == "found"


def test_an_answer_for_everyone_is_withheld_once_its_file_is_labelled_and_is_then_for_that_office():
    desk = desk_on(dress_md=DRESS_CODE, leave_md=LEAVE)
    assert at(desk).readiness.approve(asked(desk)[DRESS])
    shelf = at(desk).documents.shelf()
    at(desk).documents.set_offices(shelf, [shelf.file("dress.md")], ["Porto"])
    (listed,) = at(desk).approved.withheld()
    assert [each.summary for each in listed.changes] == ["dress.md is now for Porto only."]
    assert not at(desk, Viewer("asker@example.com")).ask(Request(DRESS)).approved
    assert at(desk).approved.approve(listed.answer, editing=True).answer.label == "Porto"
    assert at(desk, Viewer("asker@example.com")).ask(Request(DRESS, label="Porto")).approved


def test_an_answer_on_which_the_documents_disagree_is_not_approved_in_one_press():
    rule = "# Maternity leave\n\nMaternity leave is {} weeks long."
    desk = desk_on(a_md=rule.format(16), b_md=rule.format(20))
    question = asked(desk)["How long is maternity leave?"]
    assert question.state == "found" and not at(desk).readiness.approve(question)
    assert at(desk).approved.listed() == []


def test_they_are_asked_as_an_employee_of_that_office():
    desk = desk_on(
        dress_md=f"---\napplies_to: Porto\n---\n{DRESS_CODE}", riga_md=f"---\napplies_to: Riga\n---\n{LEAVE}"
    )
    assert (asked(desk, "Porto")[DRESS].state, asked(desk, "Riga")[DRESS].state) == ("found", "not_found")
    assert not at(desk).readiness.approve(asked(desk)[DRESS])  # HR must first see that it is for Porto alone
    assert at(desk).approved.listed() == []
    desk = desk_on(dress_md=DRESS_CODE)
    shelf = at(desk).documents.shelf()
    at(desk).documents.change(shelf, shelf.file("dress.md"), hr_only=True, label="")
    assert asked(desk)[DRESS].state == "not_found"


def test_a_chat_model_is_asked_only_on_request_and_its_failure_is_no_gap():
    desk = ScriptableDesk(docs=write(dress_md=DRESS_CODE))
    session, model = at(desk).choosing("openai:large"), ScriptedModel(ConnectionError("The server is away."))
    desk.chat_model = lambda settings: None if settings.model == "quotes" else model
    readiness, shelf = session.readiness, session.documents.shelf()
    finished(readiness.ask_questions(shelf))
    before = readiness.questions(shelf)
    assert readiness.asking_the_model() is None and {each.run.model for each in before} == {"quotes"}
    readiness.ask_the_model(shelf)
    assert readiness.asking_the_model().get(wait=True) is None and readiness.asking_the_model().problem
    assert readiness.questions(shelf) == before


def test_it_is_for_hr():
    with pytest.raises(AccessError):
        at(desk_on(), Viewer("asker@example.com")).readiness.checklist(None)


def test_the_command(capsys):
    folder = str(write(conduct_md=ROUTE, dress_md=DRESS_CODE, pay_md=f"# Pay in Canada\n\n{WIKI}"))

    def printed(*words):
        assert main(["readiness", "--docs", folder, *words]) == 0
        return capsys.readouterr().out.splitlines()

    items = list(map(json.loads, printed("--json")))
    assert [list(item) for item in items] == [["kind", "file", "message"]] * 3
    assert [(item["kind"], item["file"]) for item in items] == [
        ("no_hr_contact", ""),
        ("link_only", "pay.md"),
        ("unlabelled_office", "pay.md"),
    ]
    assert "pay.md: It is only a link." in printed()[1]
    assert f"found      {DRESS}" in printed("--questions")
