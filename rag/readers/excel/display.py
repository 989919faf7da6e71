"""Write a cell's value as Excel shows it: 0.15 may be 15%, and 46027 a date."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|AM/PM|General|([ymdhsb])\1*|[#0?][#0?,.]*|.', re.IGNORECASE)
LOCAL_DATES = ("mm-dd-yy", "m/d/yy h:mm")  # these two follow the computer's region, so they are spelt out
BUDDHIST_CALENDAR = re.compile(r"\[\$-\w{0,2}07\w{4}\]")
BUDDHIST_ERA = 543
WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def display(value: object, number_format: str | None) -> str:
    number_format = number_format or "General"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, timedelta):
        hours, minutes = divmod(round(value.total_seconds() / 60), 60)
        return f"{hours}:{minutes:02}"
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    if isinstance(value, datetime):
        return _moment(value, number_format)
    return "" if value is None else str(value)


def _sections(number_format: str) -> list[list[str]]:
    """The formats for positive, negative and zero values, each as tokens."""
    sections: list[list[str]] = [[]]
    for token in TOKEN.finditer(number_format):
        if token[0] == ";":
            sections.append([])
        else:
            sections[-1].append(token[0])
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency and its region
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*@":  # colours and padding
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _number(value: float, number_format: str) -> str:
    general = f"{value:.15g}"
    sections = _sections(number_format)
    has_own_sign = value < 0 and len(sections) > 1 and bool({"-", "(", "\\-", "\\("} & set(sections[1]))
    tokens = sections[1] if has_own_sign else sections[0]
    digits = [token for token in tokens if token[0] in "#0?" or token.lower() == "general"]
    if len(digits) != 1 or any(token.startswith(("[<", "[>", "[=")) for token in tokens):
        return general  # fractions, powers of ten and conditions
    size = abs(Decimal(general)) * 100 ** tokens.count("%")
    shown = general.lstrip("-") if digits[0].isalpha() else _digits(size, digits[0])
    sign = "-" if value < 0 and not has_own_sign else ""
    return sign + "".join(shown if token == digits[0] else _literal(token) for token in tokens).strip()


def _digits(size: Decimal, pattern: str) -> str:
    unscaled = pattern.rstrip(",")
    size /= 1000 ** (len(pattern) - len(unscaled))
    whole, _, places = unscaled.partition(".")
    rounded = size.quantize(Decimal(10) ** -len(places), context=WIDE)
    units, _, decimals = format(rounded, ",f" if "," in whole else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    return f"{units.zfill(whole.count('0'))}.{decimals}".rstrip(".")


def _moment(moment: datetime, number_format: str) -> str:
    if number_format in LOCAL_DATES or number_format == "General":
        number_format = "d mmmm yyyy h:mm" if moment.time() != time() else "d mmmm yyyy"
    tokens = _sections(number_format)[0]
    codes = [token.lower() for token in tokens]
    year = moment.year + (BUDDHIST_ERA if BUDDHIST_CALENDAR.search(number_format) else 0)
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    numbers = {"d": moment.day, "m": moment.month, "h": hour, "s": moment.second}
    parts = {letter * width: f"{number:0{width}}" for letter, number in numbers.items() for width in (1, 2)}
    for letter, number in {"y": year, "b": moment.year + BUDDHIST_ERA}.items():
        parts |= {letter * 2: f"{number % 100:02}", letter * 4: str(number)}
    parts |= {"ddd": f"{moment:%a}", "dddd": f"{moment:%A}", "mmm": f"{moment:%b}", "mmmm": f"{moment:%B}"}
    parts["am/pm"] = "AM" if moment.hour < 12 else "PM"
    text = ""
    for i, code in enumerate(codes):
        is_minutes = code in ("m", "mm") and bool({":", "h", "hh"} & {*codes[max(i - 2, 0) : i], *codes[i + 1 : i + 2]})
        text += f"{moment.minute:02}" if is_minutes else parts.get(code) or _literal(tokens[i])
    return text
