import ast
from datetime import date
from html.parser import HTMLParser
from pathlib import Path
from typing import get_args, get_origin

import pytest
from markupsafe import Markup
from pydantic import BaseModel
from streamlit.testing.v1 import AppTest

from agent.records import AnswerPart, Conflict, HrReply, Match, Message, Offer, Outcome, Run, Source, Step, now
from ui.history import comparison
from ui.run.answer import answer_card
from ui.run.standalone import standalone_html
from ui.run.trace import step_panels

ROOT = Path(__file__).parents[2]
HOSTILE = """"' hostile=1 ><hostile>{0}{x} &lt; **<hostile>** [1]\n- <hostile> [2]\n# </div><hostile>"""


def filled(record, **given):
    """Hostile text in every text field, at any depth, including any field that is added to the records."""
    for name, field in record.model_fields.items():
        kind, is_list = field.annotation, get_origin(field.annotation) is list
        kind = get_args(kind)[0] if is_list else kind
        if name not in given and (kind is str or (isinstance(kind, type) and issubclass(kind, BaseModel))):
            value = HOSTILE if kind is str else filled(kind)
            given[name] = [value] if is_list else value
    required = {Message: {"role": "user"}, AnswerPart: {"kind": "quote"}, Offer: {"approved_on": date.today()}}
    required[HrReply] = {"at": now()}
    return record(**given, **required.get(record, {}))


def hostile_run(outcome, **given):
    steps = [filled(Step, kind=kind) for kind in ("plan", "check", "correction")]
    steps.append(filled(Step, task=0, matches=[filled(Match, n=1, signals={HOSTILE: 1.0})], ms=5))
    sources = [
        filled(Source, n=1, cited=True),
        filled(Source, n=2, cited=True, kind="web", url=f"https://example.org/{HOSTILE}"),
    ]
    run = filled(Run, outcome=outcome, steps=steps, sources=sources, conflicts=[filled(Conflict, sources=[1, 2])])
    run.claims[0].verdict, run.claims[0].source = "contradicted", 1
    return run.model_copy(update=given)


def assert_stays_text(html):
    names, words = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: names.update([tag], dict(attributes))
    parser.handle_data = words.append
    parser.feed(str(html))
    assert "hostile" not in names
    assert "class=" not in "".join(words), "the app's own HTML was escaped"
    return "".join(words)


@pytest.mark.parametrize("given", [{}, {"plan": []}, {"plan": [], "answer": ""}], ids=["report", "answer", "error"])
@pytest.mark.parametrize("outcome", get_args(Outcome))
def test_no_text_of_a_run_becomes_a_tag_or_an_attribute(outcome, given):
    run = hostile_run(outcome, **given)
    panels = [panel.body for step in run.steps for panel in step_panels(run, step)]
    compared = [comparison(run, other) for other in (run, Run(question="?"))]
    for html in (answer_card(run), standalone_html(run), *compared, *panels):
        assert isinstance(html, Markup)
        assert "<hostile>" in assert_stays_text(html)


def draw_run(run):
    import streamlit as st

    from agent.viewer import LOCAL_USER
    from ui.player import show_replay
    from ui.run.details import details_dialog
    from ui.run.trace import show_trace

    st.session_state["viewer"] = LOCAL_USER
    show_replay(run, from_the_end=True) if run.draft else show_trace(run)
    details_dialog(run)


@pytest.mark.parametrize("given", [{"answer": ""}, {"draft": ""}], ids=["replay", "plan"])
def test_a_hostile_run_stays_text_in_the_page(given):
    app = AppTest.from_function(draw_run, args=[hostile_run("answered", **given)], default_timeout=60).run()
    assert not app.exception
    assert "<hostile>" in assert_stays_text("".join(element.proto.body for element in app.get("html")))


def draw_text(text):
    from ui.text import show_html

    show_html(text)


@pytest.mark.parametrize("text", ["<hostile>", __file__, ""], ids=["tag", "file name", "empty"])
def test_a_plain_string_is_drawn_as_text(text):
    app = AppTest.from_function(draw_text, args=[text], default_timeout=60).run()
    assert not app.exception and not app.warning
    assert assert_stays_text(app.get("html")[0].proto.body) == text


def test_one_function_hands_html_to_streamlit():
    found = [
        (path.relative_to(ROOT).as_posix(), name)
        for path in (ROOT / "app.py", *ROOT.glob("ui/**/*.py"), *ROOT.glob("pages/**/*.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        for name in [node.arg if isinstance(node, ast.keyword) else getattr(node, "attr", getattr(node, "name", ""))]
        if name in ("html", "iframe", "unsafe_allow_html")
    ]
    assert found == [("ui/text.py", "html")]
