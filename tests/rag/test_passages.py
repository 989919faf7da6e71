import pytest

from rag.documents import Block, Document, without_addresses
from rag.passages import PASSAGE_CHARS, split_passages
from rag.readers.markdown import read_markdown
from rag.tokens import sentences


def read(text):
    blocks = read_markdown(Document("my-file.md", text.encode())).blocks
    return [(passage.heading, passage.text) for passage in split_passages("my-file.md", blocks)]


def test_a_passage_has_its_heading_path_and_no_markup():
    text = "Hello\n# Leave\n## Sick\n**30** [days](http://x)\na year &amp; <b>paid</b>\n## Other\n<!-- a > b -->\nAsk."
    assert read(text) == [
        ("my file", "Hello"),
        ("Leave > Sick", "30 days (http://x) a year & paid"),
        ("Leave > Other", "Ask."),
    ]


def test_a_long_list_keeps_its_lead_in_and_every_item():
    items = [f"{n}. Thing number {n} that the company pays for" for n in range(1, 60)]
    passages = [text.split("\n") for _, text in read("You may claim:\n\n" + "\n".join(items))]
    assert len(passages) > 1
    assert {lines[0] for lines in passages} == {"You may claim:"}
    assert [line for lines in passages for line in lines[1:]] == items


def test_a_list_that_runs_over_a_page_keeps_its_lead_in():
    blocks = [Block("paragraph", "Ask first. You may claim:", page=1), Block("item", "Taxis", page=1)]
    blocks += [Block("item", "Meals", page=2), Block("paragraph", "Keep receipts.", page=3)]
    assert [passage.text for passage in split_passages("policy.pdf", blocks)][1:] == [
        "You may claim:\nMeals",
        "Keep receipts.",
    ]


def test_a_long_paragraph_is_cut_between_sentences():
    paragraph = " ".join(f"Rule {n} allows 1.5 days, e.g. Monday." for n in range(80))
    texts = [text for _, text in read(paragraph)]
    assert " ".join(texts).replace("\n", " ") == paragraph
    assert all(text.endswith("Monday.") and len(text) <= PASSAGE_CHARS + 1 for text in texts)


def test_text_with_no_spaces_is_cut_and_none_is_lost():
    texts = [text for _, text in read("ก" * 5000)]
    assert len(texts) > 1
    assert "".join(texts) == "ก" * 5000


def test_abbreviations_do_not_end_a_sentence():
    assert sentences("Ask Dr. Lee in the U.S. Office. Then rest.") == ["Ask Dr. Lee in the U.S. Office.", "Then rest."]


def test_a_no_break_space_does_not_hide_a_heading():
    assert read("##\xa0Leave\nRest.") == [("Leave", "Rest.")]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('See [the form]({% page "/forms/leave/" %}).', "See the form."),
        ("See [the form]({{ site.baseurl }}/forms).", "See the form."),
        ('Ask in {% channel "people-team" %}.', "Ask in people-team."),
        ("{% note %} Apply early. {% endnote %}", "Apply early."),
        ("Dear {{name}}, you get 5% {or more}.", "Dear {{name}}, you get 5% {or more}."),
    ],
)
def test_a_site_generators_tags_leave_only_their_words(source, text):
    assert [block.text for block in read_markdown(Document("a.md", source.encode())).blocks] == [text]


def test_a_rule_is_whole_in_some_passage_though_its_language_marks_no_sentence_ends():
    rules = [f"พนักงานระดับ {grade} มีสิทธิลาพักร้อนได้ปีละ {grade + 100} วัน" for grade in range(80)]
    passages = split_passages("a.md", read_markdown(Document("a.md", " ".join(rules).encode())).blocks)
    assert all(len(passage.text) <= PASSAGE_CHARS for passage in passages)
    assert all(any(rule in passage.text for passage in passages) for rule in rules)


def test_thai_clauses_on_both_sides_of_a_guessed_sentence_end_share_a_passage():
    clauses = [f"พนักงานระดับ {grade} มีสิทธิลาพักร้อนตามระเบียบของบริษัท" for grade in range(40)]
    passages = split_passages("a.md", read_markdown(Document("a.md", " ".join(clauses).encode())).blocks)
    assert len(passages) > 1
    assert all(any(f"{clauses[i]} {clauses[i + 1]}" in passage.text for passage in passages) for i in range(39))


def test_a_heading_with_nothing_under_it_is_text_but_a_parent_is_not():
    assert read("# Pay\n## Bonus: 2 months\n## Dates\n### Salary\nMonthly.\n# No advances") == [
        ("Pay > Bonus: 2 months", "Bonus: 2 months"),
        ("Pay > Dates > Salary", "Monthly."),
        ("No advances", "No advances"),
    ]


def test_a_headings_link_is_in_the_text_and_not_in_the_path():
    assert read("# [Form](https://a.example)\nSign it.") == [("Form", "Form (https://a.example)\nSign it.")]


def test_addresses_do_not_move_the_cuts():
    linked = read(" ".join(f"Rule {n} has [a form.](https://a.example/{'x' * 200})" for n in range(80)))
    plain = read(" ".join(f"Rule {n} has a form." for n in range(80)))
    assert [without_addresses(text) for _, text in linked] == [text for _, text in plain]


def test_a_cut_never_falls_in_an_address():
    address = f"https://a.example/{'x' * 700}"
    texts = [text for _, text in read(f"word [form]({address}) " * 200)]
    assert len(texts) > 1
    assert {word for text in texts for word in text.split()} == {"word", "form", f"({address})"}
