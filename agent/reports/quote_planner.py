"""Planning with no chat model: from the request's topics and the handbook's headings."""

from collections.abc import Sequence

from agent.answering.reasoner import Situation
from agent.answering.topics import listed_subject, topics
from agent.language.voice import Voice
from agent.language.wording import title
from agent.records import PlanTask, cited_numbers
from agent.reports.base import MAX_TASKS, Proposal, finished, pending
from agent.reports.headings import chapters
from agent.reports.outline import is_for_newcomer, is_newcomer, newcomers_topics

FEWEST_USUAL = 3  # of the usual topics; a handbook with fewer is about something else


class QuotePlanner:
    def __init__(self, headings: Sequence[str]) -> None:
        self._headings = headings

    def plan(self, request: Situation) -> Proposal:
        say = Voice(request.question, "report")
        titles = [part for heading in self._headings for part in heading.split(" > ")]
        named = topics(request.question, titles)
        # "Onboarding" among other topics is one of them, and "For a new hire" never is.
        tasks = [task for task in named if not is_newcomer(task) or task.casefold() in map(str.casefold, titles)]
        if any(map(listed_subject, tasks)):
            return Proposal(tasks, say("plan_kinds"))
        if tasks:
            return Proposal(tasks, say("plan_named", topics="; ".join(tasks)))
        refers_back = {"that", "this", "it"} & set(request.question.casefold().strip(".?!").split()[-1:])
        if refers_back and request.history and (tasks := topics(request.history[-1].question, titles)):
            return Proposal(tasks, say("plan_last_question"))
        main, usual = chapters(self._headings), newcomers_topics(request.question, self._headings)
        if len(usual) >= FEWEST_USUAL and (len(main) > MAX_TASKS or is_for_newcomer(request.question)):
            return Proposal(usual, say("plan_newcomer"))
        return Proposal(main or [request.question], say("plan_chapters"))

    def replan(self, request: Situation, plan: Sequence[PlanTask]) -> Proposal | None:
        last = finished(plan)[-1]
        if not listed_subject(last.task) or last.status != "answered":
            return None
        sources = {source.n: source for source in request.sources}
        cited = [sources[n] for n in cited_numbers(last.answer) if n in sources]
        kinds = list(dict.fromkeys(title(source.heading) for source in cited))
        if len(kinds) < 2:
            return None
        reason = Voice(request.question, "report")("plan_each_kind", count=len(kinds))
        return Proposal([*kinds, *pending(plan)], reason)
