from concurrent.futures import ThreadPoolExecutor

from agent.answering.examples import example_questions
from agent.tools.handbook import HandbookTools
from tests.support.handbooks import handbook_in
from tests.support.quoting import ask, quoting


def test_threads_share_one_index():
    handbook = handbook_in()
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: handbook.corpus.index(), range(4))
    assert all(index is first for index in others)


def test_the_tool_gives_the_words_that_matched_and_nothing_without_one():
    tools = HandbookTools(handbook_in(), [])
    assert "Sick" in tools.search("sick leave").findings[0].match.words
    assert tools.search("giraffe").findings == []


def test_examples_come_from_the_handbook_and_are_answered(tmp_path):
    (tmp_path / "a.md").write_text("# Welcome\nHi.\n# 2. Bicycle Loans\nUp to $500.\n# Sick Leave\n9 days.")
    own, sample = handbook_in(tmp_path), handbook_in()
    assert example_questions(own) == [
        "How much sick leave can I take?",
        "What does the handbook say about bicycle loans?",
    ]
    assert [ask(quoting(), question).outcome for question in example_questions(sample)] == ["answered"] * 4


def test_a_title_that_several_sections_have_is_no_example(tmp_path):
    (tmp_path / "a.md").write_text(
        "# Loans\nUp to $500.\n## Links\nSee form 1.\n# Desks\nBook 1.\n## Links\nSee map 2."
    )
    questions = example_questions(handbook_in(tmp_path))
    assert questions and not any("links" in question for question in questions)
