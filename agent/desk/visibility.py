"""Filter a stored run for its reader: nothing of a document that they may not see today is left in it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from agent.records import LIST_SECTIONS, AnswerPart, Run, Step, cited_numbers, written

MaySee = Callable[[str, str], bool]  # of a file's name and its document id

ANSWER_WITHHELD = "This answer is not shown, as it drew on a document that is for HR only. Ask again, or ask HR."
STEP_WITHHELD = "Not shown, as this run drew on a document that is for HR only."


class _Exposure(NamedTuple):
    hidden: set[int]  # the numbers of the sources that the reader may not see
    has_read: bool  # a file that they may not see
    is_withheld: bool  # its answer


def visible(run: Run, may_see: MaySee, earlier: Callable[[], Iterable[Run]] = tuple) -> Run:
    """Return the run as the reader may see it. `earlier` gives the turns that its chat model was shown."""
    offers = [offer for offer in run.offers if all(may_see(*document) for document in offer.rests_on)]
    follows_hidden = bool(run.calls) and any(_exposure(turn, may_see).is_withheld for turn in earlier())
    hidden, has_read, is_withheld = _exposure(run, may_see, follows_hidden)
    if not has_read and offers == run.offers:
        return run
    sources = [source for source in run.sources if source.n not in hidden]
    claims = [claim for claim in run.claims if hidden.isdisjoint({claim.source, *cited_numbers(claim.text)})]
    changes: dict[str, object] = {
        "sources": sources,
        "steps": [_visible_step(step, hidden) for step in run.steps],
        "claims": [] if run.draft else claims,
        "conflicts": [conflict for conflict in run.conflicts if hidden.isdisjoint(conflict.sources)],
        "plan": [task.model_copy(update={"task": f"Task {n}", "note": ""}) for n, task in enumerate(run.plan, 1)],
        "offers": offers,
        "draft": "",
        "forming": None,
        "broken_calls": [],
    }
    if is_withheld:
        route = [part for part in run.parts if part.role == "route" and hidden.isdisjoint(cited_numbers(part.written))]
        parts = [*route, AnswerPart(kind="note", text=ANSWER_WITHHELD)]
        cited = cited_numbers(written(parts))
        changes |= {
            "withheld": True,
            "approved_question": "",
            "rests_on": [],
            "parts": parts,
            "answer": written(parts),
            "claims": [],
            "conflicts": [],
            "plan": [],
            "sources": [source.model_copy(update={"cited": source.n in cited}) for source in sources],
        }
    return run.model_copy(update=changes)


def _exposure(run: Run, may_see: MaySee, follows_hidden: bool = False) -> _Exposure:
    hidden = {each.n for each in run.sources if each.kind == "handbook" and not may_see(each.file, each.document_id)}
    rests_on_hidden = not all(may_see(*document) for document in run.rests_on)
    # A listing has no sources. Each file's name is a line of its own.
    listed = (line for step in run.steps if step.action == LIST_SECTIONS for line in step.observation.split("\n"))
    has_read = bool(hidden) or rests_on_hidden or follows_hidden or not all(may_see(line, "") for line in listed)
    return _Exposure(hidden, has_read, rests_on_hidden or (has_read and _answer_is_hidden(run, hidden)))


def _answer_is_hidden(run: Run, hidden: set[int]) -> bool:
    """For a run that read a hidden file. A model's words that no source backs may have come from there."""
    is_unbacked = not run.cited_sources or any(claim.source is None for claim in run.claims if not run.draft)
    if run.answer and is_unbacked and not (run.is_quoted or run.approved):
        return True
    texts = [run.answer, *(task.answer for task in run.plan)]
    supporting = {claim.source for claim in run.claims if not (run.draft or claim.failed)}
    return not hidden.isdisjoint({*cited_numbers(" ".join(texts)), *supporting})


def _visible_step(step: Step, hidden: set[int]) -> Step:
    """Keep the step's outline and its open sources. Any of its words may repeat what the reasoner had read."""
    return Step(
        **step.model_dump(include={"kind", "task", "by", "action", "status", "started_at", "ms"}),
        thought=STEP_WITHHELD,
        input="",
        observation=STEP_WITHHELD,
        summary=STEP_WITHHELD,
        matches=[match for match in step.matches if match.n not in hidden],
    )
