"""Find out who is asking, before any page may show data."""

import streamlit as st

from agent.desk import SignIn, claims_to_show, how_long_signed_in, shared_desk, trouble_with_groups
from agent.errors import AccessError, StoreUnavailable
from agent.loopback import NEEDS_SIGN_IN, is_loopback
from agent.records import now
from agent.settings import Settings, require_limited_sign_in, sign_in_section
from agent.viewer import LOCAL_USER, Viewer
from ui import frame, tab
from ui.run import markup
from ui.text import Markup, plain, show_heading, show_html, show_table

# The provider sends everyone back to the first page, so the tab itself remembers where it was going.
REMEMBER_LINK = Markup("<script>sessionStorage.setItem('policydesk-link', location.href)</script>")
FOLLOW_LINK = Markup("""<script>{
  const link = sessionStorage.getItem('policydesk-link');
  sessionStorage.removeItem('policydesk-link');
  const here = location.href.split('?')[0];  // only the first page's address begins every other
  if (link?.startsWith(here) && link !== here) location.replace(link);
}</script>""")
RELOAD = Markup("<script>location.reload()</script>")
WATCH = Markup("<script>{{ const millisecondsLeft = {}; {} }}</script>")


def identify(settings: Settings) -> Viewer | None:
    """None for someone who has yet to sign in. Raises AccessError for someone who may not come in."""
    if settings.behind_proxy:
        return _admit(settings)
    if sign_in_section():
        require_limited_sign_in(settings)
        return _admit(settings) if st.user.get("is_logged_in") else None
    # The visitor's own address too, as another web server can serve this app whatever server.address says.
    addresses = (st.get_option("server.address"), st.context.ip_address)
    if any(isinstance(address, str) and not is_loopback(address) for address in addresses):
        raise AccessError(NEEDS_SIGN_IN)
    return LOCAL_USER


def current() -> SignIn:
    """This tab's, once `identify` has found one."""
    return st.session_state["sign_in"]


def _admit(settings: Settings) -> Viewer:
    connected_at = st.session_state.setdefault("connected_at", now())
    st.session_state["sign_in"] = SignIn(shared_desk(settings), st.user.to_dict(), settings, connected_at)
    try:
        return current().admit()
    except StoreUnavailable:
        # An open page waits out an outage by itself, and the session checks the sign-in before it shows anything.
        if "viewer" not in st.session_state:
            raise
        return tab.viewer()


def leave_if_ended() -> None:
    """After a refusal in a dialog or a button's callback, around which the page would stay."""
    try:
        if viewer := st.session_state.get("viewer"):
            viewer.require_still_signed_in()
    except AccessError:
        show_html(RELOAD, scripts=True)


def show_sign_in(settings: Settings, ended: str = "") -> None:
    if settings.behind_proxy:  # which signs people in when the tab connects
        st.info("Reload this page to go on.")
        show_html(RELOAD, scripts=True)
        return
    show_heading("Sign in to Policy Desk", "Use your work account. Other employees cannot see your questions; HR can.")
    if ended:
        st.info(plain(ended))
    providers = [name for name, each in sign_in_section().items() if isinstance(each, dict) and "client_id" in each]
    for provider in providers or [""]:
        label = f"Sign in with {provider.capitalize()}" if provider else "Sign in"
        st.button(label, type="primary", icon=":material/login:", on_click=st.login, args=[provider or None])
    st.caption(how_long_signed_in(settings))
    show_html(REMEMBER_LINK, scripts=True)


def show_account(viewer: Viewer, settings: Settings) -> None:
    if not viewer.signed_in:
        return
    with st.sidebar.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        show_html(markup.quiet(f"{viewer.id} · {'HR' if viewer.is_hr else 'Employee'}"))
        show_sign_out()
        watch = Markup()
        if "sign_in" in st.session_state:
            watch = WATCH.format(round((current().ends_at - now()).total_seconds() * 1000), frame.static("sign_in.js"))
        show_html(FOLLOW_LINK + watch, scripts=True, width="content")
    if why_not_hr(viewer, settings):
        st.sidebar.caption("In HR? Your groups could not be read: see **Your sign-in**.")


def why_not_hr(viewer: Viewer, settings: Settings) -> str:
    return "" if viewer.is_hr else trouble_with_groups(st.user.to_dict(), settings)


def show_claims() -> None:
    if claims := claims_to_show(st.user.to_dict()):
        with st.expander("Claims that arrived with your sign-in"):
            show_table(("Claim", "Value"), claims)


def show_sign_out() -> None:
    if st.user.get("is_logged_in"):
        st.button("Sign out", key="sign-out", type="tertiary", icon=":material/logout:", on_click=_sign_out)


def _sign_out() -> None:
    """Streamlit alone would clear this tab and the cookie, and leave other tabs and copies of the cookie working."""
    try:
        if "sign_in" in st.session_state:
            current().end()
    finally:
        st.logout()
