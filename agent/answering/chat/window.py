"""Fit a prompt into a small context window. Left to itself, a server may drop the question in silence."""

import re
from dataclasses import dataclass, replace

from agent.llm.prompt import as_data, estimate_tokens
from agent.prompts import step as prompts
from agent.records import Message

TOKENS_PER_MESSAGE = 6
_NEXT_SOURCE = re.compile(r"\n\n(?=\[\d{1,3}\] )")


@dataclass(frozen=True)
class Exchange:
    """One step as the model is shown it."""

    own_turn: str  # empty for a search made by rules: shown as its own, a small model would copy it
    observation: str
    is_data: bool = True  # False for the loop's own advice after a mistake
    lead_in: str = ""  # what stands before an observation that no turn of the model asked for

    @property
    def user_turn(self) -> str:
        return as_data(self.observation) if self.is_data else self.observation


@dataclass(frozen=True)
class Prompt:
    rules: str
    earlier: list[tuple[str, str]]  # the conversation so far: a question and the model's turn
    question: str
    steps: list[Exchange]
    closing: str = ""  # added to the last turn

    def messages(self) -> list[Message]:
        """Roles alternate and end on the user's, as Gemini and many chat templates require."""
        turns = [*(turn for pair in self.earlier for turn in pair), self.question]
        for step in self.steps:
            if step.own_turn:
                turns += [step.own_turn, step.user_turn]
            else:
                turns[-1] += f"\n\n{step.lead_in}\n{step.user_turn}"
        if self.closing:
            turns[-1] += f"\n\n{self.closing}"
        spoken = [Message(role="assistant" if i % 2 else "user", content=turn) for i, turn in enumerate(turns)]
        return [Message(role="system", content=self.rules), *spoken]

    def tokens(self) -> int:
        return sum(estimate_tokens(message.content) + TOKENS_PER_MESSAGE for message in self.messages())


def fit(prompt: Prompt, room: int) -> Prompt:
    """Give up the earlier conversation, then the oldest observations' ends, then the oldest steps.

    The rules and the question always stay, so the result can still be too long.
    """
    while prompt.earlier and prompt.tokens() > room:
        prompt = replace(prompt, earlier=prompt.earlier[1:])
    newest = max((i for i, step in enumerate(prompt.steps) if step.is_data), default=0)
    # Older observations first shrink to their best passage, and go altogether only if that is not enough.
    for index in range(newest):
        prompt = _shorten(prompt, index, room, keep_first=True)
    for index in range(newest):
        if not _fits_by_newest(prompt, newest, room):
            prompt = _shorten(prompt, index, room=0)
    while newest and not _fits_by_newest(prompt, newest, room):
        prompt, newest = replace(prompt, steps=prompt.steps[1:]), newest - 1
    return _shorten(prompt, newest, room) if prompt.steps else prompt


def _fits_by_newest(prompt: Prompt, newest: int, room: int) -> bool:
    """Whether there is room once the newest observation is down to its best passage."""
    return _shorten(prompt, newest, room, keep_first=True).tokens() <= room


def _shorten(prompt: Prompt, index: int, room: int, keep_first: bool = False) -> Prompt:
    step = prompt.steps[index]
    if not step.is_data or (excess := prompt.tokens() - room) <= 0:
        return prompt
    allowed = estimate_tokens(step.observation) - excess - estimate_tokens(prompts.LEFT_OUT) - 4
    first, *rest = _NEXT_SOURCE.split(step.observation.removesuffix(f"\n\n{prompts.LEFT_OUT}"))
    # Whole passages where possible: half of one can lose the condition that goes with a figure.
    kept = [first if keep_first else _beginning(first, allowed)]
    allowed -= estimate_tokens(first)
    for passage in rest:
        if (allowed := allowed - estimate_tokens(passage) - 1) < 0:
            break
        kept.append(passage)
    shorter = "\n\n".join([*filter(None, kept), prompts.LEFT_OUT])
    if estimate_tokens(shorter) >= estimate_tokens(step.observation):
        return prompt
    return replace(
        prompt, steps=[*prompt.steps[:index], replace(step, observation=shorter), *prompt.steps[index + 1 :]]
    )


def _beginning(text: str, tokens: int) -> str:
    while text and (needed := estimate_tokens(text)) > tokens:
        # Never end inside a figure: "150 days" must not become "15".
        text = text[: max(0, len(text) * tokens // needed - 1)].rstrip("0123456789,.")
    return text
