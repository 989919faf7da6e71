"""Ask the large reader whether a passage says yes or no."""

from typing import TYPE_CHECKING

from agent.answering.quotes.gauges import LONGEST_QUESTION
from agent.answering.quotes.shape import asks
from agent.records import Source
from rag.addresses import without_addresses

if TYPE_CHECKING:
    from rag.models.runtime import Reader

UNAIDED = "Question: {question}\nAnswer:"
# Without the third choice, it says "no" of whatever the passage leaves unsaid.
WITH_PASSAGE = "{heading}:\n{text}\n\nQuestion: {question}\nOPTIONS:\n- Yes\n- No\n- It's impossible to say"
WORDS = ("yes", "Yes", "no", "No")
OF_THAT_KIND = 0.1  # unaided, it all but never says either word to another kind of question
SURE_OF_WORD = 0.8


def yes_or_no(reader: "Reader", question: str, source: Source) -> str:
    """Empty unless that is what was asked, and it is sure."""
    asked = question[-LONGEST_QUESTION:] + "?" * (asks(question) and "?" not in question)
    if reader.first_token([UNAIDED.format(question=asked[:1].upper() + asked[1:])], WORDS).sum() < OF_THAT_KIND:
        return ""
    prompt = WITH_PASSAGE.format(heading=source.heading, text=without_addresses(source.text), question=asked)
    said = reader.first_token([prompt], WORDS)[0]
    return "yes" if said[:2].sum() >= SURE_OF_WORD else "no" if said[2:].sum() >= SURE_OF_WORD else ""
