"""Read a decision out of whatever a model wrote. The first action wins: all that follows it is invented."""

import re
from collections import UserString
from typing import Any

from agent.answering.chat import prompts
from agent.answering.reasoner import Decision
from agent.language.wording import storable
from agent.llm.json_reply import DECODER, first_values, objects_in, without_thinking
from agent.records import ENDINGS, FINAL_ANSWER, NOT_COVERED

INPUT_KEYS = ("input", "action_input", "query", "answer")

_ACTION_KEY = re.compile(r'"action"\s*:', re.I)
_WHOLE_FIELD = re.compile(r'"(thought|action|input)"\s*:\s*("(?:[^"\\]|\\.)*+")(?=\s*(?:[,}]|$))', re.S)
_LABEL = re.compile(
    r"^[ \t*#>-]{0,8}(thought|action[ _]input|action|input|query|observation|final[ _]answer)"
    r"(?: \d{1,3})?\*{0,2}:\*{0,2}",
    re.I | re.M,
)
_CALL = re.compile(r"(\w+) ?[\[(](.*)[\])]", re.S)
_SOURCE = r"(?:\^|(?:sources?|passages?) ?)?\d{1,3}"
_CITATIONS = re.compile(rf"[\[【] ?({_SOURCE}(?: ?(?:,|;|&|and|-|–) ?{_SOURCE}){{0,20}}) ?[\]】]", re.I)
_NUMBERS = re.compile(r"(\d+)(?: ?[-–] ?(\d+))?")


def read_decision(reply: str, cut_short: bool = False) -> Decision:
    """`cut_short` says that the model ran out of room, which plain text does not show by itself."""
    text = without_thinking(reply)
    labelled = next((label for label in _LABEL.finditer(text) if _kind(label) in ("action", FINAL_ANSWER)), None)
    found = _from_json(text, before=labelled.start() if labelled else len(text))
    if found is None and labelled:
        found = _from_labels(text, cut_short)
    return found or _mistake(prompts.NO_DECISION)


def answer_in(reply: str) -> str:
    """Its field for the answer, whichever action was chosen."""
    fields = next((found for _, found in objects_in(without_thinking(reply))), "")
    return plain_citations(_text(fields.get("answer"))) if isinstance(fields, dict) else ""


def plain_citations(answer: str) -> str:
    """[1, 2], [1-2] and [Source 1] become [1][2] and [1]."""

    def each(group: re.Match[str]) -> str:
        spans = [(int(first), int(last or first)) for first, last in _NUMBERS.findall(group[1])]
        if not all(0 <= last - first < 10 for first, last in spans):
            return group[0]
        return "".join(f"[{n}]" for first, last in spans for n in range(first, last + 1))

    return _CITATIONS.sub(each, answer)


def _from_json(text: str, before: int) -> Decision | None:
    for start, found in objects_in(text):
        if start >= before:
            break
        if isinstance(found, dict) and found.get("action"):
            return _decision(found)
        if isinstance(found, str) and (_ACTION_KEY.search(found) or '"thought"' in found):
            return _salvaged(found)
    return None


def _salvaged(broken: str) -> Decision:
    """A tool whose input is whole can still run. An answer cannot be trusted to be whole."""
    try:
        fields = first_values([(key, DECODER.decode(value)) for key, value in _WHOLE_FIELD.findall(broken)])
    except ValueError:
        fields = {}
    decision = _decision(fields)
    usable = decision.action not in ("", FINAL_ANSWER, NOT_COVERED) and decision.input
    return decision if usable else _mistake(prompts.BROKEN_JSON, decision.thought)


def _from_labels(text: str, cut_short: bool) -> Decision:
    """The classic form, with a line each for Thought:, Action: and Action Input:."""
    labels = list(_LABEL.finditer(text))
    fields: dict[str, str] = {}
    for label, following in zip(labels, [*labels[1:], None], strict=True):
        kind, value = _kind(label), text[label.end() : following.start() if following else None].strip()
        if "action" in fields and kind not in INPUT_KEYS and (kind, _name(fields["action"])) != (FINAL_ANSWER,) * 2:
            break
        if kind == "observation":  # before any action, so whatever follows rests on it
            return _mistake(prompts.NO_DECISION, fields.get("thought", ""))
        if cut_short and (following is None or kind == FINAL_ANSWER):
            return _mistake(prompts.BROKEN_JSON, fields.get("thought", ""))
        if kind == FINAL_ANSWER:
            return _decision({**fields, "action": FINAL_ANSWER, "input": text[label.end() :]})
        if kind == "action" and (inner := _from_json(value, before=len(value))) and inner.action:
            return _decision(
                {"thought": inner.thought or fields.get("thought"), "action": inner.action, "input": inner.input}
            )
        if kind == "action" and (call := _CALL.fullmatch(value)):
            return _decision({**fields, "action": call[1], "input": _unquoted(call[2])})
        fields.setdefault(kind, _unquoted(value))
    return _decision(fields)


def _kind(label: re.Match[str]) -> str:
    return _name(label[1])


def _name(action: str) -> str:
    return "_".join(action.strip("`*\"'. \n").lower().replace("-", " ").split())


def _unquoted(value: str) -> str:
    """A labelled input may itself be JSON: "pay", or {"query": "pay"}."""
    try:
        return _text(DECODER.decode(value)) if value.startswith(('"', "{")) else value
    except (ValueError, RecursionError):
        return value


def _decision(fields: dict[str, Any]) -> Decision:
    thought, action = _text(fields.get("thought")), _name(_text(fields.get("action")))
    if not action:
        return _mistake(prompts.NO_DECISION, thought)
    keys = ("answer", *INPUT_KEYS) if action in ENDINGS else INPUT_KEYS
    text = next((given for key in keys if (given := _text(fields.get(key)))), "")
    return Decision(thought, action, plain_citations(text) if action in (FINAL_ANSWER, NOT_COVERED) else text, "model")


def _text(value: Any, depth: int = 3) -> str:
    """Models also give {"query": "..."} or a list where a string was asked for."""
    if isinstance(value, dict):
        value = [value[key] for key in INPUT_KEYS if key in value][:1] or list(value.values())
    if isinstance(value, list) and depth:
        return " ".join(filter(None, (_text(item, depth - 1) for item in value)))
    return storable(str(value)).strip() if isinstance(value, str | UserString) else ""


def _mistake(what: str, thought: str = "") -> Decision:
    return Decision(thought, "", "", "model", mistake=what)
