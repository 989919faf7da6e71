"""A process ends with no chance to tidy up."""

import threading
from contextlib import closing

from agent.desk import Desk
from agent.request import Request
from agent.settings import load_settings
from agent.store import RunStore
from agent.viewer import LOCAL_USER as ME
from tests.support.databases import let_pass
from tests.support.desks import at
from tests.support.model_server import ModelServer
from tests.support.pages import open_app, shown, takes_a_question
from tests.support.processes import processes
from tests.support.scripted import decision

CHAT = "a" * 32
DESK = """
        from agent.desk import Desk, open_session
        from agent.request import Request
        from agent.settings import load_settings
        desk = Desk(load_settings())
"""


def test_a_killed_run_shows_as_interrupted_with_its_steps(database_url, monkeypatch):
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", database_url)
    waiting, killed = threading.Event(), threading.Event()

    def too_late(request):
        waiting.set()
        killed.wait(60)
        return decision("final_answer", "15 days [1].")

    ask = f"{DESK}\n        open_session(desk, ME).ask(Request('How much annual leave?', {CHAT!r}))"
    with (
        ModelServer(decision("search_context", "annual leave"), too_late) as model,
        processes(ask, **model.environ("openai")) as [app],
    ):
        assert waiting.wait(60)
        app.kill()
        killed.set()

    with closing(RunStore(database_url)) as store:
        [before] = store.runs(ME)
        assert before.outcome == "running" and "15 days" in before.steps[0].observation
        let_pass(store, seconds=21)
        after = store.get(ME, before.id)
        assert (after.outcome, after.steps) == ("interrupted", before.steps)
    page = open_app()
    page.session_state["conversation"] = CHAT
    assert "before this run finished. Ask again" in shown(page.run()) and takes_a_question(page)


def test_a_killed_upload_leaves_the_old_version_whole_and_in_use(database_url, monkeypatch):
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", database_url)
    replace_and_hang = f"""{DESK}
        from sqlalchemy import Engine, event
        from agent.handbook.uploads import upload
        from rag.documents import Document

        def send(baht):
            text = f"# Bicycle loan\\n\\nThe company lends up to {{baht}} baht for a bicycle."
            print(next(upload(desk.library, ME, Document("bicycles.md", text.encode()))).saved)

        def hang_once_written(connection, cursor, statement, *rest):
            if statement.startswith("INSERT INTO documents"):
                print("written")
                sys.stdin.readline()

        send("9,000")
        event.listen(Engine, "after_cursor_execute", hang_once_written)
        send("2,000")
    """
    with processes(replace_and_hang) as [app]:
        assert [app.stdout.readline(), app.stdout.readline()] == ["True\n", "written\n"]
        app.kill()

    desk = Desk(load_settings())
    assert [upload.name for upload in desk.library.store.uploads()] == ["bicycles.md"]
    assert "9,000 baht" in at(desk).ask(Request("How much does the company lend for a bicycle?")).answer
    desk.library.store.add(ME, "bicycles.md", b"No lock is left behind.")
