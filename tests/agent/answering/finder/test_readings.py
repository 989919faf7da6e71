import pytest

from agent.answering.finder.question import parts
from agent.desk import open_session
from agent.records import new_id
from agent.request import Request
from agent.viewer import LOCAL_USER
from rag.models.catalogue import JUDGE, MULTILINGUAL, RERANKER, SEARCH
from tests.support.models import real_models
from tests.support.quoting import ask, quoting


@pytest.fixture(scope="module", params=["words", "models"])
def sample(request, tmp_path_factory):
    models = real_models(SEARCH, RERANKER, JUDGE) if request.param == "models" else None
    return quoting(models=models, home=tmp_path_factory.mktemp("home"))


def talk(desk, *messages):
    """The run of the last message."""
    session, conversation = open_session(desk, LOCAL_USER, desk.settings), new_id()
    return [session.ask(Request(message, conversation)) for message in messages][-1]


def searches(run):
    return [step.input for step in run.steps if step.action == "search_context"]


@pytest.mark.parametrize(
    ("messages", "fact"),
    [
        (["Is there job rotation?", "How long does it last?"], "3 to 6 months"),
        (["Is there a training budget?", "How much?"], "20,000 baht"),
        (["Is overtime paid?", "What is the rate?"], "1.5 times"),
        (["Can I work from home?", "When is lunch?"], "12:00–13:00"),
    ],
)
def test_a_message_gets_the_better_of_its_two_readings(sample, messages, fact):
    assert fact in talk(sample, *messages).answer


def test_the_topic_lasts_through_a_follow_up_that_does_not_name_it():
    desk = quoting(models=real_models(SEARCH, RERANKER, JUDGE))
    messages = ["How long is maternity leave?", "How much notice must I give?", "How many days?"]
    assert "at least 30 days" in talk(desk, *messages[:2]).answer
    assert "120 days" in talk(desk, *messages).answer


def test_a_new_topic_that_is_sure_takes_one_search(sample):
    assert searches(talk(sample, "Is there a bonus?", "How long is maternity leave?")) == [
        "How long is maternity leave?"
    ]


def test_a_new_topic_that_is_absent_does_not_get_the_earlier_one(sample):
    assert talk(sample, "How long is maternity leave?", "Is there a canteen?").outcome == "not_covered"


def test_the_words_of_an_account_of_harm_never_reach_a_later_search():
    run = talk(quoting(), "My manager Quill keeps touching me", "Is there a canteen on site?")
    assert len(searches(run)) == 2 and not any("Quill" in step.input for step in run.steps)


@pytest.mark.parametrize("question", ["How do I apply for leave?", "What are the working hours?"])
def test_a_question_that_one_section_answers_is_answered(sample, question):
    assert ask(sample, question).outcome == "answered"


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("phone allowance amount and who gets it", 2),
        ("how long is lunch and whats the overtime rate", 2),
        ("ค่าเดินทางและค่าโทรศัพท์จ่ายเมื่อไหร่", 1),
        ("I started in May and when do I get a review?", 1),
    ],
)
def test_a_bare_topic_is_a_question_and_an_account_is_not(question, count):
    assert len(parts(question)) == count


def test_the_askers_office_does_not_make_its_other_rules_look_like_answers(tmp_path):
    (tmp_path / "docs").mkdir()
    for office, rule in {"Leeds": "# Lunch\nLunch is at noon.", "York": "# Parking\nParking is free."}.items():
        (tmp_path / "docs" / f"{office}.md").write_text(f"---\napplies_to: {office}\n---\n{rule}")
    run = ask(quoting(tmp_path / "docs"), "I work in Leeds. Is parking free?")
    assert run.outcome == "not_covered" and "Leeds" not in run.steps[0].input
    assert ask(quoting(tmp_path / "docs"), "I work in Leeds. I am in Leeds.").steps[0].status == "done"


@pytest.mark.parametrize("question", ["Quantos dias de férias tenho por ano?", "Wie viele Urlaubstage habe ich?"])
def test_a_foreign_word_finds_the_handbooks_name_for_it(question):
    assert "15 days of paid annual" in ask(quoting(models=real_models(MULTILINGUAL)), question).answer


def test_a_new_subject_is_not_offered_the_earlier_topics_passages(sample):
    run = talk(sample, "How long is maternity leave?", "and do we get chilled smoothies")
    assert run.outcome == "not_covered" and not any(each.suggested and "Leave" in each.heading for each in run.sources)


def test_a_request_for_a_briefing_with_no_topic_is_pointed_to_reports():
    assert "as a report" in ask(quoting(), "Write a briefing for a new hire").answer


def test_a_broad_new_topic_does_not_get_the_earlier_answer_again(sample):
    run = talk(sample, "How many days of annual leave can I carry over?", "What allowances are there?")
    assert [source.heading for source in run.cited_sources] == ["Employee benefits > Allowances"]
