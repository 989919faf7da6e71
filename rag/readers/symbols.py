"""Write out what a document draws but does not hold as text: list numbers, tick boxes, symbols and equations."""

import re
from collections import defaultdict
from collections.abc import Callable
from string import ascii_lowercase

from rag.readers.xml_parts import Element, local_attributes, local_name

ALPHABETS = {"a": ascii_lowercase, "A": ascii_lowercase.upper(), "ก": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"}
THAI_DIGITS = str.maketrans("0123456789", "๐๑๒๓๔๕๖๗๘๙")
LARGEST_SPELT = 4000

TICKED, UNTICKED = "☑", "☐"
BOXES = ("☐", "☑", "☒")
# What a drop-down shows until something is chosen.
PROMPT = re.compile(
    r"[\s.…_–—()\[\]<>-]*"
    r"(?:(?:please (?:choose|select)|(?:choose|select|pick) (?:an?|one|your))\b.*|(?:กรุณา|โปรด)เลือก.*"
    r"|(?:choose|select|เลือก(?:รายการ)?)\W*)?",
    re.IGNORECASE,
)
SYMBOL_CODE = re.compile("[\x20-\xff\uf020-\uf0ff]")  # Word may move it to the private area
# What each font draws, from each code on.
SIGN_RUNS = {
    "wingdings": {0x6C: "●○■☐☐☐☐", 0x78: "☒", 0x9F: "•▪○○○◉◉○▪☐", 0xFB: "✗✓☒☑"}
    | dict.fromkeys((0xDF, 0xE7, 0xEF), "←→↑↓"),
    "wingdings 2": {0x2A: "☐", 0x30: "☐", 0x35: "☐", 0x4F: "✗✓☒☑☒☒", 0x98: "●○○○◉◉◉", 0xA2: "■☐☐☐☐"},
    "wingdings 3": {},
    "webdings": {0x61: "✓", 0x63: "☐", 0x72: "✗"},
    "symbol": {
        0x20: " !∀#∃%&∋()*+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~",
        0x7F: "☐",  # it has no sign, so Word draws an empty box, and forms use that
        0xA0: "€ϒ′≤/∞",
        0xAB: "↔←↑→↓°±″≥×∝∂•÷≠≡≈…–—",
        0xD2: "®©™∏✓·",  # its root sign serves as a tick
        0xDE: "⇒",
        0xF0: "☐",
    },
}
SIGNS = {
    font: {code: sign for first, signs in runs.items() for code, sign in enumerate(signs, first)}
    for font, runs in SIGN_RUNS.items()
}

ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|re|[eè]me", re.IGNORECASE)
LENGTH_UNIT = re.compile(r"(?:(?<![A-Za-z'’.])(?:[kcm]?m|ft|yd)|(?<![ก-๙])[กซ]?ม\.?)$")
POWERS = {"2": "²", "3": "³"}


def numeral(number: int, first: str) -> str:
    """Write a number in the series that starts with `first`, such as "a" or "I". One that is not known gives digits."""
    if first == "๑":
        return str(number).translate(THAI_DIGITS)
    if 0 < number < LARGEST_SPELT and first in ALPHABETS:
        rounds, place = divmod(number - 1, len(ALPHABETS[first]))
        return ALPHABETS[first][place] * (rounds + 1)
    if 0 < number < LARGEST_SPELT and first in ("i", "I"):
        from icu4py.messageformat import MessageFormat  # large, and most files need none of it

        roman = MessageFormat("{n}", "en@numbers=roman").format({"n": number})
        return roman.lower() if first == "i" else roman
    return str(number).zfill(len(first)) if first else ""


def tick(is_ticked: bool) -> str:
    """Return a tick box, set apart from the words around it."""
    return f" {TICKED if is_ticked else UNTICKED} "


def as_drawn(text: str, font: str) -> str:
    """In a font of symbols, one that is mere ornament becomes a space."""
    font = font.strip("'\" ").lower()
    return SYMBOL_CODE.sub(lambda code: SIGNS[font].get(ord(code[0]) & 0xFF, " "), text) if font in SIGNS else text


def equation(element: Element, text_of: Callable[[Element], str]) -> str:
    """Write one of Office's on one line, keeping its stacked figures apart. `text_of` reads a run or a deletion."""
    if (kind := local_name(element)) in ("r", "del", "moveFrom"):
        return text_of(element)
    parts = [(local_name(child), equation(child, text_of)) for child in element]
    texts = [text for _, text in parts if text]
    if not texts:
        return ""
    part = defaultdict(str, parts)

    def sign(name: str, usual: str) -> str:
        setting = element.find(f"{{*}}{kind}Pr/{{*}}{name}")
        return usual if setting is None else local_attributes(setting).get("val", "")

    index = f"_{_bracketed(part['sub'])}" if part["sub"] else ""
    match kind:
        case "f":
            return fraction(part["num"], part["den"])
        case "sSup" | "sSub" | "sSubSup":
            return power(part["e"] + index, part["sup"])
        case "rad":
            return power(_bracketed(part["e"]), f"1/{part['deg']}") if part["deg"] else f"√{_bracketed(part['e'])}"
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(texts).strip() + sign("endChr", ")")
        case "nary":
            return f"{power(sign('chr', '∫') + index, part['sup'])} {part['e']}"
        case "eqArr" | "m" | "oMathPara":
            return "; ".join(texts)
        case "mr" | "func" | "limLow" | "limUpp" | "sPre":
            return " ".join(texts)
    return "".join(texts)


def mathml(element: Element, left_out: list[str]) -> str:
    """Write an equation of a web page or an OpenDocument text."""
    if element.tag in ("annotation", "annotation-xml", "mphantom"):
        left_out.append("".join(element.itertext()))
        return ""
    parts = [mathml(child, left_out) for child in element]
    match element.tag, parts:
        case "mfrac", [above, below]:
            return fraction(above, below)
        case "msup", [base, exponent]:
            return power(base, exponent)
        case "msub" | "msubsup", [base, index, *exponent]:
            return power(f"{base}_{_bracketed(index)}", "".join(exponent))
        case "msqrt", _:
            return f"√{_bracketed(''.join(parts))}"
        case "mroot", [base, degree]:
            return power(_bracketed(base), f"1/{degree}")
        case "mtable" | "mtr" | "mfenced" | "munder" | "mover" | "munderover" | "mmultiscripts", _:
            return " ".join(parts)
    text = element.text or ""
    return (text if element.tag == "mtext" else text.strip()) + "".join(parts)


def fraction(above: str, below: str) -> str:
    """With a space before it, which keeps it from a whole number."""
    return f" {_bracketed(above)}/{_bracketed(below)}"


def _bracketed(term: str) -> str:
    term = term.strip()
    return term if re.fullmatch(r"[\w.,%]*|\([^()]*\)", term) else f"({term})"


def power(base: str, exponent: str) -> str:
    exponent = exponent.strip()
    if not exponent or ORDINAL_ENDING.fullmatch(exponent):
        return base + exponent
    if exponent in POWERS and LENGTH_UNIT.search(base):
        return base + POWERS[exponent]
    return f"{base}^{_bracketed(exponent)} "
