"""What checking a draft showed."""

import streamlit as st

from agent.checking import DraftCheck
from agent.records import Run
from ui.run import claim_markup
from ui.text import plain, show_html


def show_checked(text: str, checked: DraftCheck) -> None:
    heading, tone = "Not fully checked", "pd-caution"
    if any(claim.failed for claim in checked.claims):
        heading, tone = "Do not send this yet", "pd-bad"
    elif {claim.verdict for claim in checked.claims} == {"supported"}:
        heading, tone = "Checked", ""
    show_html(claim_markup.verdict_card(heading, tone, checked.claims, Run(question=text, sources=checked.sources)))
    st.caption("A person’s own facts, such as their dates and balances, are not checked.")
    for note in checked.notes:
        st.caption(plain(note))
