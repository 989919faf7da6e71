from types import SimpleNamespace

import numpy as np
import pytest

from agent.answering.finder.question import readings
from agent.answering.finder.scorer import JudgedFeatures
from rag.documents import Passage
from rag.models.catalogue import JUDGE, LARGE_JUDGE, LARGE_READER, READER, RERANKER, SEARCH
from rag.search import Index
from tests.support.models import real_models
from tests.support.quoting import ask, quoting

YES, LIKELY, DOUBTFUL, NO = 8, 0.3, -0.7, -12  # log odds


@pytest.mark.parametrize(
    ("first", "second", "read", "read_again"),
    [
        ([YES, YES, YES], [], [0], []),
        ([NO, YES, YES], [], [0, 1], []),
        ([NO, NO, NO], [], [0, 1, 2], []),
        ([DOUBTFUL, NO, LIKELY], [YES, YES, YES], [0, 1, 2], [2]),
        ([DOUBTFUL, LIKELY, LIKELY], [NO, NO, NO], [0, 1, 2], [1, 2]),
    ],
)
def test_a_judge_reads_only_while_there_is_doubt(first, second, read, read_again):
    passages = [Passage("a.md", "Rule", str(place)) for place in range(3)]
    judge = SimpleNamespace(scores=lambda asked, texts: [first[int(texts[0][-1])]])
    large = SimpleNamespace(first_token=lambda prompts, words: [[np.exp(second[int(prompts[0][-1])]), 1]])
    [question] = readings("Is it paid?", [], Index(passages))
    found = JudgedFeatures(judge, large, None).read(
        question, passages, [{"gap": 0, "relevance": 0, "place": 0, "passage_length": 3}] * 3
    )
    assert (list(found), [place for place in found if "judged_again" in found[place]]) == (read, read_again)


def test_the_judges_read_the_last_turns_and_the_end_of_a_long_question():
    index = Index([Passage("a.md", "Leave", "Leave is paid.")])
    following, alone = readings("And sick leave?", ["Parking?", "Holidays?", "Is it paid?"], index)
    assert (following.conversation, alone.conversation) == ("Holidays? || Is it paid? || And sick leave?", alone.text)
    [long] = readings("So then. " * 500 + "Is leave paid?", [], index)
    assert len(long.conversation) == 600 and long.conversation.endswith("Is leave paid?")


@pytest.mark.parametrize("needed", [(JUDGE,), (JUDGE, LARGE_JUDGE)], ids=["small", "large"])
def test_a_clause_is_found_in_other_words_and_with_no_reader(needed, monkeypatch):
    models = real_models(*needed)
    asked_for, task = [], models.task
    monkeypatch.setattr(models, "task", lambda model: asked_for.append(model) or task(model))
    monkeypatch.setattr("agent.handbook.corpus.Corpus.status", lambda self: SimpleNamespace(ready=True, message=""))
    assert "120 days" in ask(quoting(models=models), "I'm expecting in May, how long can I stay home?").answer
    assert JUDGE in asked_for and not {READER, LARGE_READER} & set(asked_for)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return quoting(models=real_models(SEARCH, RERANKER, JUDGE), home=tmp_path_factory.mktemp("home"))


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
