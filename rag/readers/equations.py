"""Write an equation on one line, keeping apart the figures that it stacks."""

import re
from collections.abc import Callable

from rag.readers.xml_parts import Element, local_attributes, local_name

ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|re|[eè]me", re.IGNORECASE)
LENGTH_UNIT = re.compile(r"(?:(?<![A-Za-z'’.])(?:[kcm]?m|ft|yd)|(?<![ก-๙])[กซ]?ม\.?)$")
POWERS = {"2": "²", "3": "³"}


def equation(element: Element, text_of: Callable[[Element], str]) -> str:
    """Write one of Office's. `text_of` reads a run, or a deletion, which gives nothing."""
    if (kind := local_name(element)) in ("r", "del", "moveFrom"):
        return text_of(element)
    parts = [(local_name(child), equation(child, text_of)) for child in element]
    texts = [text for _, text in parts if text]
    if not texts:
        return ""

    def part(name: str) -> str:
        return dict(parts).get(name, "")

    def sign(name: str, usual: str) -> str:
        setting = element.find(f"{{*}}{kind}Pr/{{*}}{name}")
        return usual if setting is None else local_attributes(setting).get("val", "")

    index = f"_{bracketed(part('sub'))}" if part("sub") else ""
    match kind:
        case "f":
            return fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return power(part("e") + index, part("sup"))
        case "rad":
            return power(bracketed(part("e")), f"1/{part('deg')}") if part("deg") else f"√{bracketed(part('e'))}"
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(texts).strip() + sign("endChr", ")")
        case "nary":
            return f"{power(sign('chr', '∫') + index, part('sup'))} {part('e')}"
        case "eqArr" | "m" | "oMathPara":
            return "; ".join(texts)
        case "mr" | "func" | "limLow" | "limUpp" | "sPre":
            return " ".join(texts)
    return "".join(texts)


def mathml(element: Element, left_out: list[str]) -> str:
    """Write one of a web page or an OpenDocument text, with a space before it."""
    return f" {_mathml(element, left_out).strip()}"


def _mathml(element: Element, left_out: list[str]) -> str:
    if element.tag in ("annotation", "annotation-xml", "mphantom"):
        left_out.append("".join(element.itertext()))
        return ""
    parts = [_mathml(child, left_out) for child in element]
    match element.tag, parts:
        case "mfrac", [above, below]:
            return fraction(above, below)
        case "msup", [base, exponent]:
            return power(base, exponent)
        case "msub" | "msubsup", [base, index, *exponent]:
            return power(f"{base}_{bracketed(index)}", "".join(exponent))
        case "msqrt", _:
            return f"√{bracketed(''.join(parts))}"
        case "mroot", [base, degree]:
            return power(bracketed(base), f"1/{degree}")
        case "mtable" | "mtr" | "mfenced" | "munder" | "mover" | "munderover" | "mmultiscripts", _:
            return " ".join(parts)
    text = element.text or ""
    return (text if element.tag == "mtext" else text.strip()) + "".join(parts)


def fraction(above: str, below: str) -> str:
    """With a space before it, which keeps it from a whole number."""
    return f" {bracketed(above)}/{bracketed(below)}"


def bracketed(term: str) -> str:
    term = term.strip()
    return term if re.fullmatch(r"[\w.,%]*|\([^()]*\)", term) else f"({term})"


def power(base: str, exponent: str) -> str:
    exponent = exponent.strip()
    if not exponent or ORDINAL_ENDING.fullmatch(exponent):
        return base + exponent
    if exponent in POWERS and LENGTH_UNIT.search(base):
        return base + POWERS[exponent]
    return f"{base}^{bracketed(exponent)} "
