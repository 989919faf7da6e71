"""Gather a passage's signals, and rank its sentences, with each set of local models."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from agent.answering.quotes import shape
from agent.answering.quotes.key_words import share, stems_of
from agent.answering.quotes.question import Question
from agent.answering.quotes.signals import (
    CANDIDATES,
    Signals,
    of_conversation,
    of_meaning,
    of_standing,
    of_word_places,
    of_words,
)
from agent.language.sentences import split
from agent.language.wording import title
from agent.records import Source
from agent.tools.base import Finding
from rag.addresses import without_addresses
from rag.language import EUROPEAN, language_of

if TYPE_CHECKING:
    import numpy as np

    from rag.models.runtime import Embedder, Reader, Reranker

LONGEST_QUESTION = 600  # characters; the reader drops the end of a long prompt, where the question is
SUREST = 6.0  # the reader's log odds count up to this
PROMPT = (
    "{heading}:\n{text}\n\n"
    'Please answer a question about this article. If the question is unanswerable, say "unanswerable". {question}'
)


class WordGauges:
    """For no models. The others add to it."""

    name = "words"  # of its weights
    NEARLY_AS_GOOD = 0.85  # of the best sentence's share of the words

    def __init__(self, passages: int) -> None:
        self._passages = passages

    def quick(self, question: Question, found: Sequence[Finding]) -> list[Signals]:
        """For the first few results of one search: all that does not need the reader."""
        return [
            {
                "small_handbook": self._passages**-0.5,
                **self._measured(question, found, place),
                **(self._following(question, each.source) if question.topic else {}),
            }
            for place, each in enumerate(found[:CANDIDATES])
        ]

    def read(self, question: Question, source: Source) -> Signals:
        return {}

    def defers_to_words(self, question: Question, source: Source) -> bool:
        """Whether words alone may still find the answer where these signals did not."""
        return False

    def is_near(self, question: Question, finding: Finding) -> bool:
        """Whether the passage is worth suggesting."""
        return question.is_about(f"{finding.source.heading} {finding.source.text}")

    def of_sentences(self, question: Question, source: Source) -> list[float]:
        """The heading's words are true of every sentence, so they cannot tell one from another."""
        named = stems_of(title(source.heading))
        keys = [key for key in question.all_keys if not key.found(named)]
        telling = any(not key.framing for key in keys)
        return [telling * share(keys, stems_of(each.text)) for each in split(source.text)]

    def picks(self, question: Question, source: Source, sure: bool) -> list[int]:
        """The sentences to quote, best first. Words alone cannot tell which sentence of a paragraph answers."""
        found, scores = split(source.text), self.of_sentences(question, source)
        ranked = sorted(range(len(found)), key=lambda i: (-scores[i], not shape.FIGURE.search(found[i].text)))
        best = [i for i in ranked if scores[i] >= self.NEARLY_AS_GOOD * scores[ranked[0]]]
        paragraph = [i for i, each in enumerate(found) if each.line == found[best[0]].line]
        return [*best, *sorted(paragraph, key=lambda i: (abs(i - best[0]), -i))]

    def _measured(self, question: Question, found: Sequence[Finding], place: int) -> Signals:
        source = found[place].source
        return {**of_standing(source, place), **of_words(question, source), **of_word_places(question, source)}

    def _following(self, question: Question, source: Source) -> Signals:
        return of_conversation(question, source)


class MultilingualGauges(WordGauges):
    """Where the question or the passages are not in English."""

    name = "multilingual"
    NEAR = 0.25  # cosine

    def __init__(self, passages: int, embedder: "Embedder") -> None:
        super().__init__(passages)
        self._embedder = embedder
        self._vectors: dict[str, np.ndarray] = {}  # each step of a run judges the same passages again

    def defers_to_words(self, question: Question, source: Source) -> bool:
        return language_of(question.text) == language_of(source.text) and _words_can_match(question, source)

    def is_near(self, question: Question, finding: Finding) -> bool:
        if _words_can_match(question, finding.source):
            return super().is_near(question, finding)
        return (finding.match.cosine or 0) >= self.NEAR

    def picks(self, question: Question, source: Source, sure: bool) -> list[int]:
        if _words_can_match(question, source) and any(self.of_sentences(question, source)):
            return super().picks(question, source, sure)
        return _ranked(self._cosines(question.whole, source))

    def _measured(self, question: Question, found: Sequence[Finding], place: int) -> Signals:
        source = found[place].source
        by_words = _words_can_match(question, source)
        words = of_words(question, source) | of_word_places(question, source)
        closest = [max(self._cosines(question.whole, each.source)) for each in found[:CANDIDATES]]
        return {
            **of_meaning(found, place),
            **{name: by_words * value for name, value in words.items()},
            "by_words": float(by_words),
            "best_sentence": closest[place],
            "best_sentence_gap": closest[place] - max(closest),
        }

    def _following(self, question: Question, source: Source) -> Signals:
        signals = of_conversation(question, source)
        if _words_can_match(question, source):
            return signals
        topic, asked = (max(self._cosines(each, source)) for each in (question.topic_text, question.text))
        return signals | {"off_topic": 1 - topic, "off_question": 1 - asked, "off_fragment": 0.0}

    def _cosines(self, text: str, source: Source) -> list[float]:
        texts = [text, *_sentences(source)]
        if new := [each for each in dict.fromkeys(texts) if each not in self._vectors]:
            self._vectors.update(zip(new, self._embedder.queries(new), strict=True))
        return [float((self._vectors[texts[0]] * self._vectors[each]).sum()) for each in texts[1:]]


class ReadingGauges(WordGauges):
    """For English. It remembers what the models said, since each step of a run judges the same passages again."""

    NEAR = 0.25  # cosine; 98% of the passages that answer reach it
    NEARLY_AS_GOOD = 4.0  # on the ranking model's scale of about -11 to 11

    def __init__(self, passages: int, name: str, reader: "Reader", reranker: "Reranker") -> None:
        super().__init__(passages)
        self.name = name
        self.reader = reader
        self._relevance = cache(reranker.scores)
        self._silence = cache(lambda prompt: float(reader.first_token([prompt], ["unanswerable"])[0][0]))

    def read(self, question: Question, source: Source) -> Signals:
        asked = f"{question.whole.rstrip('.')}. What should I do?" if _only_tells(question) else question.whole
        text = without_addresses(source.text)
        silent = self._silence(PROMPT.format(heading=source.heading, text=text, question=asked[-LONGEST_QUESTION:]))
        odds = math.log(max(1 - silent, 1e-9) / max(silent, 1e-9))
        return {"answerable": max(-SUREST, min(SUREST, odds))}

    def defers_to_words(self, question: Question, source: Source) -> bool:
        """One key word gives the small reader too little to go on."""
        return self.name == "small" and not (question.topic or question.subject[1:])

    def is_near(self, question: Question, finding: Finding) -> bool:
        return (finding.match.cosine or 0) >= self.NEAR

    def of_sentences(self, question: Question, source: Source) -> list[float]:
        """Every sentence is on a follow-up's topic, so its own words count twice."""
        wordings = dict.fromkeys([question.whole, question.text])
        scores = [self._relevance(each, _sentences(source)) for each in wordings]
        return [float(sum(each) / len(each)) for each in zip(*scores, strict=True)]

    def picks(self, question: Question, source: Source, sure: bool) -> list[int]:
        """Unless the passage is sure, and a sentence of it plainly answers, all of it that fits is shown."""
        scores = self.of_sentences(question, source)
        sure = sure and max(scores) > 0
        return [i for i in _ranked(scores) if not sure or scores[i] >= max(scores) - self.NEARLY_AS_GOOD]

    def _measured(self, question: Question, found: Sequence[Finding], place: int) -> Signals:
        texts = tuple(f"{each.source.heading}\n{without_addresses(each.source.text)}" for each in found[:CANDIDATES])
        relevance = self._relevance(question.whole, texts)
        return {
            **of_meaning(found, place),
            **of_words(question, found[place].source),
            **of_standing(found[place].source, place),
            "relevance": float(relevance[place]),
            "relevance_gap": float(relevance[place] - max(relevance)),
            "best_sentence": float(max(self._relevance(question.whole, _sentences(found[place].source)))),
        }


def _only_tells(question: Question) -> bool:
    """ "I cut my hand" gives the reader nothing to answer."""
    return not ("?" in question.text or question.topic or shape.asks(question.text) or shape.is_topic(question.text))


def _words_can_match(question: Question, source: Source) -> bool:
    """The glossary joins Thai to English. European key words cannot be told from their "the" and "how many"."""
    languages = {language_of(question.text), language_of(source.text)}
    return languages == {"en", "th"} or (len(languages) == 1 and languages.isdisjoint(EUROPEAN))


def _sentences(source: Source) -> tuple[str, ...]:
    return tuple(f"{title(source.heading)}: {without_addresses(each.text)}" for each in split(source.text))


def _ranked(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=lambda i: -scores[i])
