import pytest

from agent.answering.finder.chance import HOPEFUL_READING, Regression, Weights, chances, weights_for
from rag.models.catalogue import ENGLISH, LARGE, READER, RERANKER
from tests.support.models import real_models
from tests.support.quoting import ask, quoting

WEIGHTS = Weights(
    passage=Regression(bias=0, of={"gap": 1, "answerable": 1}), following=Regression(bias=0, of={}), enough=0.4
)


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

    assert list(chances([{"gap": gap} for gap in gaps], reader, WEIGHTS)) == asked == read


@pytest.mark.parametrize("models", ["small", "large"])
def test_a_hopeful_reading_raises_the_chance_as_lazy_reading_assumes(models):
    assert all(weights_for(models).passage.of[name] > 0 for name in HOPEFUL_READING)
    assert weights_for(models).following.of["odds"] > 0


@pytest.fixture(scope="module", params=[(), LARGE], ids=["small", "large"])
def sample(request, tmp_path_factory):
    return quoting(models=real_models(ENGLISH, RERANKER, READER, *request.param), home=tmp_path_factory.mktemp("home"))


def test_a_sure_answer_suggests_nothing(sample):
    run = ask(sample, "How long is maternity leave?")
    assert "120 days" in run.answer
    assert not any(source.suggested for source in run.sources)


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


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("Can I bring a guest to the canteen?", "Yes. You may bring"),
        ("Can I bring my dog to the office?", "No. Dogs"),
        ("When does the canteen open?", "The canteen opens"),
    ],
)
def test_the_large_reader_leads_with_yes_or_no_only_where_that_is_asked(tmp_path, question, opening):
    rules = {
        "Guests": "You may bring a guest to the canteen.",
        "Pets": "Dogs are not allowed in the office.",
        "Opening hours": "The canteen opens at 11:30.",
    }
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "site.md").write_text("\n\n".join(f"# {name}\n\n{rule}" for name, rule in rules.items()))
    desk = quoting(tmp_path / "docs", real_models(ENGLISH, RERANKER, READER, *LARGE))
    assert ask(desk, question).answer.replace("\n\n", " ").startswith(opening)
