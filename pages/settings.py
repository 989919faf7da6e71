"""Settings: the company's name and logo, HR's contact, the time zone, the replies to an account of harm, and tokens."""

from collections.abc import Callable
from functools import partial
from typing import Any
from zoneinfo import available_timezones

import streamlit as st

from agent.desk import FIELDS, RouteKind
from agent.errors import InputError, SettingsError
from agent.records import Concern
from ui import tab, typed
from ui.confirm import confirm
from ui.run import markup
from ui.run.ask_hr import exchanges
from ui.text import plain, quiet_button, show_error, show_html, showing_errors
from ui.tokens import show_tokens

REPLIES: dict[Concern, str] = {"harassment": "Harassment", "violence": "Danger", "self_harm": "Distress"}
ROUTES: dict[RouteKind, str] = {"reporting": "How to report harassment or violence", "support": "Where to get support"}

session = tab.session()


def box(name: str, label: str, draw: Callable[..., str] = typed.text_box, **options: Any) -> str:
    if outside := session.settings.set_outside.get(name):
        options |= {"disabled": True, "help": plain(f"Set by {outside}. Change it there.")}
    return draw(label, f"setting-{name}", first=getattr(session.settings, name), **options)


def save_changes(changes: dict[str, str]) -> None:
    """Where a colleague has changed the same field meanwhile, the first press only says so."""
    saved = {name: getattr(session.settings, name) for name in changes}
    if overtaken := {name: text for name, text in saved.items() if typed.is_overtaken(f"setting-{name}", text)}:
        for name, text in overtaken.items():
            typed.rebase(f"setting-{name}", text)
        theirs = "; ".join(f"the {FIELDS[name][0]} to “{text}”" for name, text in overtaken.items())
        refusal = f"Nothing was saved, as someone has meanwhile changed {theirs}. Press Save again to replace it."
        st.session_state["settings-refused"] = refusal
    else:
        session.company.save(**changes)
        typed.forget(*(f"setting-{name}" for name in FIELDS))
        st.session_state["settings-saved"] = True
    st.rerun()


def show_routes() -> None:
    st.subheader("Where the handbook says to turn", anchor=False)
    st.caption("Someone who tells of harm is shown this section first. Please check that it is the right one.")
    for kind, label in ROUTES.items():
        try:
            choice = session.route_choice(kind)
        except SettingsError as error:
            st.caption(plain(str(error)))
            return
        keys, hint = list(choice.sections), "None was found. Choose one, or add a policy on this"
        index, key = keys.index(choice.key) if choice.key in keys else None, f"route-{kind}-{choice.key}"
        picked = st.selectbox(label, keys, index, choice.sections.__getitem__, key, placeholder=hint)
        is_in_use = picked == choice.key
        if picked and (section := (choice if is_in_use else session.route_choice(kind, picked)).section):
            show_html(markup.passage(section))
        if is_in_use and choice.is_confirmed:
            st.caption(":green-badge[Confirmed by HR]")
        elif picked:
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.button("Confirm this section", f"confirm-{kind}", icon=":material/check:"):
                    session.company.save(**{f"{kind}_section": picked})
                    st.rerun()
                st.caption("Policy Desk chose it, and uses it meanwhile." if is_in_use else "Not in use yet.")


def show_logo() -> None:
    st.subheader("Logo", anchor=False)
    if logo := tab.logo():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.image(logo)
            warning = "Policy Desk's own takes its place."
            confirm("Remove", warning, "Remove the logo", str(hash(logo)), session.company.remove_logo, type="tertiary")
    key = f"logo-{st.session_state.setdefault('logos', 0)}"
    if file := st.file_uploader("A PNG, JPEG, WebP or GIF picture. It is used at once.", key=key, max_upload_size=5):
        with showing_errors(InputError):
            session.company.save_logo(file.getvalue())
            st.session_state["logos"] += 1  # a new key empties the box
            st.rerun()


st.title("Settings", anchor=False)
zones, no_zone = sorted(available_timezones()), "That of the computer which runs Policy Desk"
pick_zone = partial(typed.select_box, choices=zones, placeholder=no_zone)
shown = "Shown beside Policy Desk, and in its mail"
values = {
    "company_name": box("company_name", "Company name", placeholder=shown),
    "hr_contact": box("hr_contact", "HR contact", placeholder="A name, an address or a phone number"),
    "time_zone": box("time_zone", "Time zone", pick_zone, help="It decides on which day a rule begins."),
}
st.subheader("When someone tells of harm", anchor=False)
st.caption(
    "Your words come before what the handbook says on where to turn. For danger and distress, the line on calling "
    "the emergency number always stays."
)
previews, usual = {}, "Leave it empty for Policy Desk's own words"
for pane, (concern, name) in zip(st.tabs(list(REPLIES.values())), REPLIES.items(), strict=True):
    with pane:
        label, field = f"Reply for {name.lower()}", f"{concern}_reply"
        values[field] = box(field, label, height=76, placeholder=usual)
        if quiet_button("Preview", "visibility", key=f"preview-{concern}"):
            previews[concern] = st.container()
edited = ((name, text) for name, text in values.items() if typed.is_changed(f"setting-{name}"))
changes = {name: text for name, text in edited if text.strip() != getattr(session.settings, name)}
row = st.container(horizontal=True)  # what comes of Save is in view where Save is
save = row.button("Save", type="primary", icon=":material/check:")
try:
    for concern, place in previews.items():
        with place:
            show_html(exchanges([session.preview(concern, **changes)]))
    if save:
        save_changes(changes)
except (InputError, SettingsError) as error:
    st.session_state["settings-refused"] = str(error)
if refusal := st.session_state.pop("settings-refused", ""):
    with row:
        show_error(refusal)
if st.session_state.pop("settings-saved", False):
    row.success("Saved.", icon=":material/check:")
show_routes()
show_logo()
show_tokens(session)
