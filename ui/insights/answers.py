"""The tabs on which HR judges answers: Weekly check, Rated down and Test list."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import partial

import streamlit as st

from agent.desk import DAYS_POOLED, GEMINI_NOTICE, SAMPLE_SIZE, Session, WeeklySample, count, shortened
from agent.errors import InputError
from agent.handbook import Shelf, label_key
from agent.insights.evaluation import Mark
from agent.language.dates import FIRST_DAY, LAST_DAY, spelt
from agent.records import Run
from agent.store import CAUSES, EvalQuestion, Judgement, Review
from ui.approved import show_approve_run
from ui.confirm import confirm
from ui.insights.figures import accuracy_tiles, tiles
from ui.insights.parts import question_of, result_of, show_export, show_open_run, toolbar
from ui.run import markup
from ui.run.answer import answer_card
from ui.text import Markup, choose_one, div, join, one_page, plain, quiet_button, show_html, show_text, showing_errors
from ui.words import dotted, model_name, moment, outcome_badge, when_and_model

PAGE_SIZE = 10
# Verdict -> (its button, its icon)
VERDICTS: dict[Judgement, tuple[str, str]] = {
    "right": ("Right", ":material/check:"),
    "wrong": ("Wrong", ":material/close:"),
    "unsure": ("Can't tell", ":material/question_mark:"),
}
COLOURS = {"right": "green", "wrong": "red", "declined": "orange", "failed": "red"}


def show_weekly_check(session: Session) -> None:
    insights = session.insights
    sample = insights.weekly_sample()
    wrong = insights.reviews(False, among=[run_id for run_id, each in sample.marked.items() if each == "wrong"])
    with toolbar():
        show_html(_progress(sample, bool(wrong)), "content")
        if sample.marked:
            last = next(reversed(sample.marked))
            quiet_button("Undo", "undo", partial(insights.unmark, last), f"undo-{last}")
    if sample.waiting:
        _show_next(session, sample.waiting[0])
    elif sample.done >= SAMPLE_SIZE:
        st.success("This week's check is done. The next begins on Monday.", icon=":material/task_alt:")
    else:
        st.info("No answer of the last 7 days is left to mark. New ones will appear here.")
    if wrong:
        st.subheader("Put right", anchor=False)
        _show_reviews(session, wrong)
    if found := insights.recent_accuracy():
        st.subheader(f"Right in the last {DAYS_POOLED} days", anchor=False)
        show_html(tiles(accuracy_tiles(found)))
        st.caption("The true share lies in such a range 19 times out of 20. It narrows with each week's check.")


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
            mark = partial(session.insights.spot_check, run, verdict)
            buttons.button(label, f"{verdict}-{run.id}", on_click=mark, icon=icon)
    question = markup.text_block(shortened(session.insights.in_full(run), 1500))
    facts = dotted(when_and_model(run), f"For {office}" if (office := run.label or run.office) else "")
    show_html(div("pd-asked", question, markup.quiet(facts)) + answer_card(run))


def show_rated_down(session: Session) -> None:
    insights = session.insights
    totals = {resolved: insights.count_reviews(resolved) for resolved in (False, True)}
    if not any(totals.values()):
        st.info("Nothing is rated down. An answer with a thumbs down, or that you mark wrong, will wait here.")
        return
    with toolbar():
        resolved = choose_one("Show", ["To review", "Resolved"]) == "Resolved"
        st.caption(f"{totals[False]:,} to review and {totals[True]:,} resolved, newest first.")
        header = ["run", "asked", "question", "answer", "comment", "cause", "resolved"]
        show_export("rated-down", header, lambda: map(_row, insights.reviews(resolved)))
    if not totals[resolved]:
        st.info("Nothing has been resolved yet." if resolved else "Every rated-down answer has been resolved.")
    with one_page(totals[resolved], PAGE_SIZE, key=("rated down", resolved)) as rows:
        _show_reviews(session, insights.reviews(resolved, rows.start, PAGE_SIZE))


def _show_reviews(session: Session, reviews: Sequence[Review]) -> None:
    listed = {(each.question, label_key(each.label), each.as_of) for each in session.insights.test_list()}
    for review in reviews:
        with st.container(border=True, key=f"review-{review.run.id}"):
            _show_run(review.run)
            _show_choices(session, review)
            if not review.resolved and not review.run.is_personal:
                _show_add(session, review.run, listed)


def _row(review: Review) -> list[str]:
    run = review.run
    said = ["", ""] if run.is_personal else [run.answer or run.error, run.comment]
    verdict = [CAUSES.get(review.cause, ""), "yes" if review.resolved else "no"]
    return [run.id, moment(run.started_at), question_of(run), *said, *verdict]


def _show_run(run: Run) -> None:
    facts = plain(when_and_model(run) + ("" if run.rating == "down" else " · Marked wrong in the weekly check"))
    st.markdown(f"**{plain(question_of(run), 200)}**  \n{outcome_badge(run.outcome)} :small[:gray[{facts}]]")
    if run.is_personal:
        return
    answer = shortened(run.answer or run.error, 600)
    show_html(div("pd-passage pd-rated", markup.prose(answer, run), markup.source_list(run, run.cited_sources)))
    if run.comment:
        show_text(f"Comment: {run.comment}", "pd-fact")


def _show_choices(session: Session, review: Review) -> None:
    insights, run = session.insights, review.run
    key = f"cause-{run.id}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.pills(
            "What went wrong",
            list(CAUSES),
            default=review.cause or None,
            format_func=CAUSES.__getitem__,
            label_visibility="collapsed",
            key=key,
            on_change=lambda: insights.give_cause(run.id, st.session_state[key] or ""),
        )
        st.space("stretch")
        show_approve_run(session, run, "tertiary", is_wrong=True)
        show_open_run(run, "rated")
        label, icon = ("Reopen", ":material/undo:") if review.resolved else ("Resolve", ":material/check:")
        st.button(label, f"resolve-{run.id}", on_click=insights.resolve, args=[run.id, not review.resolved], icon=icon)


def _show_add(session: Session, run: Run, listed: set[tuple[str, str, date | None]]) -> None:
    question = session.insights.in_full(run)
    if (question, label_key(run.label), run.as_of) in listed:
        st.caption(":material/playlist_add_check: On the test list, where it can be edited.")
        return
    with st.form(f"add-{run.id}", border=False), st.container(horizontal=True):
        example = "The right fact, such as “15 days”, or “not covered”"
        fact = st.text_input("The right fact", key=f"fact-{run.id}", placeholder=example, label_visibility="collapsed")
        add = st.form_submit_button("Add to the test list", icon=":material/playlist_add:")
    if add:
        with showing_errors(InputError):
            if not fact.strip():
                raise InputError("Type the fact that a right answer states, or “not covered” if there is none.")
            session.insights.save_to_test_list(EvalQuestion(question, fact, run.label, run.as_of), from_run=run.id)
            st.rerun()


def show_eval_list(session: Session, shelf: Shelf) -> None:
    questions, task = session.insights.test_list(), session.insights.latest_test_run()
    notice = session.needs_consent(shelf)
    if notice and questions:
        st.warning(GEMINI_NOTICE, icon=":material/privacy_tip:")
    buttons, status = st.container(horizontal=True, vertical_alignment="center"), st.container()
    with status:
        if marks := (task and result_of(task, "Starting.")) or {}:
            grades = Counter(mark.grade for mark in marks.values())
            others = "".join(f", {number} {grade}" for grade, number in grades.items() if grade != "right")
            (st.warning if others else st.success)(f"Last run: {grades['right']} of {len(marks)} right{others}.")
    with buttons:
        if task and not marks and not task.problem:
            st.button("Stop", icon=":material/stop:", on_click=session.insights.stop_test_run)
        else:
            label, run = "Send to Gemini" if notice else "Run the list", partial(_run, session, notice)
            st.button(label, icon=":material/play_arrow:", type="primary", disabled=not questions, on_click=run)
        if st.button("Add a question", icon=":material/add:"):
            _edit(session, shelf, EvalQuestion("", ""))
        st.space("stretch")
        if questions:
            cells = [(each.question, each.expected, each.label, each.as_of or "") for each in questions]
            show_export("test-list", ["question", "expected", "applies_to", "as_of"], lambda: cells)
    if not questions:
        st.info("The list is empty. Add a question here, or from a rated-down answer.")
        return
    model = model_name(session.settings.model)
    st.caption(plain(f"{count(len(questions), 'question')}, asked with {model}, without the web. No run is saved."))
    ordered = sorted(questions, key=lambda each: each in marks and marks[each].grade == "right")
    with one_page(len(questions), PAGE_SIZE, key="test list") as rows:
        for question in ordered[rows]:
            _show_question(session, shelf, question, marks.get(question))


def _run(session: Session, notice: bool) -> None:
    (session.consent() if notice else session).insights.run_test_list()


def _show_question(session: Session, shelf: Shelf, question: EvalQuestion, mark: Mark | None) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        badge = f":{COLOURS[mark.grade]}-badge[{mark.grade.capitalize()}] " if mark else ""
        office = f" for {question.label}" if question.label else ""
        day = f" as of {spelt(question.as_of)}" if question.as_of else ""
        lines = [f"Asked{office}{day}" if office or day else "", f"Expected: {question.expected or 'not covered'}"]
        details = "".join(f"  \n:small[:gray[{plain(line, 400)}]]" for line in lines if line)
        if mark:
            details += f"  \n:small[Got: {plain(mark.run.answer or mark.run.error)}]"
        st.markdown(f"{badge}**{plain(question.question, 200)}**{details}", width="stretch")
        if quiet_button("Edit", "edit", key=f"edit-{question.id}"):
            _edit(session, shelf, question)
        warning, button = "It leaves the test list for good.", f"Remove “{shortened(question.question, 60)}”"
        remove = partial(session.insights.remove_from_test_list, question.id)
        confirm("Remove", warning, button, question.id, remove, type="tertiary")


@st.dialog("Test question")
def _edit(session: Session, shelf: Shelf, old: EvalQuestion) -> None:
    with st.form(f"test-question-{old.id}", border=False):
        question = st.text_area("Question", old.question, help="Leave out names and personal details.")
        expected = st.text_input("The right fact", old.expected)
        hint = "Put | between wordings of one fact, and && between facts."
        st.caption(plain(f"{hint} Leave it empty if the right reply is “not covered”."))
        chosen = shelf.spelling_of(old.label) or old.label
        labels = list(dict.fromkeys(["", *shelf.choices, chosen]))
        with st.container(horizontal=True):
            label = st.selectbox("Applies to", labels, labels.index(chosen), lambda each: each or "Everyone")
            as_of = st.date_input("As of", old.as_of, FIRST_DAY, LAST_DAY, format="YYYY-MM-DD")
        if not st.form_submit_button("Save", type="primary"):
            return
    with showing_errors(InputError):
        if old.id:
            edited = EvalQuestion(question, expected, old.label if label == chosen else label, as_of)
            session.insights.edit_test_question(old, edited)
        else:
            session.insights.save_to_test_list(EvalQuestion(question, expected, label, as_of))
        st.rerun()
