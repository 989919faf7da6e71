import os
import shutil
from dataclasses import replace
from datetime import date, timedelta

import pytest

from agent import clock
from agent.desk import Memory
from agent.errors import AccessError, InputError
from agent.handbook.sources import SAMPLE
from agent.records import now
from agent.request import Request
from agent.store import ApprovedAnswer
from agent.viewer import LOCAL_USER, Viewer
from rag.models.catalogue import ENGLISH, MULTILINGUAL, READER, RERANKER
from tests.support.databases import everything_in
from tests.support.desks import ScriptableDesk, at
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel
from ui.run.answer import answer_card

ANN = Viewer("ann@example.com")
NOTICE, MONTH = "How much notice must I give to resign?", "Give one month's notice, in writing."
CARRY, FIVE = "Can I keep leave for next year?", "Yes. You may carry over up to 5 unused days to the next year."
TODAY = clock.today()


@pytest.fixture
def docs(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "docs")


@pytest.fixture
def desk(docs):
    return ScriptableDesk(docs=docs)


def approve(desk, question=NOTICE, answer=MONTH, **more):
    return at(desk).approved.approve(ApprovedAnswer(question=question, answer=answer, **more)).answer


def ask(desk, question=NOTICE, viewer=ANN, **more):
    return at(desk, viewer).ask(Request(question, **more))


def states(desk):
    return [each.state for each in at(desk).approved.listed()]


def edit(file, old, new):
    assert old in file.read_text("utf-8")
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


def test_it_is_given_before_any_reasoner_and_the_trace_shows_the_match(docs, database_url):
    desk = ScriptableDesk(docs=docs, database_url=database_url)
    answer = approve(desk)
    desk.model = ScriptedModel("never asked")
    run = ask(desk, "how much notice must i give to resign")
    assert (run.outcome, run.answer, run.approved, run.approved_on) == ("answered", MONTH, answer.id, TODAY)
    assert desk.model.requests == [] and [step.action for step in run.steps] == ["match_approved"]
    assert NOTICE in run.steps[0].observation
    at(desk).approved.remove(answer.id)
    desk.model = None
    assert ask(desk).to_json()["approved"] is None
    assert [each.action for each in at(desk).runs.audit_entries()] == [
        "removed an approved answer",
        "approved an answer",
    ]
    desk.store.close()


@pytest.mark.parametrize(
    ("question", "is_given"),
    [
        ("How much notice do I need to give if I resign?", True),
        (f"Hi HR,\n\n{NOTICE}\n\nThanks,\nAnn", True),
        ("Wie viel Kündigungsfrist muss ich einhalten, um zu kündigen?", None),
        ("How much notice must I give for maternity leave?", False),
        ("How much notice must I give to take a holiday?", False),
        (f"{NOTICE} And when is the bonus paid?", False),
    ],
)
def test_a_paraphrase_is_given_it_and_a_neighbour_is_not(question, is_given):
    desk = ScriptableDesk(real_models(ENGLISH, RERANKER, READER, MULTILINGUAL))
    approve(desk)
    run = ask(desk, question)
    assert (run.approved or run.offers) if is_given is None else bool(run.approved) == is_given


def test_a_translation_is_given_it():
    desk = ScriptableDesk(real_models(ENGLISH, RERANKER, READER, MULTILINGUAL))
    approve(desk, "Can I bring my dog to the office?", "Yes, on Fridays.")
    assert ask(desk, "¿Puedo traer a mi perro a la oficina?").answer == "Yes, on Fridays."


def test_hr_has_the_last_word_on_a_wording_and_a_colleagues_is_not_shown(desk):
    answer, approved, theirs = approve(desk), at(desk).approved, "I want out, how soon can I be gone?"
    approved.add_wording(answer.id, theirs, True, ask(desk, theirs).id)
    run = ask(desk, theirs.upper(), Viewer("ben@example.com"))
    assert run.approved and theirs not in run.model_dump_json()
    approved.add_wording(answer.id, theirs, False)
    assert not ask(desk, theirs).approved and at(desk).approved.listed()[0].answer.rejected == [theirs]


def test_a_wording_goes_with_the_person_who_asked_it(desk):
    answer = approve(desk)
    at(desk).approved.add_wording(answer.id, "my iguana wants out", True, ask(desk, "my iguana wants out").id)
    assert "approved wording" in at(desk).runs.kept(ANN.id)
    at(desk).runs.erase(ANN.id)
    assert "iguana" not in str(everything_in(desk.store.database)) and ask(desk).approved


def test_hr_sees_the_past_questions_that_it_would_have_matched(desk):
    harm = f"My manager keeps harassing me. {NOTICE}"
    runs = [ask(desk, each) for each in ("how much notice must I give to resign", "Is lunch free?", harm)]
    past = at(desk).approved.past_questions(approve(desk)).get(wait=True)
    assert [(each.run_id, each.result) for each in past] == [(runs[0].id, "given")]


def test_a_report_and_a_showing_on_the_sample_never_get_one(desk):
    approve(desk)
    runs = [ask(desk, mode="plan"), at(desk).on_the_sample(Memory()).ask(Request(NOTICE))]
    assert not any(run.approved for run in runs)


def test_an_account_of_harm_gets_one_only_below_its_route(desk):
    harm = "My manager keeps harassing me and I don't know what to do."
    approve(desk, harm, "Come and see Dana.")
    run = ask(desk, harm)
    route, found, _ = run.answer.partition("Come and see Dana.")
    assert run.concern and run.approved and found and "Speak Up form" in route


def test_it_is_withheld_while_its_clause_is_changed(desk, docs):
    answer = approve(desk, CARRY, FIVE)
    assert [source.heading for source in ask(desk, CARRY).cited_sources] == ["Leave > Annual leave"]
    edit(docs / "leave.md", "30 days of paid sick", "18 days of paid sick")
    edit(docs / "leave.md", "## Annual leave", "## 3.1 Annual Leave")
    edit(docs / "leave.md", "up to 5 unused days", "up to **5** unused\ndays")
    (docs / "leave.md").rename(docs / "time-off.md")
    assert ask(desk, CARRY).approved == answer.id and states(desk) == ["in_use"]
    edit(docs / "time-off.md", "**5**", "2")
    run = ask(desk, CARRY)
    assert not (run.approved or run.offers) and "up to 5" not in run.answer
    (change,) = at(desk).approved.withheld()[0].changes
    assert "up to 5 unused" in change.before.text and "up to 2 unused" in change.after.text
    assert [each.kind for each in at(desk).week().to_do] == ["withheld", "weekly_check"]
    assert approve(desk, CARRY, FIVE.replace("5", "2")).id == answer.id and states(desk) == ["in_use"]


def test_an_amendment_in_another_file_withholds_it(desk, docs):
    approve(desk, CARRY, FIVE)
    amendment = "# Amendment to the leave policy\n\nEffective 1 January 2020.\n\n## Annual leave\n\n"
    (docs / "amendment.md").write_text(amendment + "You may carry over up to 8 unused days to the next year.\n")
    assert not ask(desk, CARRY).approved and states(desk) == ["withheld"]


def test_a_picked_clause_is_quoted(desk):
    clause = at(desk).approved.nearest_clauses("personal leave funeral")[0]
    approve(desk, "My gran died, what now?", "", clauses=[clause])
    assert ask(desk, "My gran died, what now?").answer == f"{clause.text} [1]"


def test_hr_is_warned_where_the_handbook_says_otherwise(desk):
    saved = at(desk).approved.approve(ApprovedAnswer(question=CARRY, answer=FIVE.replace("5", "9")))
    assert "up to 5 unused days" in saved.warnings[0] and "9" in ask(desk, CARRY).answer


def test_one_that_rests_on_a_file_for_hr_is_for_hr(desk):
    approve(desk, CARRY, FIVE)
    shelf = at(desk).documents.shelf()
    at(desk).documents.change(shelf, shelf.file("leave.md"), hr_only=True)
    run = ask(desk, CARRY)
    assert not run.approved and "unused" not in run.model_dump_json()
    assert ask(desk, CARRY, LOCAL_USER).approved and states(desk) == ["hr_only"]


def test_an_office_gets_its_own_and_someone_whose_office_is_unknown_is_only_offered_it(desk, docs):
    for office in ("Leeds", "York"):
        (docs / f"{office}.md").write_text(
            f"---\napplies_to: {office}\n---\n# Parking\n\nPark behind {office} station."
        )
    leeds = approve(desk, answer="Two months.", label="leeds")
    assert ask(desk, label="Leeds").approved == leeds.id and not ask(desk, label="York").offers
    unknown = ask(desk)
    assert not unknown.approved and [(offer.id, offer.label) for offer in unknown.offers] == [(leeds.id, "Leeds")]
    usual = approve(desk)
    assert [ask(desk, label=each).approved for each in ("Leeds", "York", "")] == [leeds.id, usual.id, usual.id]


def test_it_holds_only_on_its_days(desk):
    first = TODAY + timedelta(10)
    approve(desk, since=first, until=first + timedelta(1))
    given = [bool(ask(desk, as_of=first + timedelta(days)).approved) for days in (-1, 0, 1, 2)]
    assert given == [False, True, True, False] and states(desk) == ["coming"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"question": " "}, "question is empty"),
        ({"answer": ""}, "answer is empty"),
        ({"answer": "x" * 8001}, "too long"),
        ({"label": "Mars"}, "Mars"),
        ({"since": date(2030, 1, 2), "until": date(2030, 1, 1)}, "before its first"),
    ],
)
def test_bad_input_is_refused(desk, fields, cause):
    with pytest.raises(InputError, match=cause):
        approve(desk, **fields)
    assert states(desk) == []


def test_employees_cannot_approve(desk):
    with pytest.raises(AccessError):
        at(desk, ANN).approved.listed()


def test_it_closes_a_gap(desk):
    ask(desk, pets := "Do we offer pet insurance?")

    def to_do():
        return at(desk).insights.gaps_to_close(at(desk).documents.shelf(), TODAY).get(wait=True)

    assert [(each.kind, each.question) for each in to_do()] == [("no_policy", pets)]
    approve(desk, pets, "We do not.")
    assert to_do() == []


@pytest.mark.parametrize(
    ("question", "expected"),
    [("when's the bonus paid", "given"), ("How is the bonus paid?", "offered"), ("Is lunch free?", "")],
)
def test_without_models_only_the_same_words_are_given_it(desk, question, expected):
    approve(desk, "When is the bonus paid?", "In March.")
    run = ask(desk, question)
    assert ("given" if run.approved else "offered" if run.offers else "") == expected


@pytest.mark.parametrize("is_same", [True, False])
def test_hrs_ruling_on_a_message_holds_though_its_greeting_is_left_out(desk, is_same):
    typed = f"Hi HR team!\n\n{'My landlord asks when I could move away.' if is_same else NOTICE}\n\nThanks,\nAnn"
    answer = approve(desk)
    at(desk).approved.add_wording(answer.id, typed, is_same)
    assert ask(desk, typed).approved == (answer.id if is_same else None)


def test_the_answer_stands_under_the_question_that_it_was_written_for(desk):
    answer = approve(desk, "Is parking free?", "Yes.")
    at(desk).approved.add_wording(answer.id, "Must I pay to park?", True)
    run = ask(desk, "Must I pay to park?")
    assert run.to_json()["approved_question"] == "Is parking free?"
    assert "Is parking free?" in answer_card(run).partition("Yes.")[0]


@pytest.mark.parametrize(
    ("approved", "asked"),
    [
        ("Can I switch from full-time to part-time?", "Can I switch from part-time to full-time?"),
        ("Can I see my manager's review?", "Can my manager see my review?"),
        ("Am I paid if I work on a public holiday?", "Am I paid if I don't work on a public holiday?"),
    ],
)
def test_the_same_words_in_another_sense_are_another_question(desk, approved, asked):
    approve(desk, approved, "Yes.")
    assert not ask(desk, asked).approved


def test_everyones_answer_never_stands_in_for_an_offices_own_rule(desk, docs):
    rule = "In Leeds you may carry over up to 2 unused days to the next year."
    (docs / "leeds.md").write_text(f"---\napplies_to: Leeds\n---\n# Leeds\n\n## Annual leave\n\n{rule}")
    general = at(desk).approved.approve(ApprovedAnswer(question=CARRY, answer=FIVE))
    run = ask(desk, CARRY, label="Leeds")
    assert "Leeds" in general.warnings[0] and not run.approved and run.offers
    own = approve(desk, f"So, {CARRY}", rule, label="Leeds")
    at(desk).approved.add_wording(own.id, CARRY, True)
    assert ask(desk, CARRY, label="Leeds").approved == own.id
    edit(docs / "leeds.md", "up to 2", "up to 3")
    run = ask(desk, CARRY, label="Leeds")
    assert not (run.approved or run.offers) and ask(desk, CARRY).approved == general.answer.id


def test_a_short_answer_rests_on_the_clause_that_its_question_is_about(desk, docs):
    (docs / "secret.md").write_text("# Severance\n\nManagers may offer up to 6 months of salary as severance.")
    shelf = at(desk).documents.shelf()
    at(desk).documents.change(shelf, shelf.file("secret.md"), hr_only=True)
    answer = approve(desk, "How much severance can be offered?", "Up to 6 months.")
    assert ([clause.file for clause in answer.clauses], states(desk)) == (["secret.md"], ["hr_only"])
    edit(docs / "secret.md", "6 months", "3 months")
    assert states(desk) == ["withheld"]


DISCOUNT, FIFTH = "What discount do staff get on products?", "Employees get a 20% discount on all company products."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("not be resold.", "not be resold. The scheme is paused until further notice."),
        ("not be resold.", "not be resold.\n\n### Pause\n\nNone of this holds in 2027."),
        (" What you buy is for your own use and must not be resold.", ""),
        ("## Product discount", "## Product discount (paused)"),
    ],
)
def test_any_change_to_its_section_withholds_it(desk, docs, old, new):
    approve(desk, DISCOUNT, FIFTH)
    edit(docs / "benefits.md", old, new)
    run = ask(desk, DISCOUNT)
    assert not (run.approved or run.offers) and states(desk) == ["withheld"]
    edit(docs / "benefits.md", new or "company products.", old if new else f"company products.{old}")
    assert ask(desk, DISCOUNT).approved


def test_a_new_section_on_its_matter_in_another_file_withholds_it(desk, docs):
    approve(desk, DISCOUNT, FIFTH)
    (docs / "bikes.md").write_text("# Bicycles\n\nStaff may park bicycles in the yard.")
    assert states(desk) == ["in_use"]
    (docs / "memo.md").write_text("# Memo\n\n## Product discount\n\nThe scheme is paused.")
    assert not ask(desk, DISCOUNT).approved and states(desk) == ["withheld"]
    approve(desk, DISCOUNT, FIFTH)
    assert ask(desk, DISCOUNT).approved


def test_a_new_sentence_that_names_its_section_withholds_it(desk, docs):
    (memo := docs / "memo.md").write_text("# Savings\n\nPrint less. The product discount is no part of your pay.")
    approve(desk, question := "Is our own stuff cheaper for us?", FIFTH)
    edit(memo, "Print less.", "Travel less.")
    assert ask(desk, question).approved
    edit(memo, "Travel less.", "Product discounts are suspended.")
    assert not ask(desk, question).approved and states(desk) == ["withheld"]


GUIDE = "# Guide\n\nVersion 3, 4 May 2021\n\n## Moving\n\nYou get 2 days off.\n\n## Canteen\n\nIt is on the top floor."


def test_a_new_sentence_above_its_section_withholds_it_but_a_new_edition_number_does_not(tmp_path):
    (guide := tmp_path / "guide.md").write_text(GUIDE)
    desk = ScriptableDesk(docs=tmp_path)
    approve(desk, "Do I get days off for moving?", "You get 2 days off.")
    edit(guide, "Version 3, 4 May 2021", "Version 4, 9 June 2022")
    assert states(desk) == ["in_use"]
    edit(guide, "## Moving", "All that follows is paused.\n\n## Moving")
    assert states(desk) == ["withheld"]


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("## Canteen", "## Update\n\nThe above is frozen.\n\n## Canteen", "withheld"),
        ("# Guide", "# Guide (withdrawn)", "withheld"),
        ("# Guide", "# Guide 2022", "in_use"),
        ("top floor.", "top floor.\n\n## Lockers\n\nAsk at the desk.", "in_use"),
    ],
)
def test_a_new_title_above_its_section_or_right_after_it_withholds_it(tmp_path, old, new, state):
    (guide := tmp_path / "guide.md").write_text(GUIDE)
    desk = ScriptableDesk(docs=tmp_path)
    approve(desk, "Do I get days off for moving?", "You get 2 days off.")
    edit(guide, old, new)
    assert states(desk) == [state]


@pytest.mark.parametrize(("answer", "old", "new"), [("Two days.", "2 days", "1 day"), ("Top floor.", "top", "ground")])
def test_a_short_answer_is_watched_though_its_question_finds_nothing(tmp_path, answer, old, new):
    (guide := tmp_path / "guide.md").write_text(GUIDE)
    desk = ScriptableDesk(docs=tmp_path)
    approve(desk, "Remind me?", answer)
    approve(desk, "Can I bring my cat?", "No, some colleagues are allergic.")
    edit(guide, old, new)
    assert states(desk) == ["in_use", "withheld"]
    (tmp_path / "pets.md").write_text("# Animals\n\nCats and dogs are welcome.")
    assert states(desk) == ["withheld", "withheld"]


@pytest.fixture(params=["no models", "models"])
def either_desk(request, docs):
    return ScriptableDesk(real_models(ENGLISH, RERANKER, READER) if request.param == "models" else None, docs=docs)


@pytest.mark.parametrize(
    ("question", "answer", "file", "old", "new"),
    [
        ("How long is maternity leave?", "120, all told.", "leave.md", "120 days", "98 days"),
        ("When is lunch?", "At 12.", "working-hours.md", "12:00–13:00", "13:00–14:00"),
        ("What time do we start work?", "8.30 am.", "working-hours.md", "08:30–17:30", "09:00–18:00"),
        ("How much time off do I get for a funeral?", "3 days, paid.", "leave.md", "3 days of paid", "2 days of paid"),
        ("When is the bonus paid?", "Year's end.", "benefits.md", "in December", "in March"),
    ],
)
def test_a_bare_figure_rests_on_the_section_that_its_question_finds(
    either_desk, docs, question, answer, file, old, new
):
    saved = at(either_desk).approved.approve(ApprovedAnswer(question=question, answer=answer))
    assert not saved.warnings and saved.answer.sections and ask(either_desk, question).approved
    edit(docs / file, old, new)
    assert not ask(either_desk, question).approved and states(either_desk) == ["withheld"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is there paternity leave?", "Fathers get 10 days of paid leave a year."),
        ("Do we get a gym allowance?", "Each employee has a gym budget of 4,000 baht a year."),
        ("Can I bring my cat to work?", "No. Ask your supervisor."),
        ("Is there pet insurance?", "The company does not pay the insurance premium for pets."),
        ("How much is the referral reward?", "5,000 baht, paid with your salary."),
    ],
)
def test_a_matter_that_the_handbook_lacks_has_no_clause_and_no_warning(either_desk, question, answer):
    proposal = at(either_desk).approved.propose(ApprovedAnswer(question=question, answer=answer))
    assert (proposal.answer.clauses, proposal.warnings) == ([], [])


def test_one_with_no_clause_is_reviewed_when_the_documents_cover_it_and_yearly(desk, docs):
    answer = approve(desk, cycling := "Is there a bicycle scheme?", "Not at present.")
    edit(docs / "leave.md", "120 days", "98 days")
    assert ask(desk, cycling).approved
    (docs / "bikes.md").write_text("# Getting to work\n\nThe bicycle scheme lends you a bike.")
    assert not ask(desk, cycling).approved
    assert "bikes.md is new or changed" in at(desk).approved.withheld()[0].changes[0].summary
    (docs / "bikes.md").unlink()
    desk.store.approved.save(LOCAL_USER, answer.model_copy(update={"approved_at": now() - timedelta(366)}), [answer])
    assert not ask(desk, cycling).approved and "a year" in at(desk).approved.withheld()[0].changes[0].summary


def test_one_in_hrs_own_words_is_withheld_when_a_nearby_section_changes(desk, docs):
    (docs / "friends.md").write_text("# Introductions\n\nWe pay $3,000 to whoever introduces a recruit.")
    answer = approve(desk, "Any reward if my mate becomes a recruit here?", "Yep, three grand.")
    assert answer.clauses == [] and ask(desk, answer.question).approved
    edit(docs / "friends.md", "$3,000", "$300")
    assert not ask(desk, answer.question).approved


@pytest.mark.parametrize("was_edited", [False, True])
def test_an_answer_of_an_earlier_release_is_given_its_sections(desk, docs, was_edited):
    old = at(desk).approved.propose(ApprovedAnswer(question=DISCOUNT, answer=FIFTH)).answer
    desk.store.approved.save(LOCAL_USER, old.model_copy(update={"sections": None, "nearby": []}))
    os.utime(docs / "benefits.md", (0, old.approved_at.timestamp() + (60 if was_edited else -60)))
    assert bool(ask(desk, DISCOUNT).approved) != was_edited
    edit(docs / "benefits.md", "be resold.", "be resold. It is paused.")
    assert not ask(desk, DISCOUNT).approved


@pytest.mark.parametrize("came_later", [False, True])
def test_an_earlier_answer_with_no_clause_is_withheld_only_for_a_later_file(desk, docs, came_later):
    old = approve(desk, cycling := "Is there a bicycle scheme?", "Not at present.")
    desk.store.approved.save(LOCAL_USER, old.model_copy(update={"sections": None, "nearby": []}), [old])
    (docs / "bikes.md").write_text("# Getting to work\n\nThe bicycle scheme lends you a bike.")
    os.utime(docs / "bikes.md", (0, old.approved_at.timestamp() + (60 if came_later else -60)))
    assert bool(ask(desk, cycling).approved) != came_later
    (docs / "bikes.md").write_text("# Getting to work\n\nWe lend you a bike.")
    assert bool(ask(desk, cycling).approved) == came_later  # it rested on the section only if that was there


def test_approving_again_unedited_warns_before_it_is_in_use(desk, docs):
    answer = approve(desk, DISCOUNT, FIFTH)
    edit(docs / "benefits.md", "be resold.", "be resold. It is paused.")
    proposal = at(desk).approved.propose(answer, editing=True)
    assert "You have not changed the answer" in proposal.warnings[0] and states(desk) == ["withheld"]
    at(desk).approved.confirm(proposal)
    assert ask(desk, DISCOUNT).approved == answer.id


def test_a_correction_replaces_the_wrong_answer(desk):
    wrong = approve(desk, "May I expense a taxi home?", "Yes.")
    proposal = at(desk).approved.propose(ApprovedAnswer(question="Are cabs paid for?", answer="No."), corrects=wrong.id)
    assert [each.id for each in proposal.replaces] == [wrong.id] and ask(desk, wrong.question).approved
    at(desk).approved.confirm(proposal)
    assert [each.answer.answer for each in at(desk).approved.listed()] == ["No."]


def test_another_process_sees_each_change_at_once(docs, database_url):
    one, other = (ScriptableDesk(docs=docs, database_url=database_url) for _ in range(2))

    def seen():
        return [(each.accepted, each.answer, each.sections is None) for each in other.store.approved.all()]

    assert seen() == []
    one.store.approved.save(LOCAL_USER, old := ApprovedAnswer(question=NOTICE, answer=MONTH))
    assert seen() == [([NOTICE], MONTH, True)]
    at(one).approved.listed()  # which gives an earlier release's answer its sections
    assert seen() == [([NOTICE], MONTH, False)]
    at(one).approved.keep(old.id, loud := NOTICE.upper())
    at(one).approved.add_wording(old.id, "Can I quit?", True, (run := ask(one, "Can I quit?")).id)
    assert seen() == [([loud, "Can I quit?"], MONTH, False)]
    at(one, ANN).runs.delete([run.id])
    assert seen() == [([loud], MONTH, False)]
    at(one).approved.remove(old.id)
    assert seen() == []
    one.store.close()
    other.store.close()


def test_saving_never_undoes_a_colleagues_change(desk):
    answer = approve(desk)
    mine = at(desk).approved.propose(answer.model_copy(update={"answer": "Two months."}), editing=True)
    approve(desk, answer="Six weeks.")
    for late in (lambda: at(desk).approved.confirm(mine), lambda: at(desk).approved.approve(answer, editing=True)):
        with pytest.raises(InputError, match="A colleague has changed"):
            late()
    assert ask(desk).answer == "Six weeks."


def test_hr_sees_and_can_change_who_gets_one_that_rests_on_an_offices_rule(desk, docs):
    rule = "The canteen serves a free hot breakfast until nine."
    (docs / "leeds.md").write_text(f"---\napplies_to: Leeds\n---\n# Canteen\n\n{rule}")
    (docs / "york.md").write_text("---\napplies_to: York\n---\n# Keys\n\nKeys are at the desk.")
    typed = ApprovedAnswer(question="Is breakfast free in the canteen?", answer=rule)
    narrowed = at(desk).approved.propose(typed)
    assert (narrowed.answer.label, narrowed.is_narrowed) == ("Leeds", True) and "Leeds only" in narrowed.warnings[0]
    assert at(desk).approved.propose(typed.model_copy(update={"label": "York"})).answer.clauses == []
    at(desk).approved.approve(typed, for_everyone=True)
    assert ask(desk, typed.question, label="York").approved


def test_an_office_that_has_no_document_can_have_an_answer(desk, docs):
    (docs / "york.md").write_text("---\napplies_to: York\n---\n# Keys\n\nKeys are at the desk.")
    in_hull, in_york = (replace(ANN, office=office) for office in ("Hull", "York"))
    ask(desk, pets := "Do we offer pet insurance?", in_hull)

    def gaps():
        return at(desk).insights.gaps_to_close(at(desk).documents.shelf(), TODAY).get(wait=True)

    approved, [gap] = at(desk).approved, gaps()
    approved.confirm(approved.propose(ApprovedAnswer(question=gap.question, answer="From May.", label=gap.label)))
    assert not gaps()
    assert [bool(ask(desk, pets, each).approved) for each in (in_hull, in_york, ANN)] == [True, False, False]


def test_a_gap_keeps_its_askers_office(desk, docs):
    (docs / "york.md").write_text("---\napplies_to: York\n---\n# Keys\n\nKeys are at the desk.")
    run = ask(desk, "Do we offer pet insurance?", label="York")
    (to_do,) = at(desk).insights.gaps_to_close(at(desk).documents.shelf(), TODAY).get(wait=True)
    assert (to_do.label, to_do.run_id) == ("York", run.id)


@pytest.mark.parametrize(
    ("approved", "answer", "same", "opposite"),
    [
        ("Is parking free?", "Yes.", "Is the parking free of charge?", "Must I pay to park?"),
        ("Is a uniform required?", "No, never.", "Is the uniform required?", "Is a uniform optional?"),
    ],
)
def test_a_yes_or_no_is_not_given_to_the_opposite_question(approved, answer, same, opposite):
    desk = ScriptableDesk(real_models(ENGLISH, RERANKER, READER))
    approve(desk, approved, answer)
    assert ask(desk, same).approved and not ask(desk, opposite).approved
    assert desk.matcher.likeness(opposite, [approved]).may_be_the_opposite(approved, answer)
