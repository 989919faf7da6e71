"""Search the web through DuckDuckGo, and no other engine."""

import os
from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlsplit

from agent.errors import ToolError
from agent.records import SEARCH_WEB, Source
from agent.tools.base import Finding, Tool, ToolResult
from agent.tools.redact import redact

MAX_RESULTS = 4
MAX_QUERY = 2_000
MAX_SENT = 400
MAX_SNIPPET = 600
TIMEOUT_SECONDS = 8
NO_REGION = "wt-wt"  # ddgs asks for the United States by default
REFUSING = "DuckDuckGo is refusing searches for now"


class _Unavailable(Exception):
    """The search did not take place. The message says why."""


def web_tool(agreed: str | None = None) -> Tool:
    """With `agreed`, it sends no query but that one."""
    return Tool(
        SEARCH_WEB,
        "Search the public web, only for what is not a company matter. Results are not company policy. "
        "Input: a few general words, with no names or personal details.",
        partial(_search, agreed),
    )


def as_sent(query: str) -> str:
    """Return the query without personal details. Empty if no word is left."""
    sent = " ".join(redact(query[:MAX_QUERY]).split())[:MAX_SENT].strip()
    return sent if any(character.isalpha() for character in sent) else ""


def _search(agreed: str | None, query: str) -> ToolResult:
    if len(query) > MAX_QUERY:
        raise ToolError("The web query is too long, and nothing was sent. Search with a few words.")
    if not (sent := as_sent(query)):
        raise ToolError(
            "No words were left once personal details were removed, so nothing was sent. Use general words."
        )
    if agreed is not None and query != agreed:
        summary = "Nothing was sent: the asker sees a web query first, and decides."
        advice = "It is offered below your reply. Do not search the web again, and go on with the handbook alone."
        return ToolResult(f"{summary} {advice}", summary, failed=True)
    try:
        results = _ask_duckduckgo(sent)
    except _Unavailable as reason:
        summary = f"The web was unavailable: {reason}."
        advice = "This does not show that there is nothing to find. Say that the web was unavailable."
        return ToolResult(f"{summary} {advice}", summary, sent=sent, failed=True)

    pages = {result.href: result for result in results if _is_web_address(result.href) and result.body}
    findings = [
        Finding(Source(kind="web", url=url, heading=page.title[:200], text=page.body[:MAX_SNIPPET]))
        for url, page in list(pages.items())[:MAX_RESULTS]
    ]
    if not findings:
        return ToolResult("The web search found nothing.", sent=sent)
    summary = f"Found {len(findings)} web result{'s' if len(findings) > 1 else ''}, not company policy."
    return ToolResult(summary=summary, findings=findings, sent=sent)


def _ask_duckduckgo(query: str) -> list[Any]:
    """DDGS.text reports a refusal as "No results found", and may fall back on other engines, so it is not used."""
    from ddgs.engines.duckduckgo import Duckduckgo
    from ddgs.exceptions import DDGSException, TimeoutException
    from lxml.etree import LxmlError

    class Engine(Duckduckgo):
        def request(self, *args: Any, **kwargs: Any) -> str:
            response = self.http_client.request(*args, **kwargs)
            if response.status_code in (202, 403, 418, 429):
                raise _Unavailable(REFUSING)
            if response.status_code != 200 or not response.text.strip():
                raise _Unavailable(f"DuckDuckGo sent no result page (HTTP {response.status_code})")
            return response.text

        def extract_tree(self, html_text: str) -> Any:
            tree = super().extract_tree(html_text)
            if tree.xpath("//*[contains(@class, 'anomaly-modal')]"):  # its challenge for bots, which can be a 200
                raise _Unavailable(REFUSING)
            for link in tree.xpath("//a[@href]"):
                link.set("href", _destination(link.get("href")))
            return tree

    try:
        return Engine(proxy=os.environ.get("DDGS_PROXY"), timeout=TIMEOUT_SECONDS).search(query, NO_REGION) or []
    except TimeoutException:
        raise _Unavailable(f"DuckDuckGo did not answer within {TIMEOUT_SECONDS} seconds") from None
    except DDGSException:
        raise _Unavailable("DuckDuckGo could not be reached") from None
    except (LxmlError, ValueError):
        raise _Unavailable("DuckDuckGo's reply could not be read") from None


def _destination(link: str) -> str:
    """Return where a link leads, if it goes through DuckDuckGo's redirect, and otherwise the link."""
    place, _, query = link.partition("?")
    is_redirect = place.removeprefix("https:") in ("//duckduckgo.com/l/", "/l/")
    return parse_qs(query).get("uddg", [""])[0] if is_redirect else link


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and url.isprintable() and len(url) <= 2_000
