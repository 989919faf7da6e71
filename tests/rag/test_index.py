import pytest

from rag.documents import Passage
from rag.search import Index

OVERTIME = Passage("a.md", "Hours", "Overtime needs Approval.")
LEAVE = Passage("a.md", "Leave", "You get 15 days.")


@pytest.mark.parametrize("passages", [[OVERTIME], [LEAVE, OVERTIME]])
def test_a_tiny_handbook_still_gives_a_hit(passages):
    [hit] = Index(passages).search("overtime")
    assert hit.passage == OVERTIME
    assert hit.score == pytest.approx(sum(hit.signals.values()))
    assert hit.score > 0


def test_words_match_by_stem_and_are_given_as_the_passage_spells_them():
    assert Index([LEAVE, OVERTIME]).search("who approves overtime?")[0].words == ["Overtime", "Approval"]


@pytest.mark.parametrize("passages", [[], [Passage("a.md", "", "the")], [LEAVE]])
@pytest.mark.parametrize("query", ["", "you", "giraffe"])
def test_no_shared_word_gives_no_hit(passages, query):
    assert Index(passages).search(query) == []
