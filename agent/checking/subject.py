"""Whether a rule is about the thing that was asked. "You get 120 days" takes its subject from the question."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean
from typing import TYPE_CHECKING

from agent.checking.distortion import SUBJECTS, other_subject
from agent.checking.figures.align import TURNING
from agent.checking.figures.question import (
    SERVICE,
    YES_OR_NO,
    askers_figures,
    is_service,
    is_start_date,
    staff_in,
    time_worked,
)
from agent.checking.figures.shares import subject
from agent.language.groups import groups_in
from agent.language.sentences import BARRED_ROW, source_sentences
from agent.language.wording import title
from agent.llm import entailment
from agent.records import Source
from rag.language import is_english
from rag.tokens import term, terms, words

if TYPE_CHECKING:
    from rag.models.runtime import Reader

SAME_THING = (
    'Rule: {rule}\n\nAn employee asks: "{question}"\n\n'
    "Is the rule about the same thing that the employee asks about?\n\nOPTIONS:\n- yes\n- no"
)
ANSWERABLE = (
    '{rule}\n\nPlease answer a question about this article. If the question is unanswerable, say "unanswerable". '
    "{question}"
)
REPLIES = ("yes", "Yes", "unanswerable")
# The fit that a rule needs: as a rule, and where the question names a kind of thing that the passage does not.
LARGE_BARS, SMALL_BARS = (0.2, 0.25), (0.12, 0.25)
KNOWN_BAR = 0.75  # where it names a kind known to be another. The small reader cannot tell paternity from maternity


@dataclass(frozen=True)
class Subjects:
    question: str
    reader: "Reader | None"
    is_large: bool

    def differ(self, claim: str, told: str, source: Source, sentence: str, facts: Sequence[str] = ()) -> bool:
        """`sentence` gives the claim its figure, by way of the `facts`. `told` is the answer up to the claim's end."""
        matter, passage = _matter(self.question), f"{source.heading}\n{source.text}"
        if _names_its_subject(told, matter, source, sentence):
            return False
        known = _other_in_sentence_or_passage(matter, source, sentence)
        if self.reader is None or not is_english(f"{matter} {sentence}") or (known and not self.is_large):
            return known
        unknown_words = subject(matter) - SERVICE - set(terms(f"work {passage}"))
        if not known and (not unknown_words or _same_kind(matter, passage)):
            return False
        usual, unnamed = LARGE_BARS if self.is_large else SMALL_BARS
        bar = KNOWN_BAR if known else unnamed if _names_a_kind(matter, passage) else usual
        fits = self._fits(claim, source, " ".join([sentence, *facts]))
        return (max(fits) if facts and not known else mean(fits)) < bar  # the reader doubts a sum that it cannot do

    def are_one(self, claim: str, source: Source, sentence: str) -> bool:
        """Whether the claim is the rule in the asker's words: "WFH" for working from home."""
        own = subject(claim) - set(terms(f"{source.heading} {sentence} take"))
        # A question that wants a yes or no may hold a false rule, in words that would then pass.
        suggests = any(YES_OR_NO.search(each.lower()) for each in source_sentences(self.question))
        if suggests or not own or not own <= set(terms(self.question)) or TURNING.search(claim.lower()):
            return False
        fits = self._fits(claim, source, sentence)
        return min(mean(fits), fits[-1]) >= entailment.SURE

    def _fits(self, claim: str, source: Source, sentence: str) -> list[float]:
        """Each from 0 to 1. It is asked in three ways, as each alone doubts some everyday wordings."""
        assert self.reader
        rule, question = f"{title(source.heading)}: {sentence}", _matter(self.question)
        prompts = [prompt.format(rule=rule, question=question) for prompt in (SAME_THING, ANSWERABLE)]
        same, answerable = self.reader.first_token(prompts, REPLIES)
        query = entailment.Query(rule, f"The answer to “{question}” is: {claim}")
        return [float(same[:2].sum()), 1 - float(answerable[2]), entailment.bearings(self.reader, [query])[0].borne_out]


def _matter(question: str) -> str:
    """Without the sentences on the asker's hours and service, which code weighs and which put the reader off."""

    def is_about_asker(sentence: str) -> bool:
        own = askers_figures(sentence)
        told = staff_in(sentence) or any(time_worked(own)) or any(is_service(m) or is_start_date(m) for m in own)
        return bool(told) and not sentence.endswith("?")

    kept = [sentence for sentence in source_sentences(question) if not is_about_asker(sentence)]
    return " ".join(kept)[-entailment.LONGEST_CLAIM :]


def _names_its_subject(claim: str, question: str, source: Source, sentence: str) -> bool:
    """In the source's own words, and not only because the question has them too."""
    name = sentence.strip("| ").partition("|")[0] if BARRED_ROW.match(sentence) else title(source.heading)
    names = (set(terms(part)) for part in name.replace(" or ", " and ").split(" and "))
    said, asked = set(terms(claim)), set(terms(question))
    if any(each and each <= said and not each <= asked for each in names):
        return True
    return _same_kind(claim, f"{source.heading} {sentence}")


def _same_kind(text: str, rule: str) -> bool:
    one, other = groups_in(text), groups_in(rule)
    return any(one.get(way, frozenset()) & other.get(way, frozenset()) for way in SUBJECTS)


def _other_in_sentence_or_passage(question: str, source: Source, sentence: str) -> bool:
    """A passage on two kinds of leave is about both, but a sentence of it that names one is about that one."""
    untitled = source.model_copy(update={"heading": ""})
    return other_subject(question, source, source.text) or other_subject(question, untitled, sentence)


def _names_a_kind(question: str, passage: str) -> bool:
    """As "gym allowance" does, where the passage has allowances and no gym."""
    known = set(terms(passage))
    stems = map(term, words(question))
    return any(kind not in known and thing in known and bool(subject(kind)) for kind, thing in pairwise(stems))
