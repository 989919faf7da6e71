"""Made home/ and home.json. It runs only with the code of 42bcc01, so its imports never follow a move.

    git worktree add ../released 42bcc01
    PYTHONPATH=../released:. python tests/released/42bcc01/make_home.py

Ids and times differ each time. Run it again only to add to the home, never to make a test pass.
"""
# isort: skip_file

import json
import os
import shutil
import tempfile
from contextlib import chdir, closing
from datetime import UTC, date, datetime
from pathlib import Path
from unittest.mock import patch

from agent.conflicts import scan
from agent.desk import Desk
from agent.library.uploads import upload
from agent.records import Source
from agent.request import Request, repeat_of
from agent.settings import load_settings, save_settings
from agent.store.document_store import UPLOADS, ChosenDates, FileOptions
from agent.tools.base import Finding, ToolResult
from agent.tools.custom import tool_from
from cli.main import main
from rag.documents import Document
from tests.released.reading import EMPLOYEE, HR, LOCAL, OTHER_EMPLOYEE, read_home
from tests.support.model_server import ModelServer, error
from tests.support.scripted import decision

HERE = Path(__file__).resolve().parent
LEAVE = "---\neffective: {}\n---\n# Leave\n\n## Annual leave\n\nEmployees get {} days of annual leave a year.\n"
TRAVEL = "# Travel\n\n## Mileage\n\nThe mileage rate is {} cents a mile.\n"
MEALS = """# Meals

## Meal allowance

The meal allowance is $30 a day. From 1 July 2150, the meal allowance is $50 a day.
"""
OLD_LOG = """# ReAct Agent Log
**Generated:** 2024-03-02 09:15:00
**User Query:** When is payday?

# Step 1/5
**Thought:** I should look it up.
**Action:** search_context
**Query:** payday
**Observation:** Salaries are paid on the 25th.

=== Final Answer ===
Salaries are paid on the 25th.
"""


def tax_office(query: str) -> ToolResult:
    """Search the tax office's site."""
    page = Source(kind="web", url="https://tax.example/mileage", heading="Mileage", text="Mileage is not taxed.")
    return ToolResult(findings=[Finding(page)], sent=query)


def add_documents(desk):
    def add(name, text, **how):
        [receipt] = upload(desk.library, HR, Document(name, text.encode()), **how)
        assert receipt.saved

    def choose(name, **options):
        desk.library.store.set_options(HR, UPLOADS, name, FileOptions(**options))

    def on(*day):
        """At an hour that is on the same day in nearly every time zone."""
        return patch("agent.store.document_store.now", lambda: datetime(*day, 10, 30, tzinfo=UTC))

    with on(2023, 1, 9):
        add("leave.md", LEAVE.format("2023-01-01", 12))
        add("travel.txt", TRAVEL.format(40))
        choose("travel.txt", dates=[ChosenDates(effective=date(2022, 7, 1))])
        add("meals.md", MEALS)
        add("conduct.md", "# Conduct\n\n## Reporting harassment\n\nReport harassment to HR at hr@example.com.\n")
        add("remote.md", "# Remote work\n\nEmployees may work from home up to 2 days a week.\n")
        add("hybrid.md", "# Hybrid work\n\nEmployees may work from home up to 3 days a week.\n")
        add("สวัสดิการ.md", "# สวัสดิการ\n\n## ค่าเครื่องแบบ\n\nพนักงานได้รับค่าเครื่องแบบปีละ 2,000 บาท\n")
        choose("สวัสดิการ.md", label="Bangkok")
        add("gym.md", "# Gym\n\n## Gym subsidy\n\nThe gym subsidy is $25 a month.\n")
        choose("gym.md", dates=[ChosenDates(section="Gym > Gym subsidy", expires=date(2023, 12, 31))])
        add("draft.md", "# Sabbaticals\n\nA sabbatical lasts 8 weeks.\n")
        choose("draft.md", searched=False)
        add("severance.md", "# Severance\n\nThe severance budget is $90,000 a year.\n", hr_only=True)
    overtaken = desk.ask(Request("How many days of annual leave do I get?", viewer=EMPLOYEE))
    with on(2024, 6, 3):
        add("leave.md", LEAVE.format("2024-01-01", 15))
        add("travel-2024.md", TRAVEL.format(55), replacing="travel.txt")
    return overtaken


def add_runs(desk, overtaken):
    def ask(question, viewer, outcome="answered", after=None, desk=desk, **choices):
        conversation = {"conversation_id": after.conversation_id} if after else {}
        run = desk.ask(Request(question, viewer=viewer, **conversation, **choices))
        assert run.outcome == outcome, (question, run.outcome, run.answer, run.error)
        return run

    ask("What is the mileage rate?", LOCAL, as_of=date(2023, 5, 1))
    ask("ค่าเครื่องแบบปีละเท่าไร", OTHER_EMPLOYEE, label="Bangkok")
    dated = ask("What is the meal allowance?", EMPLOYEE)
    conflict = ask("How many days a week may I work from home? What is the meal allowance?", OTHER_EMPLOYEE)
    assert conflict.conflicts and any(source.standing == "coming" for source in conflict.sources)
    for viewer, question in ((EMPLOYEE, "Do we have pet insurance?"), (OTHER_EMPLOYEE, "Is there a crèche?")):
        silent = ask(question, viewer, "not_covered")
        ask("And for interns?", viewer, "not_covered", after=silent)
    ask("do we have PET insurance", LOCAL, "not_covered")
    ask("What is the severance budget?", EMPLOYEE, "not_covered")
    assert ask("My manager keeps harassing me and I am scared.", OTHER_EMPLOYEE).concern
    assert ask("I keep thinking about hurting myself.", EMPLOYEE, "not_covered").concern
    ask("What is 5 / 0?", LOCAL, "not_covered")
    report = ask("Write a briefing on annual leave and pensions", HR, mode="plan")
    assert desk.ask(repeat_of(overtaken, HR)).repeats

    def chat(question, outcome, *replies):
        with ModelServer(*replies) as server:
            settings = desk.settings.changed(model="openai:stand-in", server_url=server.openai_url)
            chatting = Desk(settings, [tool_from(tax_office)])
            with closing(chatting.store):
                return ask(question, LOCAL, outcome, desk=chatting)

    wrong = decision("final_answer", "The mileage rate is 65 cents a mile [1].")
    right = decision("final_answer", "The mileage rate is 55 cents a mile [1]. That is 550 cents for 10 miles [1].")
    corrected = chat(
        "What is the mileage rate for 10 miles?", "answered", decision("calculate", "55 * 10"), wrong, right
    )
    assert corrected.corrections and corrected.model_calls
    taxed = chat("Is the mileage rate taxed?", "unverified", decision("tax_office", "mileage"), wrong)
    assert taxed.draft and any(source.url for source in taxed.sources)
    assert chat("Who approves leave?", "failed", error(400, "The stand-in refuses.")).broken_calls

    store = desk.store
    store.rate(EMPLOYEE, overtaken.id, "down", "Out of date. ล้าสมัย")
    store.rate(OTHER_EMPLOYEE, conflict.id, "down", "Which is it, 2 or 3?")
    store.rate(EMPLOYEE, dated.id, "up", "Clear, thanks")
    store.reviews.mark(HR, overtaken.id, "outdated_document")
    store.reviews.resolve(HR, overtaken.id)
    store.reviews.mark(HR, conflict.id, "wrong_passage")
    for viewer, run in ((HR, report), (HR, dated), (LOCAL, corrected)):
        store.pins.add(viewer, run.id)

    Path("old.md").write_text(OLD_LOG, "utf-8")
    assert main(["runs", "import", "old.md"]) == 0


def add_decisions(desk):
    store = desk.store
    [conflict] = [each for each in scan(desk.handbook) if "home" in each.first_quote]
    store.reviews.dismiss(HR, conflict.key)
    store.reviews.save_eval_question(HR, "How many days of annual leave do I get?", "15 days | fifteen days")
    store.reviews.save_eval_question(HR, "Do we have pet insurance?", "")
    list(store.audit.exporting(HR, store.runs(HR)))
    keys = {"gemini_key": "AQ.saved-gemini-key", "server_key": "saved-server-key"}
    server = {"server_url": "http://localhost:11434/v1", "server_model": "stand-in"}
    save_settings(desk.settings, model="quotes", web=False, gemini_notice_read=True, **keys, **server)


def make():
    settings = load_settings()
    desk = Desk(settings)
    add_runs(desk, add_documents(desk))
    add_decisions(desk)
    desk.store.database.scrub()
    desk.store.close()

    shutil.rmtree(HERE / "home", ignore_errors=True)
    (HERE / "home").mkdir()
    for name in ("runs.db", "settings.json"):
        shutil.copyfile(settings.home / name, HERE / "home" / name)
    recorded = json.dumps(read_home(settings.store_url), ensure_ascii=False, indent=1)
    (HERE / "home.json").write_text(recorded + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder), patch.dict(os.environ, clear=True):
        os.environ.update(POLICYDESK_HOME="home", POLICYDESK_LOCAL_MODELS="off", POLICYDESK_WEB="off")
        make()
