"""Write a date, a time or a length of time in an Excel format."""

import re
from datetime import datetime, time, timedelta

from openpyxl.utils.datetime import from_excel

from rag.readers.excel.format_codes import REGIONAL_DATE, Section, literal, sections
from rag.thai_calendar import BUDDHIST_ERA, THAI_MONTHS, THAI_SHORT_MONTHS

THAI_CODES = str.maketrans("วดปชนท", "dmbhns")
CODE = re.compile(r"([ymdhsbวดปชนท])\1*|a{3,4}", re.IGNORECASE)
ELAPSED = re.compile(r"\[([hms])\1*\]")
SECONDS = {"h": 3600, "m": 60, "s": 1}
FOLLOWS_REGION = re.compile(r"\[\$-(?:f800|f400|x-sysdate|x-systime)\]")
THAI = re.compile(r"\[\$-(?:\w*41e|th\b[^\]]*)\]|[วดป]")
# A locale code is digits (2 places), calendar (2) and language (4), or a language's name, a comma and the first two.
CALENDAR = re.compile(r"\[\$-(?:([0-9a-f]{1,4})[0-9a-f]{4}|[a-z-]+,([0-9a-f]+))\]")
GREGORIAN, BUDDHIST = (0, 1, 2), 7
THAI_NAMES = {
    "mmm": THAI_SHORT_MONTHS,
    "mmmm": THAI_MONTHS,
    "ddd": "จ. อ. พ. พฤ. ศ. ส. อา.",
    "dddd": "วันจันทร์ วันอังคาร วันพุธ วันพฤหัสบดี วันศุกร์ วันเสาร์ วันอาทิตย์",
}


def is_moment(section: Section) -> bool:
    """Digit places make it a number, whatever letters stand unquoted beside them."""
    if any(ELAPSED.fullmatch(token.lower()) for token in section):
        return True
    has_digits = {"0", "#", "?", "general"} & {token.lower() for token in section}
    return any(map(CODE.fullmatch, section)) and (not has_digits or "s.0" in "".join(section).lower())


def moment_text(days: float, section: Section, epoch: datetime) -> str:
    """Raises OverflowError or ValueError for a number that is no date."""
    written = "".join(section).lower()
    found = CALENDAR.search(written)
    calendar = int(found[1] or found[2], 16) % 256 if found else 0
    is_thai = bool(THAI.search("".join(token for token in section if token[0] not in '"\\').lower()))
    is_foreign = calendar not in (*GREGORIAN, BUDDHIST) or (not is_thai and any(t[0] in "eg" for t in section))
    seconds = round(days * 86400)
    day = from_excel(max(seconds // 86400, 1), epoch)
    moment = day + timedelta(seconds=seconds % 86400)
    if written == REGIONAL_DATE or FOLLOWS_REGION.search(written) or is_foreign:
        spelt = "h:mm" if 0 < days < 1 else "d mmmm yyyy" if moment.time() == time() else "d mmmm yyyy h:mm"
        section, is_thai, calendar = sections(spelt)[0], False, 0
    codes = [token.lower().translate(THAI_CODES) if CODE.fullmatch(token) else token.lower() for token in section]
    if days < (1 if any(code[0] in "dyb" and CODE.fullmatch(code) for code in codes) else 0):
        raise ValueError(days)
    parts = _parts(moment, "am/pm" in codes or "a/p" in codes, is_thai, calendar == BUDDHIST)
    text = ""
    for i, code in enumerate(codes):
        if elapsed := ELAPSED.fullmatch(code):
            text += str(seconds // SECONDS[elapsed[1]])
        elif code in ("m", "mm") and _is_minutes(codes, i):
            text += f"{moment.minute:0{len(code)}}"
        else:
            text += parts.get(code[:4] if CODE.fullmatch(code) else code) or literal(section[i])
    return text


def _is_minutes(codes: list[str], place: int) -> bool:
    """The code for months means minutes after hours or before seconds."""
    units = [(i, code.lstrip("[")[0]) for i, code in enumerate(codes) if re.fullmatch(r"\[?[ymdhsb]+\]?", code)]
    before, after = [unit for i, unit in units if i < place], [unit for i, unit in units if i > place]
    return before[-1:] == ["h"] or after[:1] == ["s"]


def _parts(moment: datetime, has_halves: bool, is_thai: bool, is_buddhist: bool) -> dict[str, str]:
    hour = (moment.hour % 12 or 12) if has_halves else moment.hour
    numbers = {"d": moment.day, "m": moment.month, "h": hour, "n": moment.minute, "s": moment.second}
    parts = {letter * width: f"{number:0{width}}" for letter, number in numbers.items() for width in (1, 2)}
    parts |= {"ddd": f"{moment:%a}", "dddd": f"{moment:%A}", "mmm": f"{moment:%b}", "mmmm": f"{moment:%B}"}
    if is_thai:
        places = {"m": moment.month - 1, "d": moment.weekday()}
        parts |= {code: names.split()[places[code[0]]] for code, names in THAI_NAMES.items()}
    parts |= {"aaa": parts["ddd"], "aaaa": parts["dddd"]}
    parts |= dict.fromkeys(("am/pm", "a/p"), "AM" if moment.hour < 12 else "PM")
    parts |= {"y" * width: f"{moment:%y}" if width < 3 else str(moment.year) for width in range(1, 5)}
    # In full, since a Buddhist "69" would be taken for 1969 or 2069.
    buddhist = str(moment.year + BUDDHIST_ERA)
    return parts | {letter * width: buddhist for letter in ("bey" if is_buddhist else "be") for width in range(1, 5)}
