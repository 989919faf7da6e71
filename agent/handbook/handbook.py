"""The handbook as it stands on one day. A sentence that is not in force never leaves it as evidence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

from agent.handbook.conflicts import Disagreement, scan
from agent.handbook.corpus import Corpus, Found
from agent.handbook.dates.timeline import Clause, Timeline, challenge, clauses_of, is_conflict, is_dated, whole
from agent.language.figures import amount_kinds
from agent.language.wording import folded, title, wording
from agent.records import Standing
from rag.documents import Passage
from rag.models.catalogue import JUDGE, LARGE_JUDGE
from rag.progress import OnProgress
from rag.tokens import terms

if TYPE_CHECKING:
    from rag.search import Hit

SPARE_HITS = 5  # for those that turn out to be wholly replaced
CLAUSES_IN_A_QUERY = 3
MOST_LABELS = 8  # beyond those that a search found by itself


class Handbook:
    """Every day shares one index, so the old wording of a rule still finds the amendment that replaced it."""

    def __init__(self, timeline: Timeline, day: date) -> None:
        self.timeline, self.day = timeline, day
        self.corpus, self.models = timeline.corpus, timeline.corpus.models

    @cached_property
    def passages(self) -> list[Passage]:
        """In a large handbook, these may hold a replaced sentence that no search has met. See `all_compared`."""
        self.timeline.compare(self.timeline.likeliest)
        return self._in_force(self.corpus.passages)

    @cached_property
    def openings(self) -> list[Passage]:
        """The first passage of each section that is in force."""
        openings: dict[tuple[str, str], Passage] = {}
        for passage in self.passages:
            openings.setdefault((passage.file, passage.heading), passage)
        return list(openings.values())

    def openings_named(self, name: str) -> list[Passage]:
        """Those of the sections with this folded title or path and of their subsections, or else of this file."""
        alike = self._by_name.get(name.partition(">")[0], ()) if name else ()
        under = [each for each in alike if f">{name}>" in f">{folded(each.heading)}>"]
        return under or [each for each in alike if folded(each.file) == name]

    @cached_property
    def _by_name(self) -> dict[str, list[Passage]]:
        by_name: dict[str, list[Passage]] = {}
        for each in self.openings:
            for name in {*folded(each.heading).split(">"), folded(each.file).partition(">")[0]}:
                by_name.setdefault(name, []).append(each)
        return by_name

    def all_compared(self) -> list[Passage]:
        self.timeline.compare_all()
        return self._in_force(self.corpus.passages)

    def warm_up(self, questions: Iterable[str] = ()) -> None:
        """Get the index and local models ready beforehand, so that a run's time is its own."""
        self.corpus.prepare(questions)
        # They read English only. The small one comes first, so that it is not kept waiting by a large download.
        if self.corpus.has_english and self.models.get(JUDGE):
            self.models.get(LARGE_JUDGE)
        if not self.models.wait:
            self.timeline.prepare()

    def search(self, query: str, top: int = 5, rerank: bool = True, label: str | None = None) -> "list[Hit]":
        return self.find(query, top, rerank, lambda passage: label in (None, passage.label)).hits

    def find(
        self, query: str, top: int = 5, rerank: bool = True, allow: Callable[[Passage], bool] | None = None
    ) -> Found:
        if self.timeline.is_empty:
            return self.corpus.find(query, top, rerank, allow)
        self.timeline.compare(self.timeline.likeliest)
        found = self.corpus.find(
            query, top + SPARE_HITS, rerank, lambda p: self._within_dates(p) and (not allow or allow(p))
        )
        hits: dict[Passage, Hit] = {}
        for hit in found.hits:
            if len(hits) >= top:
                break
            self.timeline.compare_closely(hit.passage)
            amendments = [self.timeline.in_its_place(old, self.day) for old in self.out_of_force(hit.passage)]
            for passage in [*(new.passage for new in amendments if new), hit.passage]:
                self.timeline.compare_closely(passage)
                if (current := self.current(passage)) and self._within_dates(passage):
                    hits.setdefault(current, replace(hit, passage=current))
        return replace(found, hits=list(hits.values()))

    def for_other_labels(self, query: str, hits: "list[Hit]") -> "list[Hit]":
        """The best passage under each label that the hits lack, or under none, if it shares their words or a title."""
        titles, more = {title(hit.passage.heading) for hit in hits}, []
        for label in sorted(self.corpus.labels - {hit.passage.label for hit in hits}):
            best = self.search(query, 1, False, label)
            more += [hit for hit in best if hit.words or title(hit.passage.heading) in titles]
        return sorted(more, key=lambda hit: -hit.score)[:MOST_LABELS]

    @property
    def has_other_times(self) -> bool:
        """Whether the documents hold a rule that has ended or is still to come."""
        return self._lacks_some or self.timeline.links_found > 0

    @cached_property
    def _lacks_some(self) -> bool:
        return self.passages != self.corpus.passages

    def find_at_any_time(self, query: str) -> "list[Hit]":
        """Whole passages, whatever their dates. Empty if they are all in force, as `find` has then shown them."""
        found = self.corpus.find(query, allow=lambda p: self._within_dates(p) or p.text not in self._texts)
        passages = [hit.passage for hit in found.hits]
        self.timeline.compare(passages)
        return found.hits if any(self.current(passage) != passage for passage in passages) else []

    def conflicts(self, report: OnProgress) -> list[Disagreement]:
        """Every disagreement between the rules in force."""
        in_force = self.corpus if self.timeline.is_empty else Corpus(self.passages, self.models)
        return [found for found in scan(in_force, report) if is_conflict(found, self.day)]

    def challenges(self, cited: Sequence[Clause], question: str) -> list[Disagreement]:
        """Find the nearest two clauses of each cited document and one that it may replace, or give way to, whole.

        The two may share few words, so the search for conflicts would not find them.
        """
        asked, found = set(terms(question)), {}

        def clauses_in(document_id: str, query: str) -> list[Clause]:
            hits = self.find(query, 2, False, lambda passage: passage.document_id == document_id).hits
            return [clause for hit in hits for clause in clauses_of(hit.passage)]

        def nearness(pair: tuple[Clause, Clause]) -> tuple[bool, int]:
            one, other = (set(terms(clause.text)) for clause in pair)
            same_kind = bool(amount_kinds(pair[0].text) & amount_kinds(pair[1].text))
            return same_kind, len((asked | one) & other) + len(asked & one)

        for own_id, challengers in {(each.passage.document_id, each.passage.challengers): 0 for each in cited}:
            own = [clause for clause in cited if clause.passage.document_id == own_id]
            query = " ".join([question, *(clause.text for clause in own[:CLAUSES_IN_A_QUERY])])
            for other_id in (*challengers, *(old for old, by in self._challenged.items() if own_id in by)):
                best = max(product(own, clauses_in(other_id, query)), key=nearness, default=None)
                # The newer document is always pointed to. The older one matters only where it has a like rule.
                if best and best[0].wording != best[1].wording and (other_id in challengers or all(nearness(best))):
                    found[frozenset((own_id, other_id))] = challenge(*best)
        return list(found.values())

    @cached_property
    def _challenged(self) -> dict[str, tuple[str, ...]]:
        return {passage.document_id: passage.challengers for passage in self.corpus.passages if passage.challengers}

    def standing(self, clause: Clause) -> Standing:
        return self.timeline.standing(clause, self.day)

    def out_of_force(self, passage: Passage) -> list[Clause]:
        clauses = clauses_of(passage) if self.timeline.may_change(passage) else []
        return [clause for clause in clauses if self.standing(clause) != "in_force"]

    def current(self, passage: Passage) -> Passage | None:
        """The passage without the sentences that are not in force; None if that leaves nothing."""
        if not (gone := self.out_of_force(passage)):
            return passage
        text, at = passage.text, 0
        for clause in clauses_of(passage):
            at = text.index(clause.text, at)
            if clause in gone:
                text = text[:at] + text[at + len(clause.text) :].lstrip(" ")
            else:
                at += len(clause.text)
        text = "\n".join(line.rstrip() for line in text.split("\n") if line.strip())
        return replace(passage, text=text) if text else None

    def still_in_force(self, passages: list[Passage]) -> list[Passage]:
        """What is left of them, once each has been compared with all that may have replaced it."""
        self.timeline.compare(passages)
        return self._in_force(passages)

    def still_says(self, clause: Clause) -> bool:
        return clause.wording in self._wording

    def _within_dates(self, passage: Passage) -> bool:
        return not is_dated(passage) or passage in self._dated_within

    @cached_property
    def _dated_within(self) -> set[Passage]:
        return {
            passage
            for passage in filter(is_dated, self.corpus.passages)
            for clause in (clauses_of(passage) if passage.clauses else [whole(passage)])
            if clause.standing(self.day) == "in_force"
        }

    def _in_force(self, passages: list[Passage]) -> list[Passage]:
        return [current for each in passages if self._within_dates(each) and (current := self.current(each))]

    @cached_property
    def _texts(self) -> set[str]:
        return {passage.text for passage in self.passages}

    @cached_property
    def _wording(self) -> str:
        return wording(" ".join(passage.text for passage in self.passages))
