import shutil
from datetime import date
from io import BytesIO

import pytest
from openpyxl import Workbook

from agent.errors import InputError
from agent.handbook.sources import SAMPLE
from agent.store import ApprovedAnswer
from cli.main import main
from tests.support.desks import ScriptableDesk, at

NOTICE = "How much notice must I give to resign?"


@pytest.fixture
def desk(tmp_path):
    return ScriptableDesk(docs=shutil.copytree(SAMPLE, tmp_path / "docs"))


def imported(desk, content, name="a.csv", **roles):
    preview = at(desk).approved.preview_import(name, content.encode() if isinstance(content, str) else content, roles)
    at(desk).approved.confirm_import(preview)
    return preview


def stored(desk):
    return sorted((each.question, each.answer, each.since, each.until) for each in desk.store.approved.all())


def workbook(*rows, change=lambda sheet: None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'question,answer,until\n{NOTICE},"One month,\nin writing.",2090-01-31\n'),
        (
            "a.csv",
            f'Our FAQ\r\n\r\nAnswer;Question ;Until\r\n"One month,\r\nin writing.";{NOTICE};Jan 2090\r\n;;'.encode(
                "utf-16"
            ),
        ),
        (
            "a.xlsx",
            workbook(
                ["FAQ"],
                ["Questions", "HR reply", "Valid until"],
                [NOTICE, "One month,\nin writing.", date(2090, 1, 31)],
            ),
        ),
    ],
    ids=["csv", "as a continental Excel saves it", "xlsx"],
)
def test_a_spreadsheet_is_imported_once(desk, name, content):
    assert [imported(desk, content, name).unchanged != set() for _ in range(2)] == [False, True]
    assert stored(desk) == [(NOTICE, "One month,\nin writing.", None, date(2090, 1, 31))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("When?,Soon.", "No header"),
        ("question,answer\n", "no questions"),
        ("question,answer\nWhen?,\nHow?,So.\nWhere?,", "Row 2: The answer is empty.*Row 4: The answer is empty"),
        ("question,answer\nWhen?,Soon.\nWhere?,Here, or there.", "Row 3 ?: It has more cells"),
        ("question,answer,\nWhere?,Here, or there.", "Say what the column “column 3” holds"),
        ("question,answer\nWhen?,Soon.\nwhen,Later.", "Row 2 and row 3"),
        ("question,answer,from\nWhen?,Soon.,03/04/2026", "Row 2: .* is ambiguous"),
        ("question,answer,from\nWhen?,Soon.,1 May - 30 June 2090", "Row 2: .* not one date"),
        ("question,answer,from\nWhen?,Soon.,until 30 June 2090", "Row 2: .* not one date"),
        ("question,answer,from,until\nWhen?,Soon.,May 2090 to June 2090,2090-07-01", "different days"),
        ('question,answer\nWhen?,"Soon.\nHow?,So.\nWhere?,By the "big" door.', "Row 2: It has a stray"),
        ('question,answer\nWhen?,"Soon.\nHow?,So.\nWhich laptop?,The 14"', "Row 2: It has a stray"),
        ("question,answer,Lapses\nWhen?,Soon.,2020-01-01", "Say what the column “Lapses” holds"),
        ("question,answer\n" + "When?,Soon.\n" * 1001, "more than 1,000"),
    ],
    ids=lambda each: each[-30:],
)
def test_nothing_is_imported_unless_every_row_and_column_is_certain(desk, content, cause):
    with pytest.raises(InputError, match=f"(?s)a.csv was not imported. .*{cause}"):
        imported(desk, content)
    assert stored(desk) == []


def test_hr_matches_the_columns_and_a_row_with_new_dates_is_no_second_copy(desk):
    content, roles = "Topic,Ruling,Lapses\nIs tea free?,Yes.,2090-02-01", {"Topic": "question", "Ruling": "answer"}
    preview = at(desk).approved.preview_import("a.csv", content.encode())
    assert [(each.header, each.role) for each in preview.columns] == [("Topic", ""), ("Ruling", ""), ("Lapses", "")]
    imported(desk, content, **roles, Lapses="ignore")
    imported(desk, content, **roles, Lapses="until")
    assert stored(desk) == [("Is tea free?", "Yes.", None, date(2090, 2, 1))]


def test_a_workbook_is_read_by_its_values_links_and_what_shows(desk):
    def change(sheet):
        sheet["C2"].number_format = "dd/mm/yyyy"
        sheet["B2"].hyperlink = "https://hr.example.com/form"
        sheet.row_dimensions[4].hidden = True

    rows = [["A?", "Use the form.", date(2090, 3, 4)], ["B?", "No.", "2 May 2090 – June 2090"], ["C?", "A draft."]]
    preview = imported(desk, workbook(["Question", "Answer", "From"], *rows, change=change), "a.xlsx")
    assert stored(desk) == [
        ("A?", "Use the form (https://hr.example.com/form).", date(2090, 3, 4), None),
        ("B?", "No.", date(2090, 5, 2), date(2090, 6, 30)),
    ]
    assert preview.warnings == ["Row 4 is hidden, so it was left out."]


def test_a_filtered_row_and_a_formula_with_no_result_are_named(desk):
    def change(sheet):
        sheet.auto_filter.ref = "A1:C3"
        sheet.auto_filter.add_filter_column(0, ["A?"])
        sheet.row_dimensions[3].hidden = True

    content = workbook(["Question", "Answer", "Until"], ["A?", "Yes.", "=TODAY()"], ["B?", "No."], change=change)
    with pytest.raises(InputError, match=r"(?s)Row 2: The formula in C2.*Row 3: It is hidden by a filter"):
        imported(desk, content, "a.xlsx")


def test_importing_again_leaves_an_answer_withheld(desk):
    imported(desk, content := "question,answer\nHow long is maternity leave?,Maternity leave is 120 days.")
    leave = desk.settings.docs / "leave.md"
    leave.write_text(leave.read_text("utf-8").replace("120 days", "98 days"), "utf-8")
    assert "still withheld" in imported(desk, content).warnings[0] and at(desk).approved.withheld()


def test_undoing_puts_back_what_was_replaced_and_keeps_what_was_edited_since(desk):
    approved = at(desk).approved
    approved.approve(ApprovedAnswer(question="Tea?", answer="Free."))
    imported(desk, "question,answer\nTea?,Not free.\nMilk?,Free.\nSugar?,Free.")
    approved.approve(ApprovedAnswer(question="Sugar?", answer="One lump."))
    ((batch, number),) = approved.imports()
    assert (batch.file, number, approved.undo_import(batch.id)) == ("a.csv", 2, 2)
    assert stored(desk) == [("Sugar?", "One lump.", None, None), ("Tea?", "Free.", None, None)]
    with pytest.raises(InputError, match="undone already"):
        approved.undo_import(batch.id)


def test_the_command_refuses_previews_imports_and_undoes(tmp_path, capsys):
    (file := tmp_path / "faq.csv").write_text("question,answer,Lapses\nIs tea free?,Yes.,2090-02-01")

    def command(*words):
        status, said = main(["answers", *words]), "".join(capsys.readouterr())
        main(["answers", "list"])
        return status, said, "tea" in capsys.readouterr().out

    status, said, is_live = command("import", str(file))
    assert (status, is_live) == (2, False) and said.splitlines()[1].startswith("Add --column")
    status, said, is_live = command("import", str(file), "--column", "lapses=until", "--preview")
    assert (status, is_live) == (0, False) and "until 1 February 2090" in said
    assert command("import", str(file), "--column", "Lapses=until")[::2] == (0, True)
    assert command("undo-import")[::2] == (0, False)


@pytest.mark.parametrize(("last", "first"), [("25/12/2090", date(2090, 4, 3)), ("12/25/2090", date(2090, 3, 4))])
def test_one_plain_date_shows_the_order_of_the_others(desk, last, first):
    imported(desk, f"question,answer,from,until\nIs tea free?,Yes.,03/04/2090,{last}")
    assert stored(desk) == [("Is tea free?", "Yes.", first, date(2090, 12, 25))]


def test_dates_in_both_orders_prove_nothing(desk):
    with pytest.raises(InputError, match=r"Row 3: .* is ambiguous"):
        imported(desk, "question,answer,from,until\nTea?,Yes.,1/13/2090,25/12/2090\nMilk?,No.,03/04/2090,")


def test_a_list_pasted_from_a_chat_loses_its_fence(desk):
    imported(desk, "```csv\nquestion,answer\nIs tea free?,Yes.\n```\n")
    assert stored(desk) == [("Is tea free?", "Yes.", None, None)]


def test_a_question_never_gets_two_answers_for_the_same_days(desk):
    header, spring, summer = (
        "question,answer,from,until\n",
        "Tea?,Free.,2090-01-01,2090-06-30\n",
        "Tea?,No.,2090-06-01,\n",
    )
    with pytest.raises(InputError, match="Row 2 and row 3"):
        imported(desk, header + spring + summer)
    imported(desk, header + spring)
    imported(desk, header + summer)
    assert stored(desk) == [("Tea?", "No.", date(2090, 6, 1), None)]


def test_a_row_that_would_leave_a_second_answer_in_use_is_named(desk):
    header = "question,answer,from,until\n"
    imported(desk, header + "Tea?,Free.,2090-01-01,2090-03-31\nTea?,Cheap.,2090-04-01,2090-06-30\n")
    with pytest.raises(InputError, match="Row 2: Its days overlap"):
        imported(desk, header + "Tea?,No.,2090-03-01,\n")


def test_two_stray_quotation_marks_do_not_make_three_rows_one(desk):
    with pytest.raises(InputError, match="stray quotation mark"):
        imported(desk, 'question,answer\nScreen size,"27 inch\nTea price,Free.\nDesk width,60"\n')
    imported(desk, 'question,answer\nTea?,"Yes.\nMilk, too.\nSugar, too."\n')
    assert len(stored(desk)) == 1


def test_a_row_never_gives_a_second_answer_to_an_accepted_wording(desk):
    approved = at(desk).approved
    old = approved.approve(ApprovedAnswer(question="Are lockers free?", answer="Yes.")).answer
    approved.add_wording(old.id, "Can I have a locker for nothing?", True)
    with pytest.raises(InputError, match="Row 2: Its question is a wording of “Are lockers free"):
        imported(desk, "question,answer\nCan I have a locker for nothing?,No. It costs $5.")
    assert (
        "same question as “Are lockers free" in imported(desk, "question,answer\nAre the lockers free?,No.").warnings[0]
    )
