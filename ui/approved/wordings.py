"""The ways of asking that an approved answer is given for, and those that it is not."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.desk import Session
from agent.errors import InputError
from agent.store import ApprovedAnswer
from ui import typed
from ui.insights.parts import result_of
from ui.run import markup
from ui.text import div, shortened, show_error, show_html

LONGEST_SHOWN = 300
RESULTS = {
    "given": ("Would be given it", "pd-supported"),
    "offered": ("Would be offered it", ""),
    "neither": ("Would not get it", "pd-unchecked"),
}


def show_wordings(session: Session, answer: ApprovedAnswer) -> None:
    approved = session.approved
    st.subheader("Other wordings", anchor=False)
    for wording in answer.wordings:
        with _row(
            wording.text,
            *(("Same question", "pd-supported") if wording.is_same else ("Not the same", "pd-contradicted")),
        ):
            st.button(
                "Remove",
                f"remove-{wording.id}",
                type="tertiary",
                on_click=approved.remove_wording,
                args=[answer.id, wording.id],
            )
    name = f"wording-{answer.id}"
    text = typed.text_box("Add a wording", name, placeholder="Another way to ask it, in any language, or a look-alike")
    with st.container(horizontal=True):
        is_same = _verdict("typed")
    if is_same is not None:
        _rule_on(session, answer, text, is_same, box=name)

    st.subheader("Past questions like it", anchor=False)
    past = result_of(approved.past_questions(answer), "Comparing it with the latest questions.")
    if past == []:
        st.caption("None of the latest questions is like it.")
    for each in past or ():
        with _row(each.question, *RESULTS[each.result]):
            is_same = _verdict(each.run_id)
        if is_same is not None:
            _rule_on(session, answer, each.question, is_same, each.run_id)


def _row(text: str, tag: str, style: str) -> DeltaGenerator:
    row = st.container(horizontal=True, vertical_alignment="center", border=True)
    with row:
        show_html(div("pd-wording", markup.text_block(shortened(text, LONGEST_SHOWN)), markup.tag(tag, style)))
    return row


def _verdict(key: str) -> bool | None:
    same = st.button("Same question", f"same-{key}", icon=":material/check:", type="tertiary")
    other = st.button("Not the same", f"other-{key}", icon=":material/block:", type="tertiary")
    return same if same or other else None


def _rule_on(
    session: Session, answer: ApprovedAnswer, text: str, is_same: bool, run_id: str = "", box: str = ""
) -> None:
    try:
        session.approved.add_wording(answer.id, text, is_same, run_id)
    except InputError as error:
        show_error(str(error))
        return
    typed.forget(box)
    st.rerun()
