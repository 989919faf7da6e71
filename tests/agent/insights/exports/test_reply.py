import pytest

from agent.insights.exports.answers import as_reply
from agent.records import Run, Source

SOURCES = [
    Source(n=1, file="leave.md", heading="Leave policy > Sick leave", text=""),
    Source(n=2, file="hr/working-hours.md", heading="Overtime", text=""),
    Source(n=3, kind="web", url="https://example.com/a_b_c", heading="Labour law", text=""),
]


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("You get **30 days** [1].", "You get 30 days (Leave policy, Sick leave)."),
        ("Yes [1][2], [1].", "Yes (Leave policy, Sick leave; Working hours, Overtime)."),
        ("Yes [3].", "Yes (from the web, not company policy: Labour law, https://example.com/a_b_c)."),
        ("Yes [9].", "Yes."),
        ("Yes [2](usually).", "Yes (Working hours, Overtime) (usually)."),
        (
            "# Steps\n\n1. Ask `HR`\n2. Wait\n   - *calmly*\n\n> Thanks",
            "Steps\n\n1. Ask HR\n2. Wait\n  • calmly\n\nThanks",
        ),
        ("See [the form](https://example.com/f).", "See the form (https://example.com/f)."),
        ("$50 & $200, 2*3*4, a_b_c, <b>", "$50 & $200, 2*3*4, a_b_c, <b>"),
        ("| Years | Days |\n|---|---|\n| 5 | 16 |", "Years\tDays\n5\t16"),
        ("~~10~~ 15 days", "(struck out: 10) 15 days"),
        ("", ""),
    ],
)
def test_reply(answer, reply):
    assert as_reply(Run(question="?", answer=answer, sources=SOURCES)) == reply


ROWS = "Kind: Travel; Amount: $40; or a pass\nKind: Phone | data; Amount: $15"


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (f"{ROWS} [1]", "Kind\tAmount\nTravel\t$40; or a pass\nPhone | data\t$15\n\n(Pay)"),
        (
            "Leeds: Kind: Phone | data; Amount: $15 [1]\n\nAsk HR.",
            "Leeds:\n\nKind\tAmount\nPhone | data\t$15\n\n(Pay)\n\nAsk HR.",
        ),
        ("- Kind: Phone | data; Amount: $15 [1]", "Kind\tAmount\nPhone | data\t$15\n\n(Pay)"),
        ("Kind: Travel; Amount: $40 … [1]", "Kind\tAmount\nTravel\t$40 …\n\n(Pay)"),
        (
            "It says Kind: Phone | data; Amount: $15 [1]. Ask HR.",
            "It says\n\nKind\tAmount\nPhone | data\t$15\n\n(Pay)\n\nAsk HR.",
        ),
        (ROWS.replace("\n", " "), "Kind\tAmount\nTravel\t$40; or a pass\nPhone | data\t$15"),
        ("First: ask; then: wait [1]", "First: ask; then: wait (Pay)"),
    ],
)
def test_quoted_rows_become_a_table(answer, reply):
    sources = [Source(n=1, file="pay.md", heading="Pay", text=ROWS)]
    assert as_reply(Run(question="?", answer=answer, sources=sources)) == reply


def test_a_row_whose_first_column_has_no_label_becomes_a_table():
    row = "Junior; Days: 20; Notice: 1 month"
    run = Run(question="?", answer=f"{row} [1]", sources=[Source(n=1, file="pay.md", heading="Pay", text=row)])
    assert [line.split("\t")[-2:] for line in as_reply(run).split("\n")[:2]] == [["Days", "Notice"], ["20", "1 month"]]
    assert as_reply(run).startswith("\tDays")
