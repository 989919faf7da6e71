import pytest

from agent.checking.distortion import distortion
from agent.records import Source

CASES = [
    ("Staff may wear a badge.", "Staff must wear a badge.", "weaker", "Staff can wear a badge."),
    ("The firm may extend a trial.", "The firm will extend a trial.", "may happen", "A trial can be extended."),
    ("Requests are usually granted.", "Requests are always granted.", "always", "Requests are not always granted."),
    ("Taxis are not refunded.", "Taxis are refunded.", "opposite", "Taxis aren't refunded."),
    ("Non-exempt staff earn overtime.", "Exempt staff earn overtime.", "Non-exempt", "Nonexempt staff earn overtime."),
    (
        "If you have a receipt, taxis are refunded.",
        "Taxis are refunded.",
        "receipt",
        "Taxis with a receipt are refunded.",
    ),
    ("Staff get a bonus after two years.", "Staff get a bonus.", "two years", "Two years in, staff get a bonus."),
    ("Staff working at least 30 hours get a pension.", "Staff get a pension.", "30 hours", "Some staff get a pension."),
    ("You may take leave, with a note.", "You must take leave.", "weaker", "Leave needs a note."),
    ("Visitors must sign in.", "Visitors may sign in.", "duty", "Visitors have to sign in."),
    ("Alcohol is prohibited on site.", "Alcohol is allowed on site.", "opposite", "Alcohol is not allowed on site."),
    ("Fancy dress is optional.", "Fancy dress is mandatory.", "opposite", "Fancy dress is not required."),
]


@pytest.mark.parametrize(("source", "changed", "reason", "faithful"), CASES)
def test_a_changed_rule_is_doubted_and_a_faithful_one_is_not(source, changed, reason, faithful):
    assert reason in distortion(changed, [Source(text=source)])
    assert distortion(faithful, [Source(text=source)]) == ""


def test_the_question_may_supply_the_condition():
    sources = [Source(text="If you have a receipt, taxis are refunded.")]
    assert distortion("Taxis are refunded.", sources, "I kept the receipt. Is my taxi refunded?") == ""


def test_a_negation_in_a_relative_clause_does_not_turn_the_rule_round():
    rule = Source(n=1, text="You get 3 days of personal leave for business that cannot wait.")
    assert distortion("You get 3 days of personal leave.", [rule]) == ""
