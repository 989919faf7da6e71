"""Tabs, progress, exports and links, as Insights and Ready to launch show them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from agent.handbook import Disagreement
from agent.records import Run, as_source
from agent.store import RunFilter
from rag.progress import Result, Task
from ui import frame, tab
from ui.downloads import show_file
from ui.history import link_query
from ui.run.markup import side_by_side
from ui.text import Markup, plain, quiet_button, show_error

QUICK_SECONDS = 0.4  # work that ends this soon is drawn at once, with no progress bar
POLL_SECONDS = 0.7


def show_tabs(title: str, key: str, tabs: Mapping[str, Callable[[], object]]) -> None:
    """Draw only the open one, which the address keeps under `key`."""
    with st.container(key="insights"):
        st.title(title, anchor=False)
        panes = st.tabs(list(tabs), key=key, on_change="rerun", bind="query-params")
        for pane, show in zip(panes, tabs.values(), strict=True):
            if pane.open:
                with pane:
                    show()


def result_of(task: Task[Result], doing: str, if_empty: str = "") -> Result | None:
    """Until there is one, shows the task's progress and then draws the page again."""
    task.join(QUICK_SECONDS)
    if task.running:
        show_progress(task, doing)
        return None
    if task.problem:
        show_error(task.problem)
    if if_empty and task.result == []:
        st.info(if_empty)
    return task.result


@st.fragment(run_every=POLL_SECONDS)
def show_progress(task: Task[Any], doing: str, has_news: Callable[[], bool] = bool) -> None:
    """Draw the page again when the task ends, or sooner if there is news."""
    if not task.running or has_news():
        st.rerun()
    progress = task.progress
    st.progress(min(1.0, (progress and progress.fraction) or 0.0), plain(progress.message if progress else doing))


def show_export(name: str, header: Sequence[str], rows: Callable[[], Iterable[Iterable[object]]]) -> None:
    insights = tab.session().insights
    file, key = f"policy-desk-{name}.csv", f"export-{name}"
    show_file("Export CSV", lambda: insights.export(name, header, rows()), file, "text/csv", type="tertiary", key=key)


def toolbar() -> Any:
    return st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")


def runs_link(to: RunFilter | str, label: str, style: str = "", title: str = "") -> Markup:
    """Link to these runs in the history, or to the tab of this name."""
    page, query = ("insights", {"tab": to}) if isinstance(to, str) else ("history", link_query(to))
    address = f"{page}?{urlencode(query | {'chat': tab.conversation_id()})}"
    named = Markup(' title="{0}" aria-label="{0}"').format(title) if title else ""
    return Markup('<a class="pd-to-runs {}" href="{}"{}>{}</a>').format(style, address, named, label)


def conflict_sides(conflict: Disagreement) -> Markup:
    sources = [as_source(conflict.first), as_source(conflict.second)]
    return side_by_side(sources, [conflict.first_quote, conflict.second_quote], conflict.note)


def show_open_run(run: Run, key: str) -> None:
    if quiet_button("Open the run", "open_in_full", key=f"{key}-{run.id}"):
        frame.open_history(run.id)


def question_of(run: Run) -> str:
    return "A personal matter. Its words are not shown here." if run.is_personal else run.question
