"""The Markdown run log. This app's exports are written and read here, and older command-line agents' logs are read."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from pydantic import ValidationError

from agent import clock
from agent.errors import InputError
from agent.records import Run
from rag.decoding import UNMARKED_UTF16, decode
from rag.documents import UnreadableDocument

TITLE = "# ReAct Agent Log"
FINAL_ANSWER_HEADING = "=== Final Answer ==="
FALLBACK_HEADING = "=== Fallback Answer ==="

GENERATED = "Generated"
RUN_ID = "Run ID"
# A field's label is its name with a capital letter, but for these.
_OTHER_LABELS = {
    "id": RUN_ID,
    "question": "User Query",
    "draft": "Unverified draft",
    "label": "Applies to",
    "web_barred": "Kept off the web",
    "max_steps": "Step limit",
    "started_at": "Started",
    "ms": "Milliseconds",
    "conversation_id": "Conversation",
    "approved": "Approved answer",
    "input": "Query",
    "before": "Draft before",
    "matches": "Sources found",
    "by": "Thought by",
    "url": "URL",
    "ocr": "Scanned",
    "is_excerpt": "Excerpt",
    "answer": "Result",
}


def _label(name: str) -> str:
    return _OTHER_LABELS.get(name, name.replace("_", " ").capitalize())


def _labelled(names: str) -> dict[str, str]:
    return {_label(name): name for name in names.split()}


# Label -> field, in the order written. Older logs have only the question and the four core labels of a step.
RUN_LABELS = _labelled(
    "id question outcome error forced draft label as_of concern web_barred model mode max_steps started_at ms "
    "conversation_id approved approved_on approved_question rating comment"
)
CORE_STEP_LABELS = _labelled("thought action input observation")
STEP_LABELS = CORE_STEP_LABELS | _labelled("kind task before summary sent matches status by ms")
SOURCE_LABELS = _labelled(
    "kind file url page sheet ocr label heading effective expires standing cited suggested is_excerpt text marked"
)
# What follows the answer, each under a heading such as "## Claim [1]": name -> (the run's field, its labels).
PARTS = {
    "Source": ("sources", SOURCE_LABELS),
    "Claim": ("claims", _labelled("text verdict reason source quote working correction")),
    "Task": ("plan", _labelled("task status note answer")),
    "Conflict": ("conflicts", _labelled("sources note")),
    "Reply": ("replies", _labelled("at text")),
}

# What the reader could take for the log's own structure, or a Markdown viewer for an image, HTML or code.
_MARKUP = re.compile(r"^(?:[^\S\n]|\ufeff)*(?:#|===|\*\*[^*\n]*:\*\*)|```|~~~|!\[|<[A-Za-z/!?]", re.MULTILINE)
_WRITTEN_WHEN_EMPTY = {"question", "model", "text", "cited", *CORE_STEP_LABELS.values()}

Fields = dict[str, list[str]]  # field -> its lines

_LABEL = re.compile(r"\*\*([A-Za-z ]{1,20}):\*\* ?(.*)")
_STEP = re.compile(r"# Step (\d{1,4}) ?/ ?(\d{1,4})")
_PART = re.compile(rf"## ({'|'.join(PARTS)}) \[(\d{{1,4}})\]")
_FENCE = re.compile(r"(`{3,})text")
_OLDER_BANNER = re.compile(r"^## .*\n\s*\**Maximum Steps:\** *(\d{1,4})\b", re.MULTILINE)
OLDER_ANSWER_MARK = "FINAL_ANSWER:"
UNFINISHED = "The log ends before this run had an answer. Ask again to get one."


def write_log(run: Run) -> str:
    lines = [TITLE, f"**{GENERATED}:** {clock.local(run.started_at):%Y-%m-%d %H:%M:%S}"]
    lines += _fields(RUN_LABELS, dict(run, started_at=run.started_at.isoformat(), ms=round(run.ms, 1)))
    for number, step in enumerate(run.steps, 1):
        found = ", ".join(str(match.n) for match in step.matches)
        lines += ["", f"# Step {number}/{run.max_steps}"]
        task = None if step.task is None else step.task + 1  # as its heading numbers it
        lines += _fields(STEP_LABELS, dict(step, task=task, matches=found, ms=round(step.ms, 1)))
    if run.answer or run.outcome in ("answered", "not_covered"):
        lines += ["", FINAL_ANSWER_HEADING, _literal(run.answer).removeprefix("\n")]
    for name, (attribute, labels) in PARTS.items():
        for number, part in enumerate(getattr(run, attribute), 1):
            lines += ["", f"## {name} [{getattr(part, 'n', number)}]", *_fields(labels, dict(part))]
    return "\n".join(lines) + "\n\n"


def _fields(labels: dict[str, str], values: dict[str, Any]) -> Iterator[str]:
    for label, attribute in labels.items():
        value = values[attribute]
        if isinstance(value, list):
            value = ("\n" if attribute == "marked" else ", ").join(map(str, value))
        if (value or attribute in _WRITTEN_WHEN_EMPTY) and (attribute, value) != ("standing", "in_force"):
            text = ("yes" if value else "no") if isinstance(value, bool) else _literal(str(value))
            yield f"**{label}:**{text}" if text[:1] in ("", "\n") else f"**{label}:** {text}"


def _literal(text: str) -> str:
    """Plain text as it is, and anything else in a code fence, which needs no backslashes."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text == text.strip() and not _MARKUP.search(text):
        return text
    fence = "```"
    while fence in text:
        fence += "`"
    return f"\n{fence}text\n{text}\n{fence}"


@dataclass
class _Sections:
    """One run's text, cut into its steps and sources, with no value judged yet."""

    line: int
    run: Fields = field(default_factory=dict)
    steps: list[Fields] = field(default_factory=list)
    parts: list[tuple[str, Fields]] = field(default_factory=list)  # each with its name in PARTS
    last_step: int = 0
    step_limit: int = 0

    @property
    def is_older(self) -> bool:
        """An older log fences nothing, so a label counts only where it is due."""
        return "id" not in self.run

    def start_field(self, line: str, next_line: str) -> list[str] | None:
        """Where the text after this line belongs, or None if the line is itself text."""
        mark = line.strip()
        if mark in (FINAL_ANSWER_HEADING, FALLBACK_HEADING) and "answer" not in self.run:
            return self.run.setdefault("answer" if mark == FINAL_ANSWER_HEADING else "fallback", [])
        if (part := _PART.fullmatch(mark)) and not self.is_older:
            self.parts.append((part[1], {"n": [part[2]]}))
            return []
        if ("answer" in self.run or "fallback" in self.run) and not self.parts:
            return None
        if (step := _STEP.fullmatch(mark)) and int(step[1]) > self.last_step and _LABEL.match(next_line):
            self.steps.append({})
            self.last_step, self.step_limit = int(step[1]), int(step[2])
            return []
        if label := _LABEL.match(line.lstrip()):
            fields, labels = self._open_part()
            if (name := labels.get(label[1])) and name not in fields:
                return fields.setdefault(name, [label[2]])
        return None

    def _open_part(self) -> tuple[Fields, dict[str, str]]:
        if self.parts:
            name, fields = self.parts[-1]
            return fields, PARTS[name][1]
        if self.steps:
            return self.steps[-1], CORE_STEP_LABELS if self.is_older else STEP_LABELS
        if self.is_older:
            return self.run, {} if "question" in self.run else _labelled("generated id question")
        return self.run, RUN_LABELS

    def texts(self, fields: Fields) -> dict[str, Any]:
        texts = {name: "\n".join(lines).strip() for name, lines in fields.items()}
        for name, text in texts.items():
            first, _, rest = text.partition("\n")
            if not self.is_older and _FENCE.fullmatch(first.rstrip()):
                texts[name] = rest.rpartition("\n")[0]
        return texts


def _split_log(text: str) -> Iterator[_Sections]:
    """Raises ValueError for a log that ends inside a code fence."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    sections: _Sections | None = None
    value: list[str] = []
    fence = ""
    for index, line in enumerate(lines):
        mark = line.lstrip("\ufeff").strip()  # files joined end to end keep their byte-order marks
        next_line = next(filter(None, map(str.strip, lines[index + 1 : index + 5])), "") if mark[:1] == "#" else ""
        if fence:
            value.append(line)
            fence = "" if mark == fence else fence
        elif mark == TITLE and (not sections or next_line.startswith(f"**{GENERATED}:**")):
            if sections:
                yield sections
            sections, value = _Sections(line=index + 1), []
        elif sections and (started := sections.start_field(line, next_line)) is not None:
            value = started
        else:
            value.append(line)
            if sections and not sections.is_older and (opened := _FENCE.fullmatch(mark)):
                fence = opened[1]
    if fence:
        raise ValueError("it is cut short")
    if sections:
        yield sections


def read_log(content: bytes, name: str) -> list[Run]:
    """Every run in the file. The same run always gets the same id, so a second import adds nothing."""
    try:
        runs = [_read_run(sections) for sections in _split_log(decode(content, UNMARKED_UTF16))]
    except UnreadableDocument as error:
        raise InputError(f"{name} cannot be imported. {error}") from None
    except ValueError as error:
        raise InputError(f"{name} cannot be imported: {error}. Correct the file, or export it again.") from None
    if not runs:
        raise InputError(f"{name} is not a run log: it has no line “{TITLE}”. Choose a Markdown log or export.")
    return runs


def _read_run(sections: _Sections) -> Run:
    where = f"the run at line {sections.line}"
    try:
        run = Run.model_validate(_values(sections))
    except ValidationError as error:
        field = str(error.errors()[0]["loc"][-1])
        raise ValueError(f"{where} has a missing or wrong “{_label(field)}”") from None
    except ValueError as error:
        raise ValueError(f"{where} {error}") from None
    if run.outcome == "running":
        run.outcome, run.error = "interrupted", UNFINISHED
    run.settle_plan()
    for step in run.steps:
        step.started_at = run.started_at
        step.task = step.task - 1 if step.task and 0 < step.task <= len(run.plan) else None
    return run


def _values(sections: _Sections) -> dict[str, Any]:
    run = sections.texts(sections.run)
    run["steps"] = [sections.texts(step) for step in sections.steps]
    run["generated"] = run.get("generated", "").partition("\n")[0].strip()
    if sections.is_older:
        _complete_older(run, sections.step_limit)
    elif not run["id"]:
        raise ValueError(f"has an empty “{RUN_ID}”")
    elif run.get("outcome") in ("answered", "not_covered") and "answer" not in run:
        raise ValueError("is cut short before its answer")
    for step in run["steps"]:
        step |= {name: "" for name in CORE_STEP_LABELS.values() if name not in step}
        step["matches"] = [{"n": n} for n in step.get("matches", "").replace(",", " ").split()]
    run["started_at"] = _moment(run.get("started_at") or run["generated"])
    for name, fields in sections.parts:
        run.setdefault(PARTS[name][0], []).append(sections.texts(fields))
    for source in run.get("sources", []):
        source["marked"] = list(filter(None, source.get("marked", "").split("\n")))
    for conflict in run.get("conflicts", []):
        conflict["sources"] = conflict.get("sources", "").replace(",", " ").split()
    return run


def _complete_older(run: dict[str, Any], step_limit: int) -> None:
    """Work out what an older log does not state."""
    if banner := _OLDER_BANNER.search(run.get("question", "")):
        run["question"], step_limit = run["question"][: banner.start()].strip(), int(banner[1])
    # By words alone, so that a copy saved with other spacing is still the same run.
    parts = [run.get(name, "") for name in ("generated", "question", "answer", "fallback")]
    parts += [text for step in run["steps"] for text in step.values()]
    run["id"] = run["conversation_id"] = sha256(json.dumps([part.split() for part in parts]).encode()).hexdigest()[:32]

    last_observation = run["steps"][-1].get("observation", "") if run["steps"] else ""
    if not run.get("answer") and last_observation.startswith(OLDER_ANSWER_MARK):
        run["answer"] = last_observation.removeprefix(OLDER_ANSWER_MARK).strip()
    if "fallback" in run:
        run["answer"], run["forced"] = run["fallback"] or run.get("answer", ""), "The step limit was reached."
    run["outcome"] = "answered" if run.get("answer") else "running"
    run["model"] = "unknown"
    if step_limit:
        run["max_steps"] = step_limit


def _moment(text: str) -> datetime:
    """A time with no zone is taken as this computer's."""
    try:
        moment = clock.local(datetime.fromisoformat(text)).astimezone(UTC)
        clock.local(moment)  # it must also be possible to show it
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"needs a time like 2026-03-02 09:15:00, not “{text[:40]}”") from None
    return moment
