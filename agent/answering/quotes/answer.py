"""Write the answer to one part of a question: the handbook's sentences, each with its citation."""

from collections.abc import Sequence

from agent.answering.quotes import variants
from agent.answering.quotes.excerpt import cite, excerpt, shortened
from agent.answering.quotes.judge import Assessment
from agent.answering.quotes.offices import OfficeRule, by_office
from agent.answering.quotes.sums.asked import asks_own_figure
from agent.answering.reasoner import note
from agent.language.sentences import first_cell, split
from agent.language.voice import Voice
from agent.language.wording import title, uncited
from agent.records import AnswerPart, Source

PART_CHARS = 590  # leaves room for the citation
LONGEST_LABEL = 50
LEAST_FOR_AN_OFFICE = 280  # characters; with many offices the answer grows, so that no rule is cut short


def write(chosen: Assessment, others: Sequence[Source], say: Voice, room: int) -> list[AnswerPart]:
    question, source, picks = chosen.question, chosen.source, chosen.picks()
    opening = [note(say("not_calculated"))] if asks_own_figure(question.text) else []
    subject = {key.stem for key in (*question.subject, *question.topic)}
    rules = by_office(subject, OfficeRule(source, picks), others)
    if rules[1:]:
        return [*opening, *_for_each_office(rules, say)]
    found = split(source.text)
    groups = variants.in_other_sources(question.whole, source, found[picks[0]].text, others)
    if groups:
        opening.append(AnswerPart(kind="note", text=say("depends"), role="by_group"))
    room -= sum(len(part.text) + 2 for part in opening)
    if groups:
        share = room // len(groups) - len(": [10]\n\n")
        quotes = []
        for name, each, pick in groups:
            label = shortened(name, LONGEST_LABEL)
            quotes.append(_quoted(f"{label}: {excerpt(split(each.text), [pick], share - len(label))}", each))
    else:
        for_others = variants.in_the_source(question.whole, found, picks[0], subject)
        also = chosen.elsewhere(others)
        more = [_quoted(excerpt(split(also[0].text), [also[1]], room // 2), also[0])] if also else []
        room -= sum(len(part.written) + 2 for part in more)
        rest = [i for i in picks[1:] if not variants.is_another_row(found[i], found[picks[0]], subject)]
        text = excerpt(found, [picks[0], *for_others, *rest], room)
        quotes = [_quoted(text, source, _side_label(source, text) if question.is_side else ""), *more]
    return [*opening, *quotes]


def _side_label(source: Source, quotation: str) -> str:
    """Empty where the quotation names its side by itself."""
    name = title(source.heading)
    is_named = quotation.startswith(name) or any(map(first_cell, quotation.split("\n")))
    return "" if is_named else uncited(shortened(name, LONGEST_LABEL))


def _for_each_office(rules: Sequence[OfficeRule], say: Voice) -> list[AnswerPart]:
    room = max(PART_CHARS // len(rules), LEAST_FOR_AN_OFFICE)
    quotes = [
        _quoted(excerpt(split(rule.source.text), rule.picks, room), rule.source, say("general")) for rule in rules
    ]
    several = sum(bool(rule.source.label) for rule in rules) > 1
    return [AnswerPart(kind="note", text=say("depends"), role="by_group"), *quotes] if several else quotes


def _quoted(text: str, source: Source, unlabelled: str = "") -> AnswerPart:
    label = uncited(source.label) or unlabelled
    return AnswerPart(kind="quote", label=f"{label}:" if label else "", text=cite(text, source))
