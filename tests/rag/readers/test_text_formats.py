import textwrap

import pytest

from rag.documents import UnreadableDocument
from tests.support.reading import lines, passages, reading


def test_plain_text_finds_its_headings_and_joins_wrapped_lines():
    rule = "Staff who have worked here for a year earn 1.5 days a month and may carry Five of them into the next year."
    text = (
        f"Manual\n======\n\nLEAVE\n\n1.1 Annual leave\n{textwrap.fill(rule, 60)}\n\nPAY\nBring:\n1. Card\n2. Form\nAsk."
    )
    assert passages("a.txt", text) == [
        ("Manual > LEAVE > 1.1 Annual leave", rule),
        ("Manual > PAY", "Bring:\n1. Card\n2. Form\nAsk."),
    ]


def test_plain_text_keeps_tables_and_price_lists_but_not_its_contents():
    text = "Contents\nLeave ...... 2\n\nGrade   Days\n-----   ----\nA       10\n\nMeals ...... 50"
    assert lines("a.txt", text) == ["Grade: A; Days: 10", "Meals ...... 50"]


def test_a_typed_table_may_have_an_empty_cell():
    text = "Grade   Cap    Approver\n1-3     20     Supervisor\n4-6            Manager"
    assert lines("a.txt", text) == ["Grade: 1-3; Cap: 20; Approver: Supervisor", "Grade: 4-6; Approver: Manager"]


def test_the_indents_of_a_pages_source_part_no_columns():
    assert lines("a.html", "<p>Ask\n      first<p>Book\n      later") == ["Ask first", "Book later"]


@pytest.mark.parametrize(
    "row",
    [
        "<div role=row><span role=cell>{}</span><span role=cell>{}</span></div>",
        "<div style='display: flex'><span>{}</span><span>{}</span></div>",
    ],
)
def test_cells_that_only_a_role_or_a_style_parts_are_not_joined(row):
    page = row.format("Grade 7", "25 days") + row.format("Grade 8", "30 days")
    assert lines("a.html", page) == ["Grade 7: 25 days", "Grade 8: 30 days"]


def test_a_web_page_gives_only_its_content():
    page = """<title>Intranet</title><style>p{}</style><nav>Home</nav><header>Sign in</header><h1>Leave</h1>
    <script>x()</script><p>Take <del>10</del> <b>20</b>&nbsp;days.<p hidden>Old<ol type=a start=2><li>Ask<li>Go</ol>
    <div class="accordion" hidden>Folded.</div><footer>Cookies</footer>"""
    assert passages("a.HTM", page) == [("Leave", "Take 20 days.\nb. Ask\nc. Go\nFolded.")]


def test_a_web_page_may_name_its_encoding():
    text = "Каждый сотрудник имеет право на отпуск."
    assert lines("a.html", f'<meta charset="windows-1251"><p>{text}'.encode("cp1251")) == [text]


def test_unclosed_tags_lose_no_text():
    assert lines("a.html", "<font>a " * 600 + "end")[0].endswith("a end")


@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_spanning_cells_keep_their_labels(name):
    table = "<table><tr><th rowspan=2>Years<th colspan=2>Grade<tr><th>A<th>B<tr><td>1<td colspan=2>10</table>"
    assert lines(name, table) == ["Years: 1; Grade, A: 10; Grade, B: 10"]


@pytest.mark.parametrize(
    "front",
    ["---\ntitle: Leave\ndays: 20\ntags: [a, b]\n---", '+++\ntitle = "Leave"\ndays = 20\ntags = ["a", "b"]\n+++'],
)
def test_front_matter_is_kept_as_text_and_fills_variables(front):
    text = f"{front}\nSick\n----\nTake {{{{ page.days }}}} days."
    assert reading("a.md", text).front_matter == {"title": "Leave", "days": "20", "tags": "a, b"}
    assert passages("a.md", text) == [("Leave > Sick", "Take 20 days.")]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{% comment %}Draft{% endcomment %}{# old #}Rest.", ["Rest."]),
        ('{% include "box.html" %}{{< hint info >}}Rest.{{< /hint >}}', ["Rest."]),
        ('{% alert "New rule" "error" %}\nRest.\n{% endalert %}', ["New rule", "Rest."]),
        ("Ask {{ site.hr_email }}.", ["Ask (hr email)."]),
        ('!!! note "Tip"\n\n    Rest **well**.\n\nAsk.', ["Tip", "Rest well.", "Ask."]),
        (":::warning\nRest.\n:::\n> [!NOTE]\n> Ask.", ["Rest.", "Ask."]),
        ("## Leave {#leave}\nRest.\n{: .lead }", ["Leave", "Rest."]),
        ("See [[Sick leave]] and [[pay|Pay day]].", ["See Sick leave and Pay day."]),
        ("[TOC]\n## Contents\n- [A](#a)\n- [B](#b)\n- [C](#c)\n\nRest.", ["Rest."]),
        ("Take ~~10~~ 20 days.[^1]\n\n[^1]: Unpaid.", ["Take 20 days.", "Note: Unpaid."]),
        ("Write <your name> <span>here</span>.", ["Write <your name> here."]),
        ("**Ask \\[HR](/hr) first.", ["Ask HR first."]),
        ("|---|---| |To:|HR| |From:|Pay|", ["To: HR", "From: Pay"]),
        ("---\nRest well.\n\n---\nAsk.", ["Rest well.", "Ask."]),
    ],
)
def test_markdown_leaves_no_markup(source, expected):
    assert lines("a.md", source) == expected


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Take 20<sup>1</sup> days. Ask.<sup>2,3</sup> Go.", "Take 20 days (note 1). Ask (note 2,3). Go."),
        ("Pay 80<sub>a</sub> for CO<sub>2</sub>", "Pay 80 for CO2 (note a)"),
        ('Pay 80<span style="vertical-align: super">1</span>', "Pay 80 (note 1)"),
        ('Pay 80<a href="#n1">1</a>, as in part <a href="#p2">2</a>', "Pay 80, as in part 2 (note 1)"),
        ("The 3<sup>rd</sup> has 9 m<sup>2</sup> at 25<sup>o</sup>C", "The 3rd has 9 m² at 25°C"),
        ("Pay 2<sup>1</sup>&frasl;<sub>4</sub> times", "Pay 2 1/4 times"),
        ("Pay <math><mn>2</mn><mfrac><mn>1</mn><mn>4</mn></mfrac></math> times", "Pay 2 1/4 times"),
        ("Car: <input type=checkbox checked>Yes <input type=radio>No", "Car: ☑ Yes ☐ No"),
        ('Car: <font face="Wingdings 2">R</font> Yes', "Car: ☑ Yes"),
        ("Take <select><option>12<option selected>18</select> days", "Take 18 days"),
        ("Plan: <select><option>Select Plus</select><select><option>-- Select --</select>", "Plan: Select Plus"),
        ('Days: <select><option value="">How many?<option>18</select>', "Days:"),
        ('Days: <input value=18><input placeholder="30"><input type=hidden value=7>', "Days: 18"),
        ('Take <span style="TEXT-DECORATION: Line-Through">12</span> <u>18</u>', "Take 18"),
        ('Use <a href="https://a.example/b (1)">this.</a> Go.', "Use this (https://a.example/b%20%281%29). Go."),
        ('Ask <a href="mailto:hr@a.example">HR</a>', "Ask HR (mailto:hr@a.example)"),
        ('Ask <a href="mailto:hr@a.example">hr@a.example</a>', "Ask hr@a.example"),
        ('Use <a href="https://a.example"><img alt="the form"></a>', "Use the form (https://a.example)"),
        ('Use <a href="javascript:go()">this</a> or <a href="data:text/html,x">that</a>', "Use this or that"),
    ],
)
def test_a_line_says_what_a_browser_draws(name, source, expected):
    assert lines(name, source) == [expected]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
def test_a_typed_mark_is_no_digit(name):
    assert lines(name, "Pay $80¹ a day for 9 m² at 1½ times.") == ["Pay $80 a day for 9 m² at 1½ times (note 1)."]


def test_plain_text_has_notes_and_struck_text_too():
    assert lines("a.txt", "Take 1\u03362\u0336 18 days¹\n¹ Unpaid") == ["Take 18 days (note 1)", "Note 1: Unpaid"]


def test_a_style_sheet_can_strike_out_and_raise():
    page = """<style>.a, p > i {text-decoration: line-through} .b {vertical-align: super} td {vertical-align: top}
    .c {text-decoration: none} .d::before {text-decoration: line-through} ??? {text-decoration: line-through}</style>
    <p>Take <span class=a>12</span><i>14</i> <span class="a c d">18</span><span class=b>1</span> days."""
    assert lines("a.html", page) == ["Take 18 days (note 1)."]
    assert reading("a.html", page).left_out == ["12", "14"]


@pytest.mark.parametrize("body", ["<p>Rest.</p>", "<main>Rest.</main>"])
def test_notes_are_kept_and_the_sites_frame_is_listed_as_left_out(body):
    page = f"<nav><a>Home</a><a>Pay</a></nav>{body}<footer class=footnotes><ol><li>Unpaid.</ol></footer><footer>Cookies"
    assert lines("a.html", page) == ["Rest.", "1. Unpaid."]
    assert reading("a.html", page).left_out == ["Cookies", "Home Pay"]


def test_markdown_keeps_ticks_and_links_and_lists_what_it_drops():
    text = "<!-- draft -->\n- [x] Car ~~or van~~\n- [ ] [Bus][b] 80^1^\n\n[b]: https://a.example/x_y_z"
    assert lines("a.md", text) == ["• ☑ Car", "• ☐ Bus (https://a.example/x_y_z) 80 (note 1)"]
    assert reading("a.md", text).left_out == ["<!-- draft -->", "- [x]", "or van"]


@pytest.mark.parametrize("indent", ["  ", "> "])
def test_nothing_is_lost_in_or_after_a_deep_list(indent):
    text = "".join(f"{indent * depth}- step{depth}.\n" for depth in range(120)) + "\n# Pay\nMonthly."
    found = " ".join(lines("a.md", text))
    assert all(f"step{depth}." in found for depth in range(120))
    assert passages("a.md", text)[-1] == ("Pay", "Monthly.")


def test_a_labels_link_is_given_once_and_is_no_figure():
    text = "|Grade|[Days](https://a.example/2)|\n|-|-|\n|A|10|\n|B|12|"
    assert lines("a.md", text) == ["Grade: A; Days: 10", "Grade: B; Days: 12", "Days (https://a.example/2)"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("place", range(0, 50, 7))
def test_a_stray_nul_is_refused_and_never_read_as_utf16(place, encoding):
    text = "Zoë’s café pays £5 a day to all who work there late."
    with pytest.raises(UnreadableDocument, match="UTF-8"):
        lines("a.txt", f"{text[:place]}\0{text[place:]}".encode(encoding))
