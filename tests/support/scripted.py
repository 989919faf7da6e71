"""A chat model that runs in the test's own process and says what it is told to."""

import json

from agent.llm.base import Completion
from agent.records import ModelCall


def decision(action, text="", thought="This is the next step."):
    """A reply for one ReAct step with no field for the answer, as models were once asked. It must still be read."""
    return json.dumps({"thought": thought, "action": action, "input": text}, ensure_ascii=False)


def answering(answer, action="final_answer", text="", thought="The source says so."):
    """A reply in the shape that is asked for."""
    return json.dumps({"thought": thought, "action": action, "input": text, "answer": answer}, ensure_ascii=False)


class ScriptedModel:
    """Each reply is a text, or an exception to raise. The last one repeats. `requests` holds the messages sent."""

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
        return Completion([ModelCall(messages=list(messages), reply=reply)])
