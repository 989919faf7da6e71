"""Searching, reading and listing the handbook, as a chat model does in a session."""

import re
from datetime import date

import pytest

from agent.handbook.uploads import upload
from agent.records import CITATION
from agent.request import Request
from agent.viewer import LOCAL_USER, Viewer
from rag.documents import Document
from tests.support.desks import ScriptableDesk, at, confirm_amendments
from tests.support.scripted import ScriptedModel, answering, decision

EMPLOYEE = Viewer("sam@example.com")
DONE = decision("not_covered")
LOCKERS = "# Lockers\n\nEach locker has a padlock."


def desk_with(hr_only=False, **files):
    desk = ScriptableDesk(max_steps=20)
    add(desk, hr_only, **files)
    return desk


def add(desk, hr_only=False, **files):
    for name, text in files.items():
        assert next(upload(desk.library, LOCAL_USER, Document(f"{name}.md", text.encode()), hr_only=hr_only)).saved


def ask(desk, *replies, window=None, viewer=EMPLOYEE, **choices):
    desk.model = ScriptedModel(*replies, DONE, window=window)
    return at(desk, viewer).ask(Request("What are the rules?", "talk", **choices))


def observed(desk, action, text="", **more):
    return ask(desk, decision(action, text), **more).steps[0]


def test_several_queries_are_one_step():
    run = ask(ScriptableDesk(), decision("search_context", "maternity leave\ntraining budget\nquantum zebras"))
    step, _ = run.steps
    assert "120 days" in run.source(1).text and "20,000 baht" in run.source(2).text
    assert re.findall("Nothing matches “(.*?)” well", step.observation) == ["quantum zebras"]


def test_each_query_brings_every_offices_rule():
    rules = "---\napplies_to: {0}\n---\n# Parking\n\nCars go in the {0} yard.\n\n# {0} mugs\n\nMugs are {0} blue."
    offices = ["Leeds", "Porto", "Ghent", "Turin", "Lyon", "Graz", "Cork"]
    desk = desk_with(lockers=LOCKERS, **{office: rules.format(office) for office in offices})
    step = observed(desk, "search_context", "padlock\nparking")
    assert all(f"the {office} yard" in step.observation for office in offices)


@pytest.mark.parametrize("name", ["Sick leave", "sick LEAVE", "Leave > Sick leave", "1", "[1]"])
def test_a_section_is_read_by_its_heading_or_number(name):
    run = ask(ScriptableDesk(), decision("search_context", "medical certificate"), decision("read_section", name))
    assert [match.n for match in run.steps[1].matches] == [1]
    assert all(each in run.steps[1].observation for each in ("medical certificate", "would have worked"))


def test_a_heading_brings_its_subsections():
    step = observed(ScriptableDesk(), "read_section", "Leave")
    assert all(each in step.observation for each in ("15 days", "120 days", "HR Online"))


@pytest.mark.parametrize("name", ["Moon base", "9"])
def test_an_unknown_section_points_to_the_contents(name):
    step = observed(ScriptableDesk(), "read_section", name)
    assert step.status == "error" and "list_sections" in step.observation


@pytest.mark.parametrize("window", [4096, None])
@pytest.mark.parametrize("mark", ["- ", "\n"], ids=["list", "paragraphs"])
def test_reading_on_gives_all_of_a_very_long_section_and_then_says_so(window, mark):
    count = 150 if window else 500
    items = [f"Hand over item {n} to the keeper of the stores before you leave." for n in range(count)]
    desk = desk_with(leaving="# Leaving\n\nOn your last day you must:\n\n" + "\n".join(mark + each for each in items))

    def read_on(messages):
        shown = CITATION.search(messages[-1].content)
        return decision("read_section", shown[1]) if shown else DONE

    run = ask(desk, decision("read_section", "Leaving"), *[read_on] * 15, window=window)
    assert len(run.sources) > 2 and all(source.is_excerpt for source in run.sources)
    assert [each for source in run.sources for each in re.findall(r"Hand over.*?leave\.", source.text)] == items
    assert "reaches the end" in run.steps[-2].observation


def test_a_searchs_excerpt_is_widened():
    items = "\n".join(f"- Hand over item {n} to the keeper of the stores" for n in range(120))
    desk = desk_with(leaving=f"# Leaving\n\nOn your last day you must:\n\n{items}")
    run = ask(desk, decision("search_context", "keeper of the stores"), decision("read_section", "1"))
    whole = run.source(run.steps[1].matches[0].n)
    assert run.source(1).is_excerpt and not whole.is_excerpt and whole.text.count("Hand over") == 120
    assert whole.text.count("On your last day") == 1


def test_the_contents_of_all_files_or_of_one():
    everything, one = (observed(ScriptableDesk(), "list_sections", name).observation for name in ("", "leave.md"))
    assert "- Leave > Sick leave" in one and "Smoking" not in one and one in everything and "Smoking" in everything


def test_observations_grow_with_the_window():
    queries = "leave\nallowance\ninsurance\nhours\nreport"
    small, large = (observed(ScriptableDesk(), "search_context", queries, window=each) for each in (2500, 32_000))
    assert 0 < 2 * len(small.matches) <= len(large.matches)


KEPT_BACK = {
    "HR only": ("", {"hr_only": True}, {}, {"viewer": LOCAL_USER}),
    "another office": ("---\napplies_to: Porto\n---\n", {}, {"label": "Leeds"}, {"label": "Porto"}),
    "not yet in force": (
        "---\neffective: 2025-06-01\n---\n",
        {},
        {"as_of": date(2025, 1, 1)},
        {"as_of": date(2025, 7, 1)},
    ),
}
VAULT = "# Vault\n\nThe vault opens with a brass key."


def desk_keeping_back(front, options):
    desk = desk_with(leeds=f"---\napplies_to: Leeds\n---\n{LOCKERS}")
    add(desk, vault=front + VAULT, **options)
    return desk


@pytest.mark.parametrize(("front", "options", "barred", "allowed"), KEPT_BACK.values(), ids=KEPT_BACK)
@pytest.mark.parametrize(
    ("action", "text", "secret"),
    [
        ("search_context", "vault", "brass"),
        ("read_section", "Vault", "brass"),
        ("read_section", "vault.md", "brass"),
        ("list_sections", "", "Vault"),
        ("list_sections", "vault.md", "Vault"),
    ],
)
def test_roles_offices_and_dates_filter_every_tool(front, options, barred, allowed, action, text, secret):
    desk = desk_keeping_back(front, options)
    observed(desk, action, text, **barred)
    assert secret not in desk.model.requests[-1][-1].content.replace(f"“{text}”", "")
    assert secret in observed(desk, action, text, **allowed).observation


@pytest.mark.parametrize("case", KEPT_BACK)
def test_they_filter_the_sources_carried_from_an_earlier_turn(case):
    front, _, barred, allowed = KEPT_BACK[case]
    desk, allowed = desk_keeping_back(front, {}), {**allowed, "viewer": EMPLOYEE}
    ask(desk, decision("read_section", "Vault"), answering("The vault opens with a brass key. [1]"), **allowed)
    assert [source.file for source in ask(desk, **allowed).sources] == ["vault.md"]
    if case == "HR only":
        documents = at(desk).documents
        documents.change(documents.shelf(), documents.shelf().file("vault.md"), hr_only=True)
    run = ask(desk, decision("read_section", "1"), **barred)
    assert (run.sources, run.steps[0].status) == ([], "error")


def test_a_replaced_sentence_is_not_read():
    desk = desk_with(
        policy="# Family policy\n\nEffective 1 January 2024\n\n## Parental leave\n\nParental leave is 12 weeks. "
        "Tell your manager first.",
        amendment="# Amendment\n\nEffective 1 March 2025, parental leave increases from 12 weeks to 16 weeks.",
    )
    confirm_amendments(desk)
    step = observed(desk, "read_section", "Parental leave")
    assert "Tell your manager" in step.observation and "is 12 weeks" not in step.observation
