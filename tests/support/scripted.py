"""A chat model that runs in the test's own process and says what it is told to."""

import json

from agent.llm.base import Completion
from agent.prompts import judge
from agent.records import ModelCall


def decision(action, text="", thought="This is the next step."):
    """A reply for one ReAct step with no field for the answer, as models were once asked. It must still be read."""
    return json.dumps({"thought": thought, "action": action, "input": text}, ensure_ascii=False)


def answering(answer, action="final_answer", text="", thought="The source says so.", **more):
    """A reply in the shape that is asked for. `more` is for the optional fields: `sums` and `concern`."""
    fields = {"thought": thought, "action": action, "input": text, "answer": answer, **more}
    return json.dumps(fields, ensure_ascii=False)


def verdicts(*each):
    """A judge's reply, with one argument for each statement in turn: a verdict, or (verdict, quote).

    "supported" counts only with a quote from a cited source or a result.
    """
    pairs = [(one, "") if isinstance(one, str) else one for one in each]
    entries = [
        {"claim": number, "quote": quote, "reason": "The judge says so.", "verdict": verdict}
        for number, (verdict, quote) in enumerate(pairs, 1)
    ]
    return json.dumps({"verdicts": entries}, ensure_ascii=False)


def is_for_the_judge(request):
    """`request` is a ScriptedModel's list of messages, or a ModelServer's Request."""
    return _texts(request)[0] == judge.RULES


def supporting(request):
    """A reply function for either stand-in: a judge that supports every statement with the first line of evidence."""
    shown = _texts(request)[-1]
    source = _block(shown, judge.SOURCES)[1:] or _block(shown, judge.RESULTS) or [""]
    return verdicts(*[("supported", source[0])] * len(_block(shown, judge.STATEMENTS)))


def _texts(request):
    return [text for _, text in request.messages] if hasattr(request, "messages") else [m.content for m in request]


def _block(shown, name):
    return shown.partition(f"{name}\n<observation>")[2].partition("</observation>")[0].strip().splitlines()


class ScriptedModel:
    """Each reply is a text, a function from the messages to one, or an exception to raise. The last one repeats.

    `requests` holds the messages sent.
    """

    name = "openai:scripted"

    def __init__(self, *replies, window=None):
        self.replies = list(replies)
        self.requests = []
        self.schemas = []
        self._window = window

    def window(self):
        return self._window

    def complete(self, messages, schema, watch=None):
        self.requests.append(list(messages))
        self.schemas.append(schema)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        reply = reply(messages) if callable(reply) else reply
        return Completion([ModelCall(messages=list(messages), reply=reply)])
