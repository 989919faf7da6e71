from datetime import date
from types import SimpleNamespace

import pytest
import streamlit as st

from agent.desk import Desk, open_session, shared_desk
from agent.settings import load_settings
from agent.viewer import LOCAL_USER, Viewer
from tests.pages.test_html import assert_stays_text
from tests.support.pages import button, open_app, shown
from ui import sign_in
from ui.documents.uploads import hand_over_files
from ui.frame import DOCUMENTS_PAGE, HANDBOOK_PAGE, INSIGHTS_PAGE

HOSTILE = """"' hostile=1 >&lt;hostile>{0}"""


@pytest.fixture
def store():
    store = Desk(load_settings()).library.store
    for number in range(30):
        store.add(LOCAL_USER, f"{'ab'[number % 2]}/{number:02}.md", f"# Rule {number}\n\nIt is R{number}.".encode())
    return store


def listed(app):
    return [each.key.removeprefix("open-") for each in app.button if (each.key or "").startswith("open-")]


def test_folders_lead_to_policies_and_a_search_to_sections(store):
    app = open_app(HANDBOOK_PAGE)
    assert "A 15 documents" in shown(app) and "It is R4" not in shown(app)
    app = open_app(HANDBOOK_PAGE, folder="a")
    assert "It is R4" in shown(app) and "It is R5" not in shown(app)
    app.text_input(key="handbook-search").set_value("R5").run()
    assert "It is R5" in shown(app) and "It is R4" not in shown(app)
    assert any("It is <mark>R5</mark>." in each.proto.body for each in app.get("html"))


def test_an_employee_sees_no_owner_and_no_closed_policy_by_its_address(store, monkeypatch):
    store.change_options(LOCAL_USER, "uploads", {"a/00.md": {"owner": "Payroll"}})
    store.change_options(LOCAL_USER, "uploads", {"b/01.md": {"hr_only": True}})
    assert "Owner: Payroll" in shown(open_app(HANDBOOK_PAGE, policy="a/00.md"))
    monkeypatch.setattr(sign_in, "identify", lambda settings: Viewer("ann@example.com"))
    words = shown(open_app(HANDBOOK_PAGE, policy="a/00.md"))
    assert "It is R0" in words and "Payroll" not in words
    assert shown(open_app(HANDBOOK_PAGE, policy="b/01.md")) == shown(open_app(HANDBOOK_PAGE, policy="b/none.md"))


def test_a_long_policy_is_drawn_in_parts_and_an_address_opens_the_right_one(store):
    sections = "".join(f"## Topic {number}\n\nIt is T{number}.\n\n" for number in range(200))
    store.add(LOCAL_USER, "all.md", f"# Everything\n\n{sections}".encode())
    words = shown(open_app(HANDBOOK_PAGE, policy="all.md", section="topic-170"))
    assert "It is T170." in words and "It is T10." not in words and "Part 3 of 3" in words


def test_a_documents_words_stay_text(store):
    name = f"{HOSTILE}/{HOSTILE}.md"
    store.add(LOCAL_USER, name, f"# {HOSTILE}\n\n## Tea {HOSTILE}\n\nTea {HOSTILE}".encode())
    store.change_options(
        LOCAL_USER, "uploads", {name: {"owner": HOSTILE, "label": "<hostile>", "review_by": date(2020, 1, 1)}}
    )
    apps = [open_app(HANDBOOK_PAGE, **query) for query in ({}, {"folder": HOSTILE}, {"policy": name})]
    apps += [open_app(HANDBOOK_PAGE).text_input(key="handbook-search").set_value("tea").run()]
    for app in [*apps, open_app(DOCUMENTS_PAGE), open_app(INSIGHTS_PAGE)]:
        bodies = [each.proto.body for each in app.get("html") if not each.proto.body.startswith("<s")]
        assert "hostile" in assert_stays_text("".join(bodies)).lower()


def test_the_table_sorts_across_its_pages_and_filters(store):
    store.change_options(LOCAL_USER, "uploads", {"b/29.md": {"owner": "Payroll", "review_by": date(2020, 1, 1)}})
    app = open_app(DOCUMENTS_PAGE)
    assert len(listed(app)) == 25 and "b/29.md" not in listed(app)
    assert listed(button(app, "Review by").click().run())[:2] == ["b/29.md", "a/00.md"]
    assert listed(button(button(app, "File").click().run(), "File").click().run())[:2] == ["b/29.md", "b/27.md"]
    assert listed(app.text_input(key="find-file").set_value("payroll").run()) == ["b/29.md"]
    assert listed(open_app(DOCUMENTS_PAGE, show="Overdue for review")) == ["b/29.md"]


def test_only_the_chosen_files_that_are_listed_change_and_an_untouched_box_changes_nothing(store):
    store.change_options(LOCAL_USER, "uploads", {"a/00.md": {"owner": "Payroll"}})
    app = open_app(DOCUMENTS_PAGE).checkbox(key="choose-all").check().run()
    assert "30 of 30 chosen" in shown(app)
    app.text_input(key="find-file").set_value("a/").run().checkbox(key="choose-file-a/02.md").uncheck().run()
    button(app, "Leave 14 files out of search").click().run()
    app.date_input[0].set_value(date(2031, 5, 1))
    button(app, "Save").click().run()
    changed = {name: each for name, each in store.options("uploads").items() if not each.searched}
    assert sorted(changed) == [f"a/{number:02}.md" for number in range(0, 30, 2) if number != 2]
    assert {each.review_by for each in changed.values()} == {date(2031, 5, 1)}
    assert changed["a/00.md"].owner == "Payroll"


def test_a_drop_that_is_reported_twice_is_taken_in_once_and_unchanged_files_share_a_line(store, monkeypatch):
    def drop(*files):
        state = {**st.session_state}
        state["box"] = [SimpleNamespace(file_id=name, name=name, getvalue=text.encode) for name, text in files]
        monkeypatch.setattr(st, "session_state", state)
        hand_over_files(session, "box")
        session.documents.answer([], "ask").result()  # waits for the queue

    session = open_session(shared_desk(load_settings()), LOCAL_USER)
    first = [("new.md", "Lunch is at 12."), ("empty.md", ""), ("a/00.md", "# Rule 0\n\nIt is R0.")]
    with monkeypatch.context() as monkeypatch:
        drop(*first)
        drop(*first, ("b/01.md", "# Rule 1\n\nIt is R1."))
    app = open_app(DOCUMENTS_PAGE)
    assert [each.value for each in app.success] == ["1 file saved and in use."]
    assert "empty.md was not added" in shown(app) and "2 files were already here" in shown(app)
    assert button(app, "See what to put right").click().run().title[0].value == "Ready to launch"
