"""Word's fields and content controls: what a link, a tick box or a drop-down stands for."""

import re
from dataclasses import dataclass

from rag.readers.equations import fraction
from rag.readers.form_marks import BOXES, PROMPT, TICKED, UNTICKED, as_drawn
from rag.readers.word.styles import W, is_on, value
from rag.readers.xml_parts import Element

CONTENTS_FIELD = re.compile(r"\s*(?:TOC|INDEX)\b", re.IGNORECASE)
LINK_FIELD = re.compile(r'\s*HYPERLINK\s+(?:\\[hnm]\s+)*(?:"([^"]*)"|([^\s\\"]+))(?:.*\\l\s+"([^"]*)")?', re.IGNORECASE)
SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,3})\b.*\\f\s+"?([\w ]+)', re.IGNORECASE)
EQUATION_FIELD = re.compile(r"\s*EQ\s(.*)", re.IGNORECASE)
FRACTION = re.compile(r"\\f ?\(([^(),;]*)[,;]([^()]*)\)", re.IGNORECASE)


@dataclass
class Field:
    code: str = ""
    form: Element | None = None  # a form field's settings
    is_shown: bool = False  # its code is over, and its result has begun
    is_replaced: bool = False  # what it shows was worked out, so a saved result would repeat it

    @property
    def hides_text(self) -> bool:
        return not self.is_shown or self.is_replaced or bool(CONTENTS_FIELD.match(self.code))

    @property
    def address(self) -> str:
        link = LINK_FIELD.match(self.code)
        return "#".join(filter(None, link.groups())) if link else ""

    def worked_out(self, left_out: list[str]) -> str | None:
        """What Word draws for a field that saves no result. None for any other."""
        if self.form is not None and (box := self.form.find(W + "checkBox")) is not None:
            return f" {TICKED if is_on(value(box, 'checked') or value(box, 'default')) else UNTICKED} "
        if self.form is not None and (listing := self.form.find(W + "ddList")) is not None:
            entries = [entry.get(W + "val", "") for entry in listing.iterchildren(W + "listEntry")]
            place = int(value(listing, "result") or value(listing, "default") or 0)
            chosen = entries.pop(place) if 0 <= place < len(entries) and not PROMPT.fullmatch(entries[place]) else ""
            left_out += entries
            return chosen
        if symbol := SYMBOL_FIELD.match(self.code):
            return as_drawn(chr(int(symbol[1])), symbol[2])
        if formula := EQUATION_FIELD.match(self.code):
            return re.sub(r"\\[\w*]+", " ", FRACTION.sub(lambda parts: fraction(*parts.groups()), formula[1])).rstrip()
        return None


def is_placeholder(control: Element) -> bool:
    """Word's own prompt, which is also the entry with no value at the top of a drop-down."""
    if is_on(value(control, "sdtPr", "showingPlcHdr")):
        return True
    entries = control.findall(f"{W}sdtPr/*/{W}listItem")
    prompts = [entry.get(W + "displayText") for entry in entries if entry.get(W + "value") == ""]
    return bool(entries) and (_shown(control) in prompts or bool(PROMPT.fullmatch(_shown(control))))


def tick_box(control: Element) -> str:
    """Empty for any other control. Its state counts, since a box may be drawn with any sign in any font."""
    box = control.find(f"{W}sdtPr/{{*}}checkbox")
    if box is None or len(_shown(control)) > 1:
        return ""
    state = box.find("{*}checked")
    if state is None or not is_on(next(iter(state.values()), "1")):
        return UNTICKED
    return _shown(control) if _shown(control) in BOXES[1:] else TICKED


def _shown(control: Element) -> str:
    return "".join(text.text or "" for text in control.iter(W + "t")).strip()
