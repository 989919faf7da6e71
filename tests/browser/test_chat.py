import re
import threading
from html import escape

from playwright.sync_api import expect

from tests.support.browser import ask, click, open_steps, option, panels, press, settle, submit, visit
from tests.support.model_server import KEY, ModelServer, search_then_answer
from tests.support.scripted import decision
from tests.support.web_server import WebServer

LEAVE = "How many days of annual leave do I get?"
SICK_LEAVE = "You may take up to 30 days of paid sick leave a year, with a medical certificate from a doctor."


def test_ask_open_panels_restart_and_find_the_run(serve, page):
    app = serve()
    visit(page, app.url)
    card = ask(page, LEAVE)
    expect(card).to_contain_text("15 days")
    click(card.locator(".pd-cite").first)  # before a panel unfolds, which moves it for a while
    expect(page.locator(".st-key-reader")).to_contain_text("15 days")
    expect(panels(page, "Thought")).to_have_count(0)
    open_steps(page)
    click(panels(page, "Observation").first)
    expect(page.locator(".pd-passage mark").first).to_be_in_viewport()

    ask(page, "What are the working hours?")
    expect(page.locator(".pd-question")).to_have_text([LEAVE, "What are the working hours?"])
    in_view = panels(page, "Thought").count()
    open_steps(page)
    expect(panels(page, "Thought").nth(in_view)).to_be_visible()

    app.kill()
    app.start()
    page.goto(f"{app.url}/history")  # a deep link as a cold server's first request
    press(page, LEAVE)
    expect(page.locator(".pd-answer")).to_contain_text("15 days")
    expect(page.get_by_role("button", name="What are the working hours?")).to_be_visible()
    visit(page)
    press(page, "Export")
    with page.expect_download() as download:
        press(page, "Markdown")
    assert f"**User Query:** {LEAVE}" in download.value.path().read_text("utf-8")


def test_a_slow_run_survives_rating_leaving_and_reloading_and_can_be_stopped(serve, page):
    release, never = threading.Event(), threading.Event()

    def slow(gate):
        return lambda request: gate.wait(90) and decision("final_answer", SICK_LEAVE)

    with ModelServer(
        decision("final_answer", "Full-time employees get 15 days of paid annual leave a year [1]."),
        slow(release),
        slow(never),
    ) as model:
        visit(page, serve(**model.environ()).url)
        ask(page, LEAVE)
        submit(page, "How much sick leave is there?")
        expect(page.get_by_text("Thinking…")).to_be_visible()
        expect(panels(page, "Observation")).to_contain_text(["sections"])  # the first step, while the run goes on
        click(page.get_by_test_id("stFeedback").get_by_role("radio").first)
        expect(page.get_by_role("button", name="Add a comment")).to_be_visible()
        click(page.get_by_role("link", name="Run history"))
        expect(page.get_by_text("Running", exact=True)).to_be_visible()
        visit(page)
        click(page.get_by_role("link", name="Ask"))
        expect(page.get_by_role("button", name="Stop").last).to_be_visible()
        release.set()
        expect(page.locator(".pd-answer")).to_contain_text(["15 days", "30 days"])
        assert len(model.requests) == 2

        submit(page, "What about overtime?")
        click(page.locator("[class*=st-key-stop-] button"))
        expect(page.locator(".pd-answer").nth(2)).to_contain_text("Interrupted")
        never.set()


def test_outside_text_stays_text(serve, page, tmp_path):
    trap = "Meals are $50 and hotels $200 ![x](http://127.0.0.1:{port}/trap.png) :red[x] <b>bold</b> :smile: a -> b"
    with ModelServer() as model, WebServer() as web:
        trap = trap.format(port=model.gemini_url.rpartition(":")[2])
        (tmp_path / "docs").mkdir()
        (tmp_path / "docs" / "travel.txt").write_text(f"Travel\n======\n\nMeals: {trap}\n")
        web.results = [(trap, "https://example.org/meals", escape(trap))]  # ddgs removes real tags
        model.replies = [decision("web_search", trap, trap), decision("final_answer", f"Meals: {trap} [1]", trap)]
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        app = serve(POLICYDESK_DOCS=tmp_path / "docs", **model.environ(), **web.environment(tmp_path / "web"))
        visit(page, app.url)

        with_host = re.sub(r"http://[^)]+", "127.0.0.1", trap)
        expect(ask(page, trap)).to_contain_text(with_host)
        expect(page.locator(".pd-question")).to_have_text(trap)
        open_steps(page)
        expect(panels(page, "Thought").nth(1)).to_contain_text("$50 and hotels $200 ![x](")
        click(panels(page, "Observation").first)
        expect(page.locator(".pd-passage").first).to_contain_text(with_host)

        assert web.queries == []
        click(page.get_by_text("Look on the web instead"))
        page.get_by_label("Words for a web search").fill("meal allowances")
        press(page, "Search the web")
        expect(page.locator(".pd-answer")).to_have_count(2)
        settle(page)
        assert web.queries == ["meal allowances"]
        open_steps(page)
        click(page.locator("[class*=st-key-trace-]").last.locator("summary:has(strong:text-is('Observation'))").first)
        from_the_web = page.locator(".pd-passage:visible", has_text="not company policy").first
        expect(from_the_web).to_contain_text(trap)
        expect(page.locator("summary a, summary img, .katex")).to_have_count(0)
        click(page.get_by_role("link", name="Run history"))
        expect(page.locator("[class*=st-key-open-]").first).to_contain_text(":red[x] <b>bold</b>")
        assert not [url for url in fetched if "trap.png" in url]


def test_connect_gemini_in_the_dialog_and_read_the_notice_once(serve, page, tmp_path, home):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "leave.md").write_text("# Annual leave\n\nYou get 12 days of annual leave a year.\n")
    with ModelServer(search_then_answer("You get 12 days of annual leave a year [1].")) as model:
        visit(page, serve(POLICYDESK_DOCS=tmp_path / "docs", POLICYDESK_BASE_URL=model.gemini_url).url)
        press(page, "Connect a model")
        page.get_by_label("Gemini key").fill(KEY)
        press(page, "Test")
        expect(page.get_by_text("This model cannot be trusted by itself.")).to_be_visible()
        tested = len(model.requests)
        press(page, "Save and use")
        click(page.get_by_text("Privacy, model and documents"))
        expect(page.get_by_text("to Gemini at")).to_be_visible()

        submit(page, LEAVE)
        expect(page.get_by_text("forbids personal or confidential data")).to_be_visible()
        assert len(model.requests) == tested
        press(page, "Send to Gemini")
        expect(page.locator(".pd-answer")).to_contain_text("12 days")
        settle(page)
        expect(ask(page, "How much annual leave is there?")).to_contain_text("12 days")

        option(page, "Connect a model")
        press(page, "Remove key")
        press(page, "Remove the saved Gemini key")
        expect(page.get_by_text("Quote mode is not a chat model")).to_be_visible()
        assert KEY not in (home / "settings.json").read_text()

        settle(page)
        option(page, "Connect a model")
        click(page.get_by_role("tab", name="Your own server"))
        page.get_by_label("Server address").fill(model.gemini_url.removeprefix("http://"))
        press(page, "List its models")
        expect(page.get_by_role("dialog").get_by_role("combobox")).to_have_count(2)
        click(page.locator(".st-key-save-server button"))
        expect(page.get_by_text("In use: stand-in.")).to_be_visible()


def test_a_saved_comment_leaves_the_page_its_styles(serve, page):
    visit(page, serve().url)
    card = ask(page, "How many days of annual leave do I get?")
    border = card.evaluate("card => getComputedStyle(card).borderRadius")
    click(page.get_by_test_id("stFeedbackButton").first)
    press(page, "Add a comment")
    page.get_by_label("What was right or wrong?").fill("Too short.")
    press(page, "Save comment")
    expect(page.get_by_text("Your comment is saved")).to_be_visible()
    assert card.evaluate("card => getComputedStyle(card).borderRadius") == border != "0px"


def test_a_question_that_is_typed_or_sent_during_an_answer_stays_in_the_box(serve, page):
    release, second = threading.Event(), "And for part-time staff who joined in March?"
    with ModelServer(lambda request: release.wait(90) and decision("final_answer", SICK_LEAVE)) as model:
        visit(page, serve(**model.environ()).url)
        box, questions = page.get_by_test_id("stChatInputTextArea"), page.locator(".pd-question")
        box.press("Enter")  # with nothing to send
        box.fill("How much sick leave is there?")
        box.press("Enter")
        for letter in second:
            page.keyboard.type(letter)
            page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        page.get_by_test_id("stChatInputSubmitButton").click()
        release.set()
        expect(page.locator(".pd-answer")).to_be_visible()
        settle(page)
        expect(box).to_have_value(second)
        box.press("Enter")
        expect(questions).to_have_text(["How much sick leave is there?", second])
