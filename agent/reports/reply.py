"""Read a plan out of whatever a model wrote."""

from dataclasses import dataclass
from typing import Any

from agent.language.wording import storable, unmarked
from agent.llm.json_reply import whole_values_in, without_thinking

TASK_CHARS = 200
LIST_KEYS = ("tasks", "steps", "plan", "remaining_tasks", "remaining", "new_tasks", "subtasks", "topics", "sections")
TASK_KEYS = ("task", "question", "description", "topic", "title", "query", "name", "step", "text")
DECISIONS = {
    **dict.fromkeys(("keep", "continue"), "keep"),
    **dict.fromkeys(("finish", "end", "done", "stop"), "finish"),
}


@dataclass(frozen=True)
class Reply:
    tasks: list[str]
    reason: str = ""
    decision: str = "change"  # or "keep" or "finish"


def read_plan(text: str) -> Reply | None:
    """None for anything else. A list that is cut short is not taken for the whole plan."""
    return next(filter(None, map(_reply, whole_values_in(without_thinking(text)))), None)


def _reply(value: Any, depth: int = 2) -> Reply | None:
    fields = value if isinstance(value, dict) else {"tasks": value}
    reason = _first_text(fields, ("reason", "thought", "reasoning", "explanation"))
    decision = DECISIONS.get(_first_text(fields, ("decision", "action", "status")).lower(), "change")
    listed = next((fields[key] for key in LIST_KEYS if isinstance(fields.get(key), list | dict)), None)
    if isinstance(listed, dict):
        return _reply(listed, depth - 1) if depth else None
    if listed is None:
        decision = "finish" if fields.get("done") is True else decision
        return None if decision == "change" else Reply([], reason, decision)
    tasks = [_first_text(item if isinstance(item, dict) else {"task": item}, TASK_KEYS) for item in listed]
    tasks = [unmarked(task)[:TASK_CHARS] for task in tasks if any(map(str.isalpha, task))]
    return Reply(tasks, reason, decision) if tasks or not listed else None


def _first_text(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    texts = (fields[key] for key in keys if isinstance(fields.get(key), str))
    return next((" ".join(storable(text).split()) for text in texts if text.strip()), "")
