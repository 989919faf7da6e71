from datetime import date

import pytest

from agent.handbook.dates.stated import stated_dates, with_dates
from rag.documents import Document
from rag.passages import split_passages
from rag.readers import read_document

MARCH = date(2026, 3, 1)
BODY = "## Leave\n\nYou get 12 days.\n\n## Hours\n\nWork starts at nine.\n"


def read(text):
    return stated_dates("policy.md", read_document(Document("policy.md", text.encode())))


@pytest.mark.parametrize(
    "line",
    [
        "Effective 1 March 2026",
        "**Effective date:** March 1, 2026",
        "Effective: 2026-03-01",
        "EFFECTIVE FROM 1ST MARCH 2026.",
        "Effective March 2026",
        "March 1, 2026",
        "Version 2 | Effective: 1 Mar 2026 | Owner: HR",
        "This policy takes effect on Sunday, 1 March 2026.",
        "This amendment replaces section 4 and is effective 1 March 2026.",
        "มีผลบังคับใช้ตั้งแต่วันที่ 1 มีนาคม พ.ศ. 2569",
        "ประกาศนี้มีผลตั้งแต่วันที่ ๑ มี.ค. ๒๕๖๙ เป็นต้นไป",
        "| Item | Value |\n|---|---|\n| Effective date | 1 March 2026 |",
    ],
)
@pytest.mark.parametrize("layout", ["{}\n\n# Handbook\n\n" + BODY, "# Handbook\n\n{}\n\n" + BODY])
def test_a_statement_at_the_top_dates_the_file(line, layout):
    assert [(s.kind, s.day, s.section, s.clause) for s in read(layout.format(line))] == [("effective", MARCH, "", "")]


def test_front_matter_comes_before_the_text():
    found = read("---\neffective: 2026-03-01\nexpires: December 2026\n---\nEffective 1 May 2020\n\n" + BODY)
    assert [(s.day, s.origin) for s in found] == [(MARCH, "front matter"), (date(2026, 12, 31), "front matter")]


@pytest.mark.parametrize(
    "line",
    [
        "Valid from 1 March 2026 to 25/12/2026",
        "This policy is effective from 1 March 2026 and expires on 25 December 2026.",
        "Effective: 1 March 2026\nExpires: 12/25/2026",
        "Effective 1 March 2026. Expires 25 December 2026.",
        "มีผลตั้งแต่ 1 มีนาคม 2569 ถึง 25 ธันวาคม 2569",
    ],
)
def test_a_section_has_its_own_period(line):
    found = read(f"# Handbook\n\n{BODY}\n## Bikes\n\n{line}\n\nWe lend $500.")
    assert [(s.day, s.section) for s in found] == [(day, "Handbook > Bikes") for day in (MARCH, date(2026, 12, 25))]


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Dress code", "Jeans are now allowed. This policy is effective from 1 March 2026 for all staff."),
        ("Dress code", "Effective 1 March 2026. Jeans are allowed."),
        ("Notice", "This policy asks for 3 months of notice and takes effect on 1 March 2026."),
        ("Notice", "Give 3 months of notice.\n\nThis amendment takes effect on 1 March 2026."),
        ("Approval limits", "Effective 1 March 2026\n\nManagers approve up to $500."),
    ],
)
def test_a_date_beside_a_sections_rule_dates_that_section(heading, text):
    (found,) = read(f"# Handbook\n\n{BODY}\n## {heading}\n\n{text}")
    assert (found.day, found.section, found.clause) == (MARCH, f"Handbook > {heading}", "")


def test_the_only_heading_is_no_title_if_rules_come_before_it():
    (found,) = read("You get 12 days of leave.\n\n# Bikes\n\nWe lend $500.\n\nEffective 1 March 2026")
    assert found.section == "Bikes"


@pytest.mark.parametrize(
    ("title", "last"),
    [
        ("Handbook", "## When\n\nThis policy takes effect on 1 March 2026. It replaces all earlier ones."),
        ("Handbook", "## Version history\n\nEffective 1 March 2026\n\nWritten by HR."),
        ("Handbook", "## Last words\n\nThank you. This handbook takes effect on 1 March 2026."),
        ("Handbook addendum", "## Last words\n\nThank you. This addendum takes effect on 1 March 2026."),
    ],
)
def test_a_section_may_speak_of_the_whole_file(title, last):
    assert [(found.day, found.section) for found in read(f"# {title}\n\n{BODY}\n{last}")] == [(MARCH, "")]


@pytest.mark.parametrize(
    ("typed", "problem"),
    [("03/04/2026", "3 April 2026 or 4 March 2026"), ("31 February 2026", "not a day"), ("13/04/26", "year in full")],
)
def test_an_unclear_date_is_flagged_and_not_guessed(typed, problem):
    (found,) = read(f"Effective {typed}\n\n{BODY}")
    assert found.day is None and problem in found.problem


@pytest.mark.parametrize(
    "line",
    [
        "Coverage is effective on the first of the month.",
        "Last updated 1 March 2026",
        "Our parking contract expires 1 May 2020.",
        "Our licence (expires 1 May 2020) is in the safe.",
        "The office moved on 1 May 2020.",
        "The old portal was closed effective 1 May 2020.",
    ],
)
def test_a_date_in_passing_dates_nothing(line):
    assert read(f"# Handbook\n\n{BODY}\n{line}") == []


def test_a_section_whose_heading_is_a_link_gets_its_date():
    text = BODY + "\n## [Travel](https://example.com/travel)\n\nEffective 1 March 2026\n\nYou get $50 a day.\n"
    passages = split_passages("policy.md", read_document(Document("policy.md", text.encode())).blocks)
    dated = {passage.heading: passage.effective for passage in with_dates(passages, read(text))}
    assert dated == {"Leave": None, "Hours": None, "Travel": MARCH}
