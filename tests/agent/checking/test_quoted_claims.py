from agent.checking.verifier import quoted_claims
from agent.records import Source

SOURCE = Source(n=1, text="Leave is 15 days. It is paid.\n• Forms are online [2].")


def test_the_sources_own_sentences_are_supported_and_a_footnote_mark_is_no_citation():
    claims = quoted_claims(SOURCE, ["Leave is 15 days.", "• Forms are online [2]."])
    assert [(claim.text, claim.quote, claim.verdict, claim.source) for claim in claims] == [
        ("Leave is 15 days.", "Leave is 15 days.", "supported", 1),
        ("Forms are online (2).", "Forms are online [2].", "supported", 1),
    ]


def test_other_words_are_unsupported():
    assert [claim.verdict for claim in quoted_claims(SOURCE, ["Leave is 25 days."])] == ["unsupported"]
