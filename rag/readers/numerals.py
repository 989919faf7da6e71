"""Write a clause's number in one of Word's numbering styles."""

from string import ascii_lowercase

ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "thaiLetters": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
}
# HTML and OpenDocument name a style by its first numeral.
BY_FIRST = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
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
            from icu4py.messageformat import MessageFormat  # large, and most files need none of it

            roman = MessageFormat("{n}", "en@numbers=roman").format({"n": number})
            return roman.lower() if style == "lowerRoman" else roman
    return str(number)
