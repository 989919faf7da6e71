"""An approved answer as HTML, and the one dialog in which HR writes it or picks its clause."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

import streamlit as st

from agent.desk import ProposedAnswer, Revision, Session, as_clause, own_words
from agent.errors import InputError
from agent.insights.comparison import word_differences
from agent.language.dates import FIRST_DAY, LAST_DAY, period
from agent.records import Run, Source
from agent.store import ApprovedAnswer
from ui import tab, typed
from ui.confirm import tell
from ui.run import markup
from ui.text import Markup, div, join, plain, show_error, show_html
from ui.words import section_name

ButtonType = Literal["primary", "secondary", "tertiary"]
ICON = ":material/verified:"
APPROVED = "Approved. It is given from now on."


def question_and_answer(answer: ApprovedAnswer, state: Sequence[str] = ("",)) -> Markup:
    """`state` is the text and style of a first tag."""
    tags = [markup.tag(*state), markup.tag(answer.label, "pd-label")]
    tags.append(markup.tag(period(answer.since, answer.until), "pd-date"))
    return Markup('<b dir="auto">{}</b> {}').format(answer.question, join(tags, " ")) + markup.from_hr(answer.text)


def changes_marked(changes: Iterable[Revision]) -> Markup:
    """Each section as it was and as it is, with the words that differ marked."""
    parts = []
    for change in changes:
        before, after = word_differences(*(each.text if each else "" for each in (change.before, change.after)))
        sides = [
            div("pd-passage", markup.kicker(name), markup.differences(pieces, element))
            for name, pieces, element in (("Then", before, "del"), ("Now", after, "ins"))
            if pieces
        ]
        parts += [markup.quiet(change.summary), div("pd-pair", *sides) if sides else Markup()]
    return join(parts)


def may_approve(session: Session, run: Run) -> bool:
    is_a_question = run.outcome != "small_talk" and not (run.is_personal or run.plan)
    return session.viewer.is_hr and is_a_question and not session.is_a_showing


def show_approve_run(session: Session, run: Run, type: ButtonType, answer: str = "", is_wrong: bool = False) -> None:
    """`answer` is what HR is writing in reply, which follows the replies that it has sent."""
    if not may_approve(session, run):
        return
    answer = "\n\n".join(dict.fromkeys(filter(None, [*(reply.text for reply in run.replies), answer.strip()])))
    label = "Change the approved answer" if run.approved and not answer else "Approve an answer"
    if not st.button(label, f"approve-run-{run.id}", icon=ICON, type=type):
        return
    given = next((each for each in session.approved.listed() if each.answer.id == run.approved), None)
    if given and not answer:
        open_editor(given.answer.id, given.answer, given.changes)
        return
    if not answer and run.outcome == "answered" and not (is_wrong or run.rating == "down"):
        answer = own_words(run)
    first = ApprovedAnswer(question=session.insights.in_full(run), answer=answer, label=run.label)
    if given:  # the correction is for all who got the wrong one
        first = first.model_copy(update=given.answer.model_dump(include={"label", "since", "until"}))
    from_run, corrects = run.id if session.saves else "", given.answer.id if given else ""
    open_editor(f"{run.id}-{hash(answer)}", first, from_run=from_run, corrects=corrects)


@st.dialog("Approve an answer", width="medium", dismissible=False)
def open_editor(
    name: str, first: ApprovedAnswer, changes: Sequence[Revision] | None = None, from_run: str = "", corrects: str = ""
) -> None:
    """What is typed is kept under `name` until it is approved or cancelled. `changes` is None for a new answer."""
    session, boxes = tab.session(), (f"approved-question-{name}", f"approved-answer-{name}")
    if changes:
        show_html(changes_marked(changes))
    question = typed.text_box("Question", boxes[0], asked := " ".join(first.question.split()))
    st.caption("Everyone who gets this answer can see the question, so leave out anything personal.")
    answer = typed.text_box("Answer", boxes[1], first.answer, 130, placeholder="Write it, or only pick a clause below")
    label = _pick_office(session, first)
    kept = session.approved.still_in_force(first) if changes else first.clauses
    clauses = _pick_clauses(session, name, question, label, kept, bool(changes))
    fields: dict[str, object] = {"question": question, "answer": answer, "clauses": clauses, "label": label}
    with st.expander("Limit it to dates", expanded=bool(first.since or first.until)), st.container(horizontal=True):
        fields["since"] = st.date_input("First day", first.since, FIRST_DAY, LAST_DAY, format="YYYY-MM-DD")
        fields["until"] = st.date_input("Last day", first.until, FIRST_DAY, LAST_DAY, format="YYYY-MM-DD")

    # A proposal holds only for what was typed when it was made, so nothing unseen is confirmed.
    made_for, proposal = st.session_state.get("proposal", (None, None))
    proposal = proposal if made_for == (name, fields) else None
    pressed, notice = st.session_state.pop("proposal-pressed", ""), st.container()
    try:
        if pressed in ("approve", "everyone"):
            edited, editing = first.model_copy(update=fields), changes is not None
            proposal = session.approved.propose(edited, editing, corrects, for_everyone=pressed == "everyone")
            st.session_state["proposal"] = (name, fields), proposal
        if proposal:
            with notice:
                also_replacing = _show_proposal(proposal)
            if pressed == "confirm" or (pressed and not proposal.needs_a_look):
                st.session_state.pop("proposal")
                session.approved.confirm(proposal, also_replacing, from_run)
                if from_run and proposal.answer.question != asked:
                    with suppress(InputError):  # the run has been deleted meanwhile, and its wording goes with it
                        session.approved.add_wording(proposal.answer.id, first.question, True, from_run)
                typed.forget(*boxes)
                tell(APPROVED, "verified")
    except InputError as error:
        proposal = None
        with notice:
            show_error(str(error))
    with st.container(horizontal=True):
        if not proposal:
            _button("Approve", "approve")
        else:
            _button("Approve and replace" if proposal.replaces else "Approve it as shown", "confirm")
            if proposal.is_narrowed:
                _button("Give it to everyone", "everyone", "secondary")
        if st.button("Cancel"):
            st.session_state.pop("proposal", None)
            typed.forget(*boxes)
            st.rerun()


def _button(label: str, step: str, type: ButtonType = "primary") -> None:
    press = partial(st.session_state.update, {"proposal-pressed": step})
    st.button(label, f"proposal-{step}", on_click=press, type=type, icon=ICON)


def _show_proposal(proposal: ProposedAnswer) -> list[str]:
    """Return the ids of the similar answers that HR chooses to replace too."""
    answer = proposal.answer
    for warning in proposal.warnings:
        st.warning(plain(warning), icon=":material/warning:")
    for old in proposal.replaces:
        show_html(div("pd-approved", markup.kicker("It replaces this answer"), question_and_answer(old)))
    chosen = []
    for other in proposal.resembles:
        show_html(div("pd-approved", markup.kicker("This may be the same question"), question_and_answer(other)))
        if st.checkbox("Replace that answer too", key=f"replace-{other.id}"):
            chosen.append(other.id)
    audience = " ".join(filter(None, [answer.label or "everyone", period(answer.since, answer.until)]))
    st.caption(plain(f"It is not in use yet. Once approved, it is for {audience}."))
    return chosen


def _pick_office(session: Session, first: ApprovedAnswer) -> str:
    labels = list(dict.fromkeys(["", *session.documents.shelf().choices, first.label]))
    if len(labels) == 1:
        st.caption("Everyone will get it.")
        return ""
    return st.selectbox("Who gets it", labels, labels.index(first.label), lambda label: label or "Everyone")


def _pick_clauses(
    session: Session, name: str, question: str, label: str, kept: list[Source], is_open: bool
) -> list[Source]:
    if st.session_state.get("nearest-clauses", [None])[0] != (name, question, label):
        st.session_state["nearest-clauses"] = (name, question, label), session.approved.nearest_clauses(question, label)
    nearest = [each for each in map(as_clause, st.session_state["nearest-clauses"][1]) if each not in kept]
    picked = []
    with st.expander("Pick the clause that it rests on", expanded=is_open or bool(kept)):
        st.caption(
            "If its section changes, the answer is withheld. A clause that your own words repeat is found for you."
        )
        for clause in [*kept, *nearest]:
            title = plain(section_name(clause.heading) or clause.file)
            if st.checkbox(title, clause in kept, f"pick-{name}-{hash(repr(clause))}"):
                picked.append(clause)
            show_html(div("pd-passage", markup.text_block(clause.text)))
    return picked
