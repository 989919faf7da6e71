"""A question, with the choices that go with it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from agent.errors import InputError
from agent.records import Mode, Run, new_id

MAX_QUESTION_CHARS = 4000
MAX_COMMENT_CHARS = 2000
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\u200b\ufeff]")


@dataclass(frozen=True)
class Request:
    question: str
    conversation_id: str = field(default_factory=new_id)
    mode: Mode = "react"
    template: str = ""  # the text of a report's template, in place of the settings' own
    label: str = ""  # leaves out the documents that apply to another group
    as_of: date | None = None  # answer with the rules in force on this day, in place of today's
    web_query: str = ""  # what the asker has agreed to search the web for
    repeats: str = ""  # the id of a past run, whose earlier conversation is this question's too
    with_conflicts: bool = True  # look for rules that disagree with the answer, which can take half its time


Ask = Callable[[Request], Run]


def repeat_of(run: Run) -> Request:
    """In a conversation of its own, so that the first one stays as it was."""
    return Request(run.question, mode=run.mode, label=run.label_chosen, as_of=run.as_of, repeats=run.id)


def require_short(text: str, name: str, longest: int, advice: str = "Shorten it.") -> None:
    if len(text) > longest:
        sizes = f"it has {len(text):,} characters and the limit is {longest:,}"
        raise InputError(f"The {name} is too long: {sizes}. {advice}")


def checked_text(text: str, name: str, longest: int) -> str:
    """Anything else that someone typed. It may be empty."""
    require_short(text, name, longest)
    return _UNPRINTABLE.sub("", text.replace("\r\n", "\n")).strip()


def checked_question(text: str) -> str:
    require_short(text, "question", MAX_QUESTION_CHARS, "Shorten it, or ask it in parts.")
    if not (question := checked_text(text, "question", MAX_QUESTION_CHARS)):
        raise InputError("The question is empty. Type what you would like to know.")
    return question
