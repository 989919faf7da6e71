"""The sentences and rows of a passage that state a rule, reduced to what can be compared."""

import re
from dataclasses import dataclass

from agent.conflicts.groups import Groups, groups_in
from agent.conflicts.stance import stances_in
from agent.figures import Figure, figures
from agent.figures.mentions import mentions_of
from agent.records import Source
from agent.verify.text import unmarked
from rag.documents import HEADING_SEPARATOR, Passage
from rag.sentences import sentences
from rag.tokens import terms

LONGEST = 600  # characters; more is a pasted table, not a sentence
EXAMPLE = re.compile(
    r"^\W*(?:for (?:example|instance)|(?:an |worked )?example|e\.g\.|suppose|imagine|say |let['’]s say|so,? if|ตัวอย่าง|เช่น)",
    re.I,
)
EXAMPLE_HEADING = re.compile(r"\b(?:examples?|scenarios?)\b|ตัวอย่าง", re.I)
# The figure that an amendment does away with: "from 12 to 16 weeks", "instead of 12 weeks", "(previously 12)".
FORMER = re.compile(r"(?:instead of|rather than|previously|formerly|(?:up|down) from|\(was|, not|จากเดิม|เดิม) ?$", re.I)
CHANGE = re.compile(
    r"\b(?:increas|decreas|rais|ris|rose|reduc|lower|extend|shorten|chang|cut|go|mov|amend|updat|revis)\w*\b"
    r"[^.;]{0,80}?(?P<former>\bfrom (?P<old>(?:\S+ ){1,4}?)to )|(?P<thai>จาก(?:เดิม)? ?(?P<thai_old>.{1,25}?)เป็น)",
    re.I,
)
AMENDING = re.compile(r"\b(?:now|amend\w*|increased|raised|reduced|extended|effective)\b|แก้ไข|ปรับเพิ่ม|ปรับลด", re.I)
# Words that any rule might use, whatever its matter.
GENERAL = frozenset(
    terms(
        "employee staff everyone people person member team company all every per up least most more over only one"
        " not no never now new receive give given provide offer entitled entitlement eligible take use need"
        " increase increased raise reduce extend change amend amendment update effective instead previously policy"
        " handbook faq note summary maximum minimum limit within last please able once"
        " พนักงาน บริษัท สิทธิ สิทธิ์ รับ ได้รับ ไม่ เกิน ละ ต่อ เพิ่ม ลด ปรับ แก้ไข นโยบาย ตั้งแต่ ประกาศ"
    )
)


@dataclass(frozen=True, eq=False)
class Rule:
    passage: Passage
    quote: str
    text: str  # the quote without its list mark, or the figure that it replaces
    figures: tuple[Figure, ...]  # their places are in `text`
    former: tuple[Figure, ...]  # the figures that it says it replaces
    stances: frozenset[str]
    words: frozenset[str]  # what it is about: no figures, stances or general words
    topic: frozenset[str]  # the words of its nearest heading
    context: frozenset[str]  # those of its whole passage and heading path
    groups: Groups

    @property
    def heading(self) -> str:
        return self.passage.heading.rpartition(HEADING_SEPARATOR)[2]


def rules_of(passage: Passage) -> list[Rule]:
    heading = passage.heading.rpartition(HEADING_SEPARATOR)[2]
    if EXAMPLE_HEADING.search(heading):
        return []
    rules, topic, context = [], key_words(heading), key_words(passage.with_heading)
    groups = groups_in(*reversed(passage.heading.split(HEADING_SEPARATOR)), passage.file)
    for line in passage.text.splitlines():
        for sentence in sentences(line):
            quote = sentence.strip()
            if EXAMPLE.match(unmarked(quote)):
                break  # a worked example runs to the end of its paragraph
            if len(quote) > LONGEST or quote.endswith("?"):
                continue
            text, former = _without_former(unmarked(quote))
            stated, rest = _figures_in(text)
            former += [figure for figure in stated if FORMER.search(text[: figure.start])]
            stances, rest = stances_in(rest)
            if stated or stances:
                kept = tuple(figure for figure in stated if figure not in former)
                named = groups | groups_in(text)
                rules.append(
                    Rule(passage, quote, text, kept, tuple(former), stances, key_words(rest), topic, context, named)
                )
    return rules


def key_words(text: str) -> frozenset[str]:
    return frozenset(word for word in terms(text) if word not in GENERAL and not word[0].isdigit())


def _without_former(text: str) -> tuple[str, list[Figure]]:
    """Left in, "from 12 to 16 weeks" would be read as a range."""
    change = CHANGE.search(text)
    old = figures(change["old"] or change["thai_old"]) if change else []
    if not change or not old:
        return text, []
    start, end = change.span("former" if change["former"] else "thai")
    return f"{text[:start]}{'to ' if change['former'] else 'เป็น'}{text[end:]}", old


def _figures_in(text: str) -> tuple[list[Figure], str]:
    """The figures that can be a rule's, and the text without any. A date with a year says when, not what."""
    if not figures(text):
        return [], text
    letters, kept = list(text), []
    for figure in (mention.figure for mention in mentions_of(Source(text=text)) if mention.sentence == text):
        if figure.kind != "count":
            letters[figure.start : figure.end] = " " * (figure.end - figure.start)
        if figure.vague or figure.is_bare or figure.kind == "ordinal":
            continue
        if figure.kind != "date" or (figure.date_parts[2] and not figure.date_parts[0] and not AMENDING.search(text)):
            kept.append(figure)
    return kept, "".join(letters)
