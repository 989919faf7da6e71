"""A run's steps, as Thought, Action and Observation panels: open while it works, then folded to one line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from agent.insights.exports import action_name, with_action_names
from agent.records import CHANGE_PLAN, ENDINGS, KEEP_PLAN, READ_SECTION, Run, Source, Step
from ui.replay import work_done
from ui.run import markup
from ui.run.markup import passage, quiet, text_block
from ui.text import Markup, count, div, join, plain, show_html
from ui.words import OUTCOMES, section_name

SUMMARY_CHARS = 100
KEEP_OPEN = "keep-steps-open"  # the switch's key
TASK_CHARS = 90
# Status -> (icon, what it is called), where a run's own words do not fit
STATUSES = {
    "answered": ("check_circle", "Done"),
    "running": ("play_circle", "Working"),
    "pending": ("radio_button_unchecked", "To do"),
    "dropped": ("block", "Dropped"),
    "not_covered": ("search_off", "Not covered"),
    "interrupted": ("stop_circle", "Stopped"),
}
ShowStep = Callable[[Run, Step, str], None]


def show_trace(run: Run, live: bool = True) -> None:
    """Without `live`, a run that is under way is a paused replay, so nothing spins."""
    is_running = run.outcome == "running"
    # Whoever opens a panel as it appears is reading, so the steps must not fold away under them.
    on_open = partial(_being_read().add, run.id) if live and is_running else None
    if is_running:
        holder = st.container(key=f"steps-{run.id}")
    elif not run.steps:
        return
    else:
        is_open = bool(st.session_state.get(KEEP_OPEN)) or run.id in _being_read()
        label, key = plain(work_done(run)), f"trace-{run.id}{'-open' * is_open}"
        holder = st.expander(label, is_open, type="compact", key=key, on_change="rerun")
        if not holder.open:
            return
    show_step = partial(_show_step, on_open=on_open)
    with holder:
        if run.plan:
            show_plan(run, show_step)
        for number, step in enumerate([] if run.plan else run.steps):
            show_step(run, step, f"{run.id}-{number}")
        if live and is_running and run.forming:
            _show_forming(run, run.forming)
        elif live and is_running and not (run.steps and run.steps[-1].status == "acting"):
            st.status(":shimmer[Thinking…]", type="step")


def _being_read() -> set[str]:
    return st.session_state.setdefault("steps-being-read", set())


def _show_forming(run: Run, step: Step) -> None:
    """Open, and under a label that stays the same, so that the words grow in place."""
    with st.status(":shimmer[Thinking…]", type="step", expanded=True):
        show_html(step_panels(run, step)[0].body)


def _show_step(run: Run, step: Step, key: str, on_open: Callable[[], None] | None) -> None:
    for panel in step_panels(run, step):
        label, icon = f"**{panel.name}** · {plain(panel.summary, SUMMARY_CHARS)}", f":material/{panel.icon}:"
        name = f"{panel.name}-{key}"
        if on_open:
            _stay_open(name, label)
        with (box := st.expander(label, icon=icon, type="step", key=name, on_change=on_open or "ignore")):
            # A live run is drawn again and again, so its passages wait until someone looks.
            show_html(markup.quiet("…") if on_open and panel.passages and not box.open else panel.body)


def _stay_open(key: str, label: str) -> None:
    """With another label, as when its result arrives, a panel is a new widget and would start closed."""
    labels = st.session_state.setdefault("panel-labels", {})
    if labels.get(key) != label and st.session_state.get(key):
        st.session_state[key] = True
    labels[key] = label


def progress(run: Run) -> str:
    statuses = [task.status for task in run.plan if task.status != "dropped"]
    done = sum(status in ("answered", "not_covered", "unverified") for status in statuses)
    return f"{done} of {count(len(statuses), 'task')} done"


def show_plan(run: Run, show_step: ShowStep) -> None:
    by_task: dict[int, list[tuple[int, Step]]] = {}
    after_task: dict[int, list[Step]] = {}  # -1: before the first
    latest = -1
    for number, step in enumerate(run.steps):
        if step.task is None:
            after_task.setdefault(latest, []).append(step)
        else:
            latest = step.task
            by_task.setdefault(latest, []).append((number, step))

    with st.container(border=True, gap="xxsmall", key=f"plan-{run.id}"):
        show_html(markup.kicker(f"Plan · {progress(run)}") + join(map(_reason, after_task.get(-1, []))))
        for index in range(len(run.plan)):
            reviews = after_task.get(index, [])
            kept = [step for step in reviews if step.action == KEEP_PLAN and not step.notes]
            with _task(run, index):
                if note := run.plan[index].note or ("" if index in by_task else "It has not been started."):
                    show_html(markup.quiet(note))
                with st.container():
                    for number, step in by_task.get(index, []):
                        show_step(run, step, f"{run.id}-{number}")
                for step in kept:
                    show_html(_reason(step))
            for step in reviews:
                if step not in kept:
                    show_html(div("pd-replan", _reason(step)))


def _task(run: Run, index: int) -> st.delta_generator.DeltaGenerator:
    task = run.plan[index]
    icon, name = STATUSES.get(task.status) or ("error", OUTCOMES[task.status][0])
    if task.status == "pending" and run.outcome != "running":
        name = "Not started"
    colour = OUTCOMES.get(task.status, ("", "gray"))[1]
    text = plain(task.task, TASK_CHARS)
    label = (
        f":{colour}[:material/{icon}:] {f'~~{text}~~' if task.status == 'dropped' else text} :{colour}-badge[{name}]"
    )
    working = task.status == "running"
    return st.expander(label, expanded=working, key=f"task-{run.id}-{index}-{working}")


def _reason(step: Step) -> Markup:
    lead = {CHANGE_PLAN: "Plan changed.", KEEP_PLAN: "Plan kept."}.get(step.action, "")
    author = "By rules." if step.by == "rules" else "The model's own words."
    details = [step.summary if step.action == CHANGE_PLAN else "", *step.notes]
    said = Markup('<div class="pd-reason" dir="auto" title="{}"><b>{}</b> {}</div>').format(author, lead, step.thought)
    return said + join(map(markup.quiet, details))


@dataclass(frozen=True)
class Panel:
    name: str
    summary: str
    icon: str
    text: Markup
    passages: Sequence[tuple[Source, Sequence[str]]] = ()  # each with its words to mark

    @property
    def body(self) -> Markup:
        return join(passage(*each) for each in self.passages) or self.text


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
    found = [(source, match.words) for match in step.matches if (source := run.source(match.n))]
    icon = "visibility" if step.status == "done" else "warning"
    told = quiet("What the model was told:" * (step.status == "mistake")) + text_block(step.observation)
    return Panel("Observation", step.summary or step.observation, icon, told, found)


def _check(run: Run, step: Step) -> Panel:
    waiting = "Checking each claim…" if run.outcome == "running" else "The run ended first."
    summary = waiting if step.status == "acting" else step.summary or step.observation
    body = markup.claim_list(step.claims, run) or text_block(step.observation or step.thought)
    icon = "warning" if step.status == "error" else "fact_check"
    return Panel("Check", summary, icon, body + join(map(quiet, step.notes)))


def _correction(step: Step) -> Panel:
    changed = step.before.split() != step.input.split()
    body = quiet("Before") + text_block(step.before) + quiet("After") + text_block(step.input)
    return Panel("Correction", "The draft was rewritten." if changed else "The draft did not change.", "edit", body)
