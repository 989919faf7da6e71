"""What the local models can tell of a question and a rule. Code compares the figures, which they cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agent.answering.quotes.gauges import LONGEST_QUESTION
from agent.answering.quotes.key_words import stems_of
from agent.answering.quotes.sums.topic import kinds_named
from agent.language.figures.mentions import Mention
from agent.language.wording import title
from agent.records import Source
from rag.addresses import without_addresses

if TYPE_CHECKING:
    from rag.models.runtime import Reader, Reranker

ON_TOPIC = -4.0  # on the ranking model's scale of about -11 to 11
SURELY_ON_TOPIC = 0.0
NEARLY_AS_RELEVANT = 2.5
SURE = 0.8
ANSWERS = ("amount", "duration", "procedure", "description", "person", "date", "place", "yes or no")
ANSWER_WANTED = "Question: {}\n\nWhat kind of answer does this question ask for?\nOPTIONS:\n- " + "\n- ".join(ANSWERS)
YES_OR_NO = "{}\n\nQuestion: {}\nAnswer:"

Placed = tuple[Mention, Source]


@dataclass(frozen=True)
class Advisers:
    """Without a model, only the question's own words show that a rule is on its matter."""

    reranker: "Reranker | None" = None
    reader: "Reader | None" = None  # the large one

    def relevance(self, question: str, own: Sequence[Mention], rules: Sequence[Placed]) -> dict[str, float]:
        """Of each rule's sentence. The asker's numbers are left out, as the model would favour any like them."""
        assert self.reranker
        for figure in (each.figure for each in own):
            unit = figure.text[figure.number[1] - figure.start :]
            question = question.replace(figure.text, "money" if figure.kind == "money" else f"some{unit}")
        texts = {rule.sentence: _headed(rule.sentence, source) for rule, source in rules}
        return dict(zip(texts, map(float, self.reranker.scores(question, list(texts.values()))), strict=True))

    def speaks_of(self, phrase: str, text: str) -> bool:
        """In other words, as "annual leave" does of "vacation"."""
        return bool(self.reranker and self.reranker.scores(phrase, [without_addresses(text)])[0] >= ON_TOPIC)

    def names_another(self, question: str, source: Source) -> bool:
        """A "wellness budget" is not the source's "training budget", though an "education budget" is."""
        text = f"{source.heading}\n{source.text}"
        return not all(self.speaks_of(phrase, text) for phrase in kinds_named(question, stems_of(text)))

    def wants_amount(self, question: str) -> bool:
        if not self.reader:
            return False
        chances = self.reader.first_token([ANSWER_WANTED.format(question[-LONGEST_QUESTION:])], ANSWERS)[0]
        return bool(chances[:2].sum() > SURE * chances.sum())

    def says_yes(self, question: str, sentence: str, source: Source) -> bool:
        if not self.reader:
            return False
        prompt = YES_OR_NO.format(_headed(sentence, source), question[-LONGEST_QUESTION:])
        return bool(sum(self.reader.first_token([prompt], ["yes", "Yes"])[0]) >= SURE)


def _headed(sentence: str, source: Source) -> str:
    return without_addresses(f"{title(source.heading)}: {sentence}")
