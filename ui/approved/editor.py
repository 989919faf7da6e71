"""The one dialog in which HR writes an approved answer, or picks its clause."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import streamlit as st

from agent.desk import Saved, Session, as_clause
from agent.errors import InputError
from agent.language.dates import FIRST_DAY, LAST_DAY
from agent.records import CITATION, Run, Source
from agent.store import ApprovedAnswer
from ui import tab, typed
from ui.run import markup
from ui.text import div, plain, show_error, show_html
from ui.words import section_name

ButtonType = Literal["primary", "secondary", "tertiary"]
QUESTION_HELP = "Everyone who gets this answer can see the question, so leave out anything personal."


def may_approve(session: Session, run: Run) -> bool:
    is_a_question = run.outcome != "small_talk" and not (run.is_personal or run.plan)
    return session.viewer.is_hr and is_a_question and not session.is_a_showing


def show_approve_run(session: Session, run: Run, type: ButtonType, answer: str = "", place: str = "run") -> None:
    """`answer` is HR's own reply to it, if there is one."""
    if not may_approve(session, run):
        return
    label = "Change the approved answer" if run.approved and not answer else "Approve an answer"
    if not st.button(label, f"approve-{place}-{run.id}", icon=":material/verified:", type=type):
        return
    given = next((each for each in session.approved.listed() if each.answer.id == run.approved), None)
    if given and not answer:
        open_editor(given.answer.id, given.answer, editing=True, changed=given.changed)
        return
    if not answer and run.outcome == "answered" and run.rating != "down":
        said = "\n".join(part.written for part in run.parts if part.kind != "note" and part.role != "route")
        answer = "\n".join(line.rstrip() for line in CITATION.sub("", said).replace(" .", ".").splitlines())
    first = ApprovedAnswer(question=session.insights.in_full(run), answer=answer, label=run.label)
    open_editor(f"{run.id}-{hash(answer)}", first, from_run=run.id if session.saves else "")


@st.dialog("Approve an answer", width="medium", dismissible=False)
def open_editor(
    name: str,
    first: ApprovedAnswer,
    editing: bool = False,
    changed: Sequence[Source] = (),
    from_run: str = "",
    picking: bool = False,
) -> None:
    """What is typed is kept under `name` until it is approved."""
    session, boxes = tab.session(), (f"approved-question-{name}", f"approved-answer-{name}")
    question = typed.text_box("Question", boxes[0], " ".join(first.question.split()))
    st.caption(QUESTION_HELP)
    answer = typed.text_box("Answer", boxes[1], first.answer, 130, placeholder="Write it, or only pick a clause below")
    clauses = _pick_clauses(
        session, name, question, [each for each in first.clauses if each not in changed], picking or bool(changed)
    )
    edited = first.model_copy(
        update={"question": question, "answer": answer, "clauses": clauses, **_scope(session, first)}
    )
    with st.container(horizontal=True):
        approve, cancel = st.button("Approve", type="primary", icon=":material/verified:"), st.button("Cancel")
    if approve:
        try:
            saved = session.approved.approve(edited, editing)
        except InputError as error:
            show_error(str(error))
            return
        if from_run and saved.answer.question != " ".join(first.question.split()):
            with suppress(InputError):  # the run has been deleted meanwhile, and its wording goes with it
                session.approved.add_wording(saved.answer.id, first.question, True, from_run)
        typed.forget(*boxes)
        st.session_state["just-approved"] = [saved]
    if approve or cancel:
        st.rerun()


def tell_of_approval() -> None:
    """On whichever page the dialog was opened."""
    approved: list[Saved] = st.session_state.pop("just-approved", [])
    for saved in approved:
        st.toast("Approved. It is given from now on.", icon=":material/verified:")
        for warning in saved.warnings:
            st.toast(plain(warning), icon=":material/warning:", duration="infinite")


def _pick_clauses(session: Session, name: str, question: str, kept: list[Source], is_open: bool) -> list[Source]:
    if st.session_state.get("nearest-clauses", [None])[0] != (name, question):
        st.session_state["nearest-clauses"] = (name, question), session.approved.nearest_clauses(question)
    nearest = [each for each in map(as_clause, st.session_state["nearest-clauses"][1]) if each not in kept]
    picked = []
    with st.expander("Pick the clause that it rests on", expanded=is_open or bool(kept)):
        st.caption(
            "If that clause changes, the answer is withheld. A clause that your own words repeat is found for you."
        )
        for clause in [*kept, *nearest]:
            if st.checkbox(
                plain(section_name(clause.heading) or clause.file), clause in kept, f"pick-{name}-{hash(repr(clause))}"
            ):
                picked.append(clause)
            show_html(div("pd-passage", markup.text_block(clause.text)))
    return picked


def _scope(session: Session, first: ApprovedAnswer) -> dict[str, object]:
    labels = list(dict.fromkeys(filter(None, [*session.documents.shelf().choices, first.label])))
    is_limited = bool(first.label or first.since or first.until)
    with st.expander("Limit it to an office or to dates" if labels else "Limit it to dates", expanded=is_limited):
        place = labels.index(first.label) if first.label else None
        label = st.selectbox("Only for", labels, place, placeholder="Everyone") if labels else ""
        with st.container(horizontal=True):
            since = st.date_input("First day", first.since, FIRST_DAY, LAST_DAY, format="YYYY-MM-DD")
            until = st.date_input("Last day", first.until, FIRST_DAY, LAST_DAY, format="YYYY-MM-DD")
    return {"label": label or "", "since": since, "until": until}
