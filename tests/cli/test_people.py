import json
import os
import shutil
import time
from datetime import date, datetime
from pathlib import Path

import pytest

from agent.desk import Desk
from agent.settings import load_settings
from cli.main import main
from tests.support.desks import at
from tests.support.office import saved, workbook

ONE = [{"email": "a@example.com", "fields": {"Start": "2021-03-04", "Left": "12"}}]
needs_rclone = pytest.mark.skipif(not shutil.which("rclone"), reason="rclone is not on the PATH")


@pytest.fixture
def people(capsys):
    def command(*words):
        """Its status, what it said, and the records afterwards."""
        status, said = main(["people", *words]), "".join(capsys.readouterr())
        main(["people", "list", "--json"])
        return status, said, list(map(json.loads, capsys.readouterr().out.splitlines()))

    return command


def written(content, name="staff.csv", day=date(2026, 5, 6)):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    os.utime(name, (datetime(day.year, day.month, day.day, 12).timestamp(),) * 2)
    return name


def sheet():
    return at(Desk(load_settings())).people.sheet()


def excel():
    book = workbook(Staff=[["Staff list"], ["Start", "E-mail", "Left"], [date(2021, 3, 4), "a@example.com", 12]])
    book["Staff"]["A3"].number_format = "dd/mm/yyyy"
    book["Staff"]["B3"].hyperlink = "mailto:a@example.com"
    return saved(book)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Work email,Start,Left\nA@Example.com ,2021-03-04,12\n,,5\nTotal,,17\nA@example.com,2021-03-04,12"),
        ("a.csv", "By;hr@example.com\r\n\r\nStart;Address;Left\r\n2021-03-04;A <a@example.com>;12".encode("utf-16")),
        ("a.xlsx", excel()),
    ],
    ids=["with a total and a repeat", "as a continental Excel saves it", "xlsx"],
)
def test_a_sheet_is_read_however_it_was_saved(people, name, content):
    assert people("import", written(content, name))[::2] == (0, ONE)
    assert sheet().as_of == date(2026, 5, 6)


@pytest.mark.parametrize("corner", [None, "Email - Primary Work"], ids=["a row of groups", "merged across both rows"])
def test_a_header_of_two_rows_keeps_the_names_of_its_groups(people, corner):
    groups, names = [corner, "Annual", None, "Sick", None], ["Email - Primary Work", "Taken", "Left", "Taken", "Left"]
    book = workbook(Staff=[["Balances"], groups, names, ["a@example.com", 13, 12, 2, 8]])
    for cells in ["B2:C2", "D2:E2", *(["A2:A3"] if corner else [])]:
        book["Staff"].merge_cells(cells)
    [person] = people("import", written(saved(book), "a.xlsx"))[2]
    assert person["fields"] == {"Annual Taken": "13", "Annual Left": "12", "Sick Taken": "2", "Sick Left": "8"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("b@example.com,3\nc@example.com,4", "No header"),
        ("Manager email,Left\nb@example.com,3", "No header was found for the e-mail addresses"),
        ("Email,Left\n", "holds nobody"),
        ("Email,Left\nb@example.com,3\nB@example.com,4", "Row 2 and row 3 have the same address"),
        ("Email,Left\nb@example.com; c@example.com,3", "Row 2: Its address is not one"),
        ("Email,Office,Left\nb@example.com,Paris, France,3", "Row 2: It has more cells"),
        ('Email,Desk,Left\nb@example.com,"Big,3\nc@example.com,60",4', "Row 2: It has a stray"),
        ("Email,Notes\nb@example.com," + "x" * 501, "Row 2: “Notes” has more than 500"),
    ],
    ids=lambda each: each[-30:],
)
def test_nothing_is_replaced_unless_every_row_is_certain(people, content, cause):
    people("import", written(excel(), "a.xlsx"))
    status, said, records = people("import", written(content))
    assert (status, records) == (2, ONE) and cause in said


def test_hr_chooses_the_columns_and_the_next_import_remembers_them(people):
    content = "Login,Start,Left,Rating\na@example.com,2021-03-04,12,poor\n"
    columns = ["--column", "login=address", "--column", "Rating=ignore"]
    status, said, records = people("import", written(content + "b@example.com,,1,good"), *columns, "--preview")
    assert (status, records) == (0, []) and "Row 3 (new or changed): b@example.com" in said
    people("import", "staff.csv", *columns)
    assert people("hosted", "Rating", "on")[0] == 2 and people("hosted", "Left", "on")[0] == 0

    status, said, records = people("import", written(content.replace("Rating", "RATING")), "--as-of", "2026-01-02")
    assert (status, records) == (0, ONE) and "not in it: 1." in said
    assert (sheet().as_of, sheet().hosted) == (date(2026, 1, 2), ["Left"])
    people("import", written("Login,Start\na@example.com,2021-03-04"))
    assert sheet().hosted == [] and people("remove")[2] == []


def test_a_hidden_column_waits_for_hr(people):
    book = workbook(Staff=[["Email", "Salary"], ["a@example.com", 50000]])
    book["Staff"].column_dimensions["B"].hidden = True
    status, said, records = people("import", written(saved(book), "a.xlsx"))
    assert (status, records) == (2, []) and "hidden column “Salary”" in said


@needs_rclone
def test_a_sync_takes_only_the_chosen_columns_and_keeps_the_last_good_copy(people, monkeypatch):
    def rows(left, count=8, header="Email,Left,Rating"):
        return "\n".join([header, *(f"p{n}@example.com,{left},poor" for n in range(count))])

    monkeypatch.setenv("POLICYDESK_PEOPLE_FROM", str(Path(written("Email,Left\np0@example.com,9")).absolute()))
    assert people("sync")[::2] == (2, []) and people("import")[0] == 0
    written(rows(7), day=date(2026, 6, 1))
    status, _, good = people("sync")
    assert (status, len(good), good[0]["fields"], sheet().as_of) == (0, 8, {"Left": "7"}, date(2026, 6, 1))
    written(rows(7), day=date(2026, 7, 1))
    assert "Nothing has changed" in people("sync")[1] and sheet().as_of == date(2026, 6, 1)

    for content, cause in [(rows(6, 2), "Most people"), (rows(6, header="Email,Days,Rating"), "no column “Left”")]:
        written(content)
        assert people("sync")[::2] == (1, good) and cause in sheet().error
    Path("staff.csv").unlink()
    assert people("sync")[::2] == (1, good) and "rclone says" in sheet().error
    written(rows(5))
    assert people("sync")[0] == 0 and sheet().error == ""


@needs_rclone
def test_the_app_syncs_it_on_a_timer(people):
    people("import", written("Email,Left\na@example.com,9"))
    source = str(Path(written("Email,Left\na@example.com,8")).absolute())
    synced = at(Desk(load_settings(people_from=source, sync_minutes=44640), wait=False)).people
    deadline = time.monotonic() + 60
    while not synced.sheet().tried_at and time.monotonic() < deadline:
        time.sleep(0.05)
    assert [person.fields for person in synced.listed()] == [{"Left": "8"}]
