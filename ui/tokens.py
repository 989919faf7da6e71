"""Make, renew and revoke the tokens of the HTTP API."""

from functools import partial

import streamlit as st

from agent.desk import Session
from agent.errors import InputError
from agent.store import Role
from ui import typed
from ui.confirm import confirm
from ui.run import markup
from ui.text import plain, quiet_button, show_html, showing_errors
from ui.words import moment

ROLES: dict[Role, str] = {"employee": "Employee", "hr": "HR"}
NAME_BOX = "token-name"


def show_tokens(session: Session) -> None:
    st.subheader("Tokens for other programs", anchor=False)
    st.caption(
        "With one, a program such as your intranet can ask questions. An HR token can also read everyone's runs."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = typed.text_box("Name of the program", NAME_BOX, placeholder="intranet")
        role = st.selectbox("Role", ROLES, format_func=ROLES.__getitem__, width=150)
        pressed = st.button("Make a token", icon=":material/key:")
    if pressed:
        with showing_errors(InputError):
            # Kept until it is put away, as a second click would otherwise lose it unseen.
            st.session_state["new-token"] = name, session.tokens.create(name, role)
    if new := st.session_state.get("new-token"):
        notice = f"Copy the token for “{new[0].strip()}” now. It cannot be shown again."
        st.success(plain(notice), icon=":material/key:")
        st.code(new[1], language=None, wrap_lines=True)
        st.button("I have copied it", on_click=_put_away)
    for token in session.tokens.all():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            ends = f"{'expired' if token.has_expired else 'expires'} {moment(token.expires_at)}"
            made = f"{ROLES[token.role]} · made {moment(token.created_at)} · {ends}"
            show_html(markup.text_block(token.name) + markup.quiet(made))
            renew = partial(session.tokens.renew, token.name)
            quiet_button("Renew for a year", "update", renew, f"renew-{token.owner}")
            warning = "The program that uses it is locked out at once. Its runs stay in the history."
            target, revoke = f"{token.name}-{token.created_at}", partial(_revoke, session, token.name)
            confirm("Revoke", warning, f"Revoke {token.name}", target, revoke, "key_off", "tertiary")


def _put_away() -> None:
    st.session_state.pop("new-token", None)
    typed.forget(NAME_BOX)


def _revoke(session: Session, name: str) -> None:
    session.tokens.revoke(name)
    st.session_state.pop("new-token", None)
