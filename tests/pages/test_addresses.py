"""A link's address can be followed, and changes nothing else."""

import pytest
from lxml import html

from agent.language.figures import figures
from agent.language.wording import find_quote
from agent.records import Run, Source
from rag.documents import Passage
from rag.language import language_of
from rag.tokens import terms
from ui.run.markup import prose, source_body

FORM = "https://hr.example/travel-claim/2024?a=1&b=2"
RULE = Source(n=1, text=f"Claim $50 ({FORM}) a month, or ask HR (mailto:hr@a.example). See https://a.example/b.")


def links(markup):
    found = html.fromstring(f"<div>{markup}</div>").find_class("pd-address")
    for link in found:
        assert link.text in link.get("href")
        assert (link.get("target"), link.get("rel")) == ("_blank", "noopener noreferrer")
    return [link.get("href") for link in found]


@pytest.mark.parametrize("words", [[], ["Claim", "example"], [f"$50 ({FORM}) a month"]])
def test_a_passages_addresses_are_links_whatever_is_highlighted(words):
    body = source_body(RULE, words)
    assert links(body) == [FORM, "mailto:hr@a.example", "https://a.example/b"]
    assert body.count("<mark>") == bool(words)


def test_an_answer_links_only_what_the_handbook_holds():
    web = Source(n=2, kind="web", text="Go to https://web.example or javascript:go()")
    run = Run(question="Is it https://asker.example?", sources=[RULE, web])
    others = f"{FORM}&c=3 https://hr.example https://asker.example https://web.example (javascript:go())"
    assert links(prose(f"Use **{FORM}** [1], or this ({FORM}). Not {others}", run)) == [FORM, FORM]
    assert links(source_body(web)) == []


def test_an_answer_gives_only_the_host_of_an_address_that_stood_behind_words():
    drawn = html.fromstring(str(prose(RULE.text, Run(question="?", sources=[RULE]))))
    assert drawn.text_content() == "Claim $50 (hr.example) a month, or ask HR (hr@a.example). See https://a.example/b."


def test_search_and_the_models_do_not_read_an_address():
    assert terms(f"the form ({FORM})") == ["form"]
    assert language_of(f"ใช้แบบฟอร์ม ({FORM})") == "th"
    assert Passage("a.md", "Pay", f"Use this ({FORM}).").with_heading == "Pay\nUse this."


def test_an_address_parts_no_figure_and_no_quote():
    text = f"Ask (mailto:hr24@a.example) for $50 ({FORM}) a month."
    (figure,) = figures(text)
    assert (text[figure.start : figure.end], figure.per) == ("$50", "month")
    assert find_quote("for $50 a month", text) == f"for $50 ({FORM}) a month."
    assert not find_quote("for $50 (https://other.example) a month", text)
