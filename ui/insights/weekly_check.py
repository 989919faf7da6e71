"""The Weekly check tab: mark ten random answers, put the wrong ones right, and see how many are right."""

from collections.abc import Sequence

import streamlit as st

from agent.desk import DAYS_POOLED, SAMPLE_SIZE, Accuracy, Session, WeeklySample
from agent.records import Run
from agent.store import APPROVED, Judgement
from ui.insights import charts
from ui.insights.parts import toolbar
from ui.insights.rated_down import show_reviews
from ui.run import markup
from ui.run.answer import answer_card
from ui.text import Markup, count, div, join, shortened, show_html
from ui.words import model_name, when_and_model

TAB = "Weekly check"
LONGEST_QUESTION = 1500
# Verdict -> (its button, its icon)
VERDICTS: dict[Judgement, tuple[str, str]] = {
    "right": ("Right", ":material/check:"),
    "wrong": ("Wrong", ":material/close:"),
    "unsure": ("Can't tell", ":material/question_mark:"),
}


def show_weekly_check(session: Session) -> None:
    insights = session.insights
    sample = insights.weekly_sample()
    wrong = insights.reviews(False, among=[run_id for run_id, each in sample.marked.items() if each == "wrong"])
    with toolbar():
        show_html(_progress(sample, bool(wrong)), "content")
        if sample.marked:
            last = next(reversed(sample.marked))
            st.button(
                "Undo", f"undo-{last}", on_click=insights.unmark, args=[last], type="tertiary", icon=":material/undo:"
            )
    if sample.waiting:
        _show_next(session, sample.waiting[0])
    elif sample.done >= SAMPLE_SIZE:
        st.success("This week's check is done. The next begins on Monday.", icon=":material/task_alt:")
    else:
        st.info("No answer of the last 7 days is left to mark. New ones will appear here.")
    if wrong:
        st.subheader("Put right", anchor=False)
        show_reviews(session, wrong)
    if found := insights.recent_accuracy():
        st.subheader(f"Right in the last {DAYS_POOLED} days", anchor=False)
        show_html(charts.tiles(accuracy_tiles(found)))
        st.caption("The true share lies in such a range 19 times out of 20. It narrows with each week's check.")


def accuracy_tiles(found: Sequence[Accuracy], period: str = "") -> list[charts.Tile]:
    tiles: list[charts.Tile] = [
        (
            f"Right: {'approved answers' if each.model == APPROVED else model_name(each.model)}",
            f"{each.share:.0%}",
            f"{each.right:,} of {each.marked:,}{period}, {each.margin}",
            TAB,
        )
        for each in found
    ]
    return tiles or [("Right", "–", "Do the weekly check to find out", TAB)]


def _progress(sample: WeeklySample, has_wrong: bool) -> Markup:
    tones = [{"right": "good", "wrong": "bad"}[each] for each in sample.marked.values() if each != "unsure"]
    wrong = " Put the wrong ones right below." if has_wrong and sample.waiting else ""
    tones += ["plain"] * len(sample.waiting)
    dots = join(map(Markup('<i class="pd-tone-{}"></i>').format, tones))
    words = f"{sample.done} of {count(len(tones), 'random answer')} marked this week.{wrong}" if tones else ""
    return div("pd-dots", dots, markup.quiet(words))


def _show_next(session: Session, run: Run) -> None:
    """The buttons stand above the answer, so that they stay in one place however long it is."""
    with st.container(horizontal=True, vertical_alignment="center"):
        show_html(div("pd-fact", "Would you have sent this answer?"), "content")
        buttons = st.container(horizontal=True, width="content")
        for verdict, (label, icon) in VERDICTS.items():
            buttons.button(
                label, f"{verdict}-{run.id}", on_click=session.insights.spot_check, args=[run, verdict], icon=icon
            )
    question = markup.text_block(shortened(session.insights.in_full(run), LONGEST_QUESTION))
    facts = [when_and_model(run), f"For {office}" if (office := run.label or run.office) else ""]
    asked = div("pd-asked", question, markup.quiet(" · ".join(filter(None, facts))))
    show_html(asked + answer_card(run))
