"""Your sign-in: the role, when it ends and which claims arrived. HR releases addresses here."""

import streamlit as st

from agent.desk import how_long_signed_in
from agent.errors import InputError
from agent.store import Holder
from ui import sign_in, tab
from ui.confirm import confirm
from ui.text import plain, show_fact, show_text
from ui.words import moment

session = tab.session()


def show_addresses() -> None:
    st.subheader("Release an address", anchor=False)
    st.caption(
        "An address belongs to the first account that signs in with it. Any other is refused until you release it."
    )
    if outcome := st.session_state.pop("released", ""):
        st.info(plain(outcome))
    holders = {holder.address: holder for holder in session.addresses.holders()}
    address = st.selectbox("Address", holders, index=None, key="address", placeholder="Choose or type an address")
    if holder := holders.get(address or ""):
        show_text(_state(holder), "pd-quiet")
        with st.container(horizontal=True):
            _show_choices(holder)


def _state(holder: Holder) -> str:
    if holder.is_earlier:
        return "These are an earlier holder's runs. Only HR can read them."
    if holder.is_bound and holder.bound_at:
        return f"Held since {moment(holder.bound_at)} by account {holder.subject} at {holder.issuer}."
    if holder.is_unclaimed:
        return "No account holds this address. Its runs are set aside when one first signs in with it."
    return "The next account to sign in with this address gets it, with its runs."


def _show_choices(holder: Holder) -> None:
    address, target = holder.bare_address, repr(holder)

    def choose(same_person: bool) -> None:
        try:
            if holder.is_earlier:
                session.addresses.give_back(holder)
                outcome = f"The runs belong to {address} again."
            else:
                owner = session.addresses.release(holder, same_person)
                runs = "stay with it" if same_person else f"are set aside as {owner}"
                outcome = f"{address} is released. Its runs {runs}."
        except InputError as error:
            outcome = str(error)
        st.session_state.update(released=outcome, address=None)

    if holder.is_earlier or holder.is_bound or holder.is_unclaimed:
        warning = f"Whoever signs in as {address} can read all of these runs."
        button = f"Give the runs back to {address}" if holder.is_earlier else f"Release {address} with its runs"
        confirm("It is the same person", warning, button, target, lambda: choose(same_person=True), "person_check")
    if not holder.is_earlier:
        warning = "The earlier holder is signed out, and their runs are set aside for HR only."
        warning += " If the settings name this address as HR, the newcomer is HR too."
        button = f"Release {address} without its runs"
        confirm("It is someone new", warning, button, target, lambda: choose(same_person=False), "person_add")


viewer = session.viewer
st.title("Your sign-in", anchor=False)
if viewer.signed_in:
    show_fact("Who you are", f"{viewer.id}, {'in HR' if viewer.is_hr else 'an employee'}.")
    show_fact("When it ends", f"{moment(sign_in.current().ends_at)}. {how_long_signed_in(session.settings)}")
    if trouble := sign_in.why_not_hr(viewer, session.settings):
        show_fact("If you work in HR", trouble)
    sign_in.show_claims()
    if viewer.is_hr:
        show_addresses()
else:
    st.info("Sign-in is not set up, so whoever sits at this computer is HR.")
