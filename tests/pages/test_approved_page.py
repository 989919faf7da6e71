import shutil

import pytest

from agent.desk import Desk
from agent.handbook.sources import SAMPLE
from agent.request import Request
from agent.settings import load_settings
from agent.store import ApprovedAnswer
from agent.viewer import Viewer
from tests.support.desks import at
from tests.support.pages import button, open_app, shown
from ui import frame

ANN = Viewer("ann@example.com")


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setenv("POLICYDESK_DOCS", str(shutil.copytree(SAMPLE, tmp_path / "docs")))
    return Desk(load_settings())


def answers(desk):
    return [(each.answer.answer, each.state) for each in at(desk).approved.listed()]


def press(app, label, opener=""):
    """AppTest runs the whole page, so the button that opens a dialog is pressed again with each button in it."""
    if opener:
        button(app, opener).click()
    next(each for each in app.button if each.label == label).click().run()
    assert not app.exception


def test_the_change_is_marked_and_the_warning_comes_first(desk):
    text = "Maternity leave is 120 days for each pregnancy."
    at(desk).approved.approve(ApprovedAnswer(question="How long is maternity leave?", answer=text))
    leave = desk.settings.docs / "leave.md"
    leave.write_text(leave.read_text("utf-8").replace("120 days", "98 days"), "utf-8")
    app = open_app(frame.APPROVED_PAGE)
    press(app, review := "Review and approve again")
    assert any("<ins>98 </ins>" in each.proto.body for each in app.get("html"))
    press(app, "Approve", review)
    assert "You have not changed the answer" in shown(app) and answers(desk) == [(text, "withheld")]
    press(app, "Approve it as shown", review)
    assert answers(desk) == [(text, "in_use")]


def test_a_reply_in_two_parts_is_shown_against_the_wrong_answer_and_replaces_it(desk):
    wrong = at(desk).approved.approve(ApprovedAnswer(question="Is tea free?", answer="Yes, always.")).answer
    at(desk).approved.add_wording(wrong.id, "Is the chai on the house?", True)
    item = at(desk, ANN).inbox.send(at(desk, ANN).ask(Request("Is the chai on the house?")).id)
    for part in ("No longer.", "There is a jar for coins."):
        at(desk).inbox.reply(item.id, part)
    app = open_app(frame.INBOX_PAGE, item=item.id)
    press(app, opener := "Approve an answer")
    press(app, "Approve", opener)
    assert "It replaces this answer" in shown(app) and answers(desk) == [("Yes, always.", "in_use")]
    press(app, "Approve and replace", opener)
    assert answers(desk) == [("No longer.\n\nThere is a jar for coins.", "in_use")]


def test_hr_rewords_an_answer_before_erasing_whoever_asked_it(desk):
    question = at(desk, ANN).ask(Request("Is my iguana insured?")).question
    answer = at(desk).approved.approve(ApprovedAnswer(question=question, answer="No.")).answer
    app = open_app(frame.APPROVED_PAGE.with_name("privacy.py"))
    app.selectbox("person").set_value(ANN.id).run()
    assert "It also removes 1 approved answer" in shown(app)
    app.text_input(f"reword-{answer.id}").set_value("Do we cover pets?")
    press(app, "Keep it under this question")
    button(app, "Erase 1 run").click().run()
    assert [each.question for each in desk.store.approved.all()] == ["Do we cover pets?"]
