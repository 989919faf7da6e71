"""Plan a report with no chat model: the handbook's headings for the topics that the request lists."""

import re
from collections.abc import Sequence
from itertools import pairwise

from agent.answering.finder.key_words import in_handbook_words, stems_of
from agent.answering.reasoner import Situation
from agent.language.translator import Translator
from agent.language.wording import unmarked
from agent.records import PlanTask
from agent.reports.plan import Proposal
from agent.tools.handbook import HandbookTools
from rag.documents import HEADING_SEPARATOR
from rag.tokens import term, words

LONGEST_TOPIC = 4  # key words; a longer piece of the request is a sentence
LONGEST_IN_A_REQUEST = 2  # where the message reads as a request for a report


class SectionPlanner:
    def __init__(self, tools: HandbookTools) -> None:
        self._handbook = tools.handbook

    def plan(self, request: Situation) -> Proposal:
        say = Translator(request.question, "report")
        names = dict.fromkeys(
            name for each in self._handbook.passages for name in each.heading.split(HEADING_SEPARATOR)
        )
        titles = {name: stems for name in names if (stems := stems_of(name))}
        items = [unmarked(line) for line in request.question.splitlines() if unmarked(line) != line]
        listed = "\n".join(items) or request.asked.partition(":")[2].strip() or request.asked
        pieces = [each.strip(" .?!-*•") for each in re.split(rf"[,;\n]|{re.escape(say('and'))}", listed)]
        pieces = [each for each in pieces if stems_of(each)]
        found = [self._title_for(each, titles, is_listed=len(pieces) > 1) for each in pieces]
        # Searched for as it stands, "a briefing for a new hire" would find whatever shares a word with it.
        longest = LONGEST_IN_A_REQUEST if request.interpretation.kind == "report" else LONGEST_TOPIC
        if not any(found) and any(len(stems_of(each)) > longest for each in pieces):
            return Proposal([], say("needs_model"))
        tasks = list(
            dict.fromkeys(name or each[0].upper() + each[1:] for name, each in zip(found, pieces, strict=True))
        )
        return Proposal(tasks, say("plan_named", topics="; ".join(tasks)) if tasks else say("needs_model"))

    def replan(self, request: Situation, plan: Sequence[PlanTask]) -> None:
        return None

    def message(self, topic: str, request: Situation, plan: Sequence[PlanTask]) -> str:
        return topic

    def _title_for(self, piece: str, titles: dict[str, set[str]], is_listed: bool) -> str:
        """Find the title that the piece ends with, as "Write a briefing on sick leave" does."""
        spelt = words(
            in_handbook_words(self._handbook.corpus.index().speller.correct(piece).text, self._handbook.corpus.index())
        )
        # "Pet insurance" is not the section "Insurance", so a topic starts after a small word such as "on".
        starts = [
            at for at, (before, _) in enumerate(pairwise(["", *spelt])) if not (term(before) and before.isascii())
        ]
        for start in starts:
            if not (stems := stems_of(" ".join(spelt[start:]))):
                continue
            # "Sick leave" is not all of "Holidays, emergencies, sick leave and compassionate leave".
            holding = [name for name in titles if stems <= titles[name] and 2 * len(stems) >= len(titles[name])]
            same = [name for name in holding if stems == titles[name]]
            if same or (len(holding) == 1 and (is_listed or not start)):
                return (same or holding)[0]
        return ""
