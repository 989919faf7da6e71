import shutil
from datetime import date

import pytest
import streamlit as st

from agent.desk import Desk
from agent.handbook.library import NO_DOCUMENTS
from agent.request import Request
from agent.settings import load_settings, save_settings
from agent.viewer import LOCAL_USER, Viewer
from tests.support import insights
from tests.support.desks import at
from tests.support.model_server import KEY, ModelServer, error
from tests.support.pages import ask, button, finish, open_app, reloaded, shown
from tests.support.web_server import WebServer
from ui import sign_in, site
from ui.frame import CHAT_PAGE, CHECK_PAGE, HISTORY_PAGE
from ui.run import polling, view

LEAVE = "How many days of annual leave do I get?"


def saved_runs():
    return list(Desk(load_settings()).store.runs(LOCAL_USER))


def test_an_example_is_asked_and_new_chat_starts_afresh():
    app = open_app()
    assert "Sample handbook" in shown(app)
    finish(app.button(key="example-0").click().run())
    assert [run.outcome for run in saved_runs()] == ["answered"]
    button(app, "New chat").click().run()
    assert "What would you like to know?" in shown(app)


def test_a_follow_up_is_read_with_the_question_before_it():
    app = ask(ask(open_app(), LEAVE), "and for part-timers?")
    assert "7.5 days" in saved_runs()[0].answer
    assert shown(app).count("and for part-timers?") >= 1


def test_a_reply_that_only_points_to_sections_is_not_offered_for_copying():
    app = ask(open_app(), "Do we have pet insurance?")
    app.session_state[f"copy-{saved_runs()[0].id}"] = True
    assert "these may help" in shown(app.run()) and not app.code


def test_a_rating_and_comment_are_saved_with_the_run():
    app = ask(open_app(), LEAVE)
    app.feedback[0].set_value(0).run()
    app.text_area[0].set_value("Out of date")
    button(app, "Save comment").click().run()
    assert [(run.rating, run.comment) for run in saved_runs()] == [("down", "Out of date")]


def test_quote_mode_searches_the_web_only_when_asked():
    with WebServer() as web:
        app = ask(open_app(), "Python programming language")
        assert "No answer found" in shown(app) and web.queries == []
        finish(button(app, "Search the web").click().run())
    assert web.queries == ["Python programming language"]
    assert "From the web: not company policy" in shown(app)


def test_the_web_is_offered_again_only_after_a_search_that_failed():
    with WebServer(results=[], statuses=[202]) as web:
        app = ask(open_app(), "Python programming language")
        assert "Try again later" in shown(finish(button(app, "Search the web").click().run()))
        assert "found nothing" in shown(finish(button(app, "Search the web").click().run()))
    assert web.queries == ["Python programming language"] * 2
    assert "Search the web" not in [button.label for button in app.button]


def test_turning_the_web_off_removes_the_offer_and_is_remembered():
    app = ask(open_app().toggle(key="web").set_value(False).run(), "Python programming language")
    assert "Search the web" not in [button.label for button in app.button]
    assert "Web search is off" in shown(open_app())


@pytest.mark.parametrize(
    ("question", "cause"), [("   ", "is empty"), ("x" * 1_000_000, "too long")], ids=["empty", "huge"]
)
def test_a_bad_question_is_refused_with_its_cause(question, cause):
    assert cause in ask(open_app(), question).error[0].value
    assert saved_runs() == []


@pytest.mark.parametrize(("name", "value"), [("POLICYDESK_DOCS", "nowhere"), ("POLICYDESK_MAX_STEPS", "many")])
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert value in open_app().error[0].value


def test_a_failing_provider_gives_a_message_without_the_key(monkeypatch):
    with ModelServer(error(400, f"API key not valid: {KEY}")) as model:
        for name, value in model.environ("gemini").items():
            monkeypatch.setenv(name, value)
        app = ask(open_app(), LEAVE)
        assert "No answer" in shown(app) and KEY not in shown(app)
        calls = len(model.requests)
        ask(app.selectbox(key="model").set_value("quotes").run(), LEAVE)
        assert "15 days" in shown(app) and len(model.requests) == calls


@pytest.fixture
def labelled(monkeypatch):
    desk = insights.desk_on(leave_md=insights.LEAVE)
    monkeypatch.setenv("POLICYDESK_DOCS", str(desk.settings.docs))
    documents = at(desk).documents
    documents.change(documents.shelf(), documents.shelf().file("leave.md"), label="Hanoi")
    return desk


def scope(app):
    return app.session_state["applies_to"], app.date_input(key="as_of").value


def test_the_label_and_the_day_outlast_a_reload_and_a_restart(labelled):
    app, chosen = open_app(), ("Hanoi", date(2023, 5, 17))
    app.session_state["applies_to"] = "Hanoi"
    app = reloaded(app.date_input(key="as_of").set_value(chosen[1]).run())
    assert scope(app) == chosen
    ask(app, LEAVE)
    st.cache_resource.clear()
    app = reloaded(app)
    assert scope(app) == chosen
    assert scope(reloaded(button(app, "Back to today").click().run())) == ("Hanoi", None)


def test_a_conversation_is_continued_with_its_label_and_day(labelled):
    run = at(labelled).ask(Request(LEAVE, label="Hanoi", as_of=date(2023, 5, 17)))
    app = button(open_app(HISTORY_PAGE, run=run.id), "Continue in chat").click().run()
    assert scope(app) == (run.label, run.as_of)


def test_a_day_that_a_question_named_holds_for_that_question_alone(labelled):
    run = at(labelled).ask(Request("How long was maternity leave last year?"))
    app = button(open_app(HISTORY_PAGE, run=run.id), "Continue in chat").click().run()
    assert run.as_of and scope(app) == (None, None)


def test_a_refused_question_goes_back_into_the_box():
    long = "leave" * 900
    assert ask(open_app(), long).chat_input[0].proto.value == long


def test_a_draft_outlasts_a_visit_to_another_page():
    app = open_app(CHECK_PAGE).text_area[0].set_value("You have 15 days.").run()
    app.switch_page(str(CHAT_PAGE)).run().switch_page(str(CHECK_PAGE)).run()
    assert app.text_area[0].value == "You have 15 days."


def test_only_hr_is_shown_which_file_was_lost(labelled, monkeypatch):
    (labelled.settings.docs / "leave.md").write_text("")
    assert "No longer readable: leave.md" in shown(open_app())
    monkeypatch.setattr(sign_in, "identify", lambda settings: Viewer("asker@example.com"))
    words = shown(ask(open_app(), LEAVE))
    assert "document is unavailable" in words and "leave.md" not in words


def test_without_the_folder_an_employee_keeps_the_conversation_and_the_question(labelled, monkeypatch):
    monkeypatch.setattr(sign_in, "identify", lambda settings: Viewer("asker@example.com"))
    app = ask(open_app(), LEAVE)
    shutil.rmtree(labelled.settings.docs)
    words = shown(ask(app, "And sick leave?"))
    assert NO_DOCUMENTS in words and "15 days" in words and "policies" not in words
    assert app.chat_input[0].proto.value == "And sick leave?"


def test_a_long_conversation_shows_its_end_and_the_rest_on_request():
    app = ask(open_app(), LEAVE)
    session, conversation = at(Desk(load_settings())), saved_runs()[0].conversation_id
    for _ in range(11):
        session.ask(Request("How much sick leave do I get?", conversation))
    assert LEAVE not in shown(app.run())
    assert LEAVE in shown(button(app, "Show earlier questions").click().run())
    assert not [each for each in app.button if "Show earlier" in each.label]


def test_a_reply_to_an_earlier_question_stands_at_the_end_until_more_is_asked():
    app = ask(ask(open_app(), "Is there a rooftop pool?"), LEAVE)
    inbox = at(Desk(load_settings())).inbox
    inbox.reply(inbox.send(saved_runs()[-1].id).id, "It opens in June.")
    for _ in range(2):
        assert shown(app.run()).index("It opens in June.") > shown(app).index(LEAVE)
    assert inbox.unseen() == []
    assert shown(ask(app, "and for part-timers?")).index("It opens in June.") < shown(app).index(LEAVE)


def test_recent_conversations_are_ones_own_and_a_personal_one_is_not_named():
    desk = Desk(load_settings())
    first = at(desk).ask(Request("Hello"))
    at(desk).ask(Request("My manager keeps harassing me. What can I do?"))
    at(desk).ask(Request(LEAVE, first.conversation_id))
    at(desk, Viewer("asker@example.com")).ask(Request("How long is maternity leave?"))
    app = open_app()
    chats = [each for each in app.sidebar.button if each.key.startswith("chat-")]
    assert [each.label.replace("\\", "") for each in chats] == [LEAVE, "A personal matter"]
    assert "15 days" in shown(chats[0].click().run())


def test_the_first_screen_offers_a_model_to_hr_alone(monkeypatch):
    assert "Quote mode" in shown(app := open_app()) and app.button(key="connect")
    monkeypatch.setattr(sign_in, "identify", lambda settings: Viewer("asker@example.com"))
    assert "Connect a model" not in [each.label for each in open_app().button]


def test_a_copied_reply_leaves_out_what_the_app_says_of_itself():
    app = ask(open_app(), "How many days of annual leave do I have left?")
    app.session_state[f"copy-{saved_runs()[0].id}"] = True
    assert "personal records" in shown(app.run())
    assert "15 days" in app.code[0].value and "personal records" not in app.code[0].value


def test_a_question_draws_the_rest_of_the_page_again_only_once_it_is_out_of_date(labelled, monkeypatch):
    app, drawn, show_site = open_app(), [], site.show_site
    monkeypatch.setattr(site, "show_site", lambda: drawn.append("page") or show_site())
    monkeypatch.setattr(polling, "QUICK_RUN_SECONDS", 60)
    app.chat_input[0].set_value(LEAVE).run()
    assert "15 days" in shown(app) and drawn == []

    (labelled.settings.docs / "parking.md").write_text("# Parking\n\nParking is free for all staff.")
    app.chat_input[0].set_value("Is parking free?").run()
    assert "Parking is free" in shown(app) and drawn == ["page"]

    save_settings(labelled.settings, web=False)
    app.chat_input[0].set_value("And sick leave?").run()
    assert drawn == ["page"] * 2 and len(saved_runs()) == 3


def test_a_question_leaves_the_earlier_turns_alone_unless_another_tab_has_asked(monkeypatch):
    drawn, show_run = [], view.show_run
    monkeypatch.setattr(view, "show_run", lambda *given, **more: drawn.append(given[1]) or show_run(*given, **more))
    monkeypatch.setattr(polling, "QUICK_RUN_SECONDS", 60)
    app = open_app()
    for question in (LEAVE, "And sick leave?"):
        app.chat_input[0].set_value(question).run()
    assert [run.question for run in drawn] == [LEAVE, "And sick leave?"]

    at(Desk(load_settings())).ask(Request("From another tab?", drawn[0].conversation_id))
    app.chat_input[0].set_value("And overtime?").run()
    assert [run.question for run in drawn[2:]] == [LEAVE, "And sick leave?", "From another tab?", "And overtime?"]


def test_a_conversation_outgrows_its_spare_places_and_loses_turns_only_to_a_question(monkeypatch):
    monkeypatch.setattr(polling, "QUICK_RUN_SECONDS", 60)
    app = open_app()
    for number in range(15):
        app.chat_input[0].set_value(f"Sick leave in year {number}?").run()
        assert f"year {number}?" in shown(app)
        if number == 11:
            assert "year 1?" in shown(app) and "year 1?" in shown(app.run())
    assert len(saved_runs()) == 15 and "year 1?" not in shown(app)


def test_a_question_draws_the_whole_page_when_hr_has_replied_meanwhile(monkeypatch):
    monkeypatch.setattr(polling, "QUICK_RUN_SECONDS", 60)
    app, hr = ask(open_app(), LEAVE), at(Desk(load_settings()))
    [run] = saved_runs()
    hr.inbox.send(run.id, "", False)
    assert "/inbox" in styles(app.run())
    hr.inbox.reply(hr.inbox.item(run.id).id, "Fifteen days.")
    assert "Fifteen days." in shown(ask(app, "And sick leave?")) and "/inbox" not in styles(app)


def test_a_late_withdrawal_is_refused_in_a_toast():
    app, hr = ask(open_app(), LEAVE), at(Desk(load_settings()))
    [run] = saved_runs()
    hr.inbox.send(run.id, "", False)
    withdraw = button(app.run(), "Withdraw this question").click()
    hr.inbox.reply(hr.inbox.item(run.id).id, "Fifteen days.")
    assert "HR has replied" in withdraw.run().toast[0].value and not app.error and "/inbox" not in styles(app)


def styles(app):
    return "".join(each.proto.body for each in app.get("html") if each.proto.body.startswith("<i></i><style>"))
