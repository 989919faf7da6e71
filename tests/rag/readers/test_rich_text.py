import pytest

from rag.documents import UnreadableDocument
from tests.support.reading import lines, passages, reading

HEAD = (
    r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset222{\*\panose 02}Angsana New;}{\f2\fcharset2 Wingdings;}"
    r"{\f3\fcharset128 Meiryo;}}{\stylesheet{Normal;}{\s1\b heading 1;}}{\info{\title Unseen}}"
)


def rtf(body, code_page=1252):
    return rf"{{\rtf1\ansi\ansicpg{code_page}\deff0{HEAD}{body}}}"


def escaped(text, code_page):
    return "".join(rf"\'{byte:02x}" for byte in text.encode(code_page))


def test_headings_lists_and_tables():
    row = r"\trowd{}\cellx100\cellx200\cellx300\pard\intbl {}\cell {}\cell {}\cell\row "
    body = (
        r"{\header Page 1\par}\pard\s1 Leave\par\pard{\listtext 1.\tab}Ask first.\par"
        r"{\listtext\f2 \'a7\tab}By email.\par"
        + row.format("", "Team", "Band", "Days")
        + row.format(r"\clvmgf", "Sales", "A", "10")
        + row.format(r"\clvmrg", "", "B", "12")
        + row.format("", r"{\strike Old}", r"{\strike C}", r"{\strike 9}")
        + r"\trowd\cellx100\cellx300\pard\intbl Board\cell None\cell\row\pard Book it."
    )
    rows = "Team: Sales; Band: A; Days: 10\nTeam: Sales; Band: B; Days: 12\nTeam: Board; Band: None; Days: None"
    assert passages("a.rtf", rtf(body)) == [("Leave", f"1. Ask first.\n• By email.\n{rows}\nBook it.")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"THB \strike 200\strike0 \ul 300\ulnone\super 1\nosupersub .", ["THB 300 (note 1)."]),
        (r"THB 300{\super\chftn{\footnote\pard\plain\chftn  A day.}}.", ["THB 300.", "Note: A day."]),
        (
            r'Use {\field{\*\fldinst{HYPERLINK "https://hr.example"}}{\fldrslt this}}.',
            ["Use this (https://hr.example)."],
        ),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}}Paid", ["☑ Paid"]),
        (r"{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl 10}{\*\ffl 20}}}}{\fldrslt}} days", ["20 days"]),
        ("\\uc0\\u163\r\n50", ["£50"]),
        ("Zoë gets ฿50.", ["Zoë gets ฿50."]),
        (r"{\f2\'fe} Paid", ["☑ Paid"]),
        (r"Yes.{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Boxed.\par}}{\shprslt Boxed.}}", ["Yes.", "Boxed."]),
        (r"Yes{\pict\bin3 }{}}, \{really\}.", ["Yes, {really}."]),
        (rf"{{\f1 {escaped('ลาป่วย', 'cp874')}}} caf\'e9 {{\f3 {escaped('休暇', 'cp932')}}}", ["ลาป่วย café 休暇"]),
        (r"\u3621?\u3634\'3f {\uc0\u-10179\u-8704} 5", ["ลา 😀 5"]),
    ],
)
def test_a_paragraph_keeps_the_meaning_of_its_marks(body, expected):
    assert lines("a.rtf", rtf(body)) == expected


def test_the_code_page_of_the_file_holds_where_a_font_has_none():
    assert lines("a.rtf", rtf(escaped("ลาป่วย 30 วัน", "cp874"), 874)) == ["ลาป่วย 30 วัน"]


def test_deleted_and_hidden_text_is_left_out():
    found = reading("a.rtf", rtf(r"Take {\deleted 15}{\revised 20} days{\v  or so}."))
    assert [block.text for block in found.blocks] == ["Take 20 days."]
    assert found.left_out == ["15", "or so"] and "tracked changes" in found.warnings[0]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (r"Pay 1{\mmath{\*\moMath 12}}", "equation"),
        (r"Pay \'81", "letters"),
        (r"{\field{\*\fldinst FORMCHECKBOX}}Paid", "tick box"),
    ],
)
def test_what_cannot_be_read_makes_the_reading_partial(body, cause):
    assert cause in reading("a.rtf", rtf(body)).unread


BAD_FILES = {"cut short": rtf("Take 20 days.")[:-5], "plain text": "Take 20 days.", "too large": rtf("{" * 300)}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(cause):
    with pytest.raises(UnreadableDocument, match=cause):
        reading("a.rtf", BAD_FILES[cause])


def test_text_that_was_moved_is_read_only_in_its_new_place():
    found = reading("a.rtf", rtf(r"{\mvf\mvauth1 Managers approve.\par}Staff ask.\par{\mvt Managers approve.}"))
    assert [block.text for block in found.blocks] == ["Staff ask.", "Managers approve."]
    assert found.unread == "" and "tracked changes" in found.warnings[0]


def test_an_escaped_backslash_starts_no_code():
    assert lines("a.rtf", rtf(r"See \\u2026 and {\f3 \'95\\}.")) == ["See \\u2026 and 表."]
