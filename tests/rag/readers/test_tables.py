from datetime import datetime, time

import pytest

from agent.records import as_source
from rag.documents import UnreadableDocument
from rag.passages import split_passages
from rag.readers.number_formats import display
from rag.readers.tables import table_blocks
from tests.support.office import saved, word_file, workbook
from tests.support.reading import lines, passages, reading


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Leave,/,/Grade,Days/,/A,10/Grade,Days/B,12", "Leave/Grade: A; Days: 10/Grade: B; Days: 12"),
        ("Years,Grade,Grade/Years,A,B/1,10,10", "Years: 1; Grade, A: 10; Grade, B: 10"),
        ("Years,Grade,/,A,B/1,10,12", "Years: 1; Grade, A: 10; Grade, B: 12"),
        (",Grade,/Years,A,B/1,10,12", "Years: 1; Grade, A: 10; Grade, B: 12"),
        ("Who,Pay,Pay/Grade,Low,Top/A,1,2", "Who, Grade: A; Pay, Low: 1; Pay, Top: 2"),
        (",2025,2026/Meals,$5,$6", "Meals; 2025: $5; 2026: $6"),
        ("Meals,$50/Hotel,$200", "Meals: $50/Hotel: $200"),
        (
            "By: HR,By: HR,For: all/Gifts,Gifts,Gifts/Day,Sum,Via/Birth,50,Pay",
            "By: HR For: all/Gifts/Day: Birth; Sum: 50; Via: Pay",
        ),
        ("Owner:,HR/Status:,Final", "Owner: HR/Status: Final"),
        ("Item,2026/Meals,$50", "Item: Meals; 2026: $50"),
        ("Item,Days/Staff,Staff/Sick,5/Interns,/Sick,2", "Staff; Item: Sick; Days: 5/Interns; Item: Sick; Days: 2"),
        ("AL,Annual leave/SL,Sick leave/UL,Unpaid leave", "AL: Annual leave/SL: Sick leave/UL: Unpaid leave"),
        ("Hotel,At cost/Meals,$50/Taxi,$20", "Hotel: At cost/Meals: $50/Taxi: $20"),
        ("Ann,Sales,Rome/Bo,Legal,Oslo", "Ann; Sales; Rome/Bo; Legal; Oslo"),
        (
            "Role,Days/Cook,5/Nurse,6/Trips,/Role,Cap/Cook,9",
            "Role: Cook; Days: 5/Role: Nurse; Days: 6/Trips/Role: Cook; Cap: 9",
        ),
        ("Item,Days/Study,/Sick,5/Jury,2", "Study/Item: Sick; Days: 5/Item: Jury; Days: 2"),
        ("By,HR/For,All/City,Cap,Days/Rome,9,2", "By: HR/For: All/City: Rome; Cap: 9; Days: 2"),
        ("A,10,10/B,12,15", "A; 10; 10/B; 12; 15"),
        ("Grade,Days/A,10/,/City,Cap/Rome,9", "Grade: A; Days: 10/City: Rome; Cap: 9"),
        ("Grade,Days,Note/A,,x/B,1", "Grade: A; Note: x/Grade: B; Days: 1"),
        ("Sick,,Annual,/A,B,A,B/1,2,3,4", "Sick, A: 1; Sick, B: 2; Annual, A: 3; Annual, B: 4"),
        ("Leave,2026/Grade,Days,Cap/A,1,2", "Leave 2026/Grade: A; Days: 1; Cap: 2"),
        ("Grade,Leave/,(days)/A,1", "Grade: A; Leave, (days): 1"),
        ("Years,Days/1,1", "Years: 1; Days: 1"),
        ("Grade,Days,/A,1,new", "Grade: A; Days: 1; new"),
        ("Grade,Days/A,10/,/B,None/C,12", "Grade: A; Days: 10/Grade: B; Days: None/Grade: C; Days: 12"),
    ],
)
def test_a_row_keeps_its_labels(table, expected):
    assert [block.text for block in table_blocks([row.split(",") for row in table.split("/")])] == expected.split("/")


@pytest.mark.parametrize("mark", [{"has_header": True}, {"bold": {"Topic", "Rule"}}, {"header_is_usual": True}])
def test_words_label_words_only_where_the_file_marks_them(mark):
    assert [block.text for block in table_blocks([["Topic", "Rule"], ["Parking", "Free"]], **mark)] == [
        "Topic: Parking; Rule: Free"
    ]


@pytest.mark.parametrize(
    ("table", "bold", "expected"),
    [
        (
            "Owner,HR,Status,Final/Version,2,Pages,9",
            "Owner Status Version Pages",
            "Owner: HR/Status: Final/Version: 2/Pages: 9",
        ),
        ("Owner:,HR,Status:,Final/Version:,2,,", "", "Owner: HR/Status: Final/Version: 2"),
        ("Title,Leave/Owner,HR", "Title Leave Owner", "Title: Leave/Owner: HR"),
        ("Leave,Days/Sick,5", "Leave Days Sick", "Leave: Sick; Days: 5"),
    ],
)
def test_marked_terms_label_their_values_and_make_no_header(table, bold, expected):
    blocks = table_blocks([row.split(",") for row in table.split("/")], bold=bold.split())
    assert [block.text for block in blocks] == expected.split("/")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("First,Warning/Final,Dismissal/Appeal,5 days", "Stage: Appeal; Step: 5 days"),
        ("First,Warning/Final,Dismissal/Appeal,5 days/Review,Board", "Stage: Review; Step: Board"),
        ("First,Warning/Leave,Days/Sick,5/Jury,2", "Leave: Jury; Days: 2"),
        ("First,3 days/Leave,Days/Sick,5", "Leave: Sick; Days: 5"),
    ],
)
def test_a_bold_row_is_a_second_header_only_over_a_column_of_figures(table, expected):
    rows = [row.split(",") for row in f"Stage,Step/{table}".split("/")]
    assert table_blocks(rows, bold={*rows[0], *rows[2]})[-1].text == expected


def test_a_source_holds_the_table_itself_and_can_spell_its_rows_again():
    table = "| Kind | Baht |\n| --- | --- |\n| Taxi \\| bus | 1,500 |\n| Phone |  |"
    (passage,) = split_passages("a.md", reading("a.md", f"Caps:\n\n{table} \n| Meals | 9 |\n\nPaid monthly.").blocks)
    source = as_source(passage)
    assert source.text.startswith("Caps:\n\n| Kind | Baht |\n| --- | --- |\n| Taxi \\| bus | 1,500 |\n")
    assert source.text.endswith("| Meals | 9 |\n\nPaid monthly.")
    assert source.plain == passage.text and "Kind: Meals; Baht: 9" in passage.text


def test_a_markdown_table_pasted_into_word_stays_as_it_was_typed():
    file = word_file("Caps", "| Kind | Baht |", "| --- | --- |", "| Taxi | 90 |")
    (passage,) = split_passages("a.docx", reading("a.docx", file).blocks)
    assert as_source(passage).plain == passage.text == "| Kind | Baht |\n| Taxi | 90 |"


def test_each_part_of_a_long_row_says_what_it_is_about():
    rule = " ".join(f"Condition {n} must be met in full." for n in range(60))
    found = split_passages("a", table_blocks([["Leave", "Rule"], ["Study", rule]], has_header=True))
    assert len(found) > 2 and all(each.text.startswith("Leave: Study; Rule: Condition") for each in found)
    assert " ".join(row.cells[1] for each in found for row in each.rows) == rule


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("top", ["", "\r\n\r\n", "sep=_\r\n"])
def test_a_csv_reads_the_same_with_any_separator(separator, top):
    text = f'{top}Grade_Pay\r\nA_"1,5; or\r\nmore"\r\n_\r\nB_2\r\n'.replace("_", separator)
    assert lines("a.csv", text) == ["Grade: A; Pay: 1,5; or more", "Grade: B; Pay: 2"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('Bag_"Small only/Lunch_Free/Desk_60" wide', ['"Small only', "Free", '60" wide']),
        ('Bag_"Small" only/Lunch_Free', ['"Small" only', "Free"]),
        ('Lunch_Free/Bag_"Small only', ["Free", '"Small only']),
        ('Bag_"Say ""no""/to cases, trunks"/Lunch_"Up to/1,500"', ['Say "no" to cases, trunks', "Up to 1,500"]),
    ],
)
def test_a_stray_quotation_mark_is_text(separator, rows, expected):
    text = f"Item_Rule/{rows}".replace("_", separator).replace("/", "\r\n")
    assert [block.row.cells[1] for block in reading("a.csv", text).blocks] == expected


@pytest.mark.parametrize("rows", ['Bag,"Small, only\nLunch,Free', 'Bag,"Small\nLunch,Free\nDesk,60"\nGym,No'])
def test_a_stray_quotation_mark_that_leaves_doubt_is_refused_by_its_row(rows):
    with pytest.raises(UnreadableDocument, match="Row 3 has a stray quotation mark"):
        reading("a.csv", f"Item,Rule\nTea,Free\n{rows}")


@pytest.mark.parametrize("rows", ["Paris, France,$190", "Rome,$1,200\nLima,$90", "Rome,$1,200\nBern,$1,400\nLima,$90"])
def test_a_row_with_more_cells_than_its_header_is_refused_by_its_number(rows):
    with pytest.raises(UnreadableDocument, match="Row 4 has more cells than its header"):
        reading("a.csv", f"Hotels\nCity,Cap\nOslo,$210\n{rows}")


@pytest.mark.parametrize("top", ["Owner,HR\nStatus,Final\n", "Owner,HR\n\n", "Hotels\n"])
def test_a_csv_may_have_narrower_rows_above_its_table_and_end_a_row_with_a_comma(top):
    assert lines("a.csv", f"{top}City,Cap,Nights\nOslo,$210,3,\nLima,$90,2")[-1].endswith("$90; Nights: 2")


def test_a_sheet_keeps_its_name_merged_cells_and_formats():
    book = workbook(Pay=[["Rates"], [], ["Team", "Grade", "Bonus"], ["Sales", "A", 0.15], [None, "B", 0.075]])
    sheet = book["Pay"]
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A4:A5")
    sheet["C4"].number_format, sheet["C5"].number_format = "0%", "0.0%"
    text = "Rates\nTeam: Sales; Grade: A; Bonus: 15%\nTeam: Sales; Grade: B; Bonus: 7.5%"
    assert passages("a.xlsx", saved(book)) == [("Pay", text)]
    assert {block.sheet for block in reading("a.xlsx", saved(book)).blocks} == {"Pay"}


def test_what_a_workbook_does_not_show_is_warned_of():
    book = workbook(Sheet1=[["Grade", "Days", "Salary", "Hours"], ["A", 10, 999, "=B2*8"]], Old=[["A", 5]])
    book["Old"].sheet_state = "hidden"
    book["Sheet1"].column_dimensions["C"].hidden = True
    assert passages("leave.xlsx", saved(book)) == [("leave", "Grade: A; Days: 10")]
    columns, formulas, sheet = reading("leave.xlsx", saved(book)).warnings
    assert "Hidden rows or columns" in columns and "(D2)" in formulas and "“Old”" in sheet


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (2.5, "0", "3"),
        (7, "000", "007"),
        (-50, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_)', "$(50)"),
        (-5, "0.0#", "-5.0"),
        (1500, "#,##0\\ [$€-407]", "1,500 €"),
        (52000, '0,"k"', "52k"),
        (10, 'General" days"', "10 days"),
        (1.5, "# ?/?", "1 1/2"),
        (datetime(2026, 1, 2), "mm-dd-yy", "2 January 2026"),
        (datetime(2026, 1, 2, 9, 5), "dd/mm/yyyy hh:mm", "02/01/2026 09:05"),
        (datetime(2026, 1, 2), "[$-107041E]d/m/yyyy;@", "2/1/2569"),
        (time(17, 30), "h:mm AM/PM", "5:30 PM"),
    ],
)
def test_a_value_is_written_as_excel_shows_it(value, number_format, shown):
    assert display(value, number_format) == shown
