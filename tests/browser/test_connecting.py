import threading

from playwright.sync_api import expect

from agent.llm import is_trusted
from agent.settings import load_settings, save_settings
from tests.support.browser import click, panels, press, settle, visit
from tests.support.model_server import KEY, ModelServer, error, ollama_pages
from tests.support.trial import passing


def open_server_tab(page, app):
    visit(page, app.url)
    press(page, "Connect a model")
    click(page.get_by_role("tab", name="Your own server"))
    return page.get_by_role("tabpanel", name="Your own server")


def press_test(pane):
    """The page does not settle while a test runs."""
    pane.get_by_role("button", name="Test", exact=True).click()


def type_in(pane, label, text):
    pane.get_by_role("textbox", name=label).fill(text)
    pane.get_by_role("textbox", name=label).press("Enter")
    settle(pane.page)


def choose(pane, label, option):
    click(pane.get_by_role("combobox", name=label))
    click(pane.page.get_by_role("option", name=option, exact=True))


def test_a_typed_deployment_is_tested_stopped_and_saved_without_the_old_key(serve, page):
    go_on = threading.Event()
    unlisted = {"/v1/models": error(404, "No list")}
    with ModelServer() as old, ModelServer(lambda asked: go_on.wait(60) and passing(asked), pages=unlisted) as server:
        save_settings(load_settings(), server_url=old.openai_url, server_model="old", server_key=KEY)
        app = serve()
        pane = open_server_tab(page, app)
        choose(pane, "Kind of server", "Azure OpenAI")
        expect(pane.get_by_label("Server address")).to_have_value("https://<resource>.openai.azure.com/openai/v1")
        expect(pane.get_by_text("type your deployment's name")).to_be_visible()
        type_in(pane, "Server address", server.openai_url)
        press(pane, "List its models")
        expect(pane.get_by_role("alert")).to_be_visible()
        type_in(pane, "Model", "hr-chat")

        press_test(pane)
        expect(panels(page, "Observation")).to_have_count(1)
        press(pane, "Stop")
        expect(pane.get_by_text("The test was stopped.")).to_be_visible()
        press_test(pane)
        expect(pane.get_by_role("button", name="Stop")).to_be_visible()
        go_on.set()
        expect(pane.get_by_text("can be trusted, as far as a short test shows")).to_be_visible()
        expect(pane.get_by_text("Rightly declined")).to_have_count(3)
        assert load_settings().server_model == "old"

        press(pane, "Save and use")
        click(page.get_by_text("Privacy, model and documents"))
        expect(page.get_by_text("In use: hr-chat.")).to_be_visible()
        expect(page.get_by_text("127.0.0.1 (this computer)")).to_be_visible()
    assert (load_settings().server_url, load_settings().server_key) == (server.openai_url, "")
    assert {request.body["model"] for request in server.requests} == {"hr-chat"}
    assert KEY not in str(server.requests) and "Traceback" not in app.log()


def test_the_dialog_can_be_closed_during_a_test_and_a_failure_is_told(serve, page):
    with ModelServer(passing, delay=600) as slow, ModelServer(error(401, "No")) as locked:
        app = serve(POLICYDESK_BASE_URL=locked.gemini_url)
        pane = open_server_tab(page, app)
        type_in(pane, "Server address", slow.openai_url)
        type_in(pane, "Model", "slow")
        press_test(pane)
        expect(panels(page, "Observation")).to_have_count(1)
        press(page, "Close")
        expect(page.get_by_role("dialog")).to_have_count(0)

        press(page, "Connect a model")
        click(page.get_by_role("tab", name="Gemini"))
        pane = page.get_by_role("tabpanel", name="Gemini")
        type_in(pane, "Gemini key", KEY)
        press_test(pane)
        expect(pane.get_by_text("The test failed. Gemini did not accept the key.")).to_be_visible()
    assert "Traceback" not in app.log()


def test_a_forwarded_model_is_not_offered_first_and_is_never_called_local(serve, page):
    with ModelServer(passing, pages=ollama_pages({"ours:latest": "https://ollama.com:443", "small:3b": ""})) as server:
        pane = open_server_tab(page, serve(POLICYDESK_API_KEY=KEY))
        type_in(pane, "Server address", server.openai_url)
        press(pane, "List its models")
        expect(pane.get_by_text("Tick the box to send that key")).to_be_visible()
        click(pane.get_by_text("Send this server the key"))
        press(pane, "List its models")
        expect(pane.get_by_role("combobox", name="Model")).to_have_value("small:3b")
        choose(pane, "Model", "ours:latest")
        expect(pane.get_by_text("Questions and passages are passed on to ollama.com.")).to_be_visible()
        press(pane, "Save and use")
        expect(page.get_by_text("which passes it on to ollama.com.")).to_have_count(1)
        click(page.get_by_role("link", name="Privacy"))
        expect(page.get_by_test_id("stMain").get_by_text("Where a question goes")).to_be_visible()
        expect(page.get_by_test_id("stMain").get_by_text("which passes it on to ollama.com.")).to_be_visible()
        expect(page.get_by_text("(this computer)")).to_have_count(0)


def test_one_press_finds_the_servers_model_and_its_verdict_is_kept(serve, page, tmp_path):
    with ModelServer(passing, models=["large:70b"]) as server:
        pane = open_server_tab(page, serve(POLICYDESK_LOCAL_MODELS=tmp_path))
        type_in(pane, "Server address", server.openai_url)
        press_test(pane)
        expect(pane.get_by_role("checkbox", name="Trust this model")).to_be_checked()
        settle(page)
        press(pane, "Save and use")
        expect(page.get_by_text("Questions now go to large:70b")).to_be_visible()
        expect(page.get_by_role("dialog")).to_have_count(0)
    assert load_settings().model == "openai:large:70b" and is_trusted(load_settings())
