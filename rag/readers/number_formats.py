"""Write a cell's value as Excel shows it: 0.15 may be 15%, 46027 a date, and 0 "Unlimited"."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import WINDOWS_EPOCH, from_excel, to_excel

from rag.language import BUDDHIST_ERA, THAI_MONTHS, THAI_SHORT_MONTHS

Section = tuple[str, ...]

TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|AM/PM|A/P|General|E[+-]|([ymdhsbegวดปชนท])\1*|a{3,4}|.', re.IGNORECASE | re.DOTALL
)
CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d*\.?\d+(?:e[+-]?\d+)?)\]", re.IGNORECASE)
COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
REGIONAL_DATE = "mm-dd-yy"  # Excel's own code for a date as the computer's region writes it
# A file gives only the number of these formats. The East Asian ones differ by country, some being a date in one and a
# time in another; the Thai ones, from 59, count Buddhist years.
BUILT_IN = {
    **BUILTIN_FORMATS,
    **dict.fromkeys([22, *range(27, 37), *range(50, 59)], REGIONAL_DATE),
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',  # openpyxl's lacks the semicolons
    **dict(enumerate(["0", "0.00", "#,##0", "#,##0.00"], 59)),
    **dict(enumerate(["0%", "0.00%", "# ?/?", "# ??/??"], 67)),
    **dict(enumerate(["ว/ด/ปปปป", "ว ดดด ปปปป", "ว ดดด", "ดดด ปปปป"], 71)),
    **dict(enumerate(["h:mm", "h:mm:ss", "ว/ด/ปปปป h:mm", "mm:ss", "[h]:mm:ss", "mm:ss.0", "d/m/bbbb"], 75)),
}

WIDE = Context(prec=400, rounding=ROUND_HALF_UP)
PLACES = ("0", "#", "?")
# These two are matched against a section's shape, which has one character for each token.
FRACTION = re.compile(r"(?:(?P<whole>[0#?,]+)[^0#?/]+)?(?P<above>[0#?]+) */ *(?P<below>[0#?]+|[1-9]\d*)")
DIGITS = re.compile(r"(?P<whole>[0#?](?:[^.]*[0#?])?)?,*(?:\.(?P<decimals>[0#?]*))?,*")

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


def display(value: object, number_format: str | None, epoch: datetime = WINDOWS_EPOCH) -> str:
    number_format = number_format or "General"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date | time | timedelta):  # as a Strict file stores it
        value = to_excel(value, epoch)
        number_format = REGIONAL_DATE if number_format == "General" else number_format
    if not isinstance(value, int | float):
        return "" if value is None else _worded(str(value), number_format)
    section, may_have_sign = section_for(value, number_format)
    if is_moment(section):
        try:
            return _moment_text(value, section, epoch)
        except (OverflowError, ValueError):
            return f"{value:.15g}"
    shown = _number(abs(Decimal(f"{value:.15g}")), section).strip()
    # A colour alone cannot say that a value is negative.
    has_sign = may_have_sign and any(mark in "-−(▲△" for mark in shown)
    has_digits = any(token in PLACES or token.lower() == "general" for token in section)
    return f"-{shown}" if value < 0 and has_digits and not has_sign else shown


def _worded(text: str, number_format: str) -> str:
    found = _sections(number_format)
    if len(found) < 4 and "@" not in found[-1]:
        return text
    return "".join(text if token == "@" or token.lower() == "general" else _literal(token) for token in found[-1])


def _number(size: Decimal, section: Section) -> str:
    if section[:1] == ("t",):  # asks for Thai digits
        section = section[1:]
    codes = [token.lower() for token in section]
    texts = [_literal(token) for token in section]
    shape = "".join(token if len(token) == 1 else "x" for token in section)
    size *= 100 ** section.count("%")
    plain = format(size.normalize(), "f")
    places = [i for i, token in enumerate(section) if token in PLACES]
    if "general" in codes:
        texts[codes.index("general")] = plain
    elif "e+" in codes or "e-" in codes:
        texts[min(places, default=0) : max(places, default=0) + 1] = [plain]
    elif fraction := FRACTION.search(shape):
        texts[fraction.start() : fraction.end()] = [_fraction(size, bool(fraction["whole"]), fraction["below"])]
    elif places:
        start = places[0] - (shape[: places[0]][-1:] == ".")
        if digits := DIGITS.match(shape, start):
            texts[start : digits.end()] = [_digits(size, digits, texts)]
    return "".join(texts)


def _fraction(size: Decimal, has_whole: bool, below: str) -> str:
    if below[0] in PLACES:
        above, parts = Fraction(size).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    else:
        above, parts = int(WIDE.to_integral_value(size * int(below))), int(below)
    whole, rest = divmod(above, parts)
    if not rest:
        return str(whole)
    return f"{whole} {rest}/{parts}" if has_whole and whole else f"{above}/{parts}"


def _digits(size: Decimal, pattern: re.Match[str], texts: list[str]) -> str:
    whole, places = pattern["whole"] or "", pattern["decimals"] or ""
    if not size and set(whole + places) == {"?"}:  # mere padding, as after an accountant's dash
        return ""
    size /= 1000 ** (pattern[0].count(",") - whole.count(","))
    rounded = size.quantize(Decimal(10) ** -len(places), context=WIDE)
    units, _, decimals = format(rounded, "f").partition(".")
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    if set(whole) <= {*PLACES, ","}:
        units = (f"{int(units):,}" if "," in whole else units).zfill(whole.count("0"))
    else:
        units = _spaced(units, whole, texts[pattern.start() :])
    return f"{units}.{decimals}".rstrip(".")


def _spaced(units: str, pattern: str, texts: list[str]) -> str:
    """Digits with text between them, as in a telephone number. The places are filled from the right."""
    shown = ""
    for mark, text in reversed(list(zip(pattern, texts, strict=False))):
        if mark in PLACES:
            shown, units = (units[-1:] or mark.strip("#?")) + shown, units[:-1]
        else:
            shown = text + shown
    return (units + shown).lstrip(", ")


@lru_cache(maxsize=1024)
def _sections(number_format: str) -> tuple[Section, ...]:
    """The formats for positive values, negative values, zero and text, each as tokens."""
    found: list[list[str]] = [[]]
    for token in TOKEN.finditer(number_format):
        if token[0] == ";":
            found.append([])
        else:
            found[-1].append(token[0])
    return tuple(map(tuple, found))


def section_for(value: float, number_format: str) -> tuple[Section, bool]:
    """With it comes whether the section is for negative values alone, and so may write their sign itself."""
    numeric = [section for section in _sections(number_format)[:3] if "@" not in section]
    usual = [(">" if len(numeric) > 2 else ">=", "0"), ("<", "0")][: len(numeric) - 1]
    for i, section in enumerate(numeric):
        stated = next((found.groups() for token in section if (found := CONDITION.fullmatch(token))), None)
        if not stated and i >= len(usual):
            return section, i == 1 and not any(map(CONDITION.fullmatch, numeric[0]))
        comparison, bound = stated or usual[i]
        if COMPARISONS[comparison](value, float(bound)):
            return section, comparison in ("<", "<=", "=") and float(bound) <= 0
    return ("General",), False


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency and its region
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*@":  # colours, conditions and padding
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def is_moment(section: Section) -> bool:
    """Digit places make it a number, whatever letters stand unquoted beside them."""
    if any(ELAPSED.fullmatch(token.lower()) for token in section):
        return True
    has_digits = {"0", "#", "?", "general"} & {token.lower() for token in section}
    return any(map(CODE.fullmatch, section)) and (not has_digits or "s.0" in "".join(section).lower())


def _moment_text(days: float, section: Section, epoch: datetime) -> str:
    """Write a date, a time or a length of time. Raises OverflowError or ValueError for a number that is no date."""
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
        section, is_thai, calendar = _sections(spelt)[0], False, 0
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
            text += parts.get(code[:4] if CODE.fullmatch(code) else code) or _literal(section[i])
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
