"""A run as the moments that it went through, each with its diagram and its caption."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from agent import records
from agent.records import PlanTask, Run, Step, tally
from ui.text import Markup, count, div, join
from ui.words import section_name

Node = Literal["question", "think", "act", "observe", "check", "answer", "stopped"]
NODES = ("think", "act", "observe", "check", "answer")
QUOTED_CHARS = 160
# Action -> (the decision, the act)
_DOINGS = {
    records.SEARCH_HANDBOOK: ("to look in the handbook", "It searches the handbook for {input}."),
    records.READ_SECTION: ("to read a section whole", "It opens the section {input}."),
    records.LIST_SECTIONS: ("to look at the contents", "It lists the handbook's headings."),
    records.FIND_ROUTE: ("to say first where to turn", "It looks up the handbook's section on that."),
    records.SEARCH_OTHER_DATES: ("to look at other dates too", "It searches past and coming rules for {input}."),
    records.MATCH_APPROVED: (
        "to look among HR's own answers",
        "It compares {input} with the questions that HR has answered.",
    ),
    records.SEARCH_WEB: ("to look on the web", "It sends {input} to a web search."),
    records.MY_RECORD: ("to look at the asker's own record", "It reads their row of HR's sheet, and nobody else's."),
    records.CALCULATE: ("that a sum is needed", "It gives {input} to a calculator, rather than guess the result."),
    records.FINAL_ANSWER: ("that it has enough to answer", "It writes a draft, which nobody sees as the answer yet."),
    records.NOT_COVERED: ("that what it found does not answer the question", "It says so, instead of guessing."),
    records.ASK_BACK: ("that it needs one more detail", "It asks back: {input}"),
    records.SMALL_TALK: ("that no search is needed", "It writes a short reply."),
    "": ("on a next step, but its reply cannot be read", "Nothing can be done with that reply."),
}
_DEEDS = {
    records.SEARCH_HANDBOOK: "searched the handbook",
    records.SEARCH_WEB: "searched the web",
    records.CALCULATE: "used the calculator",
}
_PLANNING = {
    records.MAKE_PLAN: "It splits the request into tasks.",
    records.KEEP_PLAN: "It reviews its plan, and keeps it.",
    records.CHANGE_PLAN: "It reviews its plan, and changes it.",
}
_ENDINGS = {
    "answered": "The answer is given.",
    "not_covered": "It found no answer, and says so.",
    "needs_detail": "It ends with a question, and waits for the reply.",
    "small_talk": "It ends with a short reply.",
    "unverified": "A draft failed its check, so it is not given as the answer.",
    "failed": "The run failed here. The steps so far are kept.",
    "interrupted": "The run was stopped here. The steps so far are kept.",
    "running": "The run is still under way.",
}


@dataclass(frozen=True)
class Moment:
    node: Node
    step: int | None = None  # an index in Run.steps


def moments(run: Run) -> list[Moment]:
    """From the question to the end, or to where a live run is now."""
    found = [Moment("question")]
    for number, step in enumerate(run.steps):
        nodes: list[Node] = ["think"] if _leads_to_sums(run, number) else _nodes(step)
        found += [Moment(node, number) for node in nodes]
    if run.outcome in ("failed", "interrupted"):
        found.append(Moment("stopped"))
    elif run.outcome != "running":
        found.append(Moment("answer"))
    elif not any(step.status == "acting" for step in run.steps):
        found.append(Moment("think"))
    return found


def _leads_to_sums(run: Run, number: int) -> bool:
    """Whether the step is a draft that came with sums. Working those out is then its action."""
    return run.steps[number].kind != "sum" and any(step.kind == "sum" for step in run.steps[number + 1 : number + 2])


def _nodes(step: Step) -> list[Node]:
    if step.kind == "check":
        return ["check"]
    if step.kind == "plan":
        return ["think"]
    nodes: list[Node] = ["think", "act"] if step.status == "acting" else ["think", "act", "observe"]
    return nodes[1:] if step.kind == "sum" else nodes


def as_it_stood(run: Run, moment: Moment) -> Run:
    """A copy that holds nothing from after that moment."""
    if moment.node in ("answer", "stopped"):
        return run
    steps = [] if moment.step is None else [*run.steps[: moment.step], _so_far(run.steps[moment.step], moment.node)]
    seen = {match.n for step in steps for match in step.matches} | {c.source for step in steps for c in step.claims}
    sources = [source for source in run.sources if source.n in seen]
    so_far = {"outcome": "running", "steps": steps, "plan": _plan_so_far(run, steps), "sources": sources}
    to_come = {"claims": [], "parts": [], "offers": [], "answer": "", "error": "", "forced": "", "draft": ""}
    return run.model_copy(update=so_far | to_come)


def _so_far(step: Step, node: Node) -> Step:
    if node == _nodes(step)[-1]:
        return step
    unseen = {"status": "acting", "observation": "", "summary": "", "matches": []}
    return step.model_copy(update=unseen | ({"action": "", "input": "", "sent": ""} if node == "think" else {}))


def _plan_so_far(run: Run, steps: list[Step]) -> list[PlanTask]:
    """A task that has begun never moves. Those still to come are the ones that the latest plan step listed."""
    begun = [step.task for step in steps if step.task is not None]
    unfinished = {step.task for step in [*steps[-1:], *run.steps[len(steps) :]]}
    plan = [
        PlanTask(task=task.task, status="running") if number in unfinished else task
        for number, task in enumerate(run.plan[: max(begun, default=-1) + 1])
    ]
    lists = [step.input.splitlines() for step in steps if step.kind == "plan"]
    placed = {task.task for task in plan}
    named = [name for name in dict.fromkeys(name for names in lists for name in names) if name not in placed]
    plan += [PlanTask(task=name, status="dropped") for name in named if name not in lists[-1]]
    return plan + [PlanTask(task=name) for names in lists[-1:] for name in names if name not in placed]


def diagram(run: Run, path: Sequence[Moment] | None = None) -> Markup:
    """Draw the loop in HTML, which takes the page's colours. It lights the last node of the path, or of the run."""
    nodes: list[str] = [moment.node for moment in path or moments(run)]
    taken = Counter(pairwise(nodes))
    arcs = [
        ("again", "think again", taken["observe", "think"]),
        ("skip", "no check", taken["observe", "answer"]),
        ("back", "next task, or correct" if run.plan else "correct the draft", taken["check", "think"]),
    ]
    parts = [_node(node, nodes) for node in NODES]
    line = Markup('<i class="pd-edge {}" style="grid-column:{}"></i>')
    parts += [line.format("pd-taken" if taken[edge] else "", 2 * i + 2) for i, edge in enumerate(pairwise(NODES))]
    arc = Markup('<div class="pd-arc pd-{} {}"><span>{}{}</span></div>')
    parts += [arc.format(name, "pd-taken" if times else "", label, _multiple(times)) for name, label, times in arcs]
    loop = Markup('<div class="pd-loop" role="img" aria-label="The path taken: {}">{}</div>')
    return loop.format(", ".join(nodes), join(parts))


def slim_diagram(run: Run) -> Markup:
    """One quiet line, for a run that is under way in the chat."""
    nodes = [moment.node for moment in moments(run)]
    words = [Markup('<span class="{}">{}</span>').format(_state(node, nodes), node.capitalize()) for node in NODES]
    return div("pd-slim", join(words, " › "))


def _node(node: str, path: Sequence[str]) -> Markup:
    stopped = node == "answer" and path[-1] == "stopped"
    name, state = ("Stopped", "pd-stopped") if stopped else (node.capitalize(), _state(node, path))
    visits = Markup("<small>{}</small>").format(_multiple(path.count(node))) if path.count(node) > 1 else ""
    column = 2 * NODES.index(node) + 1
    return Markup('<div class="pd-node {}" style="grid-column:{}">{}{}</div>').format(state, column, name, visits)


def _state(node: str, path: Sequence[str]) -> str:
    return "pd-lit" if node == path[-1] else "pd-taken" if node in path else ""


def _multiple(number: int) -> str:
    return f" ×{number}" if number > 1 else ""


def caption(run: Run, moment: Moment) -> str:
    """Say what happened, from the record, for someone who has never heard of ReAct."""
    if moment.node == "question":
        larger = "A larger request arrives. It will be split into tasks."
        return larger if run.mode == "plan" else "A question arrives. Nothing has been looked up yet."
    if moment.step is None:
        return what_happened(run)
    step = run.steps[moment.step]
    if step.kind == "plan":
        doing = _PLANNING.get(step.action, "It looks at its plan.")
        return f"{doing} Its reason: {_quoted(step.thought)}" if step.thought else doing
    task = f"Task {step.task + 1}: " if step.task is not None else ""
    if moment.node == "think" and _leads_to_sums(run, moment.step):
        return f"{task}The assistant drafts an answer that rests on a sum. Nobody sees it until that is worked out."
    if moment.node == "think":
        return task + _thinking(step, [other for other in run.steps[: moment.step] if other.task == step.task])
    if moment.node == "act":
        return task + _acting(step)
    return task + (_checking(step) if moment.node == "check" else _observing(run, step))


def what_happened(run: Run) -> str:
    """The whole run in a sentence or two."""
    done = [step.action for step in run.steps if step.status == "done"]
    deeds = [f"planned {count(len(run.plan), 'task')}"] if run.plan else []
    deeds += [f"{words} {_times(done.count(action))}" for action, words in _DEEDS.items() if action in done]
    if run.corrections:
        deeds.append(f"rewrote its draft {_times(run.corrections)}")
    if checked := sum(claim.verdict != "unchecked" for claim in run.claims):
        deeds.append(f"checked {count(checked, 'claim')}")
    listed = " and ".join(filter(None, [", ".join(deeds[:-1]), *deeds[-1:]]))
    ending = "The report is ready." if run.plan and run.outcome == "answered" else _ENDINGS[run.outcome]
    ending = "HR has approved an answer to this question, so that is given." if run.approved else ending
    return f"It {listed}. {ending}" if deeds else ending


def work_done(run: Run) -> str:
    """The steps in one line, such as "Searched twice, checked 3 claims, 4 s"."""
    done = [step.action for step in run.steps if step.status == "done"]
    searches = done.count(records.SEARCH_HANDBOOK)
    read = {match.n for step in run.steps if step.action == records.READ_SECTION for match in step.matches}
    checked = 0 if run.is_quoted else sum(claim.verdict != "unchecked" for claim in run.claims)
    deeds = [
        run.plan and f"planned {count(sum(task.status != 'dropped' for task in run.plan), 'task')}",
        run.approved and "found HR's own answer",
        records.FIND_ROUTE in done and "looked up where to turn",
        searches and f"searched {_times(searches)}",
        records.LIST_SECTIONS in done and "looked at the contents",
        read and f"read {count(len(read), 'section')}",
        records.MY_RECORD in done and "read your record",
        records.SEARCH_WEB in done and "searched the web",
        records.CALCULATE in done and f"worked out {count(done.count(records.CALCULATE), 'sum')}",
        run.corrections and f"rewrote {_times(run.corrections)}",
        checked and f"checked {count(checked, 'claim')}",
    ]
    line = ", ".join(str(deed) for deed in deeds if deed) or f"took {count(len(run.steps), 'step')}"
    seconds = round(run.ms / 1000)
    return line[0].upper() + line[1:] + (f", {seconds} s" if seconds else "")


def _thinking(step: Step, earlier: list[Step]) -> str:
    decision = _DOINGS[step.action][0] if step.action in _DOINGS else f"to use the tool {_quoted(step.action)}"
    if step.kind == "correction":
        rewrite = "to rewrite the draft that failed its check"
        decision = rewrite if step.by == "model" else "to quote the handbook instead"
    elif step.action == records.SEARCH_HANDBOOK and any(other.action == records.SEARCH_HANDBOOK for other in earlier):
        decision = "that it needs another search"
    reason = f" Its reason: {_quoted(step.thought)}" if step.thought else ""
    return f"The assistant decides {decision}.{reason}"


def _acting(step: Step) -> str:
    if step.status == "mistake" and step.action:
        return f"It tries {_quoted(step.action)}, but the step is refused."
    if step.action == records.SEARCH_WEB and step.status == "error" and not step.sent:
        return f"It would search the web for {_quoted(step.input)}, but nothing is sent."
    act = _DOINGS[step.action][1] if step.action in _DOINGS else "It gives {input} to that tool."
    return act.format(input=_quoted(step.sent or step.input))


def _observing(run: Run, step: Step) -> str:
    result = _quoted(step.summary or step.observation)
    if step.status == "overruled":
        return f"The model's ending is set aside: {result}"
    if step.status != "done":
        return f"That did not work, and the assistant is told why: {result}"
    if step.matches and step.action != records.MY_RECORD and (best := run.source(step.matches[0].n)):
        found = count(len(step.matches), "web result" if best.kind == "web" else "section")
        return f"It gets back {found} to read. The closest is {_quoted(section_name(best.heading) or best.place)}."
    if step.action == records.SEARCH_HANDBOOK and not step.matches and step.summary:  # an older log gives neither
        return "The search finds nothing."
    if step.action == records.FINAL_ANSWER:
        return "The draft is written."
    if step.action in (records.NOT_COVERED, records.ASK_BACK, records.SMALL_TALK):
        return "There is nothing more to look up."
    return f"It reads the result: {result}"


def _checking(step: Step) -> str:
    if step.status == "acting":
        return "It begins to check each claim of the draft against its source."
    fault = next((f" It catches {_quoted(claim.text)}" for claim in step.claims if claim.failed), "")
    verdicts = step.summary or (tally(step.claims) if step.claims else step.observation.partition("\n")[0])
    return f"Each claim of the draft is checked against its source. {verdicts}{fault}"


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def _quoted(text: str) -> str:
    line = " ".join(text.split()).replace("“", "‘").replace("”", "’")
    return f"“{line[: QUOTED_CHARS - 1]}…”" if len(line) > QUOTED_CHARS else f"“{line}”"
