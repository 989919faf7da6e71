"""Numbers in digits and in English, Thai and Chinese words."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_THAI_DIGITS = "ศูนย์ หนึ่ง สอง สาม สี่ ห้า หก เจ็ด แปด เก้า"
ONES = {word: n for n, word in enumerate(_ONES.split())}
TENS = {word: n * 10 for n, word in enumerate(_TENS.split(), 2)}
ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
ASIAN_DIGITS = {word: n for n, word in enumerate(_THAI_DIGITS.split())} | {"เอ็ด": 1, "ยี่": 2, "两": 2, "兩": 2}
ASIAN_DIGITS |= {letter: n for n, letter in enumerate("零一二三四五六七八九")}
ASIAN_POWERS = {"สิบ": 10, "ร้อย": 100, "พัน": 1000, "หมื่น": 10**4, "แสน": 10**5, "ล้าน": 10**6}
ASIAN_POWERS |= {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4}
POWERS = {"dozen": 12, "hundred": 100, "thousand": 1000, "grand": 1000, "million": 10**6, "billion": 10**9}
SHORT_POWERS = {"k": 1000, "m": 10**6, "bn": 10**9}
_VALUES = ONES | TENS | ASIAN_DIGITS | {"a": 1, "an": 1}
_POWERS = POWERS | ASIAN_POWERS | SHORT_POWERS


def either(words: Iterable[str]) -> str:
    return "(?:" + "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True)) + ")"


DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,18})(?:\.\d{1,12})?|\.\d{1,12}"
BELOW_HUNDRED = rf"(?:{either(TENS)}(?:[- ]{either(list(ONES)[1:10])}\b)?|{either(ONES)})\b"
_POWER = rf"(?:[- ]{either(POWERS)}\b){{1,2}}"
_WORDS = rf"(?:(?:{BELOW_HUNDRED}|a){_POWER}(?:(?: and)?[- ]{BELOW_HUNDRED}(?:{_POWER})?){{0,3}}|{BELOW_HUNDRED})"
_PART = rf"(?:{either(ONES)}[- ]{either(set(PARTS) - {'quarter'})}s?|three[- ]quarters|one[- ]quarter(?= of))\b"
AND_A_PART = r"[- ]and[- ](?:a|one)[- ](?:half|quarter)\b"
_ASIAN = either([*ASIAN_DIGITS, *ASIAN_POWERS])
NUMBER = (
    rf"(?:(?:\d{{1,3}} )?[1-9]/(?:10|[2-8])(?![\d/])|(?:\d{{1,3}} ?)?[½¼¾⅓⅔]"
    rf"|(?:{DIGITS})(?:{_POWER}|(?:k|bn)\b| ?(?:พัน|หมื่น|แสน|ล้าน|万|萬){{1,2}})?(?:{AND_A_PART})?"
    rf"|{_PART}|a (?:third|quarter|fifth)(?= of)|{_WORDS}(?:{AND_A_PART})?|half(?: a {either(POWERS)})?\b"
    rf"|{_ASIAN}{{1,14}}|ครึ่ง|半)"
)
_PIECE = re.compile(rf"\d+/\d+|{DIGITS}|[a-z]+|{_ASIAN}|[½¼¾⅓⅔]")


def value_of(number: str) -> Fraction:
    """Of text that NUMBER matches."""
    if number in ("half", "ครึ่ง", "半"):
        return Fraction(1, 2)
    if number.startswith("half a "):
        return value_of(number[5:]) / 2
    groups: list[Fraction] = []  # "two thousand" and "five hundred", the largest first
    for piece in _PIECE.findall(number):
        if piece in _POWERS:
            smaller = Fraction(0)
            while groups and groups[-1] < _POWERS[piece]:
                smaller += groups.pop()
            groups.append((smaller or (groups.pop() if groups and piece.isascii() else Fraction(1))) * _POWERS[piece])
        elif piece.removesuffix("s") in PARTS:
            groups[-1] /= PARTS[piece.removesuffix("s")]
        elif piece in "½¼¾⅓⅔":
            groups.append(Fraction(unicodedata.numeric(piece)).limit_denominator(4))
        elif piece != "and":
            groups.append(Fraction(_VALUES[piece] if piece in _VALUES else piece.replace(",", "")))
    return sum(groups, Fraction(0))
