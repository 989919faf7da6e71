import docx
import pytest

from rag.readers.word.package import NAMESPACE
from tests.support.office import saved, word_file, zip_file
from tests.support.reading import lines, passages, reading

COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"


def from_xml(body, **parts):
    def links(**targets):
        return "<r>" + "".join(f'<l Type="x/{kind}" Target="{to}"/>' for kind, to in targets.items()) + "</r>"

    files = {
        f"word/{name}.xml": f'<w:{name} xmlns:w="{NAMESPACE}" xmlns:mc="{COMPATIBILITY}">{xml}</w:{name}>'
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items()
    }
    files["_rels/.rels"] = links(officeDocument="word/document.xml")
    files["word/_rels/document.xml.rels"] = links(**{name: f"{name}.xml" for name in parts})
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
