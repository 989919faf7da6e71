import pytest

from agent.answering.drafts import with_citations, without_failed
from agent.checking.split import split_answer
from agent.records import Claim, Input


def checked(draft, *verdicts):
    """Each statement is decided by the source of its own number."""
    found = zip(split_answer(draft), verdicts, strict=True)
    return [Claim(text=each.text, verdict=verdict, source=n) for n, (each, verdict) in enumerate(found, 1)]


def test_only_a_supported_claim_without_a_citation_gets_one():
    draft = "Leave is 15 days [4].\n\nLunch is at 12:00. Parking costs 5 baht."
    cited, claims = with_citations(draft, checked(draft, "supported", "supported", "unchecked"))
    assert cited == "Leave is 15 days [4].\n\nLunch is at 12:00 [2]. Parking costs 5 baht."
    assert all(claim.text in cited for claim in claims)


def test_a_worked_figure_cites_each_source_of_its_inputs():
    inputs = [Input(figure="1,500 baht", source=1), Input(figure="half", source=3), Input(figure="3 days")]
    claim = Claim(text="You get 750 baht.", verdict="supported", source=1, inputs=inputs)
    assert with_citations(claim.text, [claim])[0] == "You get 750 baht [1][3]."


@pytest.mark.parametrize(
    ("draft", "verdicts", "rest"),
    [
        ("Leave is 15 days. Lunch is 2 hours [7].", "+-", "Leave is 15 days [1]."),
        ("Lunch is 2 hours [1]. Leave is 15 days [2].", "-+", "Leave is 15 days [2]."),
        ("Lunch is 2 hours [1]. It is paid [1]. Leave is 15 days [3].", "-++", "Leave is 15 days [3]."),
        (
            "- Leave is 15 days [1]\n- Lunch is 2 hours [2]\n- Tea is 5 baht [3]",
            "+-+",
            "- Leave is 15 days [1]\n- Tea is 5 baht [3]",
        ),
        ("1. Lunch is 2 hours [1].\n2. Leave is 15 days [2].", "-+", "2. Leave is 15 days [2]."),
    ],
)
def test_a_failed_claim_goes_with_what_leans_on_it(draft, verdicts, rest):
    claims = checked(draft, *("supported" if sign == "+" else "contradicted" for sign in verdicts))
    kept, held = without_failed(draft, claims)
    assert kept == rest
    assert [claim.text for claim in held] == [each.text for each in split_answer(rest)]
