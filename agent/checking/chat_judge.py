"""A chat model as the judge: one call for all of an answer's statements. It must quote its evidence."""

from collections.abc import Sequence
from typing import Any

from agent.checking.statements import Statement
from agent.checking.verifier import Evidence, Judgement, shortened_to
from agent.errors import BrokenCall, ModelError
from agent.language.wording import find_quote, folded
from agent.llm.base import ChatModel, PromptTooLong
from agent.llm.json_reply import objects_in, without_thinking
from agent.llm.prompt import as_data, estimate_tokens, room_for_prompt, source_header
from agent.prompts import judge as prompts
from agent.records import Claim, Message, ModelCall

SHORTEST_QUOTE = 6  # letters; any source holds "the"
LONGEST_REASON = 300
SOURCE_CHARS = (60_000, 20_000, 8000, 4000, 2000, 1000)  # of all sources, tried in turn until the prompt fits
NO_VERDICT = "The chat model gave no verdict that could be used."


class ChatJudge:
    def __init__(self, model: ChatModel) -> None:
        self._model = model

    def judge(self, statements: Sequence[Statement], answer: str, evidence: Evidence) -> Judgement:
        """Ask once, and once more about any statement that got no usable verdict."""
        decided: dict[Statement, Claim | None] = {}
        calls: list[ModelCall] = []
        note = NO_VERDICT
        for reminder in ("", prompts.AGAIN):
            if not (waiting := [statement for statement in statements if statement not in decided]):
                break
            try:
                completion = self._model.complete(self._messages(waiting, answer, evidence, reminder), prompts.SCHEMA)
            except ModelError as error:
                calls += error.calls if isinstance(error, BrokenCall) else []
                note = f"The chat model could not check: {error}"
                if isinstance(error, PromptTooLong):  # the refusal may have named the window
                    continue
                break
            calls += completion.calls
            for number, entry in _entries(completion.text, len(waiting)).items():
                claim = _claim(waiting[number - 1], entry, evidence)
                if claim is None or claim.verdict != "unchecked":
                    decided[waiting[number - 1]] = claim
        claims = [decided.get(statement, Claim(text=statement.text, reason=NO_VERDICT)) for statement in statements]
        return Judgement(claims, calls, [note] if len(decided) < len(statements) else [])

    def _messages(self, waiting: Sequence[Statement], answer: str, evidence: Evidence, reminder: str) -> list[Message]:
        window = self._model.window()
        for room in SOURCE_CHARS:
            sources = shortened_to(room, f"{evidence.message} {answer}", evidence.sources)
            conversation = [*(turn[: room // 4] for turn in evidence.background), evidence.message]
            parts = {
                prompts.SOURCES: [f"{source_header(source)}\n{source.text}\n" for source in sources] or [""],
                prompts.RESULTS: [*evidence.tool_results, *evidence.sums],
                prompts.CONVERSATION.format(today=f"{evidence.today:%A} {evidence.today}"): conversation,
                prompts.REPLY: [answer],
                prompts.STATEMENTS: [f"{number}. {each.text}" for number, each in enumerate(waiting, 1)],
            }
            shown = [name + "\n" + as_data("\n".join(lines).strip()) for name, lines in parts.items() if lines]
            request = "\n\n".join([*shown, reminder]).strip()
            if window is None or estimate_tokens(prompts.RULES + request) <= room_for_prompt(window):
                return [Message(role="system", content=prompts.RULES), Message(role="user", content=request)]
        # A server may cut a long prompt in silence.
        raise ModelError("The answer and its sources do not fit into its context window.")


def _entries(reply: str, count: int) -> dict[int, dict[str, Any]]:
    """Each verdict is read by itself, so a reply that is cut short still gives its whole ones."""
    numbers = {str(number): number for number in range(1, count + 1)}
    return {
        numbers[str(entry.get("claim"))]: entry
        for _, entry in objects_in(without_thinking(reply), most=4 * count + 1)
        if isinstance(entry, dict) and str(entry.get("claim")) in numbers and entry.get("verdict") in prompts.VERDICTS
    }


def _claim(statement: Statement, entry: dict[str, Any], evidence: Evidence) -> Claim | None:
    """A claim is `supported` only with a quote that code finds in a source or a result."""
    if entry["verdict"] == prompts.NO_CLAIM:
        return None
    said, reason = (str(entry.get(key) or "") for key in ("quote", "reason"))
    claim = Claim(text=statement.text, verdict=entry["verdict"], reason=reason[:LONGEST_REASON])
    for source in sorted(evidence.sources, key=lambda source: source.n not in statement.cites):
        if quote := _found(said, source.plain) or _found(said, f"{source_header(source)}\n{source.text}"):
            claim.source, claim.quote = source.n, quote
            return claim
    if claim.failed or any(_found(said, result) for result in (*evidence.tool_results, *evidence.sums)):
        return claim
    return Claim(text=statement.text)


def _found(quote: str, text: str) -> str:
    found = find_quote(quote, text)
    return found if len(folded(found)) >= min(SHORTEST_QUOTE, len(folded(text))) else ""
