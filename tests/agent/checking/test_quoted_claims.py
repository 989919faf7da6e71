from agent.checking.quotes import quoted_claims
from agent.records import Source

SOURCE = Source(n=1, text="Leave is 15 days. It is paid. Ask early.\n• Forms are online [2].")


def test_quoted_sentences_are_supported_and_framing_is_left_out():
    answer = "It depends on which applies to you:\nLeave is 15 days. … Ask early.\n- Forms are online (2). [1]"
    claims = quoted_claims(answer, [SOURCE])
    assert [claim.quote for claim in claims] == ["Leave is 15 days.", "Ask early.", "Forms are online [2]."]
    assert all(claim.text in answer and (claim.verdict, claim.source) == ("supported", 1) for claim in claims)


def test_a_heading_before_a_quote_is_passed_over():
    assert [claim.quote for claim in quoted_claims("Holiday: Leave is 15 days. [1]", [SOURCE])] == ["Leave is 15 days."]


def test_other_words_part_of_a_figure_and_uncited_sources_give_no_claim():
    assert quoted_claims("Leave is 25 days. [1]\n5 days. [1]", [SOURCE]) == []
    assert quoted_claims("Leave is 15 days.", [SOURCE]) == []
