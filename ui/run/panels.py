"""What each step's panels hold. The page and the file for sharing both draw these."""

from dataclasses import dataclass

from agent.insights.exports import action_name, with_action_names
from agent.records import ENDINGS, READ_SECTION, Run, Step
from ui.run import claim_markup
from ui.run.markup import passage, quiet, text_block
from ui.text import Markup, join
from ui.words import section_name


@dataclass(frozen=True)
class Panel:
    name: str
    summary: str
    icon: str
    body: Markup


def step_panels(run: Run, step: Step) -> list[Panel]:
    if step.kind == "check":
        return [_check(run, step)]
    if step.kind == "plan":
        tasks = quiet(step.observation) + text_block(step.input)
        return [Panel(action_name(step.action), step.thought, "checklist", _thought(step).body + tasks)]
    if step.status == "acting" and not step.action:
        return [_thought(step)]
    if step.kind == "dates" and step.action:  # it comes with most answers from dated documents, so it takes one line
        body = quiet(step.thought) + quiet(action_summary(step)) + _observation(run, step).body
        return [Panel("Other dates", step.summary or step.thought, "history", body)]
    thought = [_thought(step)] if (step.thought or step.thinking or step.notes) and step.kind != "sum" else []
    corrected = [_correction(step)] if step.kind == "correction" and step.status != "acting" else []
    if step.action in ENDINGS and step.status in ("acting", "done"):  # the answer itself says the rest
        return [*thought, *corrected]
    if step.action in (*ENDINGS, "") and not step.input.strip():  # a reply that could not be used did nothing
        return [*thought, _observation(run, step)]
    return [*thought, _action(run, step), *corrected, _observation(run, step)]


def action_summary(step: Step) -> str:
    if step.action in (*ENDINGS, "") or step.kind in ("check", "plan", "route") or not step.input:
        return action_name(step.action)
    lines = ", ".join(f"“{line}”" for line in (step.sent or step.input).splitlines() if line.strip())
    return f"{action_name(step.action)}: {lines}"


def _thought(step: Step) -> Panel:
    author = "Written by rules, not by a chat model." if step.by == "rules" else "The model's own words."
    is_forming = step.status == "acting" and not step.action
    thinking = quiet("Its thinking, which is not checked:") + text_block(step.thinking) if step.thinking else Markup()
    thought = text_block(step.thought or "No thought was given.") if step.thought or not is_forming else ""
    body = thinking + (quiet("Its thought:") if step.thinking and thought else "") + thought
    summary = with_action_names(step.thought) or ("Thinking…" if is_forming else "None given")
    return Panel("Thought", summary, "psychology", body + join(map(quiet, [author, *step.notes])))


def _action(run: Run, step: Step) -> Panel:
    body = text_block(step.input or action_name(step.action))
    if step.sent:
        body += quiet("Exactly what was sent, with personal details removed:") + text_block(step.sent)
    number = step.input.strip("[] ")
    if step.action == READ_SECTION and (named := next((each for each in run.sources if str(each.n) == number), None)):
        step = step.model_copy(update={"input": section_name(named.heading) or named.place})
    return Panel("Action", action_summary(step), "bolt", body)


def _observation(run: Run, step: Step) -> Panel:
    if step.status == "acting":
        waiting = "Waiting for the result…" if run.outcome == "running" else "None: the run ended first."
        return Panel("Observation", waiting, "hourglass_empty", text_block(waiting))
    found = join(passage(source, match.words) for match in step.matches if (source := run.source(match.n)))
    icon = "visibility" if step.status == "done" else "warning"
    told = quiet("What the model was told:" * (step.status == "mistake")) + text_block(step.observation)
    return Panel("Observation", step.summary or step.observation, icon, found or told)


def _check(run: Run, step: Step) -> Panel:
    waiting = "Checking each claim…" if run.outcome == "running" else "The run ended first."
    summary = waiting if step.status == "acting" else step.summary or step.observation
    body = claim_markup.claim_list(step.claims, run) or text_block(step.observation or step.thought)
    icon = "warning" if step.status == "error" else "fact_check"
    return Panel("Check", summary, icon, body + join(map(quiet, step.notes)))


def _correction(step: Step) -> Panel:
    changed = step.before.split() != step.input.split()
    body = quiet("Before") + text_block(step.before) + quiet("After") + text_block(step.input)
    return Panel("Correction", "The draft was rewritten." if changed else "The draft did not change.", "edit", body)
