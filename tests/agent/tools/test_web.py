import pytest

from agent.errors import ToolError
from agent.tools.web import web_tool
from tests.support.web_server import NEVER_ANSWERS, PYTHON, WebServer

search = web_tool().run


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


def test_results_become_web_sources(web):
    [finding] = search("Python").findings
    source = finding.source
    assert (source.kind, source.heading, source.url, source.text) == ("web", *PYTHON)


def test_shows_exactly_what_was_sent(web):
    result = search("ภาษี & tax for jo@example.com on $52,000, 081-234-5678")
    assert web.queries == [result.sent] == ["ภาษี & tax for on"]


@pytest.mark.parametrize("query", ["jo@example.com 0812345678", "word " * 1000], ids=["private", "long"])
def test_sends_nothing_of_an_unusable_query(web, query):
    with pytest.raises(ToolError, match="nothing was sent"):
        search(query)
    assert web.queries == []


def test_no_hits_is_not_a_failure(web):
    web.results = []
    result = search("Python")
    assert (result.failed, result.text, result.sent) == (False, "The web search found nothing.", "Python")


@pytest.mark.parametrize("status", [202, 403, 429, 500, NEVER_ANSWERS])
def test_a_refusal_is_not_no_hits(web, status, monkeypatch):
    monkeypatch.setattr("agent.tools.web.TIMEOUT_SECONDS", 1)
    web.statuses = [status]
    result = search("Python")
    assert result.failed and result.summary.startswith("The web was unavailable")
    assert web.queries == [result.sent]


def test_no_connection(web):
    web.stop()
    assert search("Python").summary == "The web was unavailable: DuckDuckGo could not be reached."


def test_keeps_each_web_address_once_and_no_other_link(web):
    web.results = [("Odd", url, "text") for url in ("javascript:void(0)", "ftp://example.org", "/page", "http://[")]
    web.results += [PYTHON, PYTHON]
    assert [finding.source.url for finding in search("Python").findings] == [PYTHON[1]]


def test_a_challenge_that_comes_as_a_page_is_a_refusal(web):
    web.page = lambda: '<html><body><div class="anomaly-modal__title">Select the ducks</div></body></html>'
    assert "refusing" in search("Python").summary


def test_a_redirect_is_unwrapped_an_advertisement_is_dropped_and_no_country_is_assumed(web):
    web.results = [
        ("Buy", "//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad%3D1", "An advertisement."),
        ("Tax", "//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.org%2Ftax%3Fa%3D1%26b%3D2&rut=9f", "On anomaly-modal."),
    ]
    assert [each.source.url for each in search("tax").findings] == ["https://example.org/tax?a=1&b=2"]
    assert web.regions == ["wt-wt"]
