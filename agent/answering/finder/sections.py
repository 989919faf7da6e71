"""A message that is just a heading, such as "Employee benefits", gets all that stands under it."""

from dataclasses import replace

from agent.answering.reasoner import Decision, Situation, ending, note, quote
from agent.checking.quotes import quoted_claims
from agent.language.sentences import source_sentences
from agent.language.translator import Translator
from agent.language.wording import title, uncited
from agent.records import FINAL_ANSWER, READ_SECTION
from agent.tools.handbook import HandbookTools

LONGEST_HEADING = 120  # characters


def whole_sections(situation: Situation, tools: HandbookTools) -> Decision | None:
    """Return the next step towards quoting the sections, or None if the message is no heading."""
    topic = situation.asked.strip(" ?.")
    if len(topic) > LONGEST_HEADING or not (named := tools.sections_named(topic)):
        return None
    say = Translator(topic, "report")
    if not situation.steps:
        return Decision(say("think_read", topic=topic), READ_SECTION, topic)
    sections = [situation.sources[match.n - 1] for match in situation.steps[0].matches]
    parts, claims = [], []
    for section in sections:
        name = " – ".join(filter(None, [section.label, title(section.heading) if len(sections) > 1 else ""]))
        lines = [f"**{uncited(name)}**"] if name else []
        parts.append(quote("\n".join([*lines, f"{uncited(section.plain)} [{section.n}]"])))
        claims += quoted_claims(section, source_sentences(section.text))
    unread = [each.heading for each in sections if each.is_excerpt] + [each.heading for each in named[len(sections) :]]
    if unread:
        parts.append(note(uncited(say("more", headings="; ".join(map(title, unread))))))
    return replace(ending(say("think_all", topic=topic), FINAL_ANSWER, *parts), claims=claims)
