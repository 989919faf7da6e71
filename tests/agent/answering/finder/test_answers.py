import re

import pytest

from agent.answering.finder.key_words import in_english
from agent.answering.finder.question import parts
from agent.answering.finder.reasoner import arithmetic
from agent.language.groups import other_leave
from rag.language import language_of
from rag.models.catalogue import JUDGE, MULTILINGUAL, RERANKER, SEARCH
from tests.support.models import real_models
from tests.support.quoting import ask, quoting

TWO_PARTS = "How long is maternity leave, and how much is the training budget?"


@pytest.fixture(scope="module", params=["words", "models"])
def models(request):
    return real_models(SEARCH, RERANKER, JUDGE, MULTILINGUAL) if request.param == "models" else None


@pytest.fixture(scope="module")
def sample(models, tmp_path_factory):
    return quoting(models=models, home=tmp_path_factory.mktemp("home"))


@pytest.fixture
def written(tmp_path, models):
    def write(text):
        (tmp_path / "docs").mkdir()
        (tmp_path / "docs" / "policy.md").write_text(text, encoding="utf-8")
        return quoting(tmp_path / "docs", models)

    return write


def actions(run):
    return [step.action for step in run.steps]


@pytest.mark.parametrize("question", ["Do we offer pet insurance?", "มีประกันสัตว์เลี้ยงไหม"])
def test_a_neighbouring_topic_is_not_an_answer(written, question):
    handbook = written("# Health insurance\nWe offer health insurance to every employee.")
    assert ask(handbook, question).outcome == "not_covered"


@pytest.mark.parametrize(
    "question", ["How long is paternity leave?", "Do employees get share options?", "Is there a gym?"]
)
def test_a_passage_that_only_resembles_the_question_is_declined(sample, question):
    assert ask(sample, question).outcome == "not_covered"


def test_a_weak_search_by_words_is_followed_by_a_reworded_one():
    run = ask(quoting(), "Does the company pay for a gym?")
    assert actions(run) == ["search_context", "search_context", "not_covered"]
    assert "other words" in run.steps[1].thought[:80]


def test_the_exception_comes_with_the_rule_and_the_rest_of_a_long_section_stays_behind(written):
    rule = "Taxi fares are refunded up to $40. Unless a manager agreed first, night rides are not."
    others = [f"Hotels in zone {n} are booked by the office, which needs a week's notice to do so." for n in range(10)]
    run = ask(written("\n\n".join(["# Travel", rule, *others])), "Up to how much are taxi fares refunded?")
    assert rule in run.answer and len(run.answer) <= 600
    assert all(each in run.cited_sources[0].text for each in others)


def test_a_list_item_keeps_its_lead_in_and_a_row_its_labels(sample):
    assert "With your supervisor's agreement" in ask(sample, "What time does the early schedule start?").answer
    row = ask(sample, "How much is the phone allowance?").answer
    assert "Allowance: Phone; Amount: 500 baht a month; Who gets it:" in row


def test_two_questions_get_a_query_and_a_quote_each(sample):
    run = ask(sample, TWO_PARTS)
    assert actions(run) == ["search_context", "final_answer", "check_claims"]
    assert len(run.steps[0].input.splitlines()) == 2
    assert re.search(r"120 days.*\[\d+\]\n\n.*20,000 baht.*\[\d+\]", run.answer, re.S)


def test_a_part_that_is_missing_is_named(sample):
    assert "could not find this part" in ask(sample, "How long is maternity leave, and is there a gym?").answer


def test_a_bare_topic_gets_its_section(sample):
    run = ask(sample, "Employee benefits")
    assert run.outcome == "answered"
    assert all(name in run.answer for name in ("Health insurance", "Provident fund", "Training budget"))


def test_each_office_s_rule_has_its_label_unless_one_is_named(written):
    handbook = written(
        "# Annual leave\n## Bangkok office\nYou get 12 days of annual leave.\n"
        "## Singapore office\nYou get 18 days of annual leave."
    )
    both = ask(handbook, "How many days of annual leave do I get?").answer
    assert "Bangkok office: You get 12 days" in both
    assert "Singapore office: You get 18 days" in both
    one = ask(handbook, "How many days of annual leave do I get in Singapore?").answer
    assert "18 days" in one
    assert "12 days" not in one


def test_tenure_and_contract_variants_come_with_the_rule(sample):
    answer = ask(sample, "How many days of annual leave do I get?").answer
    assert all(label in answer for label in ("Full-time", "After 5 years", "Part-time"))


@pytest.mark.parametrize(("question", "fact"), [("ลาคลอดได้กี่วัน", "120 days"), ("มีที่จอดรถไหม", "ไม่พบ")])
def test_a_thai_question_gets_thai_thoughts(sample, question, fact):
    run = ask(sample, question)
    assert fact in run.answer
    assert all(language_of(re.sub("“.*?”", "", step.thought)) == "th" for step in run.steps if step.kind != "check")


def test_a_thai_handbook_answers_in_thai_and_declines_another_kind_of_leave(written):
    handbook = written("# การลาป่วย\nพนักงานมีสิทธิลาป่วยได้ปีละ 30 วัน")
    assert "30 วัน" in ask(handbook, "ลาป่วยได้กี่วัน").answer
    assert ask(handbook, "ลาคลอดได้กี่วัน").outcome == "not_covered"


def test_a_chinese_question_is_answered_from_an_english_handbook():
    assert "2 days a week" in ask(quoting(models=real_models(MULTILINGUAL)), "每周可以在家工作几天？").answer


@pytest.mark.parametrize(
    ("question", "outcome", "words"),
    [
        ("123 * 456", "answered", "56088"),
        ("What is 15% of 4,000?", "answered", "600"),
        ("12 คูณ 3 เท่ากับเท่าไหร่", "answered", "36"),
        ("1 / 0", "not_covered", "could not work this out"),
    ],
)
def test_plain_arithmetic_goes_to_the_calculator(question, outcome, words):
    run = ask(quoting(), question)
    assert (actions(run)[0], run.outcome) == ("calculate", outcome)
    assert words in run.answer


@pytest.mark.parametrize("question", ["Is 9-5 normal?", "360", "When and how do I apply?", "Pay and benefits"])
def test_what_is_neither_a_sum_nor_two_questions(question):
    assert (arithmetic(question), parts(question)) == ("", [question])


def test_the_glossary_takes_whole_words_only():
    assert in_english("เวลา") == "เวลา"
    assert in_english("ลากิจได้กี่วัน") == "personal leave how many days"


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("How much vacation do I get?", "15 days of paid annual"),
        ("Tell me about vacation", "15 days of paid annual"),
        ("What does the handbook say about annual leave?", "15 days of paid annual"),
        ("Can I WFH?", "2 days a week"),
        ("Is my wife covered?", "80%"),
        ("how many sik days", "30 days"),
    ],
)
def test_a_word_that_the_handbook_lacks_gives_way_to_the_handbook_s_own(sample, question, fact):
    assert fact in ask(sample, question).answer


def test_a_word_that_the_handbook_uses_is_kept(written):
    handbook = written("# Vacation\nYou get 20 days of vacation.\n# Annual leave party\nIt lasts 2 days.")
    assert ask(handbook, "How much vacation do I get?").steps[0].input == "How much vacation do I get?"


def test_a_story_is_shown_the_section_that_search_puts_well_ahead():
    sample = quoting(models=real_models(SEARCH, RERANKER, JUDGE))
    run = ask(sample, "I woke up with a fever. What should I do?")
    assert "tell your supervisor" in next(each for each in run.sources if each.cited or each.suggested).text
    assert ask(sample, "I cycle in every day. Will the company help me buy a bike?").outcome == "not_covered"


@pytest.mark.parametrize(
    ("section", "is_other"),
    [("Maternity leave", True), ("Parental leave", False), ("Maternity and paternity", False), ("Time off", False)],
)
def test_which_sections_are_on_another_kind_of_leave(section, is_other):
    assert other_leave("How long is paternity leave?", section) == is_other


@pytest.mark.parametrize(
    ("question", "rule"),
    [
        ("I have 8 years of service. How many days of annual leave do I get?", "1 more day each year"),
        ("What does the company contribute to the provident fund on a salary of 40,000?", "5% of your salary"),
        ("I have not finished probation. Can I join the provident fund?", "once you have passed probation"),
    ],
)
def test_the_rule_is_given_with_no_verdict_and_no_sum(sample, question, rule):
    run = ask(sample, question)
    (source,) = run.cited_sources
    assert rule in run.answer and "calculate" not in actions(run)
    assert {part.kind for part in run.parts} == {"quote"} and all(each in source.text for each in source.marked)


def test_the_source_is_the_whole_section_and_the_answer_its_marked_sentences(sample):
    run = ask(sample, "How much is the phone allowance?")
    (source,) = run.cited_sources
    assert all(name in source.text for name in ("Attendance", "Travel", "Phone", "Internet", "half of each"))
    assert source.marked and all(each in run.answer for each in source.marked) and not source.is_excerpt


@pytest.mark.parametrize("count", [6, 24])
def test_a_list_is_given_whole_or_said_to_go_on(written, count):
    items = [f"- Founders' day number {n}, on which every site stays shut" for n in range(1, count + 1)]
    text = "# Public holidays\nWe observe these public holidays:\n\n" + "\n".join(items) + "\n# Pay\nPay is monthly."
    run = ask(written(text), "Which public holidays do we observe?")
    assert all(item[2:] in run.cited_sources[0].text for item in items)
    assert all(item[2:] in run.answer for item in items) != ("part of a longer list" in run.answer)
    assert ("part of a longer list" in run.answer) == (count > 6)


def test_an_answer_never_ends_on_a_lead_in(written):
    filler = "\n\n".join(f"Desk {number} has a lamp and a chair of its own, by a window." for number in range(12))
    text = f"# Referral bonus\n\nThe referral bonus is £900.\n\nA referral means:\n\nA name that you gave.\n\n{filler}"
    assert "A referral means:\nA name that you gave." in ask(written(text), "How much is the referral bonus?").answer
