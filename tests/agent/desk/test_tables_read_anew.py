"""What was stored from a table still stands when the table's rows are spelt another way."""

import os

import docx
import pytest

from agent.insights.stale import Wordings
from agent.records import Source
from agent.request import Request
from agent.store import ApprovedAnswer
from agent.viewer import LOCAL_USER
from rag.passages import split_passages
from tests.support.desks import ScriptableDesk, at
from tests.support.office import saved
from tests.support.reading import reading

QUESTION = "What does parking cost?"
STORED = {
    "Topic: Parking; Rule: Free for 2 hours": ("Topic,Rule/Gym,Closed/Parking,Free for 2 hours", False),
    "Parking: Free for 2 hours.": ("Topic,Rule/Parking,Free for 2 hours. Ask first.", True),
    "Topic: Parking; Hours: 2": ("Topic,Hours/Visitors,/Parking,2", True),
    "Topic: Parking; Rule: Free for 2 days": ("Topic,Rule/Staff,/Gym,Closed/Guests,/Parking,Free for 2 days", False),
    "Parking 2": ("Topic\tHours/Parking\t2", True),
}


def word_table(text, is_bold):
    document, rows = docx.Document(), text.split("/")
    document.add_heading("Office", 1)
    if "\t" in text:
        holders = [(document.add_paragraph(), row, i) for i, row in enumerate(rows)]
    else:
        cells = zip(document.add_table(len(rows), 2)._cells, text.replace("/", ",").split(","), strict=True)
        holders = [(cell.paragraphs[0], words, i // 2) for i, (cell, words) in enumerate(cells)]
    for paragraph, words, row in holders:
        paragraph.add_run(words).bold = is_bold and not row
    return saved(document)


@pytest.mark.parametrize("stored", STORED)
@pytest.mark.parametrize("figure", ["2", "3"])
def test_a_stored_row_stands_until_its_cells_change(tmp_path, stored, figure):
    text, is_bold = STORED[stored]
    content = word_table(text.replace("2", figure), is_bold)
    (docs := tmp_path / "docs").mkdir()
    (docs / "office.docx").write_bytes(content)
    os.utime(docs / "office.docx", (0, 10**9))
    desk, clause = ScriptableDesk(docs=docs), Source(file="office.docx", heading="Office", text=stored)
    desk.store.approved.save(LOCAL_USER, ApprovedAnswer(question=QUESTION, answer="Nothing.", clauses=[clause]))
    assert bool(at(desk).ask(Request(QUESTION)).approved) == (figure == "2")
    assert Wordings(split_passages("a", reading("a.docx", content).blocks)).holds(stored) == (figure == "2")


def test_a_new_label_is_a_change():
    passages = split_passages("a", reading("a.docx", word_table("Topic,Days/Parking,2", True)).blocks)
    assert not Wordings(passages).holds("Topic: Parking; Hours: 2")
