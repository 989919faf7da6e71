from datetime import date
from io import BytesIO
from zipfile import ZipFile

import pytest
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from rag.readers.number_formats import display
from tests.support.office import excel_file, saved, workbook, zip_file
from tests.support.reading import lines, reading

NEW_YEAR = 46023  # 1 January 2026


def written(fill):
    """A workbook with shared strings, saved results and drawings, as Excel writes them."""
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Item", "Rule"], book.add_format({"bold": True}))
        sheet.write(1, 0, "Taxi")
        fill(book, sheet)
    return file.getvalue()


def parts(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0, '0;-0;"No cap"', "No cap"),
        (0, '0" days";;\\N\\o\\n\\e', "None"),
        (4, '0" days";;"None"', "4 days"),
        (0, '_-* #,##0.00_-;\\-* #,##0.00_-;_-* "-"??_-;_-@_-', "-"),
        (999, '[>=999]"No cap";0" days"', "No cap"),
        (30, '[>=999]"No cap";0" days"', "30 days"),
        (1, '[=1]0" day";0" days"', "1 day"),
        (-1, '[=-1]"Ask HR";General', "Ask HR"),
        (-2, '[=-1]"Ask HR";General', "-2"),
        (2500000, '[>=1000000]0.0,,"M";[>=1000]0,"k";0', "2.5M"),
        (45000, '[>=1000000]0.0,,"M";[>=1000]0,"k";0', "45k"),
        (45, '[>=1000000]0.0,,"M";[>=1000]0,"k";0', "45"),
        (1234567, "#,##0,", "1,235"),
        (-5, "0;[Red]0", "-5"),
        (-5, '"THB "0;[Red]"THB "0', "-THB 5"),
        (0.5, '# ?/?" day"', "1/2 day"),
        (2.3, "# ?/4", "2 1/4"),
        (1.5, "?/?", "3/2"),
        (3, "# ??/??", "3"),
        (0.25, ".00", "0.25"),
        (15, '0"%"', "15%"),
        (21234567, "00\\-000\\-0000", "02-123-4567"),
        (1500, "t#,##0", "1,500"),
        (1500, '0.0E+00" km"', "1500 km"),
        ("Managers", '@" only"', "Managers only"),
        (1.5625, "[h]:mm", "37:30"),
        (0.0625, '[m]" minutes"', "90 minutes"),
        (0.375, 'hh.mm" น."', "09.00 น."),
        (NEW_YEAR, "[$-107041E]d mmmm yyyy;@", "1 มกราคม 2569"),
        (NEW_YEAR, "[$-th-TH,107]d mmm yy;@", "1 ม.ค. 2569"),
        (NEW_YEAR, "[$-1070000]d/m/yy", "1/1/2569"),
        (NEW_YEAR, "[$-407]dd.mm.yyyy", "01.01.2026"),
        (NEW_YEAR, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "1 January 2026"),
        (NEW_YEAR, '[$-411]ggge"年"m"月"d"日"', "1 January 2026"),
        (0, 'd mmm yyyy;;"To be agreed"', "To be agreed"),
        (0, "d mmm yyyy", "0"),
        (1e12, "d mmm yyyy", "1000000000000"),
    ],
)
def test_a_format_decides_what_a_value_says(value, number_format, shown):
    assert display(value, number_format) == shown


@pytest.mark.parametrize(
    ("number", "value", "shown"),
    [
        *((number, NEW_YEAR, "1 January 2026") for number in (27, 31, 36, 50, 55, 58)),
        (32, 0.375, "9:00"),
        (55, 0.375, "9:00"),
        (61, 1500, "1,500"),
        (67, 0.15, "15%"),
        (69, 1.5, "1 1/2"),
        (71, NEW_YEAR, "1/1/2569"),
        (72, NEW_YEAR, "1 ม.ค. 2569"),
        (75, 0.375, "9:00"),
        (81, NEW_YEAR, "1/1/2569"),
    ],
)
def test_a_regional_format_is_known_by_its_number(number, value, shown):
    book = workbook(Sheet1=[["Rule:", value]])
    book.active["B1"].number_format = "0.00"
    files = parts(saved(book))
    files["xl/styles.xml"] = files["xl/styles.xml"].replace('numFmtId="2"', f'numFmtId="{number}"')
    assert lines("a.xlsx", zip_file(files)) == [f"Rule: {shown}"]


def test_a_strict_workbook_is_read():
    book = workbook(Sheet1=[["Holiday", "Date"], ["New Year", date(2026, 1, 1)]])
    book.iso_dates = True
    files = parts(saved(book))
    for kind in ("spreadsheetml", "officeDocument"):
        usual, strict = f"schemas.openxmlformats.org/{kind}/2006", f"purl.oclc.org/ooxml/{kind}"
        files = {name: part.replace(usual, strict) for name, part in files.items()}
    assert lines("a.xlsx", zip_file(files)) == ["Holiday: New Year; Date: 2026-01-01"]


def test_struck_and_hidden_text_is_left_out_and_underlined_text_is_kept():
    changed = CellRichText(TextBlock(InlineFont(strike=True), "40"), "45")
    rows = [["Item", "Cap"], ["Gym", 30], ["Taxi", changed], ["Bus", 5], ["Tea", 2], ["Car", 9]]
    book = workbook(Sheet1=rows, Old=[["Bike", 7]])
    sheet = book["Sheet1"]
    sheet["A2"].font = sheet["B2"].font = sheet["B4"].font = Font(strike=True)
    sheet["B5"].font = Font(underline="single")
    sheet.row_dimensions[6].hidden, book["Old"].sheet_state = True, "hidden"
    assert lines("a.xlsx", saved(book)) == ["Item: Taxi; Cap: 45", "Item: Bus; Cap: (struck out)", "Item: Tea; Cap: 2"]
    found = reading("a.xlsx", saved(book))
    assert found.left_out == ["Gym", "30", "40", "5", "Car", "9", "Old", "Bike", "7"]
    assert "struck through" in found.warnings[-1]


@pytest.mark.parametrize(
    ("fill", "rule"),
    [
        (lambda b, s: s.write_rich_string("B2", "THB 300", b.add_format({"font_script": 1}), "2"), "THB 300 (note 2)"),
        (
            lambda b, s: s.write_rich_string(
                "B2", b.add_format({"bold": True}), "By", " ", b.add_format({"italic": True}), "day"
            ),
            "By day",
        ),
        (lambda b, s: s.write_url("B2", "https://hr.example/a#b", string="Form"), "Form (https://hr.example/a#b)"),
        (lambda b, s: s.write_url("B2", "mailto:hr@hr.example", string="Ask"), "Ask (mailto:hr@hr.example)"),
        (lambda b, s: s.write_url("B2", "external:c:\\form.xlsx", string="Form"), "Form"),
        (
            lambda b, s: s.write_formula("B2", '=HYPERLINK("https://hr.example","Form")', None, "Form"),
            "Form (https://hr.example)",
        ),
        (lambda b, s: s.write_formula("B2", '=HYPERLINK("javascript:go()","Form")', None, "Form"), "Form"),
        (lambda b, s: s.write("B2", "R", b.add_format({"font_name": "Wingdings 2"})), "☑"),
        (lambda b, s: s.write("B2", "ü", b.add_format({"font_name": "Wingdings"})), "✓"),
        (lambda b, s: s.insert_checkbox("B2", True), "TRUE"),
    ],
)
def test_a_cell_keeps_the_meaning_of_its_marks(fill, rule):
    assert lines("a.xlsx", written(fill)) == [f"Item: Taxi; Rule: {rule}"]


def test_a_tick_box_is_read_in_the_cell_that_it_lies_on():
    files = parts(written(lambda book, sheet: sheet.insert_button("B2", {"caption": "Paid", "height": 18})))
    name = "xl/drawings/vmlDrawing1.vml"
    files[name] = files[name].replace('"Button">', '"Checkbox"><x:Checked>1</x:Checked>')
    assert lines("a.xlsx", zip_file(files)) == ["Item: Taxi; Rule: ☑ Paid"]


def test_a_text_box_is_read_and_a_comment_is_named():
    def fill(book, sheet):
        sheet.write("B2", 20)
        sheet.insert_textbox("D2", "Keep your receipts.")
        sheet.write_comment("B2", "Raise to 25?")

    assert lines("a.xlsx", written(fill)) == ["Item: Taxi; Rule: 20", "Keep your receipts."]
    found = reading("a.xlsx", written(fill))
    assert found.left_out == ["Raise to 25?"] and "(B2)" in found.warnings[0]


@pytest.mark.parametrize(("look", "is_partial"), [({"font_strikeout": True}, True), ({"bg_color": "red"}, False)])
def test_a_rule_that_may_strike_cells_out_makes_the_reading_partial(look, is_partial):
    def fill(book, sheet):
        sheet.conditional_format("A2:B2", {"type": "formula", "criteria": '$B2=""', "format": book.add_format(look)})

    assert ("(A2:B2)" in reading("a.xlsx", written(fill)).unread) == is_partial


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Band,Days,,Town,Cap/A,10,,Rome,90/B,12,,,", "Band: A; Days: 10/Band: B; Days: 12/Town: Rome; Cap: 90"),
        ("Band,Days,,,/A,10,,Age,Cap/B,12,,60,90", "Band: A; Days: 10/Band: B; Days: 12/Age: 60; Cap: 90"),
        ("Leave,,,Hotels,/Band,Days,,City,Cap/A,10,,Rome,90", "Leave/Band: A; Days: 10/Hotels/City: Rome; Cap: 90"),
        (
            "Band,Days,,City,Cap/A,10,,Rome,90/,/Kind,Min,Max/Tea,1,2",
            "Band: A; Days: 10/City: Rome; Cap: 90/Kind: Tea; Min: 1; Max: 2",
        ),
        ("Band,Days,,Min,Max/A,10,,1,2", "Band: A; Days: 10; Min: 1; Max: 2"),
        ("Band,,Min,Max/A,,1,2", "Band: A; Min: 1; Max: 2"),
        ("Band,Days,,Note/A,10,,new", "Band: A; Days: 10; Note: new"),
        ("Band,A,B/Sick days,10,12/Bonus,5%,8%", "Band: A; Sick days: 10; Bonus: 5%/Band: B; Sick days: 12; Bonus: 8%"),
        ("Leave,,/Years,1,5/Days,10,15", "Leave/Years: 1; Days: 10/Years: 5; Days: 15"),
        ("Car:,Van,Bus/Seats:,2,40", "Car: Van; Seats: 2/Car: Bus; Seats: 40"),
        ("Benefit,A,B/Sick days,10,12", "Benefit: Sick days; A: 10; B: 12"),
        ("Holiday,Date,Paid/Labour Day,1 May,Yes", "Holiday: Labour Day; Date: 1 May; Paid: Yes"),
        ("Holiday,2026,2027/Labour Day,1 May,3 May", "Holiday: Labour Day; 2026: 1 May; 2027: 3 May"),
        ("Role,Rome,Oslo/Day porter,10,12", "Role: Day porter; Rome: 10; Oslo: 12"),
    ],
)
def test_tables_may_stand_side_by_side_or_sideways(name, table, expected):
    rows = [[cell or None for cell in row.split(",")] for row in table.split("/")]
    content = table.replace("/", "\n") if name == "a.csv" else excel_file(Sheet1=rows)
    assert lines(name, content) == expected.split("/")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("AL,Annual leave/SL,Sick leave", "AL: Annual leave/SL: Sick leave"),
        ("Is tea free?,It is/Who pays for taxis?,We do", "Is tea free?: It is/Who pays for taxis?: We do"),
        ("Code,Cap/SL,$50", "Code: SL; Cap: $50"),
        ("Title,Rates/Owner,HR//City,Bed,Food/Rome,9,5", "Title: Rates/Owner: HR/City: Rome; Bed: 9; Food: 5"),
        (
            "Owner,HR//Perk,Junior,Senior/Health/Dental,Single,Family/Eyes,Tests,Glasses//Money/Pension,5%,7%/Car,1,2",
            "Owner: HR/Health; Perk: Dental; Junior: Single; Senior: Family/Health; Perk: Eyes; Junior: Tests; "
            "Senior: Glasses/Money; Perk: Pension; Junior: 5%; Senior: 7%/Money; Perk: Car; Junior: 1; "
            "Senior: 2",
        ),
    ],
)
def test_a_row_of_data_on_a_sheet_labels_nothing(name, table, expected):
    rows = [[cell or None for cell in row.split(",")] for row in table.split("/")]
    content = table.replace("/", "\n") if name == "a.csv" else excel_file(Sheet1=rows)
    assert lines(name, content) == expected.split("/")


@pytest.mark.parametrize(("is_bold", "last"), [(False, "Dress: Casual"), (True, "Topic: Dress; Rule: Casual")])
def test_two_columns_of_words_on_a_sheet_have_a_header_only_if_it_is_bold(is_bold, last):
    book = workbook(Sheet1=[["Topic", "Rule"], ["Pay day", "Friday"], ["Dress", "Casual"]])
    book.active["A1"].font = book.active["B1"].font = Font(bold=is_bold)
    assert lines("a.xlsx", saved(book))[-1] == last


def test_a_filter_hides_no_policy_and_a_link_may_take_its_address_from_a_cell():
    def fill(book, sheet):
        sheet.write_formula("B2", '=HYPERLINK(B3,"Form")', None, "Form")
        sheet.write_row(2, 0, ["Site", "https://hr.example"])
        sheet.autofilter("A1:B3")
        sheet.filter_column("A", "x == Taxi")
        sheet.set_row(2, options={"hidden": True})

    expected = ["Item: Taxi; Rule: Form (https://hr.example)", "Item: Site; Rule: https://hr.example"]
    assert lines("a.xlsx", written(fill)) == expected


def test_columns_that_may_be_a_table_of_their_own_are_named():
    assert "“Min”" in reading("a.csv", "Band,Days,,Min,Max\nA,10,,1,2").warnings[0]


def test_bold_labels_down_the_first_column_turn_a_table():
    book = workbook(Sheet1=[["Car", "Van", "Bus"], ["Seats", 2, 40]])
    book.active["A1"].font = book.active["A2"].font = Font(bold=True)
    assert lines("a.xlsx", saved(book)) == ["Car: Van; Seats: 2", "Car: Bus; Seats: 40"]
