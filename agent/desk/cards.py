"""What is said in a chat app. A card is plain text and buttons, so nothing in it can mention, link or format."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from agent.insights.exports.answers import without_markdown
from agent.insights.exports.names import action_name, answer_heading, with_action_names
from agent.language.dates import period, spelt
from agent.language.wording import shortened
from agent.records import HrReply, Run, Source, written

Style = Literal["plain", "bold", "quote", "small"]
PAGE_CHARS = 9000  # of one message, well within both services' limits
LINE_COST = 60  # in characters, for the markup around a line
LINE_CHARS, SOURCE_CHARS, STEP_CHARS = 2500, 1500, 200
STEPS_SHOWN = 6
# The rest of a line if it fits, or else up to the last space that does, or else what fits.
_PART = re.compile(f".{{1,{LINE_CHARS}}}$|.{{0,{LINE_CHARS - 1}}} |.{{{LINE_CHARS}}}")
ANSWER_BUTTONS = {"up": "Helpful", "down": "Not helpful", "ask_hr": "Ask HR"}
WHO_READS = "HR can read your questions in Policy Desk."
WENT_WRONG = "Something went wrong, so this question was not answered. Ask again, or ask HR."


@dataclass(frozen=True)
class CardLine:
    text: str
    style: Style = "plain"


@dataclass(frozen=True)
class Card:
    title: str  # the app's own words, which a notification may show
    lines: Sequence[CardLine] = ()
    buttons: dict[str, str] = field(default_factory=dict)  # each action with its label
    run_id: str = ""
    note_label: str = ""  # of a box to type in, if there is one

    def pages(self) -> list["Card"]:
        """Return it as messages that are each short enough to send. The last one has the buttons."""
        pages: list[list[CardLine]] = [[]]
        room = PAGE_CHARS
        for line in self.lines:
            if (room := room - len(line.text) - LINE_COST) < 0:
                pages.append([])
                room = PAGE_CHARS - len(line.text) - LINE_COST
            pages[-1].append(line)
        return [*(Card(self.title, lines) for lines in pages[:-1]), replace(self, lines=pages[-1])]


def notice_card(text: str) -> Card:
    return Card("Policy Desk", _lines(text))


def progress_card(run: Run, place: int) -> Card:
    lines = _lines(without_markdown(written(part for part in run.parts if part.role == "route")))
    for step in run.steps[-STEPS_SHOWN:]:
        action = ": ".join(filter(None, [action_name(step.action), step.input if step.status == "acting" else ""]))
        shown = {"Thought": with_action_names(step.thought), "Action": action, "Observation": step.summary}
        for name, text in shown.items():
            if text:
                lines += _lines(shortened(f"{name}: {' '.join(text.split())}", STEP_CHARS), "small")
    return Card(f"Waiting: number {place} in the queue" if place else "Looking it up…", lines).pages()[0]


def answer_card(run: Run, repeats_question: bool) -> Card:
    paragraphs = [
        _lines(f"You asked: {run.question}" if repeats_question else "", "small"),
        _lines(run.approved_question, "bold"),
        _lines(without_markdown(run.answer) or (WENT_WRONG if run.outcome == "failed" else run.error)),
        _lines(run.forced and f"Forced answer. {run.forced} It may be incomplete.", "small"),
    ]
    if not run.is_quoted and any(claim.verdict == "unchecked" for claim in run.claims):
        paragraphs.append(_lines("Some of this could not be checked against its sources.", "small"))
    for conflict in run.conflicts:
        sides = (f"[{n}] {quote}" for n, quote in zip(conflict.sources, conflict.quotes, strict=False))
        paragraphs.append(_lines("The documents disagree", "bold") + _lines("\n".join([conflict.note, *sides])))
    for offer in run.offers:
        approved = f"Approved by HR on {spelt(offer.approved_on)}{offer.label and f', for {offer.label}'}."
        question = _lines(f"HR has answered a similar question: {offer.question}", "bold")
        paragraphs.append(question + _lines(without_markdown(offer.answer)) + _lines(approved, "small"))
    disputed = {n for conflict in run.conflicts for n in conflict.sources}
    shown = [source for source in run.sources if source.cited or source.suggested or source.n in disputed]
    paragraphs += [_source(source, run) for source in sorted(shown, key=lambda source: not source.cited)]
    return Card(answer_heading(run)[0], _spaced([*paragraphs, _lines(WHO_READS, "small")]), ANSWER_BUTTONS, run.id)


def ask_hr_card(run: Run, earlier: Sequence[Run]) -> Card:
    """Show what would be sent. Nothing is, until one of its buttons is pressed."""
    buttons = {"send": "Send to HR"}
    paragraphs = [_lines("HR will see this question, its answer, and that it is from you:"), _question(run)]
    if earlier:
        buttons["send_with_earlier"] = "Send with the earlier questions"
        paragraphs += [_lines("You can send these earlier ones along:"), *map(_question, earlier)]
    return Card("Ask HR", _spaced(paragraphs), buttons, run.id, "A note for HR, if you like")


def reply_card(run: Run, reply: HrReply) -> Card:
    return Card("Reply from HR", _spaced([_question(run), _lines(without_markdown(reply.text))]))


def _question(run: Run) -> list[CardLine]:
    return _lines(shortened(run.question, STEP_CHARS), "quote")


def _source(source: Source, run: Run) -> list[CardLine]:
    """Return its name, with the words that bear out a model's answer or else the section itself."""
    is_record = source.kind == "record"  # whose heading has its date
    facts = [source.place, source.location, "" if is_record else period(source.effective, source.expires)]
    facts += ["from the web: not company policy"] if source.kind == "web" else []
    facts += ["read from a scan"] if source.ocr else []
    lead = "" if source.cited else "Related: "
    name = _lines(f"{lead}[{source.n}] {source.heading} ({', '.join(filter(None, facts))})", "small")
    quotes = dict.fromkeys(claim.quote for claim in run.claims if claim.source == source.n and not claim.failed)
    whole = "" if is_record else source.plain  # the service keeps the chat, so it gets no more of a row than was asked
    text = (not run.is_quoted and run.outcome == "answered" and "\n".join(filter(None, quotes))) or whole
    if (run.outcome == "answered" and not source.cited) or "".join(text.split()) in "".join(run.answer.split()):
        return name
    is_part = text == source.plain and (source.is_excerpt or len(text) > SOURCE_CHARS)
    more = _lines("This is part of a longer section." if is_part else "", "small")
    return name + _lines(shortened(text, SOURCE_CHARS), "quote") + more


def _lines(text: str, style: Style = "plain") -> list[CardLine]:
    return [CardLine(part, style) for line in text.strip().splitlines() for part in _PART.findall(line) or [""]]


def _spaced(paragraphs: Iterable[list[CardLine]]) -> list[CardLine]:
    return [line for paragraph in paragraphs if paragraph for line in (CardLine(""), *paragraph)][1:]
