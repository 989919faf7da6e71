"""A chat model as the reasoner: one request for each step, with quote mode's judge before it and behind it."""

from dataclasses import replace

from agent.answering.chat import prompts
from agent.answering.chat.backing import Backing
from agent.answering.chat.non_answers import is_refusal, makes_claims, only_repeats
from agent.answering.chat.reply import answer_in, read_decision
from agent.answering.chat.transcript import groundwork_of, prompt_for
from agent.answering.chat.window import Prompt, fit
from agent.answering.drafts import without_headers
from agent.answering.quotes.reasoner import QuoteReasoner
from agent.answering.reasoner import Decision, Situation
from agent.checking.split import split_answer
from agent.errors import BrokenCall
from agent.language.voice import Voice
from agent.llm.base import ChatModel, Completion, PromptTooLong
from agent.llm.prompt import room_for_prompt
from agent.records import ASK_BACK, ENDINGS, FINAL_ANSWER, NOT_COVERED, SEARCH_HANDBOOK, ModelCall

MAX_OVERFLOWS = 3
TRIES = 2  # at an answer, before one that the local judge is sure of is given in its place
NOTHING_NEW = "The model wrote this answer along with its search, which found nothing better."
OVERRULED = "An answer that holds can be given without the model, so it is not asked again."


class ChatReasoner:
    def __init__(self, model: ChatModel, search_first: bool, quotes: QuoteReasoner) -> None:
        self.model = model
        self.search_first = search_first
        self._quotes = quotes
        self._backing = Backing(quotes)

    def decide(self, situation: Situation) -> Decision:
        steps = situation.steps
        if self.search_first and groundwork_of(situation) == steps and (step := self._backing.groundwork(situation)):
            return step
        if self._has_had_its_tries(situation) and (backed := self._backing.decide(situation)):
            return backed

        if written := _answer_written_already(situation, self._backing):
            return written

        completion, notes = self._ask(situation)
        decision = _understood(read_decision(completion.text, completion.cut_short), situation, self._backing)
        decision = replace(decision, notes=notes, calls=completion.calls)
        if not _leads_nowhere(decision, situation):
            return decision
        if self._backing.decide(situation):
            return replace(decision, mistake="", overruled=OVERRULED)
        if decision.action == NOT_COVERED and not situation.checks:
            return replace(decision, suggested=self._backing.worth_reading(situation))
        if situation.checks:
            return decision.as_draft() if decision.action in ENDINGS else decision
        return self._in_its_place(decision, situation)

    def _has_had_its_tries(self, situation: Situation) -> bool:
        mistakes = [step for step in situation.steps if step.status == "mistake"]
        wasted = [step for step in mistakes if situation.checks or prompts.ECHOED in step.observation]
        overruled = any(step.status == "overruled" for step in situation.steps)
        return overruled or len(situation.checks) + len(wasted) >= TRIES

    def _in_its_place(self, decision: Decision, situation: Situation) -> Decision:
        """The model must answer, and will not."""
        if not any(step.action == SEARCH_HANDBOOK and step.status == "done" for step in situation.steps):
            return decision
        notes = [*decision.notes, "The model was asked for its answer and gave none, so quote mode wrote this step."]
        return replace(self._quotes.decide(situation), notes=notes, calls=decision.calls)

    def _ask(self, situation: Situation) -> tuple[Completion, list[str]]:
        doubtful = groundwork_of(situation) == situation.steps != [] and self._backing.finds_nothing(situation)
        whole = prompt_for(situation, self._backing.best_passages(situation), doubtful)
        schema = prompts.step_schema(_offered(situation))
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
                completion = self.model.complete(prompt.messages(), schema)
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
        window = self.model.window()
        return min(at_most, room_for_prompt(window)) if window else at_most


def _understood(decision: Decision, situation: Situation, backing: Backing) -> Decision:
    """What the reply amounts to, whatever it calls itself."""
    if decision.action not in (FINAL_ANSWER, NOT_COVERED, ASK_BACK):
        return decision
    message = situation.intent.letter or situation.question
    decision = replace(decision, input=without_headers(decision.input, situation.sources))
    repeats = only_repeats(decision.input, message, may_ask=decision.action == ASK_BACK) or any(
        step.action in situation.tools and step.input == decision.input for step in situation.steps
    )
    refuses = decision.action == FINAL_ANSWER and is_refusal(decision.input, lambda: backing.finds_nothing(situation))
    if decision.action == NOT_COVERED or refuses:
        # A refusal is not checked, so it may not carry a claim or a figure of the model's own.
        is_plain = decision.input and not repeats and not makes_claims(decision.input, situation.question)
        said = decision.input if is_plain else Voice(situation.question, "quotes")("not_found")
        return replace(decision, action=NOT_COVERED, input=said)
    if repeats or not decision.input:
        return replace(decision, action="", input="", mistake=prompts.ECHOED)
    return decision.as_draft() if decision.action == FINAL_ANSWER else decision


def _answer_written_already(situation: Situation, backing: Backing) -> Decision | None:
    """A small model writes its answer, searches all the same, and then has nothing more to say."""
    if not situation.steps or (last := situation.steps[-1]).action != SEARCH_HANDBOOK or not last.calls:
        return None
    sent = last.calls[-1].messages[-1].content
    best = [source for source in situation.sources for match in last.matches[:1] if source.n == match.n]
    if not situation.steps[:-1] or not all(source.text in sent for source in best):
        return None
    answer = Decision(last.thought, FINAL_ANSWER, answer_in(last.calls[-1].reply), "model", notes=[NOTHING_NEW])
    answer = _understood(answer, situation, backing)
    return answer if split_answer(answer.draft) else None


def _leads_nowhere(decision: Decision, situation: Situation) -> bool:
    """It gives up, insists on a draft that failed, or will not answer when it must."""
    insists = any(check.input.split() == decision.draft.split() for check in situation.checks)
    evades = decision.action in (*situation.tools, ASK_BACK) or decision.mistake == prompts.ECHOED
    return decision.action == NOT_COVERED or insists or bool(situation.must_answer and evades)


def _offered(situation: Situation) -> list[str]:
    """A small model ignores advice not to repeat itself, so the tool that it just misused sits out one step."""
    misused = [step.action for step in situation.steps[-1:] if step.status == "mistake"]
    actions = [*situation.tools, ASK_BACK] if situation.may_ask_back else situation.tools
    return [] if situation.must_answer else [name for name in actions if name not in misused]


def _trimmed_note(whole: Prompt, sent: Prompt) -> str:
    parts = {"the earlier conversation": sent.earlier != whole.earlier, "the observations": sent.steps != whole.steps}
    left_out = " and ".join(part for part, trimmed in parts.items() if trimmed)
    return f"The prompt was trimmed to fit the model's context window: some of {left_out} was left out."
