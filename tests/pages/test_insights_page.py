import html
import re
from datetime import date
from urllib.parse import parse_qsl

import pytest

from agent.records import Run
from agent.request import Request
from agent.viewer import LOCAL_USER, Viewer
from tests.support.desks import at
from tests.support.insights import LEAVE, QUESTION, desk_on, not_covered, write
from tests.support.pages import button, open_app, settled, shown
from ui import frame


@pytest.fixture
def desk(monkeypatch):
    desk = desk_on(leave_md=LEAVE)
    monkeypatch.setenv("POLICYDESK_DOCS", str(desk.settings.docs))
    return desk


def open_tab(name):
    return settled(open_app(frame.INSIGHTS_PAGE, tab=name))


@pytest.mark.parametrize(
    ("tab", "words"),
    [
        ("Weekly check", "No answer of the last 7 days"),
        ("Use", "No questions yet"),
        ("Gaps", "No gaps"),
        ("Rated down", "Nothing is rated"),
        ("Stale answers", "No stale"),
        ("Conflicts", "No conflicts"),
        ("Test list", "is empty"),
    ],
)
def test_an_empty_tab_says_so(desk, tab, words):
    assert words in shown(open_tab(tab))


def test_a_gap_stays_text_and_leads_to_its_runs(desk):
    not_covered(desk, "Pet <img src=x> insurance?", "Pet <img src=x> insurance", "Is there a gym?")
    body = next(each.proto.body for each in open_tab("Gaps").get("html") if 'class="pd-gap"' in each.proto.body)
    assert "<img" not in body
    query = dict(parse_qsl(html.unescape(re.search(r'href="history\?([^"]+)', body)[1])))
    assert "2 runs" in shown(open_app(frame.HISTORY_PAGE, **query))
    assert "link is damaged" in shown(open_app(frame.HISTORY_PAGE, since="yesterday"))


def test_a_rated_down_answer_is_marked_listed_resolved_and_tried_again(desk):
    run = at(desk).ask(Request(QUESTION))
    desk.store.rate(LOCAL_USER, run.id, "down", "It is 20 now")
    not_covered(desk, "Somchai hit me", concern="violence", rating="down", comment="Somchai again")
    app = open_tab("Rated down")
    assert "It is 20 now" in shown(app)
    assert "Somchai" not in shown(app)
    app.pills(key=f"cause-{run.id}").set_value("outdated_document").run()
    app.text_input(key=f"fact-{run.id}").set_value("20 days")
    button(app, "Add to the test list").click().run()
    app.button(key=f"resolve-{run.id}").click().run()
    assert "1 to review and 1 resolved" in shown(app)
    assert desk.store.reviews.queue(LOCAL_USER, resolved=True)[0].cause == "outdated_document"

    app = open_tab("Test list")
    assert "0 of 1 right, 1 wrong" in shown(settled(button(app, "Run the list").click().run()))
    write(leave_md=LEAVE.replace("15", "20"))
    assert "1 of 1 right" in shown(settled(button(app, "Run the list").click().run()))
    assert desk.store.count(LOCAL_USER) == 2


def test_a_listed_question_keeps_its_office_day_and_asker(desk):
    asker = Viewer("asker@example.com")
    run = Run(question=QUESTION, outcome="answered", rating="down", label="Lyon", as_of=date(2024, 2, 29))
    desk.store.add(asker, run)
    app = open_tab("Rated down")
    app.text_input(key=f"fact-{run.id}").set_value("20 days")
    assert "On the test list" in shown(button(app, "Add to the test list").click().run())
    app = open_tab("Test list")
    assert "Asked for Lyon as of 29 February 2024" in shown(app)
    button(app, "Edit").click().run()
    assert (app.selectbox[0].value, app.date_input[0].value) == (run.label, run.as_of)
    assert desk.store.personal.kept(asker, asker.id)["test question"] == 1


def test_a_conflict_is_dismissed_for_good_and_restored(desk):
    write(leave_md=LEAVE, guide_md=LEAVE.replace("15", "20"))
    app = open_tab("Conflicts")
    assert all(words in shown(app) for words in ("15 days", "20 days", "guide.md", "leave.md"))
    button(app, "Dismiss").click().run()
    app = open_tab("Conflicts")
    assert "0 open and 1 dismissed" in shown(app)
    app.segmented_control[0].set_value("Dismissed").run()
    assert "1 open and 0 dismissed" in shown(button(app, "Restore").click().run())


def test_the_weekly_check_gives_the_share_that_is_right_and_leads_from_a_wrong_answer(desk):
    for _ in range(3):
        at(desk).ask(Request(QUESTION))
    assert "Do the weekly check to find out" in shown(open_tab("Use"))
    app = settled(button(open_tab("This week"), "Check them").click().run())
    assert "0 of 3 random answers" in shown(app) and "15 days" in shown(app)
    app = open_tab("Weekly check")
    for label in ("Right", "Right", "Undo", "Wrong", "Can't tell"):
        button(app, label).click().run()
    assert "1 of 2, likely 9% to 91%" in shown(app)
    app.text_input[0].set_value("20 days")
    button(app, "Add to the test list").click().run()
    assert [(each.question, each.expected) for each in at(desk).insights.test_list()] == [(QUESTION, "20 days")]
    button(app, "Approve an answer").click().run()
    assert "15 days" not in "".join(box.value for box in app.text_area)
    assert "Marked wrong in the weekly check" in shown(open_tab("Rated down"))
    assert "Right: Quote mode50%" in shown(open_tab("Use"))
