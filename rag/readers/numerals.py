"""Write a clause's number in one of Word's numbering styles."""

from string import ascii_lowercase

ROMAN = dict(
    zip(
        [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1],
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        strict=True,
    )
)
ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "thaiLetters": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
}
THAI_DIGITS = str.maketrans("0123456789", "๐๑๒๓๔๕๖๗๘๙")
LARGEST_SPELT = 4000


def numeral(number: int, style: str) -> str:
    """A style that is not known gives plain digits."""
    if style == "none":
        return ""
    if style == "decimalZero":
        return f"{number:02}"
    if style == "thaiNumbers":
        return str(number).translate(THAI_DIGITS)
    if 0 < number < LARGEST_SPELT:
        if letters := ALPHABETS.get(style):
            rounds, place = divmod(number - 1, len(letters))
            return letters[place] * (rounds + 1)
        if style in ("lowerRoman", "upperRoman"):
            return _roman(number) if style == "lowerRoman" else _roman(number).upper()
    return str(number)


def _roman(number: int) -> str:
    text = ""
    for value, letters in ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text
