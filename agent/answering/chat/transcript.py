"""The run so far, as a chat model is shown it."""

import json
import re
from dataclasses import replace

from agent.answering.chat.reply import read_decision
from agent.answering.chat.window import Exchange, Prompt
from agent.answering.observe import as_observed
from agent.answering.reasoner import EARLIER_RUNS, Situation
from agent.prompts import step as prompts
from agent.records import CITATION, ENDINGS, FINAL_ANSWER, SEARCH_WEB, Run, Step, written

ACTIONS = {outcome: action for action, outcome in ENDINGS.items()}


def prompt_for(situation: Situation, rules: str) -> Prompt:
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
    return Prompt(rules, earlier, _message(situation), steps, "\n".join(closing))


def _message(situation: Situation) -> str:
    """As it was typed, with what the app knows below it."""
    facts = [
        situation.label and prompts.ASKER_LABEL.format(label=situation.label),
        situation.hr_contact and prompts.HR_CONTACT.format(contact=situation.hr_contact),
        situation.route and prompts.ROUTE_SHOWN.format(route=written(situation.route)),
    ]
    return "\n\n".join([situation.question, *(f"({fact})" for fact in facts if fact)])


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
