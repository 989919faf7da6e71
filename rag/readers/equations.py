"""Write an equation on one line, keeping apart the figures that it stacks."""

from collections.abc import Callable

from rag.readers.spans import bracketed, fraction, power
from rag.readers.xml_parts import Element, local_attributes, local_name


def equation(element: Element, text_of: Callable[[Element], str]) -> str:
    """`text_of` reads a run, or a deletion, which gives nothing."""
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
