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
