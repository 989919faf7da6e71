"""An approved answer, and what has changed under it, as HTML."""

from collections.abc import Iterable, Sequence

from agent.desk import Revision
from agent.insights.comparison import word_differences
from agent.language.dates import period
from agent.store import ApprovedAnswer
from ui.run import markup
from ui.text import Markup, div, join


def question_and_answer(answer: ApprovedAnswer, state: Sequence[str] = ("",)) -> Markup:
    """`state` is the text and style of a first tag."""
    tags = [markup.tag(*state), markup.tag(answer.label, "pd-label")]
    tags.append(markup.tag(period(answer.since, answer.until), "pd-date"))
    return Markup('<b dir="auto">{}</b> {}').format(answer.question, join(tags, " ")) + markup.from_hr(answer.text)


def changes_marked(changes: Iterable[Revision]) -> Markup:
    """Each section as it was and as it is, with the words that differ marked."""
    parts = []
    for change in changes:
        before, after = word_differences(*(each.text if each else "" for each in (change.before, change.after)))
        sides = [
            div("pd-passage", markup.kicker(name), markup.differences(pieces, element))
            for name, pieces, element in (("Then", before, "del"), ("Now", after, "ins"))
            if pieces
        ]
        parts += [markup.quiet(change.summary), div("pd-pair", *sides) if sides else Markup()]
    return join(parts)
