"""Whom and what a rule is for. Rules for different groups may differ without a conflict."""

import re
from functools import lru_cache

Groups = dict[str, frozenset[str]]  # a way of dividing people or cases -> those that the text names

_PLACES = """
    u\\.s\\.|usa|united.states|america|สหรัฐ uk|u\\.k\\.|united.kingdom|brit(?:ain|ish)|england canad thai|ไทย
    singapore|สิงคโปร์ australia new.zealand india chin(?:a|ese)|จีน japan|ญี่ปุ่น korea vietnam|เวียดนาม malaysia
    indonesia philippin hong.kong taiwan german france|french spain|spanish ital(?:y|ian) netherlands|dutch
    ireland|irish poland sweden switzerland portugal brazil mexic south.africa nigeria kenya europe asia
    california new.york texas london paris berlin tokyo sydney toronto bangkok|กรุงเทพ chiang.mai|เชียงใหม่
"""
_HOME_OR_ABROAD = "domestic|ในประเทศ international|overseas|abroad|foreign|ต่างประเทศ"
_WORKERS = r"(?:,?.(?:and|or).[\w-]+)?.(?:staff|employee|worker)"  # "temporary housing" names no one
_STAFF = rf"""
    full_time=full.?timer?|เต็มเวลา part_time=part.?timer?|พาร์[ทต]ไทม์|ไม่เต็มเวลา|นอกเวลา
    permanent=permanent|พนักงานประจำ temporary=(?:temporary|seasonal)(?={_WORKERS})|^temporary$|fixed.term|ชั่วคราว
    contractor=contractor|freelancer|สัญญาจ้าง intern=(?:intern|trainee|apprentice)(?:ship)?|ฝึกงาน
    probationer=probationary(?={_WORKERS})|พนักงานทดลองงาน non_exempt=non.?exempt exempt=exempt
    salaried=salaried|พนักงานรายเดือน hourly=hourly.(?:staff|employee|worker)|พนักงานรายวัน
"""
_KINDS = {kind: f"(?:{words})s?(?![a-z])" for kind, words in (entry.split("=", 1) for entry in _STAFF.split())}
_HOURS = ("full_time", "part_time")  # the other kinds are contracts
_NAMES = {
    "place": f"{_PLACES} {_HOME_OR_ABROAD}",
    "hours": " ".join(_KINDS[kind] for kind in _HOURS),
    "contract": " ".join(words for kind, words in _KINDS.items() if kind not in _HOURS),
    "carer": "primary.care secondary.care non.?birth birth(?:ing)?.(?:parent|mother)",
    "extra": r"(?:additional|extra|further).(?:\w+.)?(?:\d|day|week|month|hour|leave|paid|unpaid)",
    "day": "weekday|วันทำงานปกติ weekend night|กลางคืน",
    "meal": "breakfast|อาหารเช้า lunch|อาหารกลางวัน dinner|อาหารเย็น",
    "leave": """
        annual.leave|vacation|holiday.entitlement|ลาพักร้อน|พักผ่อนประจำปี sick|ลาป่วย personal.(?:leave|day)|ลากิจ
        maternity|ลาคลอด|ลาเพื่อคลอด paternity parental adoption.leave bereavement|compassionate|funeral
        jury military|ราชการทหาร sabbatical study.leave marriage.leave|ลาสมรส ordination|ลาบวช|ลาอุปสมบท
        administrative.leave carer.?s?.leave
    """,
}
_PATTERNS = {way: re.compile(f"(?<![a-z])(?:({')|('.join(names.split())}))") for way, names in _NAMES.items()}
_NOT_A_PLACE = r"(?!(?:The|All|Our|Any|New|For|Each|Every|Most|Some|Other|Eligible|If|When|Only|Your|Home|An?)\b)"
_SITE = re.compile(rf"\b{_NOT_A_PLACE}([A-Z]\w+) (?i:office|branch|site|plant|campus)\b")
_USUAL = {"hours": "1", "contract": "1"}  # a rule that names no group is a rule for full-time, permanent staff
# A rule for one of these is an exception to the rule for everyone.
_EXCEPTIONS = ("place", "hours", "contract", "carer", "extra")


# A match's `lastgroup` is its kind.
ANY_STAFF = re.compile("|".join(f"(?<![a-z])(?P<{kind}>{words})" for kind, words in _KINDS.items()), re.I)
# Some of the longer names are stems, such as "canad".
_ANY_PLACE = re.compile(
    rf"(?<![a-z])(?:(?-i:US)|(?:{'|'.join(_PLACES.split())})(?:(?<=[a-z]{{4}})[a-z]{{1,3}})?)(?![a-z])", re.I
)


def audiences_in(text: str) -> list[str]:
    """Return the places and kinds of staff that it names, as it spells them."""
    return [found[0] for pattern in (_ANY_PLACE, ANY_STAFF) for found in pattern.finditer(text)]


def groups_in(*texts: str) -> Groups:
    """For each way of dividing, the first of the texts that names a group decides."""
    return {way: named for text in reversed(texts) for way, named in _named_in(text).items()}


@lru_cache(maxsize=20_000)  # each sentence comes with its headings and its file's name
def _named_in(text: str) -> Groups:
    lowered = re.sub(r"\bUS\b|(?<![^/])us(?=[-_/])", "usa", text).lower()
    found = {"site": frozenset(_SITE.findall(text))} | {way: _groups_by(way, lowered) for way in _PATTERNS}
    return {way: named for way, named in found.items() if named}


@lru_cache(maxsize=2000)
def _groups_by(way: str, lowered: str) -> frozenset[str]:
    return frozenset(str(name.lastindex) for name in _PATTERNS[way].finditer(lowered))


def other_leave(question: str, text: str) -> bool:
    """Whether each names kinds of leave, and none the same. Parental leave may be either parent's."""
    asked, stated, either_parents = (_groups_by("leave", each.lower()) for each in (question, text, "parental"))
    return bool(asked and stated and not asked & stated and not either_parents & (asked | stated))


def apart(one: Groups, other: Groups, home: frozenset[str]) -> bool:
    """`home` holds the places that most of the handbook is for, which go without saying."""
    for way in one.keys() | other.keys():
        unsaid = home if way == "place" else frozenset(_USUAL.get(way, ""))
        if (way in _EXCEPTIONS or (way in one and way in other)) and not one.get(way, unsaid) & other.get(way, unsaid):
            return True
    return False
