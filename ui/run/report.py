"""A report in the page: its text, its downloads, and the controls that ask for one."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

import streamlit as st

from agent.errors import InputError
from agent.insights.exports import DOCX_TYPE, ReportBlock, blocks, report_docx, report_markdown, report_name
from agent.records import CITATION, Run
from agent.reports.template import PLACEHOLDERS, read_template, template_for
from ui import tab
from ui.downloads import show_file
from ui.run import markup
from ui.text import Markup, div, plain, show_error, show_html


def report_html(run: Run) -> Markup:
    """The report's own list of sources gives way to one that unfolds."""
    parts, sources = [], markup.source_list(run, run.cited_sources)
    for lists_sources, group in groupby(blocks(run.answer), lambda block: _names_a_source(block, run)):
        parts.append(sources if lists_sources else markup.drawn(group, run))
        sources = Markup() if lists_sources else sources
    return div("pd-report", *parts, sources)


def _names_a_source(block: ReportBlock, run: Run) -> bool:
    number = CITATION.match(block.text) if block.kind == "bullet" else None
    source = run.source(int(number[1])) if number else None
    return source is not None and source.place in block.text


def show_downloads(run: Run) -> None:
    runs = tab.session_holding(run.id).runs

    def offer(name: str, suffix: str, mime: str, write: Callable[[Run], bytes]) -> None:
        key, file, check = f"report-{suffix}-{run.id}", report_name(run, suffix), partial(runs.require, run.id)
        show_file(f"Download as {name}", lambda: write(runs.for_export(run.id)), file, mime, check, key=key)

    with st.container(horizontal=True, gap="small"):
        offer("Word", "docx", DOCX_TYPE, report_docx)
        offer("Markdown", "md", "text/markdown", report_markdown)


def show_report_switch() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small", height=40, border=False):
        explained = "Plans a task for each topic of your request, and writes a report that you can download."
        if st.toggle("Report", key="report", help=explained, persist_state="session"):
            name = st.session_state.get("template", ("Template", ""))[0]
            with st.popover(plain(name, 30), icon=":material/description:", type="tertiary", key="template-menu"):
                _show_template_choice()


def chosen_template() -> str:
    """Empty unless one was uploaded."""
    return str(st.session_state.get("template", ("", ""))[1])


def _show_template_choice() -> None:
    names = ", ".join(f"{{{{{name}}}}}" for name in PLACEHOLDERS)
    show_html(markup.quiet(f"A template is a Markdown file with any of {names}."), width=420)
    st.file_uploader(
        "Use your own template",
        type=["md", "markdown", "txt"],
        key="template-file",
        on_change=_keep_template,
        max_upload_size=1,
    )
    if problem := st.session_state.get("template-problem"):
        show_error(problem)
    st.download_button("Download the standard template", template_for(""), "report-template.md", type="tertiary")
    if chosen_template():
        st.button("Stop using my template", type="tertiary", on_click=lambda: st.session_state.pop("template", None))


def _keep_template() -> None:
    """Kept apart from the uploader, which forgets its file whenever it is not drawn."""
    for key in ("template", "template-problem"):
        st.session_state.pop(key, None)
    if file := st.session_state["template-file"]:
        try:
            st.session_state["template"] = (file.name, read_template(file.getvalue(), file.name))
        except InputError as error:
            st.session_state["template-problem"] = str(error)
