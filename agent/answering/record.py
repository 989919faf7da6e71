"""The asker's own row of HR's sheet: as a tool, beside the answer, and kept from a model that may not read it."""

import re
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse

from agent.answering.loop import carry_out
from agent.answering.message import LIKELY, SMALL_TALK_KINDS
from agent.answering.reasoner import EARLIER_RUNS, Situation
from agent.events import Concluded, Event
from agent.language.classifier import probabilities
from agent.language.dates import spelt
from agent.language.translator import Translator
from agent.language.wording import uncited
from agent.prompts import step as prompts
from agent.records import MY_RECORD, AnswerPart, Run, Source, Step, written
from agent.store.people_store import Person
from agent.tools.base import Finding, Tool, ToolResult
from rag.models import LocalModels
from rag.tokens import terms

MOST_CLAUSES = 20
_CLAUSE_END = re.compile(r"(?<=[.?!,;])\s+|\n")


@dataclass(frozen=True)
class OwnRecord:
    """For one run, which it marks as personal once the row is read."""

    run: Run
    person: Person | None
    may_read: Callable[[str], bool]  # whether this run's chat model may be sent a column

    def tools(self) -> list[Tool]:
        """A report is written for others to read, so it has none."""
        if not self.person or self.run.mode == "plan":
            return []
        return [Tool(MY_RECORD, prompts.MY_RECORD, partial(self._read_for_the_model, self.person), needs_input=False)]

    def history(self, runs: Sequence[Run]) -> list[Run]:
        """Return the earlier turns as the model is shown them. This run may repeat whatever they still hold."""
        shown = [self._as_earlier_turn(run) for run in runs]
        self._note(column for run in shown[-EARLIER_RUNS:] for column in run.record_columns)
        return shown

    def show_beside(
        self, conclusion: Concluded, situation: Situation, is_models_choice: bool, models: LocalModels
    ) -> Generator[Event, None, Concluded]:
        """Add the whole row, once no model has anything more to read. With `is_models_choice`, only if it asked."""
        if not (self.person and self.tools() and any(self.person.fields.values())):
            return conclusion
        was_read = any(step.action == MY_RECORD and step.status == "done" for step in situation.steps)
        if not (was_read if is_models_choice else _bears_on(situation, self.person, models)):
            return conclusion
        whole, say = _source(self.person, self.person.fields), Translator(situation.question, "people")
        if not is_models_choice:
            tool = Tool(MY_RECORD, "", lambda _: self._result(whole), needs_input=False)
            step = Step(thought=say("think_record"), by="rules", action=MY_RECORD, input="")
            yield from carry_out(step, replace(situation, tools={MY_RECORD: tool}, must_answer=""))
        source = situation.number(whole)
        if any(each.kind == "record" for each in situation.cited(conclusion.answer)):
            return replace(conclusion, suggested=[*conclusion.suggested, source.n])

        asked = set(terms(situation.asked))
        lines = {f"{column}: {value}": set(terms(column)) for column, value in self.person.fields.items() if value}
        source.mark(*(line for line, name in lines.items() if asked & name))
        items = (f"- {uncited(line)}" for line in source.marked or lines)
        text = "\n".join([f"{say('record', day=self.person.as_of)} [{source.n}]", *items])
        row, names = AnswerPart(kind="quote", text=text, role="record"), list(lines.values())
        is_only_a_column = situation.interpretation.kind == "record" and any(set() < asked <= name for name in names)
        if is_only_a_column and conclusion.outcome == "not_covered" and not is_models_choice:
            return replace(conclusion, outcome="answered", parts=[row], suggested=())

        def is_outdated(part: AnswerPart) -> bool:
            """Whether it says that no record can be seen, or that the handbook lacks what was asked of the row."""
            missing = situation.unanswered.get(part, "")
            is_shown = not source.marked or any(not name.isdisjoint(terms(missing)) for name in names)
            return part.role == "aside" or bool(missing and is_shown and _asks_for_own(missing, names, models))

        return replace(conclusion, parts=[row, *filterfalse(is_outdated, conclusion.parts)])

    def _read_for_the_model(self, person: Person, _input: str) -> ToolResult:
        readable = list(filter(self.may_read, person.fields))
        self._note(readable)
        return self._result(_source(person, readable), prompts.RECORD_WITHHELD * (len(readable) < len(person.fields)))

    def _result(self, source: Source, remark: str = "") -> ToolResult:
        self.run.web_barred = True
        if not source.text:
            return ToolResult(remark or prompts.RECORD_EMPTY, "Nothing of the record goes to the chat model.")
        return ToolResult(remark, f"{source.heading}.", [Finding(source)])

    def _note(self, columns: Iterable[str]) -> None:
        self.run.record_columns = sorted({*self.run.record_columns, *columns})

    def _as_earlier_turn(self, run: Run) -> Run:
        """Without the row, which a model reads afresh. An answer goes too if it may repeat a barred column."""
        if run.reveals_record_office and not self.may_read(run.office_column):
            return run.model_copy(update={"answer": prompts.TURN_WITHHELD, "sources": [], "record_columns": []})
        run = run.without_record_office()
        parts = [part for part in run.parts if part.role != "record"]
        changes: dict[str, object] = {"sources": [source for source in run.sources if source.kind != "record"]}
        if run.parts:
            changes["answer"] = written(parts)
        if run.has_record and not (run.parts and all(map(self.may_read, run.record_columns))):
            changes |= {"answer": prompts.TURN_WITHHELD, "record_columns": []}
        return run.model_copy(update=changes)


def _source(person: Person, columns: Iterable[str]) -> Source:
    """It holds neither their address nor the file's name, as a model may be sent it."""
    text = "\n".join(f"{column}: {person.fields[column]}" for column in columns if person.fields[column])
    heading = f"Your record, as of {spelt(person.as_of)}"
    return Source(kind="record", file="HR's records", heading=heading, text=text, effective=person.as_of)


def _bears_on(situation: Situation, person: Person, models: LocalModels) -> bool:
    """Whether the message, or a clause of it, asks for something of their own, or names a column in full."""
    meaning = situation.interpretation
    if meaning.suspicion or meaning.kind in SMALL_TALK_KINDS:
        return False
    names = [set(terms(column)) for column in person.fields]
    return meaning.kind == "record" or _asks_for_own(situation.asked, names, models)


def _asks_for_own(text: str, names: Sequence[set[str]], models: LocalModels) -> bool:
    """`names` are the terms of each column's name."""
    asked = set(terms(text))
    if any(len(name) > 1 and name <= asked for name in names):
        return True
    clauses = _CLAUSE_END.split(text)[:MOST_CLAUSES]
    return any(each["record"] >= LIKELY for each in probabilities("message", clauses, models))
