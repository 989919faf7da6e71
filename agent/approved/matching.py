"""Give a question its approved answer before any reasoner sees it, or offer one that may be its answer.

`fitting/approved_answers.py` fits the weights.
"""

import math
import re
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel
from rapidfuzz import fuzz

from agent.answering.audience import Audience, naming_labels
from agent.answering.finder.question import parts
from agent.answering.finder.scorer import Regression
from agent.answering.reasoner import Situation, note, quote
from agent.approved.grounds import changes_to, in_force, with_own_rule
from agent.events import Acting, Concluded, Event, Observed
from agent.handbook import Handbook
from agent.language.follow_up import earlier_topic, spelt_out
from agent.language.labels import covers
from agent.language.translator import Translator
from agent.language.wording import folded, uncited
from agent.prompts import reader as prompts
from agent.records import MATCH_APPROVED, AnswerPart, Offer, Run, Step, now
from agent.store import ApprovedAnswer
from agent.store.insight_store import InsightStore
from agent.viewer import Viewer
from rag.language import EUROPEAN, is_english, language_of
from rag.models import LocalModels
from rag.models.catalogue import JUDGE, LARGE_ENGLISH, LARGE_READER, RELEVANCE
from rag.progress import OnProgress, Progress
from rag.tokens import terms, words

if TYPE_CHECKING:
    import numpy as np

    from rag.models.runtime import Embedder, Reader, Reranker

FOLDER = Path(__file__).parent / "weights"
SHORTLIST = 10  # by the quick model, for the better one to put in order
CANDIDATES = 2  # each costs a reading
CLEARLY_FURTHER = 0.15  # in closeness, than the first candidate
LONGEST = 500  # characters of a question or an answer; the reader drops the end of a long prompt
READINGS = ("same", "same_back", "answers", "answerable")
SUREST = 6.0  # the reader's log odds count up to this
NEAR_COPY = 0.85  # cosine
LONGEST_VERDICT = 5  # letters of a word that stands alone at the start of an answer
CLOSED_QUESTION = 0.9  # the reader's chance that a yes to a question is a yes to itself, if it can be answered so
AGREES = 0.5
NEGATION = re.compile(r"\b(?:not|no|never|cannot|neither|nor|without)\b|n['’]t\b", re.I)
LATEST, MOST_READ, BATCH = 1000, 12, 100  # past questions

Embeddings = dict[tuple[str, str], "np.ndarray"]  # by the model's name and the text
Wording = tuple[ApprovedAnswer, str]


class MatchWeights(BaseModel, frozen=True):
    """For one set of local models."""

    same: Regression | None = None  # none without models
    near: float  # a wording that is less near is not read
    offered: float  # the probability from which an answer is offered
    given: float  # and from which it is given


@cache
def match_weights(name: str) -> MatchWeights:
    if name == "words":  # a neighbour shares more words than most paraphrases do, so only the very same ones will do
        return MatchWeights(near=0.5, offered=0.45, given=0.95)
    return MatchWeights.model_validate_json((FOLDER / f"{name}.json").read_bytes())


@dataclass(frozen=True)
class Matched:
    answer: ApprovedAnswer
    probability: float  # that it is the same question
    is_sure: bool

    @property
    def result(self) -> Literal["given", "offered"]:
        return "given" if self.is_sure else "offered"


@dataclass(frozen=True)
class PastQuestion:
    run_id: str
    question: str
    result: Literal["given", "offered", "neither"]


@dataclass(frozen=True)
class Approvals:
    """The approved answers as one asker may be given them."""

    answers: Callable[[], Sequence[ApprovedAnswer]]
    matcher: "Matcher"
    handbook: Handbook  # the asker's own, so a clause that is for HR only, or for another office, is not in it
    audience: Audience

    def look_up(self, situation: Situation, run: Run) -> Generator[Event, None, Concluded | None]:
        """Return the approved answer if it is surely this question's. One that may be is put on the run as an offer."""
        started_at, started = now(), time.perf_counter()
        earlier = [each.asked for each in situation.history if not each.is_personal]
        # Without an e-mail's frame, and as it was typed. Each has the subject that a follow-up leaves unsaid.
        question, typed = (spelt_out(q, earlier_topic(q, earlier)) for q in (situation.asked, situation.question))
        if not (match := self._match(question, typed)):
            return None
        answer, say = match.answer, Translator(situation.question, "approved")
        is_given = match.is_sure and self._is_surely_theirs(answer)
        step = Step(kind="approved", thought=say("think"), by="rules", action=MATCH_APPROVED, input=question)
        # It names HR's own question only: another accepted wording may be what a colleague typed.
        step.summary = say("same" if is_given else "like", question=answer.question, chance=match.probability)
        step.observation, step.started_at, step.ms = step.summary, started_at, (time.perf_counter() - started) * 1000
        yield Acting(step)
        yield Observed(step)
        # Each with today's id, as its name alone may also be that of a removed file for HR only.
        files = dict.fromkeys(each.file for each in (*answer.clauses, *(answer.sections or ())))
        rests_on = [(file, own[-1].document_id if (own := self.handbook.corpus.file(file)) else "") for file in files]
        if is_given:
            run.approved, run.approved_on = answer.id, answer.approved_on
            run.approved_question, run.rests_on = answer.question, rests_on
            return naming_labels(self._conclusion(answer, situation), situation, self.audience)
        shown = {"question": answer.question, "answer": answer.text, "label": answer.label}
        run.offers = [Offer(id=answer.id, approved_on=answer.approved_on, rests_on=rests_on, **shown)]
        return None

    def _match(self, question: str, typed: str) -> Matched | None:
        day, label = self.handbook.day, self.audience.label or self._office_without_documents
        theirs = [each for each in self.answers() if not each.label or covers(each.label, label)]
        theirs = [each for each in theirs if (each.since or day) <= day <= (each.until or day)]
        # One for their own office, or for this period, comes before one for everyone and always.
        theirs.sort(key=lambda each: (bool(each.label) != bool(label), not (each.since or each.until)))
        own = [each for each in theirs if each.label and label]
        if own and (match := self.matcher.best(question, own, typed=typed)) and match.is_sure:
            return match if self._stands(match.answer) else None  # everyone's must not stand in for it
        return self.matcher.best(question, theirs, self._stands, typed) if theirs else None

    def _is_surely_theirs(self, answer: ApprovedAnswer) -> bool:
        if self.audience.label:
            return not with_own_rule(answer, self.handbook)
        return not answer.label or bool(self._office_without_documents)

    @property
    def _office_without_documents(self) -> str:
        office, labels = self.audience.office, [*self.handbook.corpus.labels, *self.audience.left_out]
        return "" if not office or any(label and covers(label, office) for label in labels) else office

    def _stands(self, answer: ApprovedAnswer) -> bool:
        return not changes_to(answer, self.handbook)

    def _conclusion(self, answer: ApprovedAnswer, situation: Situation) -> Concluded:
        found = [(clause, source) for clause in answer.clauses if (source := in_force(clause, self.handbook))]
        cited = [(clause, f"[{situation.number(source).n}]") for clause, source in found]
        marks = "".join(dict.fromkeys(mark for _, mark in cited))
        written = AnswerPart(kind="conclusion", text=f"{uncited(answer.answer)} {marks}".strip())
        parts = [written] if answer.answer else [quote(f"{uncited(clause.text)} {mark}") for clause, mark in cited]
        if answer.label:
            parts.append(note(Translator(situation.question, "documents")("applies_to", label=uncited(answer.label))))
        return Concluded("answered", parts)


class Matcher:
    """Safe to share between threads."""

    def __init__(self, models: LocalModels) -> None:
        self._models = models
        self._embeddings: Embeddings = {}

    def best(
        self,
        question: str,
        answers: Sequence[ApprovedAnswer],
        may_give: Callable[[ApprovedAnswer], bool] = bool,
        typed: str = "",
    ) -> Matched | None:
        """None if none is even worth offering. Of answers that are as near, the first is taken."""
        asked = {folded(question), folded(typed or question)}  # HR rules on a message as it was typed
        # A few wordings in another language must not cost the rest the better, English models.
        groups: dict[bool, list[Wording]] = {}
        in_english = is_english(question)
        for answer in answers:
            if answer.wordings and not asked.isdisjoint(map(_folded, answer.rejected)):
                continue
            for wording in answer.accepted:
                if _folded(wording) in asked and may_give(answer):
                    return Matched(answer, 1.0, True)
                groups.setdefault(in_english and _is_english(wording), []).append((answer, wording))
        found = [match for group in groups.values() for match in self._among(question, group, may_give)]
        return max(found, key=lambda match: (match.is_sure, match.probability), default=None)

    def past_questions(
        self, answer: ApprovedAnswer, store: InsightStore, viewer: Viewer, report: OnProgress
    ) -> list[PastQuestion]:
        """Return those that it would have matched, or nearly: the nearest first, none personal or ruled on by HR."""
        ruled_on = {folded(each.text) for each in answer.wordings}
        latest = {folded(question): (run_id, question) for run_id, question in store.latest_questions(viewer, LATEST)}
        asked = dict(each for key, each in latest.items() if key not in ruled_on)
        questions, nearness = list(asked.values()), list[float]()
        likeness = self.likeness(answer.question, questions, keep=False)
        for start in range(0, len(asked), BATCH):
            report(Progress("Comparing it with the latest questions.", start / len(asked) / 2))
            nearness += likeness.nearness(questions[start : start + BATCH])
        run_ids, found = list(asked), []
        for done, run in enumerate(store.whole_runs(viewer, [run_ids[i] for i in likeness.near(nearness)[:MOST_READ]])):
            report(Progress("Reading the nearest questions.", (1 + done / MOST_READ) / 2))
            if not run.is_personal:
                match = self.best(run.question, [answer])
                found.append(PastQuestion(run.id, run.question, match.result if match else "neither"))
        return found

    def likeness(self, question: str, wordings: Sequence[str], keep: bool = True) -> "Likeness":
        """By the best models that are ready. Only HR's wordings are to be kept, as a person's own may be erased."""
        models, end = self._models, question[-LONGEST:]
        in_english = is_english(question) and all(map(_is_english if keep else is_english, wordings))
        large_reader, large_embedder = models.loaded(LARGE_READER), models.loaded(LARGE_ENGLISH)
        embedder, reader = models.embedder(multilingual=not in_english), large_reader or models.reader()
        cross_encoder = models.loaded(RELEVANCE if large_reader else JUDGE)
        if not (embedder and reader and cross_encoder):
            return Likeness(end, "words", keep)
        name = ("large" if large_reader else "small") + ("" if in_english else "-multilingual")
        finer = large_embedder if large_embedder and name == "large" else embedder
        return ModelLikeness(end, name, keep, embedder, finer, reader, cross_encoder, self._embeddings if keep else {})

    def _among(
        self, question: str, wordings: Sequence[Wording], may_give: Callable[[ApprovedAnswer], bool]
    ) -> Iterator[Matched]:
        texts = [text for _, text in wordings]
        likeness = self.likeness(question, texts)
        weights, nearness = match_weights(likeness.name), likeness.nearness(texts)
        shortlist: dict[str, int] = {}
        for i in likeness.near(nearness):
            if len(shortlist) < SHORTLIST and _folded(texts[i]) not in shortlist and may_give(wordings[i][0]):
                shortlist[_folded(texts[i])] = i
        closeness = {i: likeness.closeness(texts[i], wordings[i][0].text) for i in shortlist.values()}
        for i in nlargest(CANDIDATES, closeness, key=closeness.__getitem__):
            answer, wording = wordings[i]
            is_rejected = max(likeness.nearness(answer.rejected), default=0) > nearness[i]
            if is_rejected or closeness[i] < max(closeness.values()) - CLEARLY_FURTHER:
                continue
            signals = likeness.signals(wording, answer.text)
            probability = weights.same.probability(signals) if weights.same else signals["same_words"]
            asks_more = len(parts(question)) > len(parts(wording))  # the rest would go unanswered
            is_sure = probability >= weights.given and not asks_more and not likeness.may_mislead(wording, answer)
            if probability >= weights.offered:
                yield Matched(answer, probability, is_sure)


@dataclass
class Likeness:
    """How alike a question is to those that HR has answered, by their words alone."""

    question: str
    name: str  # of the weights that go with its signals
    is_kept: bool  # whether what is worked out of the wordings may outlast the question

    def nearness(self, wordings: Sequence[str]) -> list[float]:
        """Quick, from 0 to 1: which are worth the other signals."""
        asked = _key_words(self.question)
        return [_overlap(asked, each) for each in map(_kept_key_words if self.is_kept else _key_words, wordings)]

    def near(self, nearness: Sequence[float]) -> list[int]:
        """Return the places of those that are worth reading, the nearest first."""
        least = match_weights(self.name).near
        return sorted((i for i, each in enumerate(nearness) if each >= least), key=lambda i: -nearness[i])

    def closeness(self, wording: str, answer: str) -> float:
        """Slower than nearness, and better at telling which of several answers is meant."""
        return self.nearness([wording])[0]

    def signals(self, wording: str, answer: str) -> dict[str, float]:
        is_same_shape = _shape(self.question) == _shape(wording[-LONGEST:])
        return {"same_words": self.nearness([wording[-LONGEST:]])[0] * (1.0 if is_same_shape else 0.9)}

    def may_mislead(self, wording: str, answer: ApprovedAnswer) -> bool:
        return False  # only the same words are sure


@dataclass
class ModelLikeness(Likeness):
    embedder: "Embedder"
    finer_embedder: "Embedder"  # the large one, where that is in use
    reader: "Reader"
    cross_encoder: "Reranker"  # the relevance model beside the large reader, and the judge beside the small one
    embeddings: Embeddings  # of the wordings, never of the question

    def nearness(self, wordings: Sequence[str]) -> list[float]:
        return self._cosines(self.embedder, wordings)

    def closeness(self, wording: str, answer: str) -> float:
        wording = wording[-LONGEST:]
        return sum(self._cosines(self.finer_embedder, [wording, f"{wording} {answer[:LONGEST]}"])) / 2

    def signals(self, wording: str, answer: str) -> dict[str, float]:
        question, wording, answer = self.question, wording[-LONGEST:], answer[:LONGEST]
        texts = [wording, f"{wording} {answer}"]
        signals = dict(zip(("cosine", "answer_cosine"), self.nearness(texts), strict=True))
        in_english, is_readable = self.name in ("small", "large"), self._is_readable(wording)
        signals |= self._reading(wording, answer) if in_english or is_readable else dict.fromkeys(READINGS, 0.0)
        if not in_english:
            return signals | {"readable": float(is_readable)}
        if self.name == "large":
            signals["large_cosine"], signals["large_answer_cosine"] = self._cosines(self.finer_embedder, texts)
            signals["relevance"], signals["answer_relevance"] = map(float, self.cross_encoder.scores(question, texts))
            signals["relevance_back"] = float(self.cross_encoder.scores(wording, [question])[0])
        else:
            signals["judged"] = float(self.cross_encoder.scores(question, [f"{wording}\n{answer}"])[0])
        asked, answered = _key_words(question), _key_words(wording)
        spelling = fuzz.token_sort_ratio(question.casefold(), wording.casefold()) / 100
        return signals | {
            "shared_words": _overlap(asked, answered),
            "no_new_word": float(bool(asked) and asked <= answered),
            "no_word_lost": float(bool(answered) and answered <= asked),
            # Like spelling is mostly a neighbour's sign, but not when the meaning is all but the same.
            "spelling": spelling,
            "near_copy": max(0.0, signals["cosine"] - NEAR_COPY),
            "spelt_and_read_alike": spelling * (signals["same"] + signals["same_back"]),
        }

    def may_mislead(self, wording: str, answer: ApprovedAnswer) -> bool:
        # The small reader cannot tell who does what to whom, as in "my manager's review" and "my review".
        asked, answered = terms(self.question), terms(wording)
        is_turned_round = self.name == "small" and asked != answered and sorted(asked) == sorted(answered)
        return is_turned_round or self.may_be_the_opposite(answer.question, answer.text)

    def may_be_the_opposite(self, wording: str, answer: str) -> bool:
        """Whether a yes to HR's question may be a no to this one, as with "Is it free?" and "Must I pay?"."""
        opening = re.split(r"[^\w ]", answer, maxsplit=1)[0].strip()
        opens_with_verdict = opening.isalpha() and len(opening) <= LONGEST_VERDICT
        if not self._is_readable(wording):
            return opens_with_verdict or len(answer) <= 2 * LONGEST_VERDICT
        asked = [prompts.ALSO_YES.format(wording=wording[-LONGEST:], question=q) for q in (wording, self.question)]
        itself, this = (row[:2].sum() / row.sum() for row in self.reader.first_token(asked, ["yes", "Yes", "no", "No"]))
        is_closed = opens_with_verdict or itself >= CLOSED_QUESTION
        return bool(is_closed and this < (AGREES if opens_with_verdict else AGREES / 2))

    def _is_readable(self, wording: str) -> bool:
        return all(language_of(each) in ("en", *EUROPEAN) for each in (self.question, wording))

    def _reading(self, wording: str, answer: str) -> dict[str, float]:
        asked = [
            prompts.SAME_QUESTION.format(one=wording, other=self.question),
            prompts.SAME_QUESTION.format(one=self.question, other=wording),
            prompts.REPLY_ANSWERS.format(wording=wording, answer=answer, question=self.question),
            prompts.ANSWERABLE.format(article=f"{wording} {answer}", question=self.question),
        ]
        *said, silent = self.reader.first_token(asked, ["yes", "Yes", "unanswerable"])
        probabilities = [*(float(row[:2].sum()) for row in said), 1 - float(silent[2])]
        odds = (math.log(max(each, 1e-9) / max(1 - each, 1e-9)) for each in probabilities)
        return {name: max(-SUREST, min(SUREST, each)) for name, each in zip(READINGS, odds, strict=True)}

    def _cosines(self, embedder: "Embedder", texts: Sequence[str]) -> list[float]:
        if new := [text for text in dict.fromkeys(texts) if (embedder.name, text) not in self.embeddings]:
            self.embeddings.update(zip([(embedder.name, text) for text in new], embedder.queries(new), strict=True))
        [asked] = embedder.queries([self.question])
        return [float((asked * self.embeddings[embedder.name, text]).sum()) for text in texts]


def _key_words(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared and shared / (len(one) + len(other) - shared)


def _shape(question: str) -> object:
    """Its opening word, a "not" or who does what to whom make another question of the same key words."""
    opening = words(question.casefold().replace("'", " ").replace("’", " "))[:1]
    return opening, len(NEGATION.findall(question)), terms(question)


# Each question is compared with every one of HR's wordings.
_is_english, _folded = lru_cache(maxsize=20_000)(is_english), lru_cache(maxsize=20_000)(folded)
_kept_key_words = lru_cache(maxsize=20_000)(_key_words)
