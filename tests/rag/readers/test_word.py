import docx
import pytest
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from rag.readers.word import NAMESPACE
from rag.readers.xml_parts import OFFICE
from tests.support.office import saved, word_file, zip_file
from tests.support.reading import lines, passages, reading

PREFIXES = (
    f'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:m="{OFFICE}/math" '
    f'xmlns:r="{OFFICE}/relationships" xmlns:x="urn:any-extension"'
)


def from_xml(body, **parts):
    def links(**targets):
        return "<r>" + "".join(f'<l Id="{k}" Type="x/{k}" Target="{to}"/>' for k, to in targets.items()) + "</r>"

    files = {
        f"word/{name}.xml": f'<w:{name} xmlns:w="{NAMESPACE}" {PREFIXES}>{xml}</w:{name}>'
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items()
    }
    files["_rels/.rels"] = links(officeDocument="word/document.xml")
    files["word/_rels/document.xml.rels"] = links(form="https://hr.example/a", **{n: f"{n}.xml" for n in parts})
    files["word/_rels/footnotes.xml.rels"] = links(form="https://hr.example/b")
    files["word/_rels/data.xml.rels"] = '<r><l Id="form" Target="https://hr.example/c" TargetMode="External"/></r>'
    return zip_file(files)


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def field(step):
    return f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>'


def open_field(code):
    return f"{field('begin')}<w:r><w:instrText>{code}</w:instrText></w:r>{field('separate')}"


def test_headings_come_from_styles():
    assert passages("a.DOCX", word_file("Leave", "Rest.", "", "Ask.")) == [("Leave", "Rest.\nAsk.")]


def test_headings_come_from_outline_levels_bold_lines_and_typed_numbers():
    body = paragraph("Manual", '<w:outlineLvl w:val="0"/>') + paragraph(run("1. Leave", "<w:b/>"))
    body += paragraph("1.1 Sick leave") + paragraph("Rest.") + paragraph(run("2. Pay", "<w:b/>"))
    body += paragraph("Monthly.") + paragraph(run("No exceptions", "<w:b/>"))
    assert passages("a.docx", from_xml(body)) == [
        ("Manual > 1. Leave > 1.1 Sick leave", "Rest."),
        ("Manual > 2. Pay", "Monthly.\nNo exceptions"),
    ]


def test_automatic_numbers_count_as_word_does():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")])
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
    )

    def clause(depth, list_id=1, content="x.", more=""):
        return paragraph(content, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>{more}')

    deleted = clause(1, content=f"<w:del>{run('gone')}</w:del>", more="<w:rPr><w:del/></w:rPr>")
    body = "".join([clause(0), clause(1), deleted, clause(1), clause(2), clause(2), clause(0), clause(1), clause(0, 2)])
    markers = [block.marker for block in reading("a.docx", from_xml(body, numbering=numbering)).blocks]
    assert markers == ["1.", "1.1", "1.2", "(i)", "(ii)", "2.", "2.1", "7."]


def test_a_style_gives_its_numbers():
    document = docx.Document()
    for text in ("Ask.", "Wait."):
        document.add_paragraph(text, "List Number")
    assert lines("a.docx", saved(document)) == ["1. Ask.", "2. Wait."]


@pytest.mark.parametrize(
    "middle",
    [
        f"<w:del>{run('10')}</w:del><w:ins>{run('20')}</w:ins>",
        f"<w:moveFrom>{run('10')}</w:moveFrom><w:moveTo>{run('20')}</w:moveTo>",
        run("10", "<w:vanish/>") + run("20", '<w:vanish w:val="0"/>'),
        run("10", "<w:strike/>") + run("20"),
        f"<w:sdt><w:sdtContent><w:hyperlink>{run('20')}</w:hyperlink></w:sdtContent></w:sdt>",
        open_field("REF days") + run("20") + field("end"),
    ],
)
def test_only_the_text_in_force_is_read(middle):
    assert lines("a.docx", from_xml(paragraph(run("Take ") + middle + run(" days.")))) == ["Take 20 days."]


def test_tracked_changes_are_warned_of():
    (warning,) = reading("a.docx", from_xml(paragraph(f"<w:ins>{run('Rest.')}</w:ins>"))).warnings
    assert "tracked changes" in warning


def test_contents_comments_and_page_furniture_are_left_out():
    contents = paragraph(open_field("TOC \\o") + run("Leave 1")) + paragraph(run("Pay 2") + field("end"))
    assert lines("a.docx", from_xml(paragraph("Contents") + contents + paragraph("Rest."))) == ["Rest."]
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.add_comment(document.add_paragraph("Rest.").runs, "Too generous?")
    assert lines("a.docx", saved(document)) == ["Rest."]


def test_a_text_box_is_read_once_and_a_footnote_follows_its_paragraph():
    box = f"<w:txbxContent>{paragraph('Ask first.')}</w:txbxContent>"
    shape = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    body = paragraph(f'{run("Rest.")}<w:r>{shape}<w:footnoteReference w:id="2"/></w:r>')
    file = from_xml(body, footnotes=f'<w:footnote w:id="2">{paragraph("Unpaid.")}</w:footnote>')
    assert lines("a.docx", file) == ["Rest.", "Ask first.", "Note: Unpaid."]


def test_merged_and_nested_cells_keep_their_labels():
    document = docx.Document()
    table = document.add_table(4, 3)
    texts = ["Team", "Days", "", "", "Sick", "Annual", "Sales", "5", "10", "", "6", ""]
    for i, text in enumerate(texts):
        table.cell(*divmod(i, 3)).text = text
    for first, last in [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))]:
        table.cell(*first).merge(table.cell(*last))
    inner = table.cell(3, 2).add_table(1, 2)
    inner.cell(0, 0).text, inner.cell(0, 1).text = "Senior", "15"
    assert lines("a.docx", saved(document)) == [
        "Team: Sales; Days, Sick: 5; Days, Annual: 10",
        "Team: Sales; Days, Sick: 6; Days, Annual: (Senior: 15)",
    ]


RAISED = '<w:vertAlign w:val="superscript"/>'


def math(tag, **parts):
    inner = "".join(f"<m:{name}>{text if '<' in text else math_run(text)}</m:{name}>" for name, text in parts.items())
    return f"<m:{tag}>{inner}</m:{tag}>"


def math_run(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def form_field(settings, result=""):
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar></w:r>'
    return begin + (field("separate") + run(result) if result else "") + field("end")


def drop_down(settings):
    entries = "".join(f'<w:listEntry w:val="{entry}"/>' for entry in ("Select one", "12", "18"))
    return f"<w:ddList>{settings}{entries}</w:ddList>"


def control(settings, content):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (run("Pay $80") + run("2", RAISED) + run(" a day. Ask."), "Pay $80 a day (note 2). Ask."),
        (run("Pay $80") + run("2", '<w:position w:val="6"/>'), "Pay $80 (note 2)"),
        (run("Take ") + run("20", '<w:position w:val="6"/>') + run(" days"), "Take 20 days"),
        (run("Pay $") + run("80", '<w:position w:val="6"/>'), "Pay $80"),
        (run("2", RAISED) + run("Not on leave."), "Note 2: Not on leave."),
        (run("The 21") + run("st", RAISED) + run(", 9 m") + run("2", RAISED), "The 21st, 9 m²"),
        (f"{run('Pay 2')}<m:oMath>{math('f', num='1', den='4')}</m:oMath>{run(' times')}", "Pay 2 1/4 times"),
        (f"<m:oMath>{math_run('2')}{math('f', num='1', den='4')}</m:oMath>", "2 1/4"),
        (f"<m:oMath>{math('f', num='pay+bonus', den='30')}</m:oMath>", "(pay+bonus)/30"),
        (f"<m:oMath>{math('sSup', e=math('d', e='1+r'), sup='5')}</m:oMath>", "(1+r)^5"),
        (run("Pay 2") + open_field("EQ \\f(1,4)") + field("end"), "Pay 2 1/4"),
        (symbol("Wingdings 2", "F0A3") + symbol("Symbol", "F0A3") + symbol("Wingdings 2", "0052"), "☐≤☑"),
        (run("þ", '<w:rFonts w:ascii="Wingdings"/>') + run(" Car ") + symbol("Segoe UI Symbol", "2610"), "☑ Car ☐"),
        (control('<x:checkbox><x:checked x:val="1"/></x:checkbox>', run("R")) + run(" Car"), "☑ Car"),
        (control('<x:checkbox><x:checked x:val="0"/></x:checkbox>', run("£")) + run(" Car"), "☐ Car"),
        (form_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>') + run("Car"), "☑ Car"),
        (form_field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>') + run("Car"), "☐ Car"),
        (run("Days: ") + form_field(drop_down('<w:result w:val="2"/>')), "Days: 18"),
        (run("Days: ") + form_field(drop_down('<w:default w:val="1"/>'), "12"), "Days: 12"),
        (run("Days: ") + form_field(drop_down("")), "Days:"),
        (run("Days: ") + control('<w:comboBox><w:listItem w:value="1"/></w:comboBox>', run("18")), "Days: 18"),
        (run("Days: ") + control("<w:showingPlcHdr/>", run("e.g. 30")), "Days:"),
        (f'<w:hyperlink r:id="form">{run("This ")}{run("form.")}</w:hyperlink>', "This form (https://hr.example/a)."),
        (open_field('HYPERLINK "https://a.example" \\l "b"') + run("Go") + field("end"), "Go (https://a.example#b)"),
        (open_field('HYPERLINK "file:///c:/a.doc"') + run("Go") + field("end"), "Go"),
        (f"<w:r><w:ruby><w:rt>{run('きゅうか')}</w:rt><w:rubyBase>{run('休暇')}</w:rubyBase></w:ruby></w:r>", "休暇"),
        (run("Never", '<w:u w:val="single"/>'), "Never"),
    ],
)
def test_a_line_says_what_word_draws(content, expected):
    assert lines("a.docx", from_xml(paragraph(content))) == [expected]


def test_a_note_has_its_own_mark_and_its_own_links():
    mark = '<w:r><w:footnoteReference w:customMarkFollows="1" w:id="2"/><w:t>7</w:t></w:r>'
    note = paragraph(f'<w:hyperlink r:id="form">{run("Rates")}</w:hyperlink>')
    file = from_xml(paragraph(run("Pay $80") + mark), footnotes=f'<w:footnote w:id="2">{note}</w:footnote>')
    assert lines("a.docx", file) == ["Pay $80", "Note: Rates (https://hr.example/b)"]


def test_a_checklists_bullets_are_its_ticks():
    level = '<w:numFmt w:val="bullet"/><w:lvlText w:val="\uf0fe"/><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    file = from_xml(paragraph("Car", '<w:numPr><w:numId w:val="1"/></w:numPr>'), numbering=numbering)
    assert lines("a.docx", file) == ["• ☑ Car"]


def test_an_unfilled_cell_keeps_its_column():
    def cell(text):
        return f"<w:tc>{paragraph(text)}</w:tc>"

    unfilled = control("<w:showingPlcHdr/>", cell("Click here"))
    rows = [cell("Grade") + cell("Sick") + cell("Annual"), cell("A") + unfilled + cell("20")]
    table = "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"
    assert lines("a.docx", from_xml(table)) == ["Grade: A; Annual: 20"]


def test_smartart_is_read_in_its_own_order_and_a_lost_one_is_reported():
    shapes = {"b": "Appeal in 5 days", "a": "Talk", "c": "In private"}
    data = '<x:pt modelId="top" type="doc"/>' + "".join(
        f'<x:pt modelId="{name}"><x:t><x:p><x:r><x:t>{text}</x:t></x:r></x:p></x:t></x:pt>'
        for name, text in shapes.items()
    )
    for above, below, place in [("top", "b", 1), ("top", "a", 0), ("a", "c", 0)]:
        data += f'<x:cxn srcId="{above}" destId="{below}" srcOrd="{place}"/>'
    body = paragraph(run("Steps:") + '<w:r><w:drawing><x:relIds r:dm="data"/></w:drawing></w:r>')
    assert lines("a.docx", from_xml(body, data=data)) == ["Steps:", "• Talk", "• In private", "• Appeal in 5 days"]
    assert "SmartArt" in reading("a.docx", from_xml(body)).unread
    linked = data.replace("<x:t>Talk", '<x:rPr><x:hlinkClick r:id="form"/></x:rPr><x:t>Talk')
    assert lines("a.docx", from_xml(body, data=linked))[1] == "• Talk (https://hr.example/c)"


def test_an_old_equation_is_reported_as_unread():
    body = paragraph(run("Pay ") + '<w:r><w:object><x:OLEObject ProgID="Equation.3"/></w:object></w:r>')
    assert "old equation" in reading("a.docx", from_xml(body)).unread


@pytest.mark.parametrize("look", ['<w:bCs/><w:szCs w:val="32"/>', '<w:szCs w:val="40"/>'])
def test_thai_headings_have_a_weight_and_size_of_their_own(look):
    usual = '<w:sz w:val="22"/><w:szCs w:val="32"/>'
    english = "Staff may take sick leave for as long as a doctor says that they need it."
    body = paragraph(run("การลาป่วย", look) + run(" (SL)", look)) + paragraph(run("ลาได้ปีละสามสิบวัน", usual))
    body += paragraph(run("In English", f"{usual}<w:bCs/>")) + paragraph(run(english, usual))
    assert passages("a.docx", from_xml(body)) == [("การลาป่วย (SL)", f"ลาได้ปีละสามสิบวัน\nIn English\n{english}")]


def test_what_is_dropped_on_purpose_is_listed():
    dropped = run("struck", "<w:strike/>") + run("hidden", "<w:vanish/>") + control("<w:showingPlcHdr/>", run("prompt"))
    dropped += '<w:del><w:r><w:delText>deleted</w:delText><w:footnoteReference w:id="2"/></w:r></w:del>'
    body = paragraph(open_field("TOC") + run("Leave 1") + field("end")) + paragraph(run("Rest.") + dropped)
    read = reading("a.docx", from_xml(body, footnotes=f'<w:footnote w:id="2">{paragraph("its note")}</w:footnote>'))
    assert read.left_out == ["Leave 1", "struck", "hidden", "prompt", "deleted", "its note"]


@pytest.mark.parametrize("chunk", [1, 50, 333])
def test_a_body_reads_the_same_wherever_its_pieces_end(monkeypatch, chunk):
    cell = f"<w:tc>{paragraph('15 days')}</w:tc>"
    body = paragraph("ลา", '<w:outlineLvl w:val="0"/>') + paragraph(open_field("TOC") + run("Contents"))
    body += paragraph(run("Leave 1") + field("end")) + f"<w:tbl><w:tr>{cell * 2}</w:tr></w:tbl>"
    file = from_xml((body + paragraph("Rest.")) * 3)
    whole = reading("a.docx", file)
    monkeypatch.setattr("rag.readers.xml_parts.CHUNK_BYTES", chunk)
    assert reading("a.docx", file) == whole
    assert str(passages("a.docx", file)).count("Rest.") == 3


def tabbed(*lines):
    """A line that starts with a star is bold."""
    document = docx.Document()
    for line in lines:
        document.add_paragraph().add_run(line.lstrip("*")).bold = line.startswith("*")
    return saved(document)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (
            ["*Band\t\tApprover", "A\t\t\tManager", "B\tBoard"],
            ["Band: A; Approver: Manager", "Band: B; Approver: Board"],
        ),
        (["AL\tAnnual leave\nSL\tSick leave"], ["AL: Annual leave", "SL: Sick leave"]),
        (["*Band\tMin\tMax", "A\t\t9", "B\t2\t8"], ["Band: A; Max: 9", "Band: B; Min: 2; Max: 8"]),
        (["*Band\tMin\tMax", "A\t9", "B\t2\t8"], ["Band; Min; Max", "A; 9", "B; 2; 8"]),
        (["1.1\tAsk first.", "(a)\tBy email.", "\tThen book."], ["1.1 Ask first.", "(a) By email.", "Then book."]),
        (["Days     Leave    Extra", "4          20        6"], ["Days: 4; Leave: 20; Extra: 6"]),
        (["Ask first.    Then book.", "Go.    Then claim."], ["Ask first. Then book.", "Go. Then claim."]),
        (["*Q\tIs tea free?", "A\tIt is."], ["Q: Is tea free?", "A: It is."]),
        (["*Contents", "1. Leave\t2", "2. Pay\t3", "Ask first."], ["Ask first."]),
    ],
)
def test_columns_made_with_tabs_are_a_table(typed, expected):
    assert (lines("a.docx", tabbed(*typed)), reading("a.docx", tabbed(*typed)).unread) == (expected, "")


@pytest.mark.parametrize("mark", ["none", "bold", "style", "shade", "repeat"])
def test_a_row_of_words_is_a_header_only_if_the_file_marks_it(mark):
    document = docx.Document()
    table = document.add_table(2, 2, "Light List" if mark == "style" else "Table Grid")
    for i, (cell, text) in enumerate(zip(table._cells, ["Topic", "Rule", "Parking", "Free"], strict=True)):
        cell.paragraphs[0].add_run(text).bold = mark == "bold" and i < 2
        if mark == "shade" and i < 2:
            cell._tc.get_or_add_tcPr().append(OxmlElement("w:shd", {qn("w:fill"): "DDDDDD"}))
    if mark == "repeat":
        table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    expected = ["Topic: Rule", "Parking: Free"] if mark == "none" else ["Topic: Parking; Rule: Free"]
    assert lines("a.docx", saved(document)) == expected


@pytest.mark.parametrize(("ruled", "first"), [(1, "Topic: Parking; Rule: Free"), (3, "Topic: Rule")])
def test_a_first_row_that_alone_is_ruled_off_is_a_header(ruled, first):
    document = docx.Document()
    cells = document.add_table(3, 2)._cells
    for cell, text in zip(cells, ["Topic", "Rule", "Parking", "Free", "Tea", "At cost"], strict=True):
        cell.text = text
    for cell in cells[: 2 * ruled]:
        cell._tc.get_or_add_tcPr().append(borders := OxmlElement("w:tcBorders"))
        borders.append(OxmlElement("w:bottom", {qn("w:val"): "single"}))
    assert lines("a.docx", saved(document))[0] == first


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Grade 1", "Grade 2"], ["Who: Grade 1; Days: 10", "Who: Grade 2; Days: 12"]),
        (["Drivers", "(by shift)"], ["Who: Drivers (by shift); Days: 10 12"]),
    ],
)
def test_rows_that_are_typed_in_one_row_come_apart(names, expected):
    document = docx.Document()
    columns = [["Who"], ["Days"], names, ["10", "12"]]
    for cell, (first, *others) in zip(document.add_table(2, 2, "Light List")._cells, columns, strict=True):
        cell.text = first
        for other in others:
            cell.add_paragraph(other)
    assert lines("a.docx", saved(document)) == expected
