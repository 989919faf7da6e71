import re
import threading
from datetime import date

import pytest

from agent.checking.statements import statements_in
from agent.desk import STOPS
from agent.insights.exports import report_markdown
from agent.records import AnswerPart, Claim, Match, Offer, PlanTask, Run, Source, Step
from tests.support import insights
from tests.support.model_server import ModelServer, error
from tests.support.pages import ask, button, finish, open_app, shown, takes_a_question
from ui.replay import moments, work_done
from ui.run.answer import answer_card
from ui.run.trace import step_panels

ALLOWANCES = """# Hotel allowance

Book your hotel through the travel desk.

| City | Hotel allowance a night |
|---|---|
| Lisbon | 120 euros |
| Oslo | 190 euros |
"""


def card(app):
    return next(each.proto.body for each in app.get("html") if each.proto.body.startswith('<div class="pd-answer'))


def on_documents(monkeypatch, **files):
    monkeypatch.setenv("POLICYDESK_DOCS", str(insights.write(**files)))
    return open_app()


def test_a_quotations_whole_section_stands_open_with_the_answer_marked(monkeypatch):
    section = f"{insights.LEAVE}\n" + " ".join(f"Form {n} goes to the front desk in room {n}." for n in range(15))
    answer, _, sources = card(ask(on_documents(monkeypatch, leave_md=section), insights.QUESTION)).partition("<details")
    assert insights.RULE in answer and "Form 14" not in answer
    assert sources.startswith(" open") and f"<mark>{insights.RULE}" in sources
    assert "Form 14" in sources and "<mark>Form 14" not in sources


def test_a_quoted_row_is_drawn_as_a_table(monkeypatch):
    app = ask(on_documents(monkeypatch, travel_md=ALLOWANCES), "What is the hotel allowance in Oslo?")
    table = card(app).partition("<table")[2].partition("</table>")[0]
    assert all(f">{cell}</t" in table for cell in ("City", "Oslo", "190 euros"))


def test_a_models_table_is_drawn_with_its_citations_and_an_excerpt_says_that_it_is_one():
    text = "It depends on the city.\n\n| City | A night |\n|---|---|\n| Oslo | **190 euros** [1] |"
    source = Source(n=1, heading="Hotels", text="In Oslo, 190 euros.", cited=True, is_excerpt=True)
    parts = [AnswerPart(kind="conclusion", text=text, role="draft")]
    run = Run(question="?", model="gemini", outcome="answered", answer=text, parts=parts, sources=[source])
    html = str(answer_card(run))
    table = html.partition("<table")[2].partition("</table>")[0]
    assert "<b>190 euros</b>" in table and 'class="pd-cite"' in table and "|" not in html
    assert "part of a longer section" in html


def test_the_route_shows_while_the_model_is_still_at_work_and_stays_when_it_fails(monkeypatch):
    asked, release = threading.Event(), threading.Event()

    def slow_then_down(request):
        asked.set()
        release.wait(60)
        return error(400, "The model is down.")

    with ModelServer(slow_then_down) as model:
        for name, value in model.environ("gemini").items():
            monkeypatch.setenv(name, value)
        app = open_app().chat_input[0].set_value("My manager keeps harassing me. What can I do?").run()
        try:
            assert asked.wait(60)
            assert "Speak Up form" in card(app.run()) and not takes_a_question(app)
        finally:
            release.set()
        assert "Speak Up form" in card(finish(app)) and "still holds" in card(app)
        assert "The model is down" not in shown(app)
        assert "The model is down" in shown(button(app, "Technical details").click().run())


def words_of(html):
    return re.sub(r"<[^>]+>", "", str(html))


def test_claims_and_a_failed_draft_show_no_markdown():
    draft = "- You get **25 days** [1].\n\n| City | A night |\n|---|---|\n| Oslo | 900 euros |"
    claims = [Claim(text=each.text, verdict="contradicted") for each in statements_in(draft)]
    run = Run(question="?", model="gemini", outcome="unverified", answer="Not sure.", draft=draft, claims=claims)
    html = str(answer_card(run))
    assert not {"*", "|"} & set(words_of(html)) and "<table" in html
    assert re.search('<li><a class="pd-failed"[^>]+>You get 25 days', html)
    assert "Oslo · 900 euros" in html.partition("Each claim and its source")[0]


@pytest.mark.parametrize(("outcome", "is_first"), [("not_covered", True), ("answered", False)])
def test_hrs_similar_answer_leads_where_there_is_no_other(outcome, is_first):
    offer = Offer(id="1", question="Is parking free?", answer="Yes.", approved_on=date(2026, 1, 5))
    html = str(answer_card(Run(question="?", outcome=outcome, answer="Words.", offers=[offer])))
    assert (html.index("Is parking free?") < html.index("Words.")) is is_first


def test_a_reports_sources_are_numbered_without_gaps_in_the_page_and_its_files():
    sources = [Source(n=n, heading=f"Part {n}", text="Words.", cited=n in (2, 6)) for n in range(1, 8)]
    claim = Claim(text="Two [6].", verdict="supported", source=6)
    run = Run(question="?", model="gemini", outcome="answered", answer="One [2]. Two [6].", sources=sources)
    run.plan, run.claims = [PlanTask(task="All", status="answered")], [claim]
    page = words_of(answer_card(run))
    assert "One [1]. Two [2]." in page and page.count("[2] Part 6") == 2 and "[6]" not in page
    assert report_markdown(run) == b"One [1]. Two [2].\n"


def test_a_drafts_sum_is_worked_out_before_it_is_checked_and_no_row_says_nothing():
    run = next(stop for stop in STOPS if stop.name == "Calculation").recording()
    rows = [(panel.name, panel.summary) for step in run.steps for panel in step_panels(run, step)]
    assert [name for name, _ in rows] == ["Thought", "Action", "Observation", "Check"] and "2100" in rows[2][1]
    assert [moment.node for moment in moments(run)] == ["question", "think", "act", "observe", "check", "answer"]
    assert work_done(run.model_copy(update={"ms": 4200})) == "Worked out 1 sum, checked 1 claim, 4 s"


def test_sections_that_may_help_are_folded_to_their_first_words_and_have_no_numbers():
    sources = [Source(n=n, heading="Dental", text="Teeth are insured. " * 90, suggested=True) for n in (2, 5)]
    html = str(answer_card(Run(question="?", outcome="not_covered", answer="Not found.", sources=sources)))
    summaries = [words_of(each) for each in re.findall("<details><summary>(.*?)</summary>", html)]
    assert len(summaries) == 2
    assert all(each.startswith("Dental") and 1 < each.count("Teeth") < 20 for each in summaries)


def test_a_failure_is_told_in_plain_words_before_its_cause():
    words = words_of(answer_card(Run(question="?", outcome="failed", error="The server wants a key.")))
    assert words.index("was not answered") < words.index("wants a key")


def test_rows_name_no_action_as_the_prompt_does_and_none_that_did_nothing():
    steps = [
        Step(thought="", action="", input="", status="mistake", summary="Unreadable."),
        Step(thought="", action="final_answer", input="", status="mistake", summary="Empty."),
        Step(thought="Try `read_section` on pay_scale.", action="read_section", input="[3]", matches=[Match(n=3)]),
    ]
    run = Run(question="?", steps=steps, sources=[Source(n=3, heading="Pay > Scales", text="Words.")])
    assert [panel.summary for step in steps for panel in step_panels(run, step)][:4] == [
        "Unreadable.",
        "Empty.",
        "Try “Read a section” on pay_scale.",
        "Read a section: “Pay › Scales”",
    ]
    assert work_done(run) == "Read 1 section"
