"""A chat model that is not trusted. The clause finder decides what is covered, and the model only puts it in words."""

from collections.abc import Sequence
from dataclasses import replace

from agent.answering.chat.reasoner import ChatReasoner
from agent.answering.finder.reasoner import ClauseFinder
from agent.answering.reasoner import Decision, Situation, note
from agent.checking.chat_judge import ChatJudge
from agent.checking.evidence import Evidence, Judgement
from agent.checking.reader_judge import ReaderJudge
from agent.checking.statements import Statement
from agent.language.translator import Translator
from agent.llm import ChatModel
from agent.llm.prompt import source_header
from agent.records import BUILT_IN_TOOLS, CALCULATE, ENDINGS, FINAL_ANSWER, SEARCH_HANDBOOK, Step
from rag.language import is_english
from rag.models import LocalModels

LONGEST_REWORDED = 1300  # characters; it would lose most of a longer answer


class SmallModel:
    """Both the reasoner and the judge of a run. Left alone, a small model answers from any passage in sight."""

    def __init__(self, model: ChatModel, finder: ClauseFinder, models: LocalModels) -> None:
        self._chat = ChatReasoner(model, small_model=True)
        self._finder = finder
        self._chat_judge, self._reader_judge = ChatJudge(model), ReaderJudge(models)

    def decide(self, situation: Situation) -> Decision:
        found = self._finder.decide(situation)
        if found.action not in ENDINGS:
            return found
        own_tools = {name: tool for name, tool in situation.tools.items() if name not in BUILT_IN_TOOLS}
        used_a_tool = any(step.action in own_tools and step.status == "done" for step in situation.steps)
        if not own_tools and not _can_be_reworded(found, situation):
            return found
        has_failed = situation.checks or any(step.status == "mistake" for step in situation.steps)
        if has_failed and not used_a_tool:
            return _in_its_place(found, situation, "draft_failed")

        tools = {**own_tools, CALCULATE: situation.tools[CALCULATE]} if own_tools else {}
        own_steps = [step for step in situation.steps if step.by == "model" or step.kind == "check"]
        steps = [*_as_evidence(found, situation), *own_steps]
        decision = self._chat.decide(replace(situation, tools=tools, steps=steps, carried=()))
        is_reworded = decision.action == FINAL_ANSWER and decision.input and _can_be_reworded(found, situation)
        if used_a_tool or is_reworded or (decision.action in tools and not situation.must_answer):
            return replace(decision, concern="", suggested=found.suggested)
        return replace(_in_its_place(found, situation, "gave_up"), calls=decision.calls)

    def judge(self, statements: Sequence[Statement], answer: str, evidence: Evidence) -> Judgement:
        """A tool's result may be a bare number, which gives the local reader nothing to read."""
        judge = self._chat_judge if evidence.tool_results else self._reader_judge
        return judge.judge(statements, answer, evidence)


def _can_be_reworded(found: Decision, situation: Situation) -> bool:
    """Only a whole answer is, and only in English, as the local reader could check nothing else."""
    is_whole = all(part.kind == "quote" for part in found.answer)
    return (
        bool(found.claims)
        and is_whole
        and len(found.input) <= LONGEST_REWORDED
        and is_english(situation.asked)
        and is_english(found.input)
    )


def _as_evidence(found: Decision, situation: Situation) -> list[Step]:
    """The marked sentences are all that the model is shown."""
    lines = [
        "\n".join([source_header(source), *quotes])
        for source in situation.sources
        if (quotes := [claim.quote for claim in found.claims if claim.source == source.n])
    ]
    return (
        [Step(thought="", by="rules", action=SEARCH_HANDBOOK, input="", observation="\n\n".join(lines))]
        if lines
        else []
    )


def _in_its_place(found: Decision, situation: Situation, why: str) -> Decision:
    return found.saying(*found.answer, note(Translator(situation.question, "check")(why))) if found.claims else found
