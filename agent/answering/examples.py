"""Questions to offer on the empty page, drawn from the loaded handbook's headings."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from weakref import WeakKeyDictionary

from agent.answering.finder.question import readings
from agent.answering.finder.scorer import Scorer, WordFeatures
from agent.handbook.handbook import Handbook
from rag.documents import HEADING_SEPARATOR, Passage

# What HR is asked about most, first: a heading that names the subject, and how people ask about it.
SUBJECTS = [
    (r"(annual|vacation|holiday) leave|vacation|paid time off", "How much {} do I get?"),
    (r"work(ing)? (from home|remotely)|remote work(ing)?|telework", "What is the policy on {}?"),
    (r"(health|medical|dental) insurance", "What {} do we have?"),
    (r"overtime", "What are the rules on {}?"),
    (r"(sick|parental|maternity|paternity|bereavement) leave", "How much {} can I take?"),
    (r"(working|office|core) hours", "What are the {}?"),
    (r"performance reviews|expenses|(public )?holidays", "How do {} work?"),
]
ANY_SUBJECT = "What does the handbook say about {}?"
HR_WORD = re.compile(
    r"\b(leave|pay|salary|benefits?|insurance|hours|holidays?|time off|remote(ly)?|telework|expenses|travel|bonus"
    r"|allowances?|training|budget|pension|retirement|probation|reviews|promotions?|conduct|safety)\b"
)
NOT_A_SUBJECT = re.compile(
    r"\b(about|overview|introduction|welcome|contents|handbook|readme|index|summary|how|what|why|who|when)\b"
)
PLAIN_TITLE = re.compile(r"[^\W\d][\w &'’-]{2,39}")
OFFERED = 4
MAX_TRIES = 30

_chosen: WeakKeyDictionary[Handbook, list[str]] = WeakKeyDictionary()


def example_questions(handbook: Handbook) -> list[str]:
    """Each has been tried: quote mode answers it, with no model, from the section that suggested it."""
    if handbook not in _chosen:
        questions: dict[str, str] = {}  # by title
        for question, title in islice(_suggestions(handbook.passages), MAX_TRIES):
            if len(questions) < OFFERED and title not in questions and _answered_from(title, question, handbook):
                questions[title] = question
        _chosen[handbook] = list(questions.values())
    return list(_chosen[handbook])


def _suggestions(passages: list[Passage]) -> Iterator[tuple[str, str]]:
    # A section with a figure in it makes a better first answer than one without.
    ordered = sorted(passages, key=lambda passage: not any(map(str.isdigit, passage.text)))
    titles = [t for t in dict.fromkeys(_title(passage.heading) for passage in ordered) if PLAIN_TITLE.fullmatch(t)]
    for subject, wording in SUBJECTS:
        if title := next((title for title in titles if re.fullmatch(subject, title)), None):
            yield wording.format(title), title
    # A title that several sections have, such as "Further reading", is no subject.
    sections = Counter(_title(heading) for heading in {passage.heading for passage in passages})
    for title in sorted(titles, key=lambda title: (not HR_WORD.search(title), len(title.split()) > 2)):
        if sections[title] == 1 and not NOT_A_SUBJECT.search(title):
            yield ANY_SUBJECT.format(title), title


def _title(heading: str) -> str:
    """The last heading as it reads inside a sentence: unnumbered, and in lower case apart from acronyms."""
    title = heading.rpartition(HEADING_SEPARATOR)[2].lstrip("0123456789.) ")
    return " ".join(word if word.isupper() and not title.isupper() else word.lower() for word in title.split())


def _answered_from(title: str, question: str, handbook: Handbook) -> bool:
    """The index is searched directly, by words, so that the empty page never waits on a model."""
    index = handbook.corpus.index()
    if not (hits := index.search(question)):
        return False
    best = Scorer(handbook.corpus).assess(readings(question, [], index)[0], [hits], WordFeatures(len(index.passages)))
    return best.probability > 0 and _title(best.passage.heading) == title
