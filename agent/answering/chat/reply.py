"""Read a decision out of a model's reply, which is one JSON object."""

import json
import re
from typing import Any, get_args

from agent.answering.reasoner import Decision
from agent.llm.json_reply import objects_in, without_thinking
from agent.prompts import step as prompts
from agent.records import BUILT_IN_TOOLS, ENDINGS, SEARCH_HANDBOOK, Concern

_CITATION_LIST = re.compile(r"\[(\d{1,3}(?:, ?\d{1,3}){1,20})\]")


def read_decision(reply: str, cut_short: bool = False) -> Decision:
    """Return the decision, or one with a `mistake` to send back."""
    text = without_thinking(reply).strip().removeprefix("```json").strip("`\n ")
    objects = list(objects_in(text))
    found = [(start, each) for start, each in objects if isinstance(each, dict) and each.get("action")]
    # What follows an opening object is invented. After prose, an object counts only if it is no draft among others.
    is_alone = len(found) == 1 and all(isinstance(each, dict) for _, each in objects)
    if not (found and (found[0][0] == 0 or (is_alone and text.endswith("}") and not cut_short))):
        return Decision("", "", "", "model", mistake=prompts.CUT_SHORT if cut_short else prompts.NO_DECISION)
    fields = found[0][1]
    action, given = _text(fields["action"]).lower(), fields.get("input")
    # A program's own tool reads its input by the names of its parameters.
    if action in (*ENDINGS, *BUILT_IN_TOOLS) and isinstance(given, dict) and len(given) == 1:
        (given,) = given.values()
    if action in ENDINGS:
        answer = _text(fields.get("answer")) or _text(given)
        given = _CITATION_LIST.sub(lambda listed: "".join(f"[{n.strip()}]" for n in listed[1].split(",")), answer)
    elif action == SEARCH_HANDBOOK and isinstance(given, list):
        given = "\n".join(map(_text, given))
    sums, concern = fields.get("sums"), fields.get("concern")
    return Decision(
        _text(fields.get("thought")),
        action,
        _text(given),
        "model",
        sums=[_text(each) for each in sums] if isinstance(sums, list) else _text(sums).splitlines(),
        concern=concern if concern in ("none", *get_args(Concern)) else "",
    )


def _text(value: Any) -> str:
    """A tool's input may come as JSON where a string was asked for."""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return "" if value is None else str(value).strip()
