"""The run so far, as a chat model is shown it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from agent.answering.chat import prompts
from agent.answering.chat.window import Exchange, Prompt
from agent.answering.observe import as_observed
from agent.answering.reasoner import Situation
from agent.language.wording import title
from agent.records import ASK_BACK, CITATION, FINAL_ANSWER, NOT_COVERED, SEARCH_HANDBOOK, Source, Step
from agent.tools.handbook import on_labels

EARLIER_RUNS = 4
ACTIONS = {"answered": FINAL_ANSWER, "not_covered": NOT_COVERED, "needs_detail": ASK_BACK}

_SPACED_CITATION = re.compile(f" ?{CITATION.pattern}")


def groundwork_of(situation: Situation) -> list[Step]:
    """The steps that rules took before the model was first asked."""
    return list(takewhile(lambda step: step.by == "rules", situation.steps))


def prompt_for(situation: Situation, best: Sequence[Source], doubtful: bool) -> Prompt:
    """`best` are the passages to show of those that the groundwork found. The model's own searches are shown whole."""
    # An earlier answer's numbers belong to its own run, and would point at the wrong sources in this one.
    earlier = [
        (run.question, prompts.own_turn("", ACTIONS[run.outcome], _SPACED_CITATION.sub("", run.answer)))
        for run in situation.history
        if run.outcome in ACTIONS
    ]
    groundwork = groundwork_of(situation)
    steps = [Exchange("", _first_look(groundwork, situation.sources, best))] if groundwork else []
    for step in situation.steps[len(groundwork) :]:
        if step.kind == "check":  # to the model, a failed check is what came of its draft
            steps[-1] = replace(steps[-1], observation=step.observation)
        else:
            own_turn = prompts.own_turn(step.thought, step.action, step.input) if step.by == "model" else ""
            steps.append(Exchange(own_turn, step.observation, is_data=step.status != "mistake"))
    closing = prompts.closing(situation, doubtful) if steps else ""
    message = situation.intent.letter or situation.question  # a signature may give the office or the job
    return Prompt(prompts.rules(situation.tools, situation.today), earlier[-EARLIER_RUNS:], message, steps, closing)


def _first_look(groundwork: Sequence[Step], sources: Sequence[Source], best: Sequence[Source]) -> str:
    found = {match.n for step in groundwork for match in step.matches}
    shown = {title(source.heading) for source in best}
    others = dict.fromkeys(name for each in sources if each.n in found and (name := title(each.heading)) not in shown)
    rest = [step.observation for step in groundwork if not (step.action == SEARCH_HANDBOOK and best)]
    also = prompts.ALSO_FOUND.format(headings="; ".join(others)) if best and others else ""
    return "\n\n".join(filter(None, [on_labels(best), *map(as_observed, best), also, *dict.fromkeys(rest)]))
