"""Privacy: who can read your questions, export and erasure of what is kept of one person, and the audit list."""

import re
import time
from functools import partial

import streamlit as st

from agent.desk import how_long_kept, where_traces_go, who_can_read
from agent.errors import InputError
from agent.insights.exports import csv_lines
from agent.store import AuditEntry, RunSummary
from ui import tab
from ui.approved import question_and_answer
from ui.confirm import confirm
from ui.downloads import show_file
from ui.history import show_exports
from ui.sidebar import show_destination
from ui.text import Markup, count, div, one_page, plain, show_fact, show_html, show_table, showing_errors
from ui.words import moment

ENTRIES_A_PAGE = 25
NOTICE_SECONDS = 10  # it outlasts the redrawing that a double click's second half sets off
AUDIT_COLUMNS = ("When", "Who", "Did what", "To", "Whose")

session = tab.session()


def show_person() -> None:
    viewer, person = session.viewer, session.viewer.id
    if viewer.is_hr and len(people := list(dict.fromkeys([viewer.id, *session.runs.people()]))) > 1:
        st.subheader("What is kept of one person", anchor=False)
        # The key holds the choice while the list changes.
        person = st.selectbox("Person", people, format_func=lambda each: each or "Saved without sign-in", key="person")
    else:
        st.subheader("What is kept of you", anchor=False)
    notices = st.session_state.setdefault("erased", {})
    for notice in [notice for notice, at in notices.items() if time.monotonic() - at < NOTICE_SECONDS]:
        st.success(plain(notice), icon=":material/check:")
    kept = session.runs.kept(person)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(", ".join(count(number, noun) for noun, number in kept.items()) or "Nothing", width="content")
        if kept:
            with st.popover("Export", icon=":material/download:"):
                name = re.sub(r"[^\w.@+-]+", "-", person) or "without-sign-in"
                show_exports(partial(session.runs.export_person, person), f"policy-desk-{name}")
            show_erase(person, kept, notices)
    if viewer.is_hr:
        show_approved(person)


def show_approved(person: str) -> None:
    """Let HR keep each approved answer that erasing them would remove."""
    if answers := session.runs.approved_in_words_of(person):
        st.markdown("These approved answers have questions in their words. Erasing removes each that you do not keep.")
    for answer in answers:
        with st.container(border=True):
            show_html(div("pd-approved", question_and_answer(answer)))
            question = st.text_input("The question, in your own words", answer.question, key=f"reword-{answer.id}")
            if st.button("Keep it under this question", f"keep-{answer.id}", icon=":material/check:"):
                with showing_errors(InputError):
                    session.approved.keep(answer.id, question or " ")
                    st.rerun()


def show_erase(person: str, kept: dict[str, int], notices: dict[str, float]) -> None:
    whose = f"of {person}" if person else "saved without sign-in"

    def erase() -> None:
        erased = count(session.runs.erase(person), "run")
        notices[f"Erased {erased} {whose}, and what was kept with them."] = time.monotonic()

    warning = f"This erases every question, answer, comment, message to HR, test question and pin {whose}, for good."
    if answers := session.runs.approved_in_words_of(person):
        warning += f" It also removes {count(len(answers), 'approved answer')} in the same words."
    if "employee record" in kept:
        warning += " Their record goes too, but comes back with the next import or sync of a sheet that has it."
    if person == session.viewer.id and session.viewer.is_hr:
        warning += " The audit list keeps what you did."
    what = count(kept["run"], "run") if kept.get("run") else "everything"
    confirm("Erase", warning, f"Erase {what} {whose}", person, erase, "delete_forever")


def show_audit() -> None:
    st.subheader("Audit list", anchor=False)
    st.caption(
        "Who opened or exported someone else's run, used the inbox, deleted or erased anything, "
        "or changed documents, approved answers, employee records, tokens or settings."
    )
    if not (total := session.runs.audit_count()):
        st.markdown("Nothing yet.")
        return
    with one_page(total, ENTRIES_A_PAGE, key="audit") as rows, st.container(key="audit"):
        entries = session.runs.audit_entries(rows.start, ENTRIES_A_PAGE)
        show_table(AUDIT_COLUMNS, (cells(entry, in_words(session.runs.audit_subject(entry))) for entry in entries))
    show_file("Export as CSV", audit_as_csv, "policy-desk-audit.csv", "text/csv")


def audit_as_csv() -> bytes:
    rows = (cells(entry, entry.subject) for entry in session.runs.audit_entries())
    return "".join(csv_lines(AUDIT_COLUMNS, rows)).encode("utf-8")


def cells(entry: AuditEntry, subject: str) -> list[object]:
    return [moment(entry.at), entry.who or "This computer", entry.action, subject, entry.whose]


def in_words(subject: RunSummary | str) -> str:
    """A run is named by its time, as to show its question here would be an unaudited look at it."""
    if isinstance(subject, str):
        return subject
    link = Markup('<a class="pd-to-runs" href="history?run={}" target="_blank">the run of {}</a>')
    return link.format(subject.id, moment(subject.started_at))


st.title("Privacy", anchor=False)
show_fact("Who can read your questions", who_can_read(session.viewer))
show_fact("How long they are kept", how_long_kept(session.settings))
show_destination("Where a question goes", session.settings)
if traces := where_traces_go(session.settings):
    show_fact("Where traces go", traces)
show_person()
if session.viewer.is_hr:
    show_audit()
