"""Whatever people have done, erasing one leaves none of their words but those that HR chose to keep."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import pytest

from agent.desk import Memory
from agent.errors import InputError
from agent.request import Request
from agent.store import ApprovedAnswer, EvalQuestion
from agent.store.document_store import DocumentStore
from agent.viewer import Viewer
from tests.support.databases import everything_in
from tests.support.desks import ScriptableDesk, at
from tests.support.scripted import ScriptedModel, decision

ANN, BEN, CAT = (Viewer(f"{name}@example.com") for name in ("ann", "ben", "cat"))
HR, OTHER_HR = Viewer("hr@example.com", True), Viewer("hr2@example.com", True)
TOPICS = ["Is there cover for {} treatment?", "Can I take sick leave for {}?", "Does the company lend {} equipment?"]


@pytest.fixture
def desk(database_url):
    desk = ScriptableDesk(database_url=database_url, questions_a_minute=1000)
    with closing(desk.store):
        yield desk


def held(desk):
    return str(everything_in(desk.store.database)).casefold()


class Office:
    """People who do things at random. Each word that one of them makes up is theirs alone."""

    def __init__(self, desk, seed):
        self.desk, self.random, self.hr = desk, random.Random(seed), at(desk, HR)
        self.words = {person.id: [] for person in (ANN, BEN, CAT)}
        self.numbers = count()

    def word(self, person):
        word = "zq" + "".join(self.random.choices("bcdfghjklmnp", k=8))
        self.words[person.id].append(word)
        return word

    def some_run(self, person):
        """Raises IndexError if there is none."""
        return self.random.choice(sorted(at(self.desk, person).runs.all(), key=lambda run: run.started_at))

    def some_answer(self):
        return self.random.choice(sorted(self.desk.store.approved.all(), key=lambda each: each.approved_at))

    def put(self, viewer, question, **more):
        steps = decision("search_context", question), decision("not_covered", f"Nothing on: {question}")
        self.desk.model = ScriptedModel(*steps) if self.random.random() < 0.3 else None
        return at(self.desk, viewer).ask(Request(question, **more))

    def ask(self, person):
        self.put(person, self.random.choice(TOPICS).format(self.word(person)))

    def follow_up(self, person):
        self.put(person, f"And for {self.word(person)}?", conversation_id=self.some_run(person).conversation_id)

    def rate(self, person):
        at(self.desk, person).runs.rate(self.some_run(person).id, "down", self.word(person))

    def send(self, person):
        item = at(self.desk, person).inbox.send(self.some_run(person).id, self.word(person), with_earlier=True)
        self.hr.inbox.reply(item.id, "We will look into it.")

    def delete(self, person):
        at(self.desk, person).runs.delete([self.some_run(person).id])

    def ask_again(self, person):
        run = self.some_run(person)
        copy = self.put(HR, run.question, repeats=run.id)
        self.put(HR, "And for interns?", conversation_id=copy.conversation_id)

    def list_for_testing(self, person):
        run = self.some_run(person)
        self.hr.insights.save_to_test_list(EvalQuestion(run.question, "no"), from_run=run.id)

    def approve(self, person):
        run = self.some_run(person)
        question, from_run = self.random.choice(
            [(run.question, ""), (f"So: {run.question.lower()}", run.id), (self.hr.insights.in_full(run), run.id)]
        )
        typed = ApprovedAnswer(question=question, answer=f"Ruling {next(self.numbers)}: no.")
        self.hr.approved.confirm(self.hr.approved.propose(typed), from_run=from_run)

    def edit(self, person):
        answer = self.some_answer()
        changes = self.random.choice([{"answer": "Yes, after all."}, {"question": f"{answer.question} Really?"}])
        self.hr.approved.approve(answer.model_copy(update=changes), editing=True)

    def import_over(self, person):
        content = f"question,answer\n{self.some_answer().question},Ruling {next(self.numbers)}."
        self.hr.approved.confirm_import(self.hr.approved.preview_import("faq.csv", content.encode()))

    def import_from_gaps(self, person):
        content = f"question,answer\n{self.hr.insights.in_full(self.some_run(person))},Ruling {next(self.numbers)}."
        self.hr.approved.confirm_import(self.hr.approved.preview_import("gaps.csv", content.encode()))

    def accept_wording(self, person):
        run = self.some_run(person)
        self.hr.approved.add_wording(self.some_answer().id, run.question, self.random.random() < 0.7, run.id)

    def get_approved(self, person):
        answer, question = self.some_answer(), f"What about ruling number {next(self.numbers)}?"
        self.hr.approved.add_wording(answer.id, question, True)
        run = self.put(person, question)
        self.put(person, "And for interns?", conversation_id=run.conversation_id)

    def get_approved_unsaved(self, person):
        answer, question = self.some_answer(), f"What about ruling number {next(self.numbers)}?"
        self.hr.approved.add_wording(answer.id, question, True)
        with closing(Memory()) as memory:
            unsaved = at(self.desk, person).off_the_record(memory)
            unsaved.inbox.send(unsaved.ask(Request(question)).id)

    def remove(self, person):
        self.hr.approved.remove(self.some_answer().id)


ACTIONS = [
    *[Office.ask, Office.approve, Office.get_approved] * 3,
    *[Office.import_from_gaps] * 2,
    *(Office.follow_up, Office.rate, Office.send, Office.delete, Office.ask_again, Office.list_for_testing),
    *(Office.edit, Office.import_over, Office.accept_wording, Office.get_approved_unsaved, Office.remove),
]


@pytest.mark.parametrize("seed", range(6))
def test_none_of_an_erased_persons_words_is_left(desk, seed):
    office = Office(desk, seed)
    for _ in range(60):
        with suppress(IndexError, InputError):  # there is nothing to do it to, or it has been done
            office.random.choice(ACTIONS)(office, office.random.choice([ANN, ANN, BEN, CAT]))
    before, kept = held(desk), ""
    by_hr = seed % 3 > 0
    for answer in office.hr.runs.approved_in_words_of(ANN.id) if by_hr else ():
        if (choice := office.random.choice(["keep", "reword", "leave"])) != "leave":
            office.hr.approved.keep(answer.id, "" if choice == "keep" else f"Matter {next(office.numbers)}?")
        kept += answer.question.casefold() if choice == "keep" else ""
    others = {person: [run.id for run in at(desk, person).runs.page()] for person in (BEN, CAT)}

    at(desk, HR if by_hr else ANN).runs.erase(ANN.id)
    after, hers = held(desk), office.words[ANN.id]
    assert any(word in before for word in hers) and ANN.id not in after
    assert [word for word in hers if word in after] == [word for word in hers if word in kept]
    assert others == {person: [run.id for run in at(desk, person).runs.page()] for person in (BEN, CAT)}


def approve_from(desk, run, **more):
    approved = at(desk, HR).approved
    proposal = approved.propose(ApprovedAnswer(**{"question": run.question, "answer": "It is not."} | more))
    approved.confirm(proposal, from_run=run.id)
    return proposal.answer


def test_a_colleagues_run_shows_the_question_only_while_it_is_kept(desk):
    answer = approve_from(desk, at(desk, ANN).ask(Request("Is my iguana insured?")))
    given, offered = (at(desk, BEN).ask(Request(each)).id for each in ("is iguana insured", "How is an iguana insured"))

    def shown():
        first, second = (at(desk, BEN).runs.get(each) for each in (given, offered))
        return [first.approved_question, first.steps[0].summary, second.offers[0].question, second.steps[0].observation]

    assert all(answer.question in each for each in shown())
    at(desk, HR).runs.erase(ANN.id)
    assert "my iguana" not in f"{shown()} {held(desk)}".casefold()


def test_an_answer_stays_while_its_question_is_hrs_own_or_also_a_colleagues(desk):
    shared, _ = (at(desk, each).ask(Request("Is the gym free?")) for each in (ANN, BEN))
    approve_from(desk, shared)
    approve_from(desk, at(desk, ANN).ask(Request("Is my iguana insured?")), question="Do we cover pets?")
    at(desk, ANN).runs.erase(ANN.id)
    assert len(desk.store.approved.all()) == 2
    at(desk, BEN).runs.erase(BEN.id)
    assert [each.question for each in desk.store.approved.all()] == ["Do we cover pets?"]


def at_once(*acts):
    """Return what each gave, or its plain message. Any other error fails the test."""
    barrier = threading.Barrier(len(acts))

    def attempt(act):
        barrier.wait()
        try:
            return act()
        except InputError as error:
            return str(error)

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(attempt, acts))


def test_two_people_who_do_the_same_at_once_get_success_or_a_plain_message(desk):
    both, documents = (HR, OTHER_HR), DocumentStore(desk.store.database)
    for turn in range(8):
        run = at(desk, ANN).ask(Request(f"Is locker {turn} free?"))
        at(desk, HR).ask(Request(run.question, repeats=run.id))
        proposals = [at(desk, hr).approved.propose(ApprovedAnswer(question=run.question, answer=hr.id)) for hr in both]
        results = at_once(
            *(lambda hr=hr, p=p: at(desk, hr).approved.confirm(p) for hr, p in zip(both, proposals, strict=True))
        )
        (answer,) = desk.store.approved.all()
        assert results.count(None) == 1

        approved, runs = at(desk, OTHER_HR).approved, at(desk, OTHER_HR).runs
        at_once(
            *(lambda hr=hr: at(desk, hr).runs.erase(ANN.id) for hr in both),
            *(lambda hr=hr, answer=answer: at(desk, hr).approved.remove(answer.id) for hr in both),
            lambda approved=approved, answer=answer, run=run: approved.add_wording(answer.id, "Mine?", True, run.id),
            lambda runs=runs, run=run: runs.delete([run.id]),
        )
        assert "locker" not in held(desk)
    for _ in range(8):
        for content in (b"# One", b"# Two"):
            documents.add(HR, "a.md", content)
        at_once(*(lambda hr=hr: documents.remove(hr, {"a.md": None}) for hr in both))
        assert documents.uploads() == []
