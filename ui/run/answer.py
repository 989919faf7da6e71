"""The card that ends a run: the answer or report with its sources, or why there is none."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

import streamlit as st

from agent.insights.exports import (
    DOCX_TYPE,
    ReportBlock,
    answer_heading,
    blocks,
    renumbered,
    report_docx,
    report_markdown,
    report_name,
    with_tables,
)
from agent.language.dates import spelt
from agent.records import CITATION, HrReply, Run
from ui import tab
from ui.downloads import show_file
from ui.run import markup
from ui.run.markup import conflicts_of
from ui.text import Markup, div, join, show_html
from ui.words import moment

NEAREST_SECTIONS = 3
NOTHING_MORE = "Nothing more could be looked up just now. What stands above still holds."
WENT_WRONG = "Something went wrong, so this question was not answered."


def show_answer(run: Run) -> None:
    if run.outcome != "running":
        show_html(answer_card(run))
        if run.plan and run.answer:
            show_downloads(run)


def answer_card(run: Run) -> Markup:
    if run.plan and run.answer:
        return _report_card(renumbered(run))
    heading, tone = _heading(run)
    route = route_block(run)
    paragraphs = [part.written for part in run.parts if part.role != "route"] if run.parts else [run.answer]
    if run.is_quoted:
        paragraphs = [with_tables(text, run.cited_sources) for text in paragraphs]
    body = route + join(markup.prose(text, run) for text in paragraphs)
    if run.error and route and run.outcome == "failed":  # a server's words are no reply to an account of harm
        body += markup.quiet(NOTHING_MORE)
    elif run.error and run.outcome == "failed" and not run.answer:  # its cause is seldom the asker's to put right
        body += Markup("<p>{}</p>").format(WENT_WRONG) + markup.quiet(run.error)
    elif run.error and (route or not run.answer):
        body += Markup("<p>{}</p>").format(run.error)
    notes = markup.quiet(f"Forced answer. {run.forced} It may be incomplete.") if run.forced else ""
    checked = "" if run.draft else markup.badge(run)
    answers = Markup('<p dir="auto"><b>{}</b></p>').format(run.approved_question) if run.approved_question else ""
    card = div(
        f"pd-answer {tone}", markup.kicker(heading), answers, body, conflicts_of(run), notes, checked, _sources(run)
    )
    return (card + _offers(run) if _is_answered(run) else _offers(run) + card) + _draft(run)


def route_block(run: Run) -> Markup:
    """Where to turn, for an account of harm. It is there before the answer is."""
    paragraphs = [markup.prose(part.written, run) for part in run.parts if part.role == "route"]
    return div("pd-route", *paragraphs) if paragraphs else Markup()


def reply_cards(replies: Sequence[HrReply], first_new: int | None = None) -> Markup:
    cards = []
    for place, reply in enumerate(replies):
        new = markup.tag("New") if first_new is not None and place >= first_new else ""
        heading = markup.kicker(Markup("Reply from HR · {} {}").format(moment(reply.at), new))
        cards.append(div("pd-answer pd-from-hr", heading, markup.from_hr(reply.text)))
    return join(cards)


def _is_answered(run: Run) -> bool:
    return run.outcome == "answered" or bool(run.concern)


def _offers(run: Run) -> Markup:
    """Open, and first, where there is no other answer."""
    folded = Markup(
        '<details class="pd-offer"{}><summary>HR has answered a similar question: <b>{}</b></summary>{}{}</details>'
    )
    return join(
        folded.format(
            " open" * (not _is_answered(run)),
            offer.question,
            markup.from_hr(offer.answer),
            markup.quiet(f"Approved by HR on {spelt(offer.approved_on)}{offer.label and f', for {offer.label}'}."),
        )
        for offer in run.offers
    )


def _report_card(run: Run) -> Markup:
    whole = run.outcome == "answered" and not run.forced and all(task.status != "failed" for task in run.plan)
    if whole:
        heading, tone = "Report · quoted from the handbook" if run.model == "quotes" else "Report", ""
    else:
        state, tone = ("Incomplete", "pd-caution") if run.outcome == "answered" else _heading(run)
        heading = f"Report · {'Incomplete' if run.outcome == 'failed' else state}"
    body = markup.quiet(run.error) + report_html(run) + conflicts_of(run) + markup.badge(run)
    return div(f"pd-answer {tone}", markup.kicker(heading), body)


def _draft(run: Run) -> Markup:
    if not run.draft:
        return Markup()
    marked = markup.marked_draft(run.draft, run.claims, run, anchor=f"claim-{run.id}")
    return div("pd-draft", markup.kicker("Draft that failed its check: do not rely on it"), marked)


def _heading(run: Run) -> tuple[str, str]:
    heading, tone = answer_heading(run)
    return heading, tone and f"pd-{tone}"


def _sources(run: Run) -> Markup:
    """A quotation's section stands open, so that the marked sentences are never taken for all that it says."""
    cited, suggested = run.cited_sources, [source for source in run.sources if source.suggested]
    if cited or suggested or run.outcome in ("answered", "needs_detail", "small_talk") or run.concern:
        said = "".join(run.answer.split())
        says_more = any("".join(each.plain.split()) not in said for each in cited)
        is_open = says_more and not run.concern and not run.approved and (run.is_quoted or run.outcome == "unverified")
        is_offer = run.outcome == "not_covered"
        others = markup.source_list(run, suggested, "" if is_offer else "Related sections:", previews=is_offer)
        return markup.source_list(run, cited, is_open=is_open) + others
    nearest = [source for source in run.sources if source.kind == "handbook"][:NEAREST_SECTIONS]
    if run.outcome == "not_covered":
        # A run with parts was judged, and nothing was near.
        return markup.source_list(run, [] if run.parts else nearest, "The nearest sections:")
    return markup.source_list(run, nearest, "What the search found in the handbook:")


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
