import pytest

from bench.round_trip.markup import as_text
from bench.round_trip.policies import FEATURES, TRAITS, Fact, Label, Policy, Section, Table, policy
from bench.round_trip.scoring import LOST, NO_LABEL, STRAY, WRONG_LABEL, judge
from rag.documents import Passage

ROWS = [["Role", "Notice", "Bonus"], ["Cook", "50 days", "$70"], ["Nurse", "60 days", "$80"]]
FACT = Fact("$80", (Label("Nurse", frozenset({"Cook"})), Label("Bonus", frozenset({"Notice"}), is_column=True)))
RIGHT = "Role: Nurse; Notice: 60 days; Bonus: $80"
UNLABELLED = "Role; Notice; Bonus\nNurse; 60 days; $80"


def faults(text, heading="Pay", marking="marked", traits=()):
    sections = [Section([FACT], Table(ROWS, marking=marking), heading="Pay"), Section([], heading="Leave")]
    marks = judge(Policy(sections, traits=frozenset(traits)), [Passage("policy.pdf", heading, text)])
    return [mark.fault for mark in marks if mark.fault]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (RIGHT, []),
        (RIGHT.replace("$80", "$800"), [LOST]),
        ("Role: Nurse; Bonus: 60 days; Notice: $80", [WRONG_LABEL]),
        ("Nurse: Cook; Bonus: $80", [WRONG_LABEL]),
        (f"{RIGHT}\nRole: Cook; Bonus: $80", [WRONG_LABEL]),
        (UNLABELLED, [NO_LABEL]),
    ],
)
def test_a_value_must_stand_beside_its_row_and_its_column(text, found):
    assert faults(text) == found


def test_a_value_must_stand_in_its_section():
    assert (faults(RIGHT, "Leave"), faults(RIGHT, "Handbook")) == ([WRONG_LABEL], [NO_LABEL])


def test_a_header_that_nothing_marks_may_stay_a_row():
    assert faults(UNLABELLED, marking="plain") == []
    assert faults(UNLABELLED.replace("60 days; $80", "$80; 60 days"), marking="plain") == [NO_LABEL]


def test_a_contents_entry_is_no_policy():
    assert faults(RIGHT, traits=["typed contents"]) == []
    assert faults(f"Leave .... 4\n{RIGHT}", traits=["typed contents"]) == [STRAY]


def test_a_seed_gives_one_policy_in_which_each_value_occurs_once():
    policies = [policy(seed) for seed in range(40)]
    assert as_text(policies[1]) == as_text(policy(1)) != as_text(policies[2])
    assert {section.feature for each in policies for section in each.sections} == set(FEATURES)
    assert {trait for each in policies for trait in each.traits} == set(TRAITS)
    for each in policies:
        values = [fact.value for section in each.sections for fact in section.facts]
        assert len(values) == len(set(values))
