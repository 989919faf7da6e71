import threading

from agent.records import AnswerPart, Run, Source
from tests.support import insights
from tests.support.model_server import ModelServer, error
from tests.support.pages import ask, finish, open_app, shown
from ui.run.answer import answer_card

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
    assert sources.startswith(" open") and f"<mark>{insights.RULE}</mark>" in sources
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
            assert "Speak Up form" in card(app.run()) and app.chat_input[0].disabled
        finally:
            release.set()
        assert "Speak Up form" in card(finish(app)) and "The model is down" in shown(app)
