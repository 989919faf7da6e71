"""What search, a question's words and each set of local models tell of whether a passage holds the answer."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent.answering.finder.key_words import KeyWord, share, stems_of
from agent.answering.finder.question import Question
from agent.answering.finder.weights import SURE, Features, weights_for
from agent.language.sentences import split
from agent.language.wording import title
from agent.prompts.reader import DOES_IT_ANSWER
from rag.documents import Passage, without_addresses
from rag.language import EUROPEAN, language_of
from rag.tokens import terms

if TYPE_CHECKING:
    from rag.models.runtime import Embedder, Reader, Reranker
    from rag.search import Hit

CANDIDATES = 4  # of each search's results
NEAR = 0.25  # cosine; 98 in 100 of the passages that answer reach it
SECOND_OPINIONS = 2  # passages; each takes four times as long as a first reading
WORTH_A_SECOND_OPINION = 0.05  # the first reading's probability


class WordFeatures:
    """For no models. The others add to it."""

    name = "words"  # of its weights
    reads_conversation = False

    def __init__(self, passages: int) -> None:
        self._passages = passages

    def quick(self, question: Question, hits: "Sequence[Hit]") -> list[Features]:
        """Return, for the first few results of one search, all that needs no model to read them."""
        return [
            {
                "small_handbook": self._passages**-0.5,
                **self._measured(question, hits, place),
                **(self._following(question, hit.passage) if question.topic else {}),
            }
            for place, hit in enumerate(hits[:CANDIDATES])
        ]

    def read(self, question: Question, passages: Sequence[Passage], quick: Sequence[Features]) -> dict[int, Features]:
        """Return all the features of the passages that may be the answer, by their place."""
        return dict(enumerate(quick))

    def defers_to_words(self, question: Question, passage: Passage) -> bool:
        """Whether words alone may still find the answer where these features did not."""
        return False

    def is_near(self, question: Question, hit: "Hit") -> bool:
        """Whether the passage is worth offering."""
        return question.is_about(f"{hit.passage.heading} {hit.passage.text}")

    def sentence_scores(self, question: Question, heading: str, text: str) -> list[float]:
        """Score each sentence. The title's words are true of all of them, so they cannot tell one from another."""
        named = stems_of(title(heading))
        keys = [key for key in question.all_keys if not key.found(named)]
        return [share(keys, stems_of(each.text)) for each in split(text)]

    def _measured(self, question: Question, hits: "Sequence[Hit]", place: int) -> Features:
        passage = hits[place].passage
        return {**_of_standing(passage, place), **_of_words(question, passage), **_of_word_places(question, passage)}

    def _following(self, question: Question, passage: Passage) -> Features:
        """A follow-up's passage must be on the earlier topic, and hold what is newly asked."""
        stems = stems_of(f"{passage.heading}\n{passage.text}")
        off_question = 1 - share(question.keys, stems) if question.telling else 0.0
        return {
            "off_topic": 1 - share(question.topic, stems),
            "off_question": off_question,
            "off_fragment": off_question * question.is_fragment,
            "leans_back": float(question.leans_back),
            "own_length": math.log(1 + _size(question.telling)),
        }


class MultilingualFeatures(WordFeatures):
    """Where the question or the passages are not in English."""

    name = "multilingual"

    def __init__(self, passages: int, embedder: "Embedder") -> None:
        super().__init__(passages)
        self._embedder = embedder

    def defers_to_words(self, question: Question, passage: Passage) -> bool:
        return language_of(question.text) == language_of(passage.text) and _words_can_match(question, passage.text)

    def is_near(self, question: Question, hit: "Hit") -> bool:
        return (
            super().is_near(question, hit)
            if _words_can_match(question, hit.passage.text)
            else (hit.cosine or 0) >= NEAR
        )

    def sentence_scores(self, question: Question, heading: str, text: str) -> list[float]:
        by_words = super().sentence_scores(question, heading, text)
        return (
            by_words
            if _words_can_match(question, text) and any(by_words)
            else self._cosines(question.whole, heading, text)
        )

    def _measured(self, question: Question, hits: "Sequence[Hit]", place: int) -> Features:
        passage = hits[place].passage
        by_words = _words_can_match(question, passage.text)
        words = _of_words(question, passage) | _of_word_places(question, passage)
        closest = [self._closest(question.whole, hit.passage) for hit in hits[:CANDIDATES]]
        return {
            **_of_meaning(hits, place),
            **{name: by_words * value for name, value in words.items()},
            "by_words": float(by_words),
            "best_sentence": closest[place],
            "best_sentence_gap": closest[place] - max(closest),
        }

    def _following(self, question: Question, passage: Passage) -> Features:
        features = super()._following(question, passage)
        if _words_can_match(question, passage.text):
            return features
        topic, asked = (self._closest(each, passage) for each in (question.topic_text, question.text))
        return features | {"off_topic": 1 - topic, "off_question": 1 - asked, "off_fragment": 0.0}

    def _closest(self, query: str, passage: Passage) -> float:
        return max(self._cosines(query, passage.heading, passage.text))

    def _cosines(self, query: str, heading: str, text: str) -> list[float]:
        vectors = self._embedder.queries(sentences_to_score(heading, text))
        return (vectors * self._embedder.queries([query])[0]).sum(axis=1).tolist()


class JudgedFeatures(WordFeatures):
    """For English. Models that were trained on HR's questions read the conversation and the passage together."""

    name = "english"
    reads_conversation = True

    def __init__(self, judge: "Reranker", large_judge: "Reader | None", reranker: "Reranker") -> None:
        self._judge, self._large_judge, self._reranker = judge, large_judge, reranker

    def quick(self, question: Question, hits: "Sequence[Hit]") -> list[Features]:
        return [
            {"gap": hit.score - hits[0].score, "relevance": hit.relevance or 0.0, **_of_standing(hit.passage, place)}
            for place, hit in enumerate(hits[:CANDIDATES])
        ]

    def read(self, question: Question, passages: Sequence[Passage], quick: Sequence[Features]) -> dict[int, Features]:
        """The judge reads until it is sure of one. If it never is, the larger one reads the likeliest again."""
        probability, asked = weights_for(self.name).probability, question.conversation
        read: dict[int, Features] = {}
        for i, passage in enumerate(passages):
            read[i] = quick[i] | {"judged": float(self._judge.scores(asked, [passage.with_heading])[0])}
            if probability(read[i]) >= SURE:
                return read
        if not self._large_judge:
            return read
        doubtful = sorted(read, key=lambda i: -probability(read[i]))[:SECOND_OPINIONS]
        for i in [i for i in doubtful if probability(read[i]) >= WORTH_A_SECOND_OPINION]:
            prompt = DOES_IT_ANSWER.format(question=asked, text=passages[i].with_heading)
            yes, no = self._large_judge.first_token([prompt], ["yes", "no"])[0]
            read[i] |= {"judged_again": math.log(max(yes, 1e-9) / max(no, 1e-9))}
            if probability(read[i]) >= SURE:
                break
        return read

    def defers_to_words(self, question: Question, passage: Passage) -> bool:
        """The judges look for a detail, and "Tell me about sick leave" asks for none."""
        named = stems_of(title(passage.heading))
        return bool(question.telling) and not question.topic and all(key.found(named) for key in question.telling)

    def is_near(self, question: Question, hit: "Hit") -> bool:
        return (hit.cosine or 0) >= NEAR

    def sentence_scores(self, question: Question, heading: str, text: str) -> list[float]:
        return self._reranker.scores(question.conversation, sentences_to_score(heading, text)).tolist()


def _of_standing(passage: Passage, place: int) -> Features:
    return {"place": math.log(1 + place), "passage_length": math.log(1 + len(set(terms(passage.text))))}


def _of_meaning(hits: "Sequence[Hit]", place: int) -> Features:
    """Only a search by meaning scores on a scale that holds from one handbook to the next."""
    scores = [hit.score for hit in hits[: CANDIDATES + 1]]
    return {"gap": scores[place] - scores[0], "lead": scores[0] - scores[-1], "cosine": hits[place].cosine or 0.0}


def _of_words(question: Question, passage: Passage) -> Features:
    keys, stems = question.all_keys, stems_of(f"{passage.heading}\n{passage.text}")
    missing = [key for key in keys if not key.found(stems)]
    qualified = {key.qualifies for key in keys if key.found(stems)}
    return {
        "words": share(keys, stems),
        "other_kind": float(any(key.qualifies in stems for key in missing)),  # "pet insurance", of health insurance
        "other_thing": float(not qualified.isdisjoint(each.stem for each in missing)),
        "one_word_lacking": max((key.weight for key in missing), default=0) / max(_size(keys), 1),
        "question_length": math.log(1 + _size(keys)),
    }


def _of_word_places(question: Question, passage: Passage) -> Features:
    keys, named = question.all_keys, stems_of(title(passage.heading))
    return {
        "in_one_sentence": max(share(keys, named | stems_of(each.text)) for each in split(passage.text)),
        "title_named": sum(any(key.found({stem}) for key in keys) for stem in named) / max(len(named), 1),
        "unknown_words": share(keys, {key.stem for key in keys if key.unknown}),
    }


def _size(keys: Sequence[KeyWord]) -> float:
    return sum(key.weight for key in keys)


def _words_can_match(question: Question, text: str) -> bool:
    """The glossary joins Thai to English. European key words cannot be told from their "the" and "how many"."""
    languages = {language_of(question.text), language_of(text)}
    return languages == {"en", "th"} or (len(languages) == 1 and languages.isdisjoint(EUROPEAN))


def sentences_to_score(heading: str, text: str) -> tuple[str, ...]:
    return tuple(f"{title(heading)}: {without_addresses(each.text)}" for each in split(text))
