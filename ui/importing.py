"""The preview of an imported spreadsheet, in which HR says what each column holds."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import streamlit as st

from agent.desk import ImportPreview
from ui.text import plain

Preview = TypeVar("Preview", bound=ImportPreview)
MOST_LINES = 100


def show_columns(
    name: str, file_id: str, role_names: Mapping[str, str], preview_with: Callable[[dict[str, str]], Preview]
) -> Preview:
    """Draw each column's role, and what is wrong. `name` is the kind of list, under which its preview is kept."""
    prefix = f"column-{file_id}-"
    chosen = {str(key): role for key, role in st.session_state.items() if str(key).startswith(prefix) and role}
    roles = st.session_state.setdefault(f"{name}-roles", {})  # they hold for the file once it is corrected, too
    roles.update({key.removeprefix(prefix): role for key, role in chosen.items()})
    made_for, preview = st.session_state.get(f"{name}-preview", ("", None))

    def roles_in(shown: ImportPreview | None) -> dict[str, str]:
        return {each.header: roles[each.header] for each in shown.columns if each.header in roles} if shown else {}

    with st.spinner("Reading each row…"):
        tried: dict[str, str] = {}
        if made_for != file_id:  # a corrected file mostly has the columns of the last one
            preview = preview_with(tried := roles_in(preview))
        is_changed = any(roles.get(each.header, each.role) != each.role for each in preview.columns)
        if is_changed or tried.keys() - roles_in(preview).keys():
            preview = preview_with(roles_in(preview))
    st.session_state[f"{name}-preview"] = file_id, preview
    with st.container(horizontal=True):
        for column in preview.columns:
            st.selectbox(
                plain(f"“{column.header}” holds"),
                list(role_names),
                list(role_names).index(column.role) if column.role else None,
                lambda role: role_names[role],
                prefix + column.header,
                help=plain(f"Such as: {column.example}", 200),
                placeholder="Choose what it holds",
                width=290,
            )
    if preview.problems:
        st.error(_lines(preview.problems), icon=":material/error:")
    if preview.warnings:
        st.warning(_lines(preview.warnings), icon=":material/warning:")
    return preview


def forget_preview(name: str) -> None:
    st.session_state.pop(f"{name}-preview")


def _lines(messages: list[str]) -> str:
    more = [f"And {len(messages) - MOST_LINES:,} more."] if len(messages) > MOST_LINES else []
    return "  \n".join(map(plain, [*messages[:MOST_LINES], *more]))
