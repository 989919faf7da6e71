"""What happened in a run, in words for someone who has never heard of ReAct. Each is made from the record."""

from agent.records import (
    ASK_BACK,
    CALCULATE,
    CHANGE_PLAN,
    FINAL_ANSWER,
    FIND_ROUTE,
    KEEP_PLAN,
    LIST_SECTIONS,
    MAKE_PLAN,
    MATCH_APPROVED,
    MY_RECORD,
    NOT_COVERED,
    READ_SECTION,
    SEARCH_HANDBOOK,
    SEARCH_OTHER_DATES,
    SEARCH_WEB,
    SMALL_TALK,
    Run,
    Step,
    tally,
)
from ui.replay.moments import Moment, leads_to_sums
from ui.text import count
from ui.words import section_name

QUOTED_CHARS = 160
# Action -> (the decision, the act)
_DOINGS = {
    SEARCH_HANDBOOK: ("to look in the handbook", "It searches the handbook for {input}."),
    READ_SECTION: ("to read a section whole", "It opens the section {input}."),
    LIST_SECTIONS: ("to look at the contents", "It lists the handbook's headings."),
    FIND_ROUTE: ("to say first where to turn", "It looks up the handbook's section on that."),
    SEARCH_OTHER_DATES: ("to look at other dates too", "It searches past and coming rules for {input}."),
    MATCH_APPROVED: ("to look among HR's own answers", "It compares {input} with the questions that HR has answered."),
    SEARCH_WEB: ("to look on the web", "It sends {input} to a web search."),
    MY_RECORD: ("to look at the asker's own record", "It reads their row of HR's sheet, and nobody else's."),
    CALCULATE: ("that a sum is needed", "It gives {input} to a calculator, rather than guess the result."),
    FINAL_ANSWER: ("that it has enough to answer", "It writes a draft, which nobody sees as the answer yet."),
    NOT_COVERED: ("that what it found does not answer the question", "It says so, instead of guessing."),
    ASK_BACK: ("that it needs one more detail", "It asks back: {input}"),
    SMALL_TALK: ("that no search is needed", "It writes a short reply."),
    "": ("on a next step, but its reply cannot be read", "Nothing can be done with that reply."),
}
_PLANNING = {
    MAKE_PLAN: "It splits the request into tasks.",
    KEEP_PLAN: "It reviews its plan, and keeps it.",
    CHANGE_PLAN: "It reviews its plan, and changes it.",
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


def caption(run: Run, moment: Moment) -> str:
    if moment.node == "question":
        larger = "A larger request arrives. It will be split into tasks."
        return larger if run.mode == "plan" else "A question arrives. Nothing has been looked up yet."
    if moment.step is None:
        return what_happened(run)
    step = run.steps[moment.step]
    earlier = [other for other in run.steps[: moment.step] if other.task == step.task]
    if step.kind == "plan":
        doing = _PLANNING.get(step.action, "It looks at its plan.")
        return f"{doing} Its reason: {_quoted(step.thought)}" if step.thought else doing
    task = f"Task {step.task + 1}: " if step.task is not None else ""
    if moment.node == "think" and leads_to_sums(run, moment.step):
        return f"{task}The assistant drafts an answer that rests on a sum. Nobody sees it until that is worked out."
    if moment.node == "think":
        return task + _thinking(step, earlier)
    if moment.node == "act":
        return task + _acting(step)
    return task + (_checking(step) if moment.node == "check" else _observing(run, step))


def what_happened(run: Run) -> str:
    """The whole run in a sentence or two."""
    done = [step.action for step in run.steps if step.status == "done"]
    deeds = [f"planned {count(len(run.plan), 'task')}"] if run.plan else []
    for action, words in (
        (SEARCH_HANDBOOK, "searched the handbook"),
        (SEARCH_WEB, "searched the web"),
        (CALCULATE, "used the calculator"),
    ):
        if action in done:
            deeds.append(f"{words} {_times(done.count(action))}")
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
    searches = done.count(SEARCH_HANDBOOK)
    read = {match.n for step in run.steps if step.action == READ_SECTION for match in step.matches}
    checked = 0 if run.is_quoted else sum(claim.verdict != "unchecked" for claim in run.claims)
    deeds = [
        run.plan and f"planned {count(sum(task.status != 'dropped' for task in run.plan), 'task')}",
        run.approved and "found HR's own answer",
        FIND_ROUTE in done and "looked up where to turn",
        searches and f"searched {_times(searches)}",
        LIST_SECTIONS in done and "looked at the contents",
        read and f"read {count(len(read), 'section')}",
        MY_RECORD in done and "read your record",
        SEARCH_WEB in done and "searched the web",
        CALCULATE in done and f"worked out {count(done.count(CALCULATE), 'sum')}",
        run.corrections and f"rewrote {_times(run.corrections)}",
        checked and f"checked {count(checked, 'claim')}",
    ]
    line = ", ".join(str(deed) for deed in deeds if deed) or f"took {count(len(run.steps), 'step')}"
    seconds = round(run.ms / 1000)
    return line[0].upper() + line[1:] + (f", {seconds} s" if seconds else "")


def _thinking(step: Step, earlier: list[Step]) -> str:
    decision = _DOINGS[step.action][0] if step.action in _DOINGS else f"to use the tool {_quoted(step.action)}"
    if step.kind == "correction":
        decision = (
            "to rewrite the draft that failed its check" if step.by == "model" else "to quote the handbook instead"
        )
    elif step.action == SEARCH_HANDBOOK and any(other.action == SEARCH_HANDBOOK for other in earlier):
        decision = "that it needs another search"
    reason = f" Its reason: {_quoted(step.thought)}" if step.thought else ""
    return f"The assistant decides {decision}.{reason}"


def _acting(step: Step) -> str:
    if step.status == "mistake" and step.action:
        return f"It tries {_quoted(step.action)}, but the step is refused."
    if step.action == SEARCH_WEB and step.status == "error" and not step.sent:
        return f"It would search the web for {_quoted(step.input)}, but nothing is sent."
    act = _DOINGS[step.action][1] if step.action in _DOINGS else "It gives {input} to that tool."
    return act.format(input=_quoted(step.sent or step.input))


def _observing(run: Run, step: Step) -> str:
    result = _quoted(step.summary or step.observation)
    if step.status == "overruled":
        return f"The model's ending is set aside: {result}"
    if step.status != "done":
        return f"That did not work, and the assistant is told why: {result}"
    if step.matches and step.action != MY_RECORD and (best := run.source(step.matches[0].n)):
        found = count(len(step.matches), "web result" if best.kind == "web" else "section")
        return f"It gets back {found} to read. The closest is {_quoted(section_name(best.heading) or best.place)}."
    if step.action == SEARCH_HANDBOOK and not step.matches and step.summary:  # an older log gives neither
        return "The search finds nothing."
    if step.action == FINAL_ANSWER:
        return "The draft is written."
    if step.action in (NOT_COVERED, ASK_BACK, SMALL_TALK):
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
