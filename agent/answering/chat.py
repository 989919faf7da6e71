"""A chat model as the reasoner: one request for each step."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

from agent.answering.finder.reasoner import ClauseFinder
from agent.answering.loop import as_observed
from agent.answering.reasoner import EARLIER_RUNS, Decision, Situation, note
from agent.checking.judges import ChatJudge, ReaderJudge
from agent.checking.statements import Statement
from agent.checking.verifier import Evidence, Judgement
from agent.errors import BrokenCall
from agent.language.translator import Translator
from agent.llm.base import ChatModel, PromptTooLong
from agent.llm.json_reply import objects_in, without_thinking
from agent.llm.prompt import as_data, estimate_tokens, room_for_prompt, source_header
from agent.prompts import Schema
from agent.prompts import step as prompts
from agent.records import (
    ASK_BACK,
    BUILT_IN_TOOLS,
    CALCULATE,
    CITATION,
    ENDINGS,
    FINAL_ANSWER,
    SEARCH_HANDBOOK,
    SEARCH_WEB,
    Concern,
    Message,
    ModelCall,
    Run,
    Step,
    written,
)
from rag.language import is_english
from rag.models import LocalModels

MAX_OVERFLOWS = 3
TOKENS_PER_MESSAGE = 6
LONGEST_REWORDED = 1300  # characters; a small model would lose most of a longer answer
ACTIONS = {outcome: action for action, outcome in ENDINGS.items()}
_CITATION_LIST = re.compile(r"\[(\d{1,3}(?:, ?\d{1,3}){1,20})\]")
_NEXT_SOURCE = re.compile(r"\n\n(?=\[\d{1,3}\] )")


@dataclass(frozen=True)
class Exchange:
    """One step as the model is shown it."""

    own_turn: str  # empty for a search made by rules: shown as its own, a small model would copy it
    observation: str
    is_data: bool = True  # False for the loop's own advice after a mistake
    lead_in: str = ""  # what stands before an observation that no turn of the model asked for


@dataclass(frozen=True)
class Prompt:
    rules: str
    earlier: list[tuple[str, str]]  # the conversation so far: a question and the model's turn
    question: str
    steps: list[Exchange]
    closing: str = ""  # added to the last turn

    @cached_property
    def messages(self) -> list[Message]:
        """Roles alternate and end on the user's, as Gemini and many chat templates require."""
        turns = [*(turn for pair in self.earlier for turn in pair), self.question]
        for step in self.steps:
            observation = as_data(step.observation) if step.is_data else step.observation
            if step.own_turn:
                turns += [step.own_turn, observation]
            else:
                turns[-1] += f"\n\n{step.lead_in}\n{observation}"
        if self.closing:
            turns[-1] += f"\n\n{self.closing}"
        spoken = [Message(role="assistant" if i % 2 else "user", content=turn) for i, turn in enumerate(turns)]
        return [Message(role="system", content=self.rules), *spoken]

    @cached_property
    def tokens(self) -> int:
        return sum(estimate_tokens(message.content) + TOKENS_PER_MESSAGE for message in self.messages)


@dataclass(frozen=True)
class ChatReasoner:
    model: ChatModel
    search_first: bool = False  # for the message as it stands, before the model is asked, which can save a call
    small_model: bool = False

    def __call__(self, situation: Situation) -> Decision:
        if self.search_first and not situation.steps:
            thought = Translator(situation.question, "quotes")("search")
            return Decision(thought, SEARCH_HANDBOOK, " ".join(situation.asked.split()))
        endings = prompts.SMALL_MODEL_ENDINGS if self.small_model else prompts.ENDING_ACTIONS
        actions = {name: tool.description for name, tool in situation.tools.items()} | endings
        allowed = endings if situation.must_answer else actions
        offered = tuple(name for name in allowed if name != ASK_BACK or situation.may_ask_back)
        prompt = _prompt_for(situation, prompts.rules(tuple(actions.items()), situation.today, self.small_model))
        return self._ask(prompt, prompts.schema(offered, self.small_model))

    def _ask(self, whole: Prompt, schema: Schema) -> Decision:
        refused: list[ModelCall] = []
        room, overflows = self._room(whole.tokens), 0
        while True:
            prompt = fit(whole, room)
            if prompt.tokens > room:
                raise BrokenCall(
                    "The question does not fit into this model's context window. Shorten it, or give the model "
                    "a larger window (for Ollama: OLLAMA_CONTEXT_LENGTH).",
                    refused,
                )
            try:
                completion = self.model.complete(prompt.messages, schema)
            except BrokenCall as error:
                error.calls = refused = [*refused, *error.calls]
                if not isinstance(error, PromptTooLong) or (overflows := overflows + 1) >= MAX_OVERFLOWS:
                    raise
                # The refusal may have named the window. If the prompt seemed to fit it, the estimate was low.
                room = self._room(prompt.tokens * 3 // 4)
            else:
                decision = read_decision(completion.text, completion.cut_short)
                return replace(decision, notes=_trimmed(whole, prompt), calls=[*refused, *completion.calls])

    def _room(self, at_most: int) -> int:
        window = self.model.window()
        return min(at_most, room_for_prompt(window)) if window else at_most


@dataclass(frozen=True)
class SmallModel:
    """A chat model that is not trusted, as it answers from any passage in sight.

    The clause finder decides what is covered, and the model only puts it in words.
    """

    model: ChatModel
    finder: ClauseFinder
    models: LocalModels

    def __call__(self, situation: Situation) -> Decision:
        found = self.finder(situation)
        if found.action not in ENDINGS:
            return found
        # Only a whole answer is reworded, and only in English, as the local reader could check nothing else.
        is_whole = found.claims and all(part.kind == "quote" for part in found.answer)
        is_short = len(found.input) <= LONGEST_REWORDED
        may_reword = is_whole and is_short and is_english(situation.asked) and is_english(found.input)
        own_tools = {name: tool for name, tool in situation.tools.items() if name not in BUILT_IN_TOOLS}
        if not (own_tools or may_reword):
            return found
        used_a_tool = any(step.action in own_tools and step.status == "done" for step in situation.steps)
        has_failed = situation.checks or any(step.status == "mistake" for step in situation.steps)
        if has_failed and not used_a_tool:
            return _in_its_place(found, situation, "draft_failed")

        tools = {**own_tools, CALCULATE: situation.tools[CALCULATE]} if own_tools else {}
        own_steps = [step for step in situation.steps if step.by == "model" or step.kind == "check"]
        shown = replace(situation, tools=tools, steps=[*_as_evidence(found, situation), *own_steps], carried=())
        decision = ChatReasoner(self.model, small_model=True)(shown)
        is_reworded = may_reword and decision.action == FINAL_ANSWER and decision.input
        if used_a_tool or is_reworded or (decision.action in tools and not situation.must_answer):
            return replace(decision, concern="", suggested=found.suggested)
        return replace(_in_its_place(found, situation, "gave_up"), calls=decision.calls)

    def judge(self, statements: Sequence[Statement], answer: str, evidence: Evidence) -> Judgement:
        """A tool's result may be a bare number, which gives the local reader nothing to read."""
        judge = ChatJudge(self.model) if evidence.tool_results else ReaderJudge(self.models)
        return judge.judge(statements, answer, evidence)


def _as_evidence(found: Decision, situation: Situation) -> list[Step]:
    """The marked sentences are all that the model is shown."""
    quotes = [(each, [claim.quote for claim in found.claims if claim.source == each.n]) for each in situation.sources]
    shown = "\n\n".join("\n".join([source_header(source), *lines]) for source, lines in quotes if lines)
    return [Step(thought="", by="rules", action=SEARCH_HANDBOOK, input="", observation=shown)] if shown else []


def _in_its_place(found: Decision, situation: Situation, why: str) -> Decision:
    return found.saying(*found.answer, note(Translator(situation.question, "check")(why))) if found.claims else found


def _trimmed(whole: Prompt, sent: Prompt) -> list[str]:
    parts = {"the earlier conversation": sent.earlier != whole.earlier, "the observations": sent.steps != whole.steps}
    left_out = " and ".join(part for part, trimmed in parts.items() if trimmed)
    said = f"The prompt was trimmed to fit the model's context window: some of {left_out} was left out."
    return [said] if left_out else []


def _prompt_for(situation: Situation, rules: str) -> Prompt:
    earlier = [(run.question, _earlier_turn(run, situation)) for run in situation.history[-EARLIER_RUNS:]]
    steps = []
    if situation.carried:
        steps.append(Exchange("", "\n\n".join(map(as_observed, situation.carried)), lead_in=prompts.CITED_EARLIER))
    for step in situation.steps:
        if step.kind == "check":  # to the model, a failed check is what came of its draft
            steps[-1] = replace(steps[-1], observation=step.observation)
        elif step.by == "model":
            steps.append(Exchange(_own_turn(step), step.observation, is_data=step.status != "mistake"))
        elif step.kind != "sum":
            lead_in = prompts.WEB_SEARCHED if step.action == SEARCH_WEB else prompts.SEARCHED_FOR_YOU
            steps.append(Exchange("", step.observation, lead_in=lead_in))
    closing = [prompts.CORRECT] if situation.steps and situation.steps[-1].kind == "check" else []
    closing += [prompts.MUST_ANSWER] if situation.must_answer else []
    facts = [
        situation.label and prompts.ASKER_LABEL.format(label=situation.label),
        situation.hr_contact and prompts.HR_CONTACT.format(contact=situation.hr_contact),
        situation.route and prompts.ROUTE_SHOWN.format(route=written(situation.route)),
    ]
    message = "\n\n".join([situation.question, *(f"({fact})" for fact in facts if fact)])
    return Prompt(rules, earlier, message, steps, "\n".join(closing))


def _own_turn(step: Step) -> str:
    if not step.action:
        return prompts.UNREADABLE_TURN
    given, answer = ("", step.input) if step.action in ENDINGS else (step.input, "")
    # A model copies its earlier turns, so the optional fields that it wrote go back too.
    own = read_decision(step.calls[-1].reply) if step.calls else None
    optional = {"concern": own.concern, "sums": own.sums} if own and own.concern else {}
    return _as_json(step.thought, step.action, given, answer, **optional)


def _earlier_turn(run: Run, situation: Situation) -> str:
    """Its citations get this run's numbers, and go where their source was not carried over."""

    def renumbered(citation: re.Match[str]) -> str:
        source = run.source(int(citation[1]))
        now = situation.known(source) if source else None
        return f"[{now.n}]" if now and now in situation.carried else ""

    return _as_json("", ACTIONS.get(run.outcome, FINAL_ANSWER), "", CITATION.sub(renumbered, run.answer))


def _as_json(thought: str, action: str, given: str, answer: str, **optional: object) -> str:
    fields = {"thought": thought, "action": action, "input": given, "answer": answer, **optional}
    return json.dumps(fields, ensure_ascii=False)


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


def fit(prompt: Prompt, room: int) -> Prompt:
    """Give up the earlier conversation, then the oldest observations' ends, then the oldest steps.

    Left to itself, a server may drop the question in silence. That and the rules stay, so it can still be too long.
    """
    while prompt.earlier and prompt.tokens > room:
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
    return _shorten(prompt, newest, room, keep_first=True).tokens <= room


def _shorten(prompt: Prompt, index: int, room: int, keep_first: bool = False) -> Prompt:
    step = prompt.steps[index]
    if not step.is_data or (excess := prompt.tokens - room) <= 0:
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
    steps = [*prompt.steps[:index], replace(step, observation=shorter), *prompt.steps[index + 1 :]]
    return replace(prompt, steps=steps)


def _beginning(text: str, tokens: int) -> str:
    while text and (needed := estimate_tokens(text)) > tokens:
        # Never end inside a figure: "150 days" must not become "15".
        text = text[: max(0, len(text) * tokens // needed - 1)].rstrip("0123456789,.")
    return text
