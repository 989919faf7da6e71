"""The words around a number: its unit, period and bound."""

import re
from typing import Literal

from agent.language.numbers import either

Bound = Literal["", "at most", "under", "at least", "over", "after", "about"]


def _spellings(**names: str) -> dict[str, str]:
    return {spelling: name for name, spellings in names.items() for spelling in spellings.split("|")}


DURATIONS = _spellings(
    second="second|seconds|วินาที",
    minute="minute|minutes|min|mins|นาที|分钟",
    hour="hour|hours|hr|hrs|ชั่วโมง|ชม.|小时|个小时|小時",
    day="day|days|workday|workdays|weekday|weekdays|วัน|天|日|个工作日|個工作日",
    week="week|weeks|workweek|workweeks|wk|wks|สัปดาห์|อาทิตย์|周|週|个星期",
    fortnight="fortnight|fortnights",
    month="month|months|mo|เดือน|个月|個月",
    quarter="quarter|quarters|ไตรมาส",
    year="year|years|yr|yrs|ปี|年",
    decade="decade|decades",
)
BASES = _spellings(working="work|business|weekday|ทำการ|ทำงาน|工作", calendar="calendar|ปฏิทิน")
CURRENCIES = _spellings(
    USD="usd|us$|us dollars|美元",
    CAD="cad|c$|ca$|canadian dollars",
    AUD="aud|a$|au$|australian dollars",
    SGD="sgd|s$|singapore dollars",
    HKD="hkd|hk$",
    NZD="nzd|nz$",
    GBP="£|gbp|pound|pounds|ปอนด์",
    EUR="€|eur|euro|euros|ยูโร",
    THB="฿|thb|baht|บาท",
    JPY="jpy|yen|เยน",
    CNY="cny|rmb|yuan|元",
    INR="₹|inr|rupees",
    cent="cent|cents|¢",
)
CURRENCIES |= dict.fromkeys(("$", "dollar", "dollars", "bucks", "ดอลลาร์"), "$") | {"¥": "¥"}
ADVERBS = _spellings(
    hour="hourly|รายชั่วโมง",
    day="daily|รายวัน",
    week="weekly|รายสัปดาห์",
    fortnight="fortnightly|biweekly|bi-weekly",
    month="monthly|รายเดือน",
    quarter="quarterly",
    year="yearly|annually|annual|per annum|รายปี",
)
PERIODS = DURATIONS | ADVERBS | {"月": "month"}
PERIODS |= dict.fromkeys(("pay period", "pay-period", "paycheck", "งวด"), "pay period")
PERIODS |= _spellings(night="night|คืน", mile="mile", kilometre="km|kilometre|kilometer|กิโลเมตร")
BEFORE: dict[Bound, str] = {
    "at most": r"up to|at most|(?:no|not|never|cannot|[a-z]+n't) (?:\w+ ){0,3}(?:more|longer|later) than"
    r"|(?:not|never|[a-z]+n't) (?:to )?exceed(?:ing)?|max(?:imum)?(?: of| is)?|(?:capped|tops out) at"
    r"|limited to|(?:cap|limit) (?:of|is)|within|as (?:many|much) as"
    r"|ไม่เกิน|สูงสุด|ภายใน|最多|不超过",
    "at least": r"at least|(?:no|not) (?:less|fewer) than|min(?:imum)?(?: of| is)?"
    r"|อย่างน้อย|ไม่น้อยกว่า|ไม่ต่ำกว่า|ขั้นต่ำ|至少",
    "under": r"(?:less|fewer|shorter) than|under|below|<|น้อยกว่า|ต่ำกว่า|ไม่ถึง|ไม่ครบ",
    "over": r"(?:more|longer|greater) than|(?<!carry )(?<!roll )(?<!carries )(?<!rolls )over"
    r"|above|beyond|exceed(?:s|ing)?|in excess of|>|มากกว่า|เกินกว่า|เกิน|超过",
    "after": r"after|ครบ|ตั้งแต่|满",
    "about": r"about|around|roughly|approximately|nearly|almost|some|~|≈|ประมาณ|ราว",
}
AFTER: dict[Bound, str] = {
    "at least": r"\+(?! ?[\d$£€฿(])|or (?:more|longer|over|above|older)|and (?:over|above|up)\b"
    r"|at least|minimum|ขึ้นไป|以上",
    "at most": r"or (?:less|fewer|under|below)|at most|max(?:imum)?\b|以下|以内",
}
_ARTICLE = "(?:an? |the )?(?:total of )?"
BOUND_BEFORE = {bound: re.compile(rf"(?<![a-z])(?:{words}) ?{_ARTICLE}$") for bound, words in BEFORE.items()}
BOUND_AFTER = {bound: re.compile(rf" ?(?:{words})") for bound, words in AFTER.items()}

_ADJECTIVE = (
    r"(?:paid|unpaid|full|whole|working|work|business|calendar|consecutive|contiguous|continuous|straight|additional"
    r"|extra|more|further|unused|accrued|annual|leave|vacation|sick|holiday|personal|pto|complete|completed|total"
    r"|base|basic|standard|bonus|remaining|remote|carried|of (?:an?|your|those|these|the)|an?)"
)
_THAI_BASIS = "(?:ทำการ|ทำงาน|ปฏิทิน)?"
DURATION = re.compile(rf"[- ]?(?:{_ADJECTIVE},?[- ]){{0,4}}(?P<unit>{either(DURATIONS)})(?![a-z]){_THAI_BASIS}")
CURRENCY_BEFORE = re.compile(rf"(?<![a-z])({either(c for c in CURRENCIES if len(c) <= 3 and c != '元')}) ?$")
CURRENCY_AFTER = re.compile(rf"[- ]?({either(CURRENCIES)})(?![a-z\d])")
PERCENT = re.compile(r"[- ]?(?:%|per ?cent\b|เปอร์เซ็นต์)")
TIMES = re.compile(r" ?(?:times\b|x\b(?! ?[\d$])|×(?! ?[\d$])|ครั้ง|เท่า|次|倍)")
_WHICH = "calendar|fiscal|full|leave|work|working|holiday|single|completed?|additional|further|subsequent|following"
_EACH = rf"(?:\b(?:per|an?|each|every)[ -](?:(?:{_WHICH}) )?|/ ?|ต่อ|ทุก|每)"
_ADVERB = either(set(ADVERBS) - {"annual"})
_LINK = r"(?!(?:and|or|but|if|when|after|before|within|than|least|to|once|twice|for|in|by|over|with)\b)"
PERIOD_AFTER = re.compile(
    rf"'?(?: {_LINK}[a-z'-]{{1,20}}){{0,5}}? ?(?:for )?"
    rf"(?:{_EACH}(?P<unit>{either(PERIODS)})|(?P<adverb>{_ADVERB}|annual(?! leave)))"
    r"(?![a-z]| (?:before|after|ahead|in advance|prior|later|earlier))"
)
PERIOD_BEFORE = re.compile(
    rf"(?:(?P<unit>{either(PERIODS)})ละ|每(?P<chinese>[年月周天]))\D{{0,14}}$"
    rf"|\b(?P<adverb>{_ADVERB}|annual(?! leave| holiday| vacation))"
    rf"(?: [a-z]{{1,20}}){{1,3}} (?:of|is) (?:[a-z]+ ){{0,2}}$"
    rf"|\b(?:each|every) (?P<each>{either(PERIODS)}),? (?:{_LINK}[a-z]{{1,20}} ){{1,4}}(?:up to )?$"
)
PERIOD_ANYWHERE = re.compile(
    rf"(?:\b(?:per|each|every) (?:calendar )?|ต่อ)(?P<unit>{either(PERIODS)})(?![a-z])"
    rf"|\b(?P<adverb>{_ADVERB}|annual(?! leave| holiday| vacation))\b"
)
