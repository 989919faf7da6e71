from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.errors import InputError
from agent.insights.exports import export_runs, read_log
from agent.records import Match, Run, Source, Step

OLDER = """# ReAct Agent Log
**Generated:** 2025-11-04 14:30:05
**User Query:** Can Zoë take ลาป่วย?
And for how long?

## Starting the agent
Maximum Steps: 3

# Step 1/3
**Thought:** Look it up.
**Action:** search_context
**Query:** sick leave
**Observation:** Found:
# Sick leave
**Action:** tell your manager
**Status:** in force

# Step 2/3
**Thought:** Enough.
**Action:** final_answer
**Query:** sick leave
**Observation:** FINAL_ANSWER: Yes.
30 days.
"""

LOOKALIKES = [
    *OLDER.splitlines(),
    *("=== Final Answer ===", "=== Fallback Answer ===", "## Source [1]", "**Run ID:** x", "**Comment:** x"),
    *("```", "```text", "````", "\\", " ", "", "\ufeff# ReAct Agent Log", "\u2028", "\0", "年假"),
]
texts = st.lists(
    st.sampled_from(LOOKALIKES) | st.text(st.characters(codec="utf-8", exclude_characters="\r"), max_size=8), max_size=4
).map("\n".join)


def exported(*runs):
    return "".join(export_runs(runs, "md"))


def read(text):
    return read_log(text.encode(), "log.md")


@given(st.lists(st.tuples(texts, texts, texts), min_size=1, max_size=3), st.sampled_from(["\n", "\r\n"]))
def test_any_text_comes_back_from_an_export(cases, line_end):
    runs = []
    for a, b, c in cases:
        run = Run(question=a, answer=b, comment=c, error=b, forced=c, outcome="answered", rating="down", ms=1.5)
        step = Step(thought=a, action=b, input=c, observation=a, summary=b, sent=c, by="rules", status="error")
        run.steps = [step.model_copy(update={"started_at": run.started_at, "matches": [Match(n=2), Match(n=1)]})] * 2
        run.sources = [Source(n=1, file=a, heading=b, text=c, cited=True), Source(n=2, kind="web", url=c, text=a)]
        runs.append(run)
    assert read(exported(*runs).replace("\n", line_end)) == runs


def test_a_sections_marks_and_the_steps_of_rules_come_back():
    run = Run(question="How long?", outcome="answered", answer="15 days, or 17. [1]")
    text = "Leave is 15 days, or 17.\n# Not a heading\nAsk first."
    run.sources = [Source(n=1, text=text, marked=text.split("\n")[:2], is_excerpt=True, cited=True)]
    run.steps = [
        Step(kind=kind, thought="So.", by="rules", action=action, input="x", started_at=run.started_at)
        for kind, action in (("route", "find_route"), ("sum", "calculate"))
    ]
    assert read(exported(run)) == [run]


@given(st.lists(texts, max_size=8))
def test_any_file_is_read_the_same_way_twice_or_refused(parts):
    text = "\n".join([*OLDER.splitlines()[:2], *parts])
    try:
        runs = read(text)
    except InputError as error:
        assert "log.md" in str(error)
    else:
        assert [run.id for run in runs] == [run.id for run in read(text)]


def test_plain_text_is_written_in_the_documented_layout():
    step = Step(thought="Look.", action="search_context", input="meals", observation="$50\na_b")
    text = exported(Run(question="Meals?", steps=[step], outcome="answered", answer="$50 * 2 [1]"))
    assert text.startswith("# ReAct Agent Log\n**Generated:** 2")
    assert (
        "# Step 1/5\n**Thought:** Look.\n**Action:** search_context\n**Query:** meals\n**Observation:** $50\n" in text
    )
    assert text.endswith("=== Final Answer ===\n$50 * 2 [1]\n\n")


def test_images_and_html_stay_text_in_a_markdown_viewer():
    text = exported(Run(question="![x](x.png)", answer="<b>bold</b> :red[x]"))
    html = MarkdownIt().render(text)
    assert "<img" not in html and "<b>" not in html and "\\" not in text


def test_an_older_log():
    (run,) = read(OLDER)
    assert (run.question, run.max_steps) == ("Can Zoë take ลาป่วย?\nAnd for how long?", 3)
    assert (run.outcome, run.answer, run.forced) == ("answered", "Yes.\n30 days.", "")
    assert run.started_at == datetime(2025, 11, 4, 14, 30, 5).astimezone()
    assert [step.action for step in run.steps] == ["search_context", "final_answer"]
    assert run.steps[0].observation == "Found:\n# Sick leave\n**Action:** tell your manager\n**Status:** in force"
    assert read(exported(run)) == [run]


def test_the_endings_of_older_logs():
    unfinished = OLDER.partition("# Step 2/3")[0]
    final, forced, cut = read(
        f"{OLDER}\n=== Final Answer ===\nYes, 30.\n{unfinished}=== Fallback Answer ===\nPerhaps.\n{unfinished}"
    )
    assert (final.answer, forced.answer, cut.outcome) == ("Yes, 30.", "Perhaps.", "interrupted")
    assert forced.forced and not final.forced
    assert len({final.id, forced.id, cut.id}) == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_log_saved_on_windows_is_the_same_run(encoding):
    assert read_log(OLDER.replace("\n", "\r\n").encode(encoding), "log.md") == read(OLDER)


def test_a_run_exported_while_live_is_imported_as_interrupted():
    assert read(exported(Run(question="Leave?")))[0].outcome == "interrupted"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a run log"),
        (OLDER.encode("cp1252", "replace"), "Save it again as UTF-8"),
        (OLDER.replace("2025-11-04", "04/11/2025").encode(), "line 1 needs a time like"),
        (OLDER.replace("User Query", "Asked").encode(), "User Query"),
        (exported(Run(question="<b>")).partition("<b>")[0].encode(), "cut short"),
        (exported(Run(question="Leave?", outcome="answered")).partition("===")[0].encode(), "cut short"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_log(content, "log.md")
