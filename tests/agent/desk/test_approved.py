import shutil
from datetime import date, timedelta
from io import BytesIO

import pytest
from openpyxl import Workbook

from agent import clock
from agent.desk import Memory
from agent.errors import AccessError, InputError
from agent.handbook.sources import SAMPLE
from agent.request import Request
from agent.store import ApprovedAnswer
from agent.viewer import LOCAL_USER, Viewer
from rag.models.catalogue import ENGLISH, MULTILINGUAL, READER, RERANKER
from tests.support.databases import everything_in
from tests.support.desks import ScriptableDesk, at
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel, decision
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
    edit(docs / "leave.md", "15 days of paid annual", "18 days of paid annual")
    edit(docs / "leave.md", "up to 5 unused days", "up to **5** unused\ndays")
    (docs / "leave.md").rename(docs / "time-off.md")
    assert ask(desk, CARRY).approved == answer.id and states(desk) == ["in_use"]
    edit(docs / "time-off.md", "**5**", "2")
    run = ask(desk, CARRY)
    assert not (run.approved or run.offers) and "up to 5" not in run.answer
    assert at(desk).approved.withheld()[0].changed[0].text == FIVE.removeprefix("Yes. ")
    assert [each.kind for each in at(desk).week().to_do] == ["withheld"]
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


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'question,answer,until\n{NOTICE},"One month,\nin writing.",2090-01-31\n'.encode()),
        (
            "a.csv",
            f'Our FAQ\r\n\r\nAnswer;Question ;Until\r\n"One month,\r\nin writing.";{NOTICE};Jan 2090\r\n;;'.encode(
                "utf-16"
            ),
        ),
        (
            "a.xlsx",
            workbook(
                ["FAQ"],
                ["Questions", "HR reply", "Valid until"],
                [NOTICE, "One month,\nin writing.", date(2090, 1, 31)],
            ),
        ),
    ],
    ids=["csv", "as a continental Excel saves it", "xlsx"],
)
def test_a_spreadsheet_is_imported_once(desk, name, content):
    for _ in range(2):
        at(desk).approved.import_file(name, content)
    (listed,) = at(desk).approved.listed()
    assert (listed.answer.until, listed.answer.answer) == (date(2090, 1, 31), "One month,\nin writing.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("When?,Soon.", "No header"),
        ("question,answer\n", "no questions"),
        ("question,answer\nWhen?,Soon.\nWhere?,", "Row 3: The answer is empty"),
        ("question,answer\nWhen?,Soon.\nWhere?,Here, or there.", "Row 3 has more cells"),
        ("question,answer\nWhen?,Soon.\nwhen,Later.", "Row 2 and row 3"),
        ("question,answer,from\nWhen?,Soon.,03/04/2026", "Row 2: .* is ambiguous"),
        ("question,answer\n" + "When?,Soon.\n" * 1001, "more than 1,000"),
    ],
    ids=lambda each: each[:40],
)
def test_one_bad_row_refuses_the_whole_file(desk, content, cause):
    with pytest.raises(InputError, match=f"a.csv was not imported. .*{cause}"):
        at(desk).approved.import_file("a.csv", content.encode())
    assert states(desk) == []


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


def test_importing_again_leaves_an_answer_withheld_and_names_an_unknown_column(desk, docs):
    content = f"question,answer,Site\n{CARRY},{FIVE},Leeds".encode()
    assert "“Site” was ignored" in at(desk).approved.import_file("a.csv", content)[0].warnings[0]
    edit(docs / "leave.md", "up to 5 unused", "up to 2 unused")
    assert "still withheld" in at(desk).approved.import_file("a.csv", content)[0].warnings[-1]
    assert states(desk) == ["withheld"]


@pytest.mark.parametrize(
    ("question", "kind"),
    [("How many days of annual leave do I get?", "missed"), ("Is there a sabbatical?", "no_policy")],
)
def test_a_gap_is_a_miss_if_the_clause_finder_answers_from_what_the_model_read(desk, question, kind):
    desk.model = ScriptedModel(decision("search_context", question), decision("not_covered"))
    assert ask(desk, question).outcome == "not_covered"
    desk.model = None
    (to_do,) = at(desk).insights.gaps_to_close(at(desk).documents.shelf(), TODAY).get(wait=True)
    assert (to_do.kind, "Annual leave" in to_do.section) == (kind, kind == "missed")
