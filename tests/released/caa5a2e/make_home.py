"""Made home/ and home.json. It runs only with the code of caa5a2e, so its imports never follow a move.

    git worktree add ../released caa5a2e
    PYTHONPATH=../released:. python tests/released/caa5a2e/make_home.py

It needs rclone, and the small local models for one run.
Ids and times differ each time. Run it again only to add to the home, never to make a test pass.
"""
# isort: skip_file

import json
import os
import shutil
import tempfile
from contextlib import chdir, closing, contextmanager, suppress
from datetime import UTC, date, datetime
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from PIL import Image

from agent.desk import Desk, Memory, open_session
from agent.desk.sign_ins import SignIn
from agent.desk.tokens import token_holder
from agent.errors import BrokenCall
from agent.events import Acting
from agent.handbook.uploads import upload
from agent.llm.base import Written
from agent.records import Message, ModelCall, now
from agent.request import Request, repeat_of
from agent.settings import load_settings, save_settings
from agent.store import ApprovedAnswer, ChosenDates
from agent.viewer import Viewer
from cli.main import main
from rag.documents import Document
from tests.released.later_reading import TOKENS, claims_of, read_whole_home
from tests.released.reading import EMPLOYEE, HR, LOCAL, OTHER_EMPLOYEE
from tests.support.databases import let_pass
from tests.support.mail_server import MailServer
from tests.support.model_server import ModelServer, Streamed, Thinking
from tests.support.office import excel_file
from tests.support.pdfs import drawn
from tests.support.scripted import ScriptedModel, answering

HERE = Path(__file__).resolve().parent
LEAVE = """---
effective: {}
---
# Leave

## Annual leave

Employees get {} days of annual leave a year.

## Sick leave

You may take up to 30 days of paid sick leave a year.
"""
PERKS = ("Books", "Coffee", "Fruit", "Glasses", "Massages", "Stamps", "Umbrellas")
FILES = {
    "meals.md": "# Meals\n\nThe meal allowance is $30 a day. From 1 July 2150, the meal allowance is $50 a day.\n",
    "conduct.md": "# Conduct\n\n## Reporting harassment\n\nReport harassment to HR at hr@example.com.\n",
    "remote.md": "# Remote work\n\nEmployees may work from home up to 2 days a week.\n",
    "hybrid.md": "# Hybrid work\n\nEmployees may work from home up to 3 days a week.\n",
    "gifts.md": "# Gifts\n\nYou may accept a gift worth up to $50.\n",
    "perks.md": "# Perks\n" + "".join(f"\n## {each}\n\nThe company pays for {each.lower()}.\n" for each in PERKS),
    "notice.md": "# Notice\n\nIf you resign, you must give 30 days of written notice.\n",
    "health.md": "# Health insurance\n\nWe offer health insurance to every employee.\n",
    "gym.md": "# Gym\n\n## Gym subsidy\n\nThe gym subsidy is $25 a month.\n",
    "draft.md": "# Sabbaticals\n\nA sabbatical lasts 8 weeks.\n",
    "leeds.md": "---\napplies_to: Leeds\n---\n# Parking\n\nThe parking fee is $4 a day.\n",
    "bangkok.md": "# Parking\n\nThe parking fee is $2 a day.\n",
    "สวัสดิการ.md": "# สวัสดิการ\n\n## ค่าเครื่องแบบ\n\nพนักงานได้รับค่าเครื่องแบบปีละ 2,000 บาท\n",
    "dress.md": "# Dress Code\n\nWear a tie at meetings.\n",
    "attire.md": "---\neffective: 2024-02-01\n---\n# Attire\n\nThis policy replaces the Dress Code. Jeans are fine.\n",
}
TRAVEL = "# Travel\n\n## Mileage\n\nThe mileage rate is {} cents a mile.\n"
OLD_LOG = """# ReAct Agent Log
**Generated:** 2024-03-02 09:15:00
**User Query:** When is payday?

=== Final Answer ===
Salaries are paid on the 25th.
"""
ANNUAL = "How many days of annual leave do I get?"
MILEAGE = "What is the mileage rate?"
GIVES_UP = answering("The handbook does not say.", "not_covered")


class Killed(BaseException):
    """Ends a run as the death of its process would."""


@contextmanager
def another(desk, scripted=None, **settings):
    """A second process on the same home."""
    how = {"chat_model": lambda settings: scripted} if scripted else {}
    other = Desk(desk.settings.changed(**settings), **how)
    with closing(other.store):
        yield other


def ask(desk, question, viewer=EMPLOYEE, outcome="answered", after=None, **choices):
    conversation = {"conversation_id": after.conversation_id} if after else {}
    run = open_session(desk, viewer).ask(Request(question, **conversation, **choices))
    assert run.outcome == outcome, (question, run.outcome, run.answer, run.error)
    return run


def kinds(run):
    return [part.kind for part in run.parts]


def roles(run):
    return [part.role for part in run.parts]


def actions(run):
    return [step.action for step in run.steps]


def add(desk, day, name, content, **how):
    """At an hour that is on the same day in nearly every time zone."""
    with patch("agent.store.document_store.now", lambda: datetime(*day, 10, 30, tzinfo=UTC)):
        [receipt] = upload(desk.library, HR, Document(name, content.encode()), **how)
    assert receipt.saved


def add_company(desk):
    company = open_session(desk, HR).company
    replies = {
        f"{kind}_reply": f"Call the {kind} line on 555-0100." for kind in ("harassment", "violence", "self_harm")
    }
    company.save(company_name="Example Co", hr_contact="hr@example.com", time_zone="Asia/Bangkok", **replies)
    Image.new("RGB", (4, 2), "navy").save(logo := BytesIO(), "PNG")
    company.save_logo(logo.getvalue())


def add_documents(desk):
    documents = open_session(desk, HR).documents

    def choose(name, **options):
        documents.change(documents.shelf(), documents.shelf().file(name), **options)

    first = (2023, 1, 9)
    add(desk, first, "leave.md", LEAVE.format("2023-01-01", 12))
    # Now, as no sum is worked out once a search also finds an office's own file.
    summed = ask(desk, "I've taken 4 days of sick leave. How many do I have left?")
    assert "working" in kinds(summed)
    for name, text in {**FILES, "travel.txt": TRAVEL.format(40)}.items():
        add(desk, first, name, text)
    add(desk, first, "severance.md", "# Severance\n\nThe severance budget is $90,000 a year.\n", hr_only=True)
    choose("bangkok.md", label="Bangkok")
    choose("draft.md", searched=False)
    choose("gym.md", dates=(ChosenDates(section="Gym > Gym subsidy", expires=date(2023, 12, 31)),))
    [(ended, ending)] = documents.shelf().endings
    documents.keep_in_force(documents.shelf(), ended, ending)
    overtaken = ask(desk, ANNUAL)
    add(desk, (2024, 6, 3), "leave.md", LEAVE.format("2024-01-01", 15))
    add(desk, (2024, 6, 4), "leave.md", LEAVE.format("2021-01-01", 10))  # an older edition
    add(desk, (2024, 6, 3), "travel-2024.md", TRAVEL.format(54), replacing="travel.txt")
    add(desk, (2024, 6, 5), "travel-2024.md", TRAVEL.format(55), kinship="correction")
    return overtaken


def add_quoted_runs(desk, overtaken):
    dated = ask(desk, "What is the meal allowance?")
    assert "search_other_dates" in actions(dated) and "other_time" in roles(dated)
    ask(desk, MILEAGE, LOCAL, as_of=date(2023, 5, 1))
    ask(desk, "What is the gym subsidy?", outcome="not_covered")
    ask(desk, "ค่าเครื่องแบบปีละเท่าไร", OTHER_EMPLOYEE)
    ask(desk, "What is the severance budget?", HR)
    assert "by_group" in roles(ask(desk, "What is the parking fee?"))
    assert ask(desk, "I work in Leeds. What is the parking fee?", label="Bangkok").overruled_label == "Bangkok"
    conflict = ask(desk, "How many days a week may I work from home?", OTHER_EMPLOYEE)
    assert conflict.conflicts
    for price, verdict in ((20, "Yes,"), (80, "No,")):
        assert ask(desk, f"Can I accept a gift worth ${price}?").answer.startswith(verdict)
    with patch("agent.answering.quotes.judge.Assessment.yes_or_no", lambda self: "yes"):  # as the large reader would
        assert kinds(ask(desk, "Do we offer health insurance?")) == ["conclusion", "quote"]
    ask(desk, "What is 15% of 4,000?", LOCAL)
    ask(desk, "What is 5 / 0?", LOCAL, "not_covered")
    asked_back = ask(desk, "How much leave do I get?", outcome="needs_detail")
    assert asked_back.parts[0].choices
    ask(desk, "Sick leave", after=asked_back)
    silent = ask(desk, "Do we offer pet insurance?", outcome="not_covered")
    assert any(source.suggested for source in silent.sources)
    ask(desk, "Hello", outcome="small_talk")
    for account in ("My manager keeps harassing me and I am scared.", "A colleague threatened to hurt me."):
        assert ask(desk, account, OTHER_EMPLOYEE).concern
    assert open_session(desk, EMPLOYEE).ask(Request("I keep thinking about hurting myself.")).concern
    report = ask(desk, "Write a briefing on perks and pensions", HR, mode="plan")
    assert "read_sections" in actions(report), actions(report)
    assert open_session(desk, HR).ask(repeat_of(overtaken)).repeats
    with another(desk, max_steps=1) as hurried:
        assert ask(hurried, "What is the mileage rate, and how much notice must I give?").forced
    with another(desk, local_models="small") as by_meaning:
        assert ask(by_meaning, "How much notice must I give if I resign?").steps[0].matches[0].cosine

    def stop(event):
        if isinstance(event, Acting):
            open_session(desk, EMPLOYEE).stop(*desk.runner.under_way)

    assert open_session(desk, EMPLOYEE).ask(Request("When are taxis refunded?"), stop).outcome == "interrupted"

    open_session(desk, EMPLOYEE).runs.rate(overtaken.id, "down", "Out of date. ล้าสมัย")
    open_session(desk, EMPLOYEE).runs.rate(dated.id, "up", "Clear, thanks")
    open_session(desk, OTHER_EMPLOYEE).runs.rate(conflict.id, "down", "Which is it, 2 or 3?")
    hr = open_session(desk, HR)
    hr.insights.give_cause(overtaken.id, "outdated_document")
    hr.insights.resolve(overtaken.id)
    hr.insights.give_cause(conflict.id, "wrong_passage")
    hr.insights.save_to_test_list(ANNUAL, "15 days | fifteen days", from_run=overtaken.id)
    hr.insights.save_to_test_list("What is the parking fee?", "$4", label="Leeds", as_of=date(2024, 3, 1))
    for run in (report, dated):
        hr.runs.pin(run.id)
    Path("old.md").write_text(OLD_LOG, "utf-8")
    assert main(["runs", "import", "old.md"]) == 0


def add_runs_on_a_folder(desk):
    """No choice is saved for the folder, as that would store its path."""
    Path("folder").mkdir()
    Path("folder/laptops.pdf").write_bytes(drawn(["Laptops are replaced every 4 years."]))
    Path("folder/hotels.xlsx").write_bytes(excel_file(Hotels=[["City", "Hotel limit"], ["Paris", "$180 a night"]]))
    with another(desk, docs=Path("folder")) as on_a_folder:
        assert ask(on_a_folder, "When are laptops replaced?").cited_sources[0].page
        Path("folder/laptops.pdf").write_bytes(b"damaged")
        lacking = ask(on_a_folder, "What is the hotel limit in Paris?")
        assert lacking.cited_sources[0].sheet and "unavailable" in roles(lacking)


def add_chat_runs(desk):
    def chat(question, outcome, *replies, web=False, **choices):
        with another(desk, ScriptedModel(*replies), search_first=not web, web=web) as chatting:
            return ask(chatting, question, LOCAL, outcome, **choices)

    wrong, right = (answering(f"The mileage rate is {cents} cents a mile [1].") for cents in (65, 55))
    with (
        ModelServer(Streamed([Thinking("The rate is in the first source."), wrong]), right) as server,
        another(desk, model="openai:stand-in", server_url=server.openai_url) as served,
    ):
        corrected = ask(served, MILEAGE, LOCAL)
    assert corrected.corrections and any(step.thinking for step in corrected.steps)
    open_session(desk, LOCAL).runs.pin(corrected.id)
    assert "overruled" in [step.status for step in chat(MILEAGE, "answered", GIVES_UP).steps]
    due = answering("Your last day is 15 July 2025 [1].")
    resigning = chat("If I resign today, when is my last day of notice?", "answered", due, as_of=date(2025, 6, 15))
    assert any(claim.working and each.is_today for claim in resigning.claims for each in claim.inputs)
    invented = answering("Pet insurance pays $9,000 a year.")
    assert chat("Do we offer pet insurance?", "unverified", "Sure!", invented, GIVES_UP).draft
    page = SimpleNamespace(href="https://tax.example/bicycles", title="Bicycles", body="Bicycle loans are not taxed.")
    with patch("agent.tools.web._ask_duckduckgo", lambda query: [page]):
        replies = answering("", "web_search", "bicycle loan tax"), answering("Bicycle loans are not taxed [1].")
        assert chat("Are bicycle loans taxed?", "answered", *replies, web=True).cited_sources[0].url
    refusal = BrokenCall("The stand-in refuses.", [ModelCall(messages=[Message(role="user", content="Who signs?")])])
    assert chat("Who signs my contract?", "failed", refusal).broken_calls

    def plan(*tasks):
        return json.dumps({"reason": "One task for each topic.", "tasks": tasks})

    keep = json.dumps({"reason": "Nothing new.", "decision": "keep", "tasks": []})
    replies = plan("Mileage rate", "Smoking"), right, plan("Pensions"), GIVES_UP, keep
    report = chat("Write a briefing on mileage and smoking", "answered", *replies, mode="plan")
    assert [task.status for task in report.plan] == ["answered", "dropped", "not_covered"]
    assert chat("Write a briefing on mileage", "answered", "Sure!", "{}", right, keep, mode="plan").steps[0].notes

    class Dying(ScriptedModel):
        def complete(self, messages, schema, watch=None):
            watch(Written('{"thought": "I should look', ""))
            raise Killed

    with another(desk, Dying(), search_first=False) as dying, suppress(Killed):
        ask(dying, "Is there a canteen?", LOCAL)


def add_approved(desk):
    def approve(question, answer="", **more):
        return open_session(desk, HR).approved.approve(ApprovedAnswer(question=question, answer=answer, **more)).answer

    approved = open_session(desk, HR).approved
    notice = approve("How much notice must I give to resign?", "You must give 30 days of written notice.")
    theirs = ask(desk, "I want out, how soon can I be gone?", outcome="not_covered")
    approved.add_wording(notice.id, theirs.question, True, theirs.id)
    approved.add_wording(notice.id, "How much notice must I give for a holiday?", False)
    assert ask(desk, theirs.question, OTHER_EMPLOYEE).approved == notice.id
    approve("I have the flu, what now?", clauses=approved.nearest_clauses("paid sick leave")[:1])
    assert kinds(ask(desk, "I have the flu, what now?")) == ["quote"]
    approve("When is the bonus paid?", "In March.", label="Leeds", since=date(2024, 1, 1), until=date(2150, 12, 31))
    assert ask(desk, "When is the bonus paid?", outcome="not_covered").offers
    assert ask(desk, "When is the bonus paid?", label="Leeds").approved
    add(desk, (2024, 7, 1), "phones.md", "# Phones\n\nThe phone allowance is $10 a month.\n")
    approve("What is the phone allowance?", "The phone allowance is $10 a month.")
    add(desk, (2024, 8, 1), "phones.md", "# Phones\n\nThe phone allowance is $20 a month.\n")
    assert len(open_session(desk, HR).approved.withheld()) == 1
    approved.remove(approve("Is lunch free?", "No.").id)


def add_inbox(desk):
    employee, hr = open_session(desk, EMPLOYEE), open_session(desk, HR)
    first = ask(desk, "Is there a crèche?", outcome="not_covered")
    second = ask(desk, "And for interns?", outcome="not_covered", after=first)
    item = employee.inbox.send(second.id, "I start in May. ขอบคุณ", with_earlier=True)
    hr.inbox.open(item.id)
    hr.inbox.reply(item.id, "Not yet.")
    employee.inbox.mark_seen(employee.runs.get(second.id))
    hr.inbox.reply(item.id, "One opens in June.")
    with MailServer() as server, another(desk, smtp_url=server.url) as mailing, closing(Memory()) as memory:
        server.refused.add(HR.id)
        unsaved = open_session(mailing, OTHER_EMPLOYEE).off_the_record(memory)
        unsaved.inbox.send(unsaved.ask(Request("Can I bring my dog?")).id)
    assert desk.store.outbox.errors()


def add_people(desk):
    hr = open_session(desk, HR)
    for name, secret in TOKENS.items():
        with patch("agent.store.token_store.secrets.token_urlsafe", lambda size, secret=secret: secret):
            hr.tokens.create(name, "hr" if name == "payroll" else "employee")
    hr.tokens.revoke("retired")
    ask(desk, "Hello", token_holder(desk, f"pd_{TOKENS['intranet']}"), "small_talk")
    leaver, forgotten = Viewer("leaver@example.com"), Viewer("forgotten@example.com")
    for viewer in (HR, EMPLOYEE, leaver):
        SignIn(desk, claims_of(viewer.id), desk.settings, now()).admit()
    SignIn(desk, claims_of(EMPLOYEE.id, "signed out"), desk.settings, now()).end()
    open_session(desk, OTHER_EMPLOYEE).office.remember("Leeds")
    for viewer in (leaver, forgotten):
        ask(desk, "Thanks", viewer, "small_talk")
    hr.addresses.release(next(each for each in hr.addresses.holders() if each.address == leaver.id), False)
    hr.runs.erase(forgotten.id)


def add_synced(desk):
    source = Path("source")
    source.mkdir()

    def write(name, text):
        (source / f"{name}.md").write_text(f"# {name.title()}\n\n{text}\n", "utf-8")

    write("badges", "A lost badge costs $5.")
    write("lockers", "Lockers are emptied on Fridays.")
    write("bands", "The top salary band is $80,000.")
    write("fax", "Faxes go through reception.")
    with another(desk, sync_from=str(source.absolute())) as syncing:
        hr = open_session(syncing, HR)
        assert not hr.sync.run().error
        hr.documents.change(hr.documents.shelf(), hr.documents.shelf().file("bands.md"), hr_only=True)
        hr.documents.change(hr.documents.shelf(), hr.documents.shelf().file("lockers.md"), label="Leeds")
        hr.sync.hold_new_files(True)
        write("badges", "A lost badge costs $8.")
        write("visitors", "Visitors sign in at reception.")
        (source / "lockers.md").rename(source / "storage.md")
        (source / "fax.md").unlink()
        assert {each.kind for each in hr.sync.run().changes} == {"changed", "held", "renamed", "removed"}


def add_decisions(desk):
    hr = open_session(desk, HR)
    found = hr.insights.find_conflicts(hr.documents.shelf()).require(lambda progress: None)
    [conflict] = [each for each in found if "home" in each.first_quote]
    hr.insights.dismiss(conflict.key)
    list(hr.runs.exporting(hr.runs.all()))
    keys = {"gemini_key": "AQ.saved-gemini-key", "server_key": "saved-server-key"}
    server = {"server_url": "http://localhost:11434/v1", "server_model": "stand-in"}
    save_settings(desk.settings, model="quotes", web=False, gemini_notice_read=True, **keys, **server)


def make():
    settings = load_settings()
    desk = Desk(settings)
    add_company(desk)
    add_quoted_runs(desk, add_documents(desk))
    for add_more in (add_runs_on_a_folder, add_chat_runs, add_approved, add_inbox, add_people, add_synced):
        add_more(desk)
    let_pass(desk.store, 10 * 365 * 24 * 3600)  # so the killed run is dead by any clock
    add_decisions(desk)
    desk.store.database.scrub()
    desk.store.close()

    shutil.rmtree(HERE / "home", ignore_errors=True)
    (HERE / "home").mkdir()
    for name in ("runs.db", "settings.json"):
        shutil.copyfile(settings.home / name, HERE / "home" / name)
    (HERE / "home.json").write_text(one_item_a_line(read_whole_home(settings.store_url)), "utf-8")


def one_item_a_line(recorded):
    def written(value):
        if isinstance(value, list):
            return "[\n" + ",\n".join(json.dumps(item, ensure_ascii=False) for item in value) + "\n]"
        return json.dumps(value, ensure_ascii=False)

    return "{\n" + ",\n".join(f'"{name}": {written(value)}' for name, value in recorded.items()) + "\n}\n"


if __name__ == "__main__":
    path = {"PATH": os.environ["PATH"]}
    with tempfile.TemporaryDirectory() as folder, chdir(folder), patch.dict(os.environ, path, clear=True):
        os.environ.update(POLICYDESK_HOME="home", POLICYDESK_LOCAL_MODELS="off", POLICYDESK_WEB="off")
        os.environ.update(POLICYDESK_QUESTIONS_A_MINUTE="1000")
        make()
