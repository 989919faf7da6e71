"""The preview of an imported spreadsheet, in which HR says what each column holds."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

import streamlit as st

from agent.desk import ImportPreview
from agent.errors import InputError
from ui.text import count, plain, showing_errors

Preview = TypeVar("Preview", bound=ImportPreview)
MOST_LINES = 100


def show_import(
    noun: str,
    file_id: str,
    role_names: Mapping[str, str],
    preview_with: Callable[[dict[str, str]], Preview],
    show_rows: Callable[[Preview], int],
    confirm: Callable[[Preview], object],
) -> None:
    """`show_rows` returns how many there are to import. Once they are, that is left under "imported-{noun}"."""
    with showing_errors(InputError):
        preview = show_columns(noun, file_id, {**role_names, "ignore": "Nothing that matters: ignore it"}, preview_with)
        number = show_rows(preview)
        if st.button(f"Import {count(number, noun)}", type="primary", disabled=bool(preview.problems) or not number):
            del st.session_state[f"{noun}-preview"]
            confirm(preview)
            st.session_state[f"imported-{noun}"] = number
            st.rerun()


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
    choices, row = list(role_names), st.container(horizontal=True)
    pick = partial(row.selectbox, format_func=role_names.__getitem__, placeholder="Choose what it holds", width=290)
    for column in preview.columns:
        label, example = plain(f"“{column.header}” holds"), plain(f"Such as: {column.example}", 200)
        index = choices.index(column.role) if column.role else None
        pick(label, choices, index, key=prefix + column.header, help=example)
    if preview.problems:
        st.error(_lines(preview.problems), icon=":material/error:")
    if preview.warnings:
        st.warning(_lines(preview.warnings), icon=":material/warning:")
    return preview


def _lines(messages: list[str]) -> str:
    more = [f"And {len(messages) - MOST_LINES:,} more."] if len(messages) > MOST_LINES else []
    return "  \n".join(map(plain, [*messages[:MOST_LINES], *more]))
