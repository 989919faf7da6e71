"""A chat model as the reasoner: one request for each step."""

from dataclasses import replace

from agent.answering.chat.reply import read_decision
from agent.answering.chat.transcript import prompt_for
from agent.answering.chat.window import Prompt, fit
from agent.answering.reasoner import Decision, Situation
from agent.errors import BrokenCall
from agent.language.translator import Translator
from agent.llm.base import ChatModel, Completion, PromptTooLong
from agent.llm.prompt import room_for_prompt
from agent.prompts import Schema
from agent.prompts import step as prompts
from agent.records import ASK_BACK, SEARCH_HANDBOOK, ModelCall

MAX_OVERFLOWS = 3


class ChatReasoner:
    def __init__(self, model: ChatModel, search_first: bool = False, small_model: bool = False) -> None:
        """`search_first` searches for the message as it stands before the model is asked, which can save a call."""
        self._model = model
        self._search_first = search_first
        self._small_model = small_model

    def decide(self, situation: Situation) -> Decision:
        if self._search_first and not situation.steps:
            thought = Translator(situation.question, "quotes")("search")
            return Decision(thought, SEARCH_HANDBOOK, " ".join(situation.asked.split()))
        template, endings = prompts.RULES, prompts.ENDING_ACTIONS
        if self._small_model:
            template, endings = prompts.SMALL_MODEL_RULES, prompts.SMALL_MODEL_ENDINGS
        actions = {name: tool.description for name, tool in situation.tools.items()} | endings
        offered = [
            name
            for name in (endings if situation.must_answer else actions)
            if name != ASK_BACK or situation.may_ask_back
        ]
        prompt = prompt_for(situation, prompts.rules(template, actions, situation.today))
        completion, notes = self._ask(prompt, prompts.schema(offered, self._small_model))
        return replace(read_decision(completion.text, completion.cut_short), notes=notes, calls=completion.calls)

    def _ask(self, whole: Prompt, schema: Schema) -> tuple[Completion, list[str]]:
        refused: list[ModelCall] = []
        room, overflows = self._room(whole.tokens()), 0
        while True:
            prompt = fit(whole, room)
            if prompt.tokens() > room:
                raise BrokenCall(
                    "The question does not fit into this model's context window. Shorten it, or give the model "
                    "a larger window (for Ollama: OLLAMA_CONTEXT_LENGTH).",
                    refused,
                )
            try:
                completion = self._model.complete(prompt.messages(), schema)
            except BrokenCall as error:
                error.calls = refused = [*refused, *error.calls]
                if not isinstance(error, PromptTooLong) or (overflows := overflows + 1) >= MAX_OVERFLOWS:
                    raise
                # The refusal may have named the window. If the prompt seemed to fit it, the estimate was low.
                room = self._room(prompt.tokens() * 3 // 4)
            else:
                notes = [] if prompt == whole else [_trimmed_note(whole, prompt)]
                return replace(completion, calls=[*refused, *completion.calls]), notes

    def _room(self, at_most: int) -> int:
        window = self._model.window()
        return min(at_most, room_for_prompt(window)) if window else at_most


def _trimmed_note(whole: Prompt, sent: Prompt) -> str:
    parts = {"the earlier conversation": sent.earlier != whole.earlier, "the observations": sent.steps != whole.steps}
    left_out = " and ".join(part for part, trimmed in parts.items() if trimmed)
    return f"The prompt was trimmed to fit the model's context window: some of {left_out} was left out."
