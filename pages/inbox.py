"""The inbox: what employees have sent to HR, and HR's replies."""

from functools import partial
from typing import Literal

import streamlit as st

from agent.errors import InputError
from agent.records import Run
from agent.store import InboxItem
from ui import tab, typed
from ui.approved import show_approve_run
from ui.draft_check import show_check, where_claims_go
from ui.run import markup
from ui.run.answer import reply_cards
from ui.run.ask_hr import exchanges
from ui.text import choose_one, div, join, one_page, plain, quiet_button, show_html, showing_errors
from ui.words import dotted, moment

PAGE_SIZE = 20
VIEWS: dict[str, Literal["open", "answered"]] = {"Waiting": "open", "Answered": "answered"}

session = tab.session()


def show_list() -> None:
    st.title("Inbox", anchor=False)
    if trouble := session.inbox.mail_trouble():
        st.warning(plain(trouble), icon=":material/mail:")
    status = VIEWS[choose_one("Show", VIEWS)]
    if not (total := session.inbox.count(status)):
        waiting = "Nobody is waiting. A question comes here when someone presses “Ask HR” under an answer."
        st.info(waiting if status == "open" else "Nothing has been answered yet.")
    with one_page(total, PAGE_SIZE, key=("inbox", status)) as rows:
        for item in session.inbox.page(status, rows.start, PAGE_SIZE):
            label = f"**{plain(item.question, 120)}** :small[:gray[{plain(dotted(item.owner, moment(item.sent_at)))}]]"
            opening = partial(st.query_params.update, item=item.id)
            st.button(label, f"open-item-{item.id}", width="stretch", on_click=opening)


def show_item(item_id: str) -> None:
    quiet_button("Inbox", "arrow_back", partial(st.query_params.pop, "item", None))
    try:
        item, conversation = session.inbox.open(item_id)
    except InputError as error:
        st.info(plain(str(error)))
        if unsent := typed.unsent(f"reply-{item_id}"):
            st.caption("Your reply, which was not sent:")
            st.code(unsent, language=None, wrap_lines=True)
        return
    run = conversation[-1]
    badge = ":orange-badge[Waiting]" if item.status == "open" else ":green-badge[Answered]"
    st.markdown(f"{badge} :gray[{plain(dotted(item.owner, moment(item.sent_at), run.label))}]")
    show_html(exchanges(conversation))
    if item.note:
        show_html(div("pd-draft pd-note", markup.kicker("Their note"), markup.text_block(item.note)))
    show_nearest(run)
    if run.replies:
        show_html(reply_cards(run.replies))
    show_reply(item, run, f"reply-{item_id}")


def show_nearest(run: Run) -> None:
    if st.session_state.get("nearest-to", [None])[0] != run.id:
        st.session_state["nearest-to"] = run.id, session.approved.nearest_clauses(session.insights.in_full(run))
    closed = {file.name for file in tab.shelf(session).files if file.options.hr_only}
    with st.expander("The nearest clauses", expanded=not run.replies):
        nearest = st.session_state["nearest-to"][1][:3]
        marked = (markup.tag("For HR only" * (each.file in closed)) + markup.passage(each) for each in nearest)
        show_html(join(marked) or markup.quiet("The search found none."))


def show_reply(item: InboxItem, run: Run, box: str) -> None:
    text = typed.text_box("Add to your reply" if run.replies else "Your reply", box, height=140)
    with st.container(horizontal=True):
        send = st.button("Send the reply", type="primary", icon=":material/send:")
        check = st.button("Check the draft", icon=":material/fact_check:", help=plain(where_claims_go(session)) or None)
        show_approve_run(session, run, "secondary", text)
    with showing_errors(InputError):
        if send:
            session.inbox.reply(item.id, text)
            typed.forget(box)
            st.rerun()
        if check:
            show_check(session, text)


if "item" in st.query_params:
    show_item(st.query_params["item"])
else:
    show_list()
