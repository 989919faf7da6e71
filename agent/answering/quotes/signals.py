"""What search and a question's words tell of whether a passage holds the answer. This much needs no model."""

import math
from collections.abc import Sequence

from agent.answering.quotes.key_words import KeyWord, share, stems_of
from agent.answering.quotes.question import Question
from agent.language.sentences import split
from agent.language.wording import title
from agent.records import Source
from agent.tools.base import Finding
from rag.tokens import terms

Signals = dict[str, float]

CANDIDATES = 4  # of each search's results


def of_standing(source: Source, place: int) -> Signals:
    return {"place": math.log(1 + place), "passage_length": math.log(1 + len(set(terms(source.text))))}


def of_meaning(found: Sequence[Finding], place: int) -> Signals:
    """Only a search by meaning scores on a scale that holds from one handbook to the next."""
    scores = [each.match.score for each in found[: CANDIDATES + 1]]
    return {
        "gap": scores[place] - scores[0],
        "lead": scores[0] - scores[-1],
        "cosine": found[place].match.cosine or 0.0,
    }


def of_words(question: Question, source: Source) -> Signals:
    keys, stems = question.all_keys, stems_of(f"{source.heading}\n{source.text}")
    missing = [key for key in keys if not key.found(stems)]
    return {
        "words": share(keys, stems),
        "other_kind": float(any(key.qualifies in stems for key in missing)),  # "pet insurance", of health insurance
        "other_thing": float(any(key.found(stems) and key.qualifies == each.stem for key in keys for each in missing)),
        "one_word_lacking": max((key.weight for key in missing), default=0) / max(_size(keys), 1),
        "question_length": math.log(1 + _size(keys)),
    }


def of_word_places(question: Question, source: Source) -> Signals:
    """Where the words stand. It tells nothing more once a model has read the passage."""
    keys, named = question.all_keys, stems_of(title(source.heading))
    return {
        "in_one_sentence": max(share(keys, named | stems_of(each.text)) for each in split(source.text)),
        "title_named": sum(any(key.found({stem}) for key in keys) for stem in named) / max(len(named), 1),
        "unknown_words": share(keys, {key.stem for key in keys if key.unknown}),
    }


def of_conversation(question: Question, source: Source) -> Signals:
    """A follow-up's passage must be on the earlier topic, and hold what is newly asked."""
    stems = stems_of(f"{source.heading}\n{source.text}")
    off_question = 1 - share(question.keys, stems) if question.telling else 0.0
    return {
        "off_topic": 1 - share(question.topic, stems),
        "off_question": off_question,
        "off_fragment": off_question * question.is_fragment,
        "leans_back": float(question.leans_back),
        "own_length": math.log(1 + _size(question.telling)),
    }


def _size(keys: Sequence[KeyWord]) -> float:
    return sum(key.weight for key in keys)
