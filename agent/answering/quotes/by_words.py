"""Judge a source, and pick its sentences, by the question's key words. It needs no model."""

from collections.abc import Sequence

from agent.answering.quotes import shape
from agent.answering.quotes.assessment import Assessment
from agent.answering.quotes.key_words import KeyWord, stems_of
from agent.answering.quotes.question import Question
from agent.answering.quotes.sums.asked import asks_own_figure
from agent.language.sentences import Sentence, split
from agent.language.wording import title
from agent.records import Source

ENOUGH = 0.5  # a source must hold more than this share of the key words, by weight
NEARLY_AS_GOOD = 0.85


def best_by_words(question: Question, sources: Sequence[Source]) -> Assessment | None:
    """The source that answers best or, if none answers, the nearest. Search's order settles a tie."""
    assessments = [judge(question, source) for source in sources]
    return max(assessments, key=lambda assessment: (assessment.answers, assessment.score), default=None)


def judge(question: Question, source: Source) -> Assessment:
    keys, topic = question.keys, question.topic
    heading, named = stems_of(source.heading), stems_of(title(source.heading))
    stems = heading | stems_of(source.text)
    subject, topic_subject = question.subject, [key for key in topic if not key.framing] or topic

    # A section titled with the question's word is about it, whatever else the question mentions.
    titled = sum(any(key.found({stem}) for key in subject) for stem in named) / max(len(named), 1)
    on_topic = not topic or _share(topic_subject, stems) > ENOUGH or _share(subject, named) > ENOUGH
    enough = _share(subject or topic_subject, stems) + titled / 5 > ENOUGH
    # Someone who gives their own figures tells more than any rule mentions, so naming its title is enough.
    if titled and named <= {key.stem for key in keys} and asks_own_figure(question.text):
        enough = True

    lines = source.text.split("\n")
    score = max(_held(keys, heading | stems_of(line)) + _right_kind(question, line) / 2 for line in lines)
    score += (_held(keys, stems) + _held(keys, named) + titled) / 2 + (_held(topic, stems) + _held(topic, named)) / 4
    if enough and on_topic and not other_kind(question, source):
        return Assessment(
            source, True, score, "matched", tuple(key.word for key in (*subject, *topic) if key.found(stems))
        )
    missing = tuple(key.word for key in (*subject, *(() if on_topic else topic)) if not key.found(stems))
    return Assessment(source, False, score, "unmatched" if missing else "weak", missing)


def other_kind(question: Question, source: Source) -> tuple[str, ...]:
    """ "Pet insurance" is not answered by health insurance, nor "annual leave" by a section on parental leave."""
    named, stems = stems_of(title(source.heading)), stems_of(source.heading) | stems_of(source.text)
    missing = [key for key in question.keys if not key.found(stems)]
    return tuple(key.word for key in missing if key.qualifies in (stems if key.unknown else named))


def picks(question: Question, source: Source) -> list[int]:
    """The sentences to quote, best first. All of them, when none stands out."""
    found = split(source.text)
    # The heading's words are true of every sentence, so they cannot tell one from another.
    named = stems_of(title(source.heading))
    keys = [key for key in question.keys if not key.found(named)]
    held = [stems_of(sentence.text) for sentence in found]
    scores = [_held(keys, stems) + _held(question.topic, stems - named) / 2 for stems in held]
    if max(scores) < ENOUGH:
        scores = [1.0] * len(found)
    ranked = sorted(range(len(found)), key=lambda i: (-scores[i], not _right_kind(question, found[i].text)))
    best = [i for i in ranked if scores[i] >= NEARLY_AS_GOOD * scores[ranked[0]]]
    return [*best, *_rest_of_paragraph(best[0], found)]


def _rest_of_paragraph(i: int, found: Sequence[Sentence]) -> list[int]:
    """Words alone cannot tell which sentence of a paragraph holds the answer."""
    return sorted((j for j, each in enumerate(found) if each.line == found[i].line), key=lambda j: abs(j - i - 0.1))


def _right_kind(question: Question, text: str) -> bool:
    wanted = shape.wanted(question.text)
    return bool(wanted and wanted.search(text))


def _held(keys: Sequence[KeyWord], stems: set[str]) -> float:
    return sum(key.weight * key.found(stems) for key in keys)


def _share(keys: Sequence[KeyWord], stems: set[str]) -> float:
    return _held(keys, stems) / sum(key.weight for key in keys) if keys else 0.0
