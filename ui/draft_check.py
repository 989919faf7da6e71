"""Check a draft, and show what that found."""

import streamlit as st

from agent.desk import Session
from agent.handbook import Shelf
from agent.records import Run
from ui.run import markup
from ui.text import Markup, join, plain, show_html
from ui.words import model_name


def where_claims_go(session: Session, shelf: Shelf | None = None) -> str:
    """Empty if they stay here."""
    stays_here = session.settings.provider == "quotes" or session.needs_consent(shelf)
    return "" if stays_here else f"Doubtful claims are sent to {model_name(session.settings.model)}."


def show_check(session: Session, text: str) -> None:
    with st.spinner("Checking…"):
        checked = session.check_draft(text)
    heading, tone = "Not fully checked", "pd-caution"
    if any(claim.failed for claim in checked.claims):
        heading, tone = "Do not send this yet", "pd-bad"
    elif checked.is_checked:
        heading, tone = "Checked", ""
    elif {claim.verdict for claim in checked.claims} == {"supported"}:
        heading = "No fault found, but parts were skipped"
    show_html(markup.verdict_card(heading, tone, checked.claims, Run(question=text, sources=checked.sources)))
    if checked.skipped:
        st.caption("Skipped, as they seem to state no rule. Check a person’s own dates and balances yourself.")
        items = join(Markup('<li dir="auto">{}</li>').format(part) for part in checked.skipped)
        show_html(Markup('<ul class="pd-skipped">{}</ul>').format(items))
    for note in checked.notes:
        st.caption(plain(note))
