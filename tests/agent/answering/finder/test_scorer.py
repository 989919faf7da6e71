import pytest

from agent.answering.finder.weights import HOPEFUL_READING, Regression, Weights, probabilities_of, weights_for
from rag.models.catalogue import ENGLISH, READER, RERANKER
from tests.support.models import real_models
from tests.support.quoting import ask, quoting

WEIGHTS = Weights(passage=Regression(bias=0, of={"gap": 1, "answerable": 1}), following=Regression(bias=0, of={}))


@pytest.mark.parametrize(
    ("gaps", "readings", "read"),
    [
        ([0, -1, -2], [3, 4, 4], [0]),  # the first is sure
        ([-1, 0, -2], [3, -6, 4], [1, 0]),  # the most hopeful is read first
        ([0, -9, -3], [-6, 4, -6], [0, 2]),  # the second could not be enough
        ([-9, -9], [4, 4], []),
    ],
)
def test_only_passages_that_could_win_are_read(gaps, readings, read):
    asked = []

    def reader(place):
        asked.append(place)
        return {"answerable": readings[place]}

    assert list(probabilities_of([{"gap": gap} for gap in gaps], reader, WEIGHTS)) == asked == read


@pytest.mark.parametrize("models", ["small", "large"])
def test_a_hopeful_reading_raises_the_chance_as_lazy_reading_assumes(models):
    assert all(weights_for(models).passage.of[name] > 0 for name in HOPEFUL_READING)
    assert weights_for(models).following.of["odds"] > 0


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return quoting(models=real_models(ENGLISH, RERANKER, READER), home=tmp_path_factory.mktemp("home"))


def test_a_sure_answer_shows_at_most_three_sections(sample):
    run = ask(sample, "How long is maternity leave?")
    assert "120 days" in run.answer
    assert len(run.cited_sources) == 1 and sum(source.suggested for source in run.sources) <= 2


def test_an_unsure_one_suggests_passages_and_cites_none(sample):
    run = ask(sample, "Do we offer pet insurance?")
    suggested = [source for source in run.sources if source.suggested]
    assert (run.outcome, run.answer) == ("not_covered", "I couldn't find a clear answer; these may help.")
    assert 1 <= len(suggested) <= 3
    assert any("insurance" in source.text.lower() for source in suggested)
    assert not any(source.cited for source in run.sources)


def test_nothing_is_suggested_when_nothing_is_near(sample):
    run = ask(sample, "Why is the sky blue?")
    assert run.outcome == "not_covered"
    assert run.sources
    assert not any(source.suggested for source in run.sources)


@pytest.mark.parametrize("question", ["How many days of paternity leave do I get?", "Is there a pet allowance?"])
def test_a_neighbouring_rule_is_offered_at_most(sample, question):
    run = ask(sample, question)
    assert (run.outcome, run.cited_sources) == ("not_covered", [])


def test_a_rough_word_does_not_cost_a_question_its_answer(sample):
    run = ask(sample, "When does health insurance kick in?")
    assert "first day" in run.answer and not run.concern
