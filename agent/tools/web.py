"""Search the web through DuckDuckGo, and no other engine, with personal details taken out of the query."""

import os
import re
import unicodedata
from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlsplit

from agent import clock
from agent.errors import ToolError
from agent.language.numbers import ASIAN_DIGITS, ASIAN_POWERS, ONES, TENS, either
from agent.language.wording import count
from agent.prompts import step as prompts
from agent.records import SEARCH_WEB, Source
from agent.tools.base import Finding, Tool, ToolResult
from rag.language import BUDDHIST_ERA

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
    return Tool(SEARCH_WEB, prompts.SEARCH_WEB, partial(_search, agreed))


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
    summary = f"Found {count(len(findings), 'web result')}, not company policy."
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


NEAR = 40  # characters either side of a number that are read to judge it
_pattern = partial(re.compile, flags=re.IGNORECASE)


def _words(english: str, thai: str) -> str:
    """Thai has no spaces between words, so only English words get boundaries."""
    return rf"(?:(?<![a-z])(?:{english})(?![a-z])|{thai})"


_AT = r"(?: ?@ ?| ?[\[(]at[\])] ?)"
_DOT = r"(?:\.| ?[\[(]dot[\])] ?| dot )"
_EMAIL = _pattern(
    rf"(?<![a-z0-9])[a-z0-9à-ÿ][a-z0-9à-ÿ.+%'_-]{{0,63}}"
    rf"(?:{_AT}|(?= at [a-z0-9-]{{1,63}} dot ) at )[a-z0-9-]{{1,63}}(?:{_DOT}[a-z0-9-]{{1,63}}){{1,6}}"
)
# Tried second: Thai has no spaces, so this would take the words around an ordinary address too.
_OTHER_ADDRESS = _pattern(r"(?<!\S)[^\s@]{0,200}@[^\s@]{1,200}")
# IBANs, UK National Insurance numbers, and passport or staff numbers such as AA1234567 and EMP-00123.
_CODE = _pattern(
    r"(?<![a-z0-9])(?:[a-z]{2}\d\d(?: [a-z0-9]{4}(?= ?\d))(?: ?\d{1,4}){2,7}|[a-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]"
    r"|(?!(?:iso|iec|fy|be|hr|sb|ab|eo)-?\d{4,5}(?!\d))(?![a-z]{1,12}-?(?:19|20)\d\d(?![a-z0-9]))"
    r"[a-z][a-z0-9]{0,7}-?\d{4,30}[a-z0-9]{0,12})(?![a-z0-9])"
)
_PUBLIC = _pattern(
    r"(?<![\d$฿€£])(?:(?:19|20|25)\d\d([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20|25)\d\d"
    r"|(?:19[5-9]|20[0-4]|25[4-9])\d[-/ ](?:(?:19[5-9]|20[0-4]|25[4-9])\d)|20\d\d[-/]\d\d"
    r"|40[13] ?\(?[kb]\)?(?![a-z])|457 ?\(?b\)?(?![a-z]))(?![-./]?\d)"
)
_PHONE_OR_ID = _pattern(r"(?<!\d)\+?\(?\d(?:[-. ()/]{0,3}\d){6,40}")
_NUMBER = _pattern(r"\d{1,3}(?: \d{3}){1,4}(?!\d)(?:[,.]\d\d?)?|\d{1,40}(?:[,.'’_]\d{1,40}){0,6}")

_CURRENCY = r"[$฿€£¥₹₩₱₫]|" + _words(
    r"usd|thb|eur|gbp|sgd|aud|cad|inr|jpy|cny|rmb|chf|myr|rm|rs|baht|bht|dollars?|bucks|euros?|pounds?|yen|rupees?",
    "บาท|ดอลลาร์|元",
)
_SCALE = _words(r"k|m|mn|bn|thousand|million|grand|lakhs?|crores?|lpa", "พัน|หมื่น|แสน|ล้าน|万")
_PAY = _words(
    r"salar(?:y|ies)|wages?|pay|pays|paid|paying|earn(?:s|ed|ing|ings)?|makes?|making|income|bonus|compensation"
    r"|raise|allowance|commission|severance|stipend|rate|gross|net",
    "เงินเดือน|ค่าจ้าง|ค่าแรง|รายได้|โบนัส|ค่าตอบแทน|ค่าชดเชย|เดือนละ|วันละ|ชั่วโมงละ",
)
_LAW = _words(
    r"sections?|sec|articles?|art|act|title|chapter|part|rule|regulation|directive|order|bill|law|form|publication"
    r"|iso|iec|cfr|c\.f\.r|usc|u\.s\.c|b\.e|h\.r|hr|sb|ab|eo|eu|rfc|fy",
    r"§|มาตรา|ฉบับที่|พ\.ศ|ค\.ศ",
)
_ID_LABEL = _words(
    r"id|ssn|passport|badge|account|phone|tel|mobile|ext|extension|pin|(?:employee|staff|payroll) (?:no|number|code|#)",
    "รหัสพนักงาน|รหัส|เลขบัตร|เลขประจำตัว|บัญชี|โทร|เบอร์|ต่อ",
)
_UNIT = _words(
    r"percent|days?|weeks?|months?|years?|hours?|times|x|employees|st|nd|rd|th", "%|วัน|สัปดาห์|เดือน|ปี|ชั่วโมง|คน"
)

_AFTER_CURRENCY = _pattern(rf"(?:{_CURRENCY})\.? ?$")
_AFTER_LAW = _pattern(rf"{_LAW}[.)]? ?(?:no\.? ?)?(?:\d{{1,5}}[-/:])?$")
_AFTER_ID_LABEL = _pattern(rf"{_ID_LABEL}(?:[ .:#]|no|number|is){{0,6}}$")
_AFTER_PAY = _pattern(rf"{_PAY}(?:[ :=~-]|is|was|of|to|at|from|about|around|only|\d{{1,3}}|คือ|ประมาณ){{0,8}}$")
_MONEY_SUFFIX = _pattern(rf"(?: ?{_SCALE}){{0,2}} ?(?:{_CURRENCY})(?! ?\d)| ?{_SCALE}|\.-")
_RANGE_TO_MONEY = _pattern(rf" ?(?:-|to|ถึง) ?\d[\d,.]{{0,12}}(?:{_MONEY_SUFFIX.pattern})")
_PER_PERIOD = _pattern(r" ?(?:/ ?|per |an? |ต่อ)(?:hour|hr|day|week|month|mo|year|yr|annum|ชั่วโมง|วัน|เดือน|ปี)")
_BEFORE_UNIT = _pattern(rf"[ -]?{_UNIT}")

_COUNT = either(word for word, n in (ONES | TENS).items() if n) + "|[a-z]{3,5}teen"  # also when misspelt
_THAI_COUNT = either(word for word, n in (ASIAN_DIGITS | ASIAN_POWERS).items() if 0 < n <= 100)
_AMOUNT_IN_WORDS = _pattern(
    rf"\b(?:(?:{_COUNT}|hundred(?: and)?|thousand|million)[ -]){{1,9}}(?:hundred\b|{_SCALE}|{_CURRENCY})"
    rf"|(?:{_THAI_COUNT}){{1,4}}(?:พัน|หมื่น|แสน|ล้าน|บาท)(?:{_THAI_COUNT}|พัน|หมื่น|แสน|บาท){{0,12}}"
)
_LEFTOVERS = _pattern(r"\( ?\)|< ?>|(?<!\S)[-+#,.:;/()]{1,5}(?!\S)")


def redact(query: str) -> str:
    """Take out emails, phone and ID numbers and pay figures. Names are not recognised.

    A number goes unless its shape or its neighbours show that it is harmless. Every repeat in a pattern is bounded.
    """
    text = plain = _plain(query)
    for pattern in (_EMAIL, _OTHER_ADDRESS, _CODE, _AMOUNT_IN_WORDS):
        text = pattern.sub(" ", text)
    for pattern, is_private in ((_PHONE_OR_ID, _is_phone_or_id), (_NUMBER, _is_private_number)):
        # Dates and names such as 401k are masked, so that a neighbouring number is judged without them.
        masked = _PUBLIC.sub(_masked, text)
        kept, end = [], 0
        for number in pattern.finditer(masked):
            before, after = _around(number)
            if is_private(before, number[0], after):
                prefix, suffix = _AFTER_CURRENCY.search(before), _MONEY_SUFFIX.match(after)
                kept.append(text[end : number.start() - (len(prefix[0]) if prefix else 0)])
                end = number.end() + (suffix.end() if suffix else 0)
        text = " ".join([*kept, text[end:]])
    return plain if text == plain else " ".join(_LEFTOVERS.sub(" ", text).split())


def _plain(text: str) -> str:
    """Full-width digits, odd dashes and invisible characters would hide a number from the patterns."""
    characters = []
    for character in " ".join(text.split()):
        kind = unicodedata.category(character)
        if kind == "Pd":
            characters.append("-")
        elif "\uff01" <= character <= "\uff5e":
            characters.append(unicodedata.normalize("NFKC", character))
        elif kind not in ("Cc", "Cf", "Cs"):
            characters.append(character)
    return "".join(characters)


def _around(found: re.Match[str]) -> tuple[str, str]:
    start, end = found.span()
    return found.string[max(start - NEAR, 0) : start], found.string[end : end + NEAR]


def _masked(public: re.Match[str]) -> str:
    before, after = _around(public)
    in_a_longer_number = re.search(r"\d{3}[- ]$", before) or re.match(r" \d{4}(?!\d)(?![,.]\d)", after)
    is_a_date = len(re.findall(r"\d+", public[0])) == 3
    private = in_a_longer_number or _AFTER_ID_LABEL.search(before) or _MONEY_SUFFIX.match(after)
    is_pay = public[0][-1] in "kK" and re.search(rf"{_PAY} (?:is |of )?$", before, re.IGNORECASE)
    return public[0] if not is_a_date and (private or is_pay) else "\0" * len(public[0])


def _is_phone_or_id(before: str, number: str, after: str) -> bool:
    groups = re.findall(r"\d+", number)
    cites_a_law = _AFTER_LAW.search(before) and len(groups) == 2 and max(map(len, groups)) <= 5
    # "Thailand 2026 400 baht" holds a year and an amount, which are judged one by one.
    year_and_amount = len(groups) == 2 and " " in number and _is_year(groups[0]) and _MONEY_SUFFIX.match(after)
    return not (cites_a_law or year_and_amount)


def _is_private_number(before: str, number: str, after: str) -> bool:
    if _AFTER_CURRENCY.search(before) or _MONEY_SUFFIX.match(after) or _RANGE_TO_MONEY.match(after):
        return True
    if _AFTER_ID_LABEL.search(before) or _PER_PERIOD.match(after):
        return not _BEFORE_UNIT.match(after)
    if _AFTER_LAW.search(before) and "," not in number and len(number.partition(".")[0]) <= 5:
        return False
    whole = re.sub(r"\D", "", re.sub(r"\.\d\d?$", "", number))
    if _BEFORE_UNIT.match(after) and len(whole) <= 4:
        return False
    if _AFTER_PAY.search(before):
        return not (_is_year(number) and before[-4:-1].strip().lower() not in ("is", "of") and _is_recent(int(number)))
    return len(whole) >= 4 and not _is_year(number)


def _is_year(number: str) -> bool:
    return len(number) == 4 and number.isdecimal() and (1900 <= int(number) < 2100 or 2501 <= int(number) < 2600)


def _is_recent(year: int) -> bool:
    """“Minimum wage 2026” names a year, where “salary 2000” names pay."""
    return any(-10 <= year - offset - clock.today().year <= 3 for offset in (0, BUDDHIST_ERA))
