"""Read a Rich Text file (.rtf) as it would print with every tracked change accepted."""

import re
from dataclasses import dataclass, field, replace

from striprtf.striprtf import charset_map, destinations, specialchars

from rag.documents import Block, Document, Reading
from rag.readers.form_marks import SIGNS, TICKED, UNTICKED
from rag.readers.outline import OutlineLine, find_headings
from rag.readers.rich_text.flow import Flow, ParagraphLook
from rag.readers.rich_text.groups import (
    ControlWord,
    Group,
    ascii_text,
    group_name,
    is_optional,
    numbers,
    parse_groups,
    subgroups,
)
from rag.readers.spans import Shift
from rag.readers.styled_text import TRACKED, Omissions, StyledSpan, run_together
from rag.readers.text import BULLET
from rag.readers.word.fields import CONTENTS_FIELD, LINK_FIELD, SYMBOL_FIELD

HEADING_STYLE = re.compile(r"heading ?([1-9])", re.IGNORECASE)
SWITCHES = {"b": "bold", "strike": "struck", "striked": "struck", "v": "hidden"}
SHIFTS: dict[str, Shift] = {"super": "raised", "sub": "lowered", "up": "nudged", "dn": "nudged", "nosupersub": ""}
FURNITURE = {"annotation", *(part + side for part in ("header", "footer") for side in ("", "l", "r", "f"))}
PARAGRAPH_ENDS = {"par", "sect", "page", "\n", "\r"}
UNCHOSEN = 25  # a form field's result when it has its default
BODY_OUTLINE_LEVEL = 9


@dataclass
class _State:
    """What a group inherits from the one around it."""

    look: StyledSpan = field(default_factory=StyledSpan)
    paragraph: ParagraphLook = field(default_factory=ParagraphLook)
    font: int | None = None
    fallback: int = 1  # how many characters follow each Unicode one, for older programs
    is_deleted: bool = False


def read_rich_text(document: Document) -> Reading:
    root, omissions = parse_groups(document.content), Omissions()
    reader = _GroupReader(root, omissions)
    blocks = find_headings(reader.lines(root, _State(font=reader.usual_font)))
    if subgroups(root, "pict") and all(block.kind == "heading" for block in blocks):
        omissions.warnings.append("Pictures are not read. If they are scans, save the file as a PDF.")
    return omissions.reading(blocks)


class _GroupReader:
    def __init__(self, root: Group, omissions: Omissions) -> None:
        self.omissions = omissions
        header = numbers(root)
        self.code_page = f"cp{header.get('ansicpg') or 1252}".replace("cp10000", "mac_roman")
        self.usual_font = header.get("deff")
        self.fonts = {own.get("f"): (ascii_text(font), own.get("fcharset")) for font, own in _entries(root, "fonttbl")}
        self.headings: dict[int | None, int] = {}
        for style, own in _entries(root, "stylesheet"):
            name = ascii_text(style)
            if "s" in own and ((heading := HEADING_STYLE.fullmatch(name)) or name.lower() == "title"):
                self.headings[own["s"]] = int(heading[1]) if heading else 0
        self.to_skip = 0

    def lines(self, group: Group, state: _State) -> list[OutlineLine]:
        flow = Flow(self.omissions)
        state = replace(state, paragraph=ParagraphLook())
        self._walk(group, state, flow)
        return flow.finish()

    def _walk(self, group: Group, state: _State, flow: Flow) -> None:
        for item in group:
            if isinstance(item, list):
                self.to_skip = 0
                self._group(item, replace(state), flow)
                self.to_skip = 0
            elif isinstance(item, bytearray):
                text, self.to_skip = item[self.to_skip :], max(self.to_skip - len(item), 0)
                self._add(self._decoded(text, state), state, flow)
            else:
                self._word(item, state, flow)

    def _group(self, group: Group, state: _State, flow: Flow) -> None:
        name = group_name(group)
        if name == "field":
            self._field(group, state, flow)
        elif name in ("listtext", "pntext"):
            marker = self._plain(group, state)
            is_symbol = self.fonts.get(numbers(group).get("f"), ("", 0))[0].lower() in SIGNS
            flow.marker = marker if any(map(str.isalnum, marker)) and marker != "o" and not is_symbol else BULLET
        elif name == "footnote":
            inside = replace(state, look=StyledSpan(struck=state.look.struck, hidden=state.look.hidden))
            if note := run_together(line.block for line in self.lines(group, inside)):
                flow.later.append(OutlineLine(Block("item", f"Note: {note}")))
        elif name in ("shp", "shpgrp", "do"):
            for box in subgroups(group, "dptxbxtext" if name == "do" else "shptxt"):
                flow.later += self.lines(box, state)
        elif name in ("mmath", "object"):
            self.omissions.unread.append("An equation or embedded file in it was not read. Write it as text.")
            self._add(" (not read) ", state, flow)
        elif name == "upr":  # the same text twice, the second time in Unicode
            for unicode in subgroups(group, "ud"):
                self._walk(unicode, state, flow)
        elif name in FURNITURE:
            self.omissions.leave_out(self._plain(group, state))
        elif name == "nesttableprops" or not (is_optional(group) or name in destinations):
            self._walk(group, state, flow)

    def _field(self, group: Group, state: _State, flow: Flow) -> None:
        code = "".join(self._plain(part, state) for part in subgroups(group, "fldinst")[:1])
        results = [part for part in group if isinstance(part, list) and group_name(part) == "fldrslt"]
        if link := LINK_FIELD.match(code):
            state.look = replace(state.look, link="#".join(filter(None, link.groups())))
        if CONTENTS_FIELD.match(code):
            self.omissions.leave_out(*(self._plain(result, state) for result in results))
        elif symbol := SYMBOL_FIELD.match(code):
            flow.add(replace(self._look(state), text=chr(int(symbol[1])), font=symbol[2]))
        elif code.upper().startswith(("FORMCHECKBOX", "FORMDROPDOWN")):
            self._add(self._choice(group, state, "CHECKBOX" in code.upper()), state, flow)
        else:
            for result in results:
                self._walk(result, state, flow)

    def _choice(self, group: Group, state: _State, is_tick_box: bool) -> str:
        own: dict[str, int | None] = {}
        for form in subgroups(group, "formfield"):
            for part in (form, *(child for child in form if isinstance(child, list))):
                own |= numbers(part)
        if not own:
            self.omissions.unread.append(
                "A tick box or drop-down was saved without its state. Write the choice as text."
            )
            return " (not read) "
        chosen = (own.get("ffdefres") if own.get("ffres", UNCHOSEN) == UNCHOSEN else own["ffres"]) or 0
        if is_tick_box:
            return f" {TICKED if chosen else UNTICKED} "
        return "".join(self._plain(entry, state) for entry in subgroups(group, "ffl")[chosen : chosen + 1])

    def _plain(self, group: Group, state: _State) -> str:
        """The text of a group that is no part of the body, however it is formatted."""
        flow = Flow(Omissions())
        self._walk(group, replace(state, paragraph=ParagraphLook()), flow)
        return " ".join(flow.written.split())

    def _word(self, word: ControlWord, state: _State, flow: Flow) -> None:
        name, number = word.name, word.number
        if name == "u" and number is not None:
            self._add(chr(number % 0x10000), state, flow)
            self.to_skip = state.fallback
        elif name in PARAGRAPH_ENDS:
            flow.end_paragraph(state.paragraph, is_deleted=state.is_deleted)
        elif name in ("cell", "nestcell", "row", "nestrow"):
            flow.end_table_part(name, state.paragraph)
        elif name in specialchars:
            self._add(specialchars[name].replace("\u2011", "-"), state, flow)
        elif name in ("deleted", "revised"):
            self.omissions.warnings.append(TRACKED)
            state.is_deleted = number != 0 if name == "deleted" else state.is_deleted
        elif name == "uc":
            state.fallback = number or 0
        elif not (self._format_letters(name, number, state) or self._format_paragraph(name, number, state)):
            flow.table.define(name, number)

    def _format_letters(self, name: str, number: int | None, state: _State) -> bool:
        if name in SWITCHES:
            state.look = replace(state.look, **{SWITCHES[name]: number != 0})  # type: ignore[arg-type]
        elif name in SHIFTS:
            state.look = replace(state.look, shift=SHIFTS[name] if number != 0 else "")
        elif name == "fs":
            state.look = replace(state.look, size=(number or 0) / 2)
        elif name == "f":
            state.font = number
        elif name == "plain":
            state.look, state.font, state.is_deleted = StyledSpan(link=state.look.link), self.usual_font, False
        else:
            return False
        return True

    def _format_paragraph(self, name: str, number: int | None, state: _State) -> bool:
        if name == "pard":
            state.paragraph = ParagraphLook()
        elif name == "s":
            state.paragraph = replace(state.paragraph, heading=self.headings.get(number))
        elif name == "outlinelevel" and number is not None and number < BODY_OUTLINE_LEVEL:
            if state.paragraph.heading is None:
                state.paragraph = replace(state.paragraph, heading=number + 1)
        elif name == "ilvl":
            state.paragraph = replace(state.paragraph, depth=number or 0)
        elif name == "intbl":
            state.paragraph = replace(state.paragraph, in_table=True)
        else:
            return False
        return True

    def _look(self, state: _State) -> StyledSpan:
        return replace(state.look, hidden=state.look.hidden or state.is_deleted)

    def _add(self, text: str, state: _State, flow: Flow) -> None:
        if text:
            flow.add(replace(self._look(state), text=text, font=self.fonts.get(state.font, ("", None))[0]))

    def _decoded(self, text: bytearray, state: _State) -> str:
        name, charset = self.fonts.get(state.font, ("", None))
        if name.lower() in SIGNS:
            return text.decode("latin-1")
        # A Western font is also what programs name for text in the file's own code page.
        code_page = charset_map.get(charset, self.code_page) if charset else self.code_page
        try:
            return text.decode(code_page)
        except (UnicodeDecodeError, LookupError):
            self.omissions.unread.append("Some of its letters could not be read. Open it and save it as Word (.docx).")
            return text.decode("ascii", "replace")


def _entries(root: Group, table: str) -> list[tuple[Group, dict[str, int | None]]]:
    """The fonts or styles in a table at the head of the file, each with its settings."""
    entries: list[Group] = []
    for found in (part for part in root if isinstance(part, list) and group_name(part) == table):
        entries.append([])
        for item in found:
            if isinstance(item, list) and not is_optional(item):
                entries += [item, []]
            else:  # old files give their fonts no groups
                entries[-1].append(item)
                if isinstance(item, bytearray) and item.rstrip().endswith(b";"):
                    entries.append([])
    return [(entry, numbers(entry)) for entry in entries if ascii_text(entry)]
