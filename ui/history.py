"""The pieces of the Run history page: filters, rows, exports, links and the comparison of two runs."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from agent.desk import Session
from agent.errors import InputError
from agent.insights.comparison import Piece, paired_sources, paired_steps, word_differences
from agent.insights.exports import ExportFormat, action_name
from agent.language.dates import FIRST_DAY, LAST_DAY
from agent.records import Run, Source, Step
from agent.store import RunFilter, RunSummary
from ui import tab
from ui.downloads import show_file
from ui.run import markup
from ui.run.details import tokens
from ui.run.trace import action_summary
from ui.text import Markup, count, div, join, plain, search_box
from ui.words import OUTCOMES, dotted, duration, model_name, moment, outcome_badge, when_and_model

RATINGS = {"up": "Thumbs up", "down": "Thumbs down", "none": "Not rated"}
FORMATS: dict[ExportFormat, tuple[str, str]] = {
    "md": ("Markdown", "text/markdown"),
    "json": ("JSON", "application/json"),
    "csv": ("CSV", "text/csv"),
}
_FILTERS = ("text", "From", "To", "Person", "Outcome", "Model", "Tool used", "Rating", "corrected")
_KEYS = [f"filter-{name}" for name in _FILTERS]
MOST_KEYS = 200  # keeps an address under 4,000 characters
_KEYED = {"sections": "citing one section", "wordings": "citing wording that has changed", "gaps": "in one gap"}
LINKED = ("since", "until", "outcome", "rating", "min_ms", "under_ms", *_KEYED)
Sides = tuple[Markup, Markup]


def choose_filter(session: Session) -> RunFilter:
    """Draw the search box and the filters, side by side in the caller's row."""
    tab.restore(_KEYS)
    text = search_box("Search runs", "filter-text", "Search questions, answers and comments")
    people = list(filter(None, session.runs.people())) if session.viewer.is_hr else []
    choices = {"Person": people, "Model": session.runs.models(), "Tool used": session.runs.tools()}
    for label, options in choices.items():
        if st.session_state.get(f"filter-{label}") not in options:  # such as someone who has been erased
            st.session_state[f"filter-{label}"] = None
    active = sum(bool(st.session_state.get(key)) for key in _KEYS if key != "filter-text")
    with st.popover(f"Filters ({active})" if active else "Filters", icon=":material/filter_list:", key="filters"):
        with st.container(horizontal=True):
            since, until = _pick_day("From"), _pick_day("To")
        wanted = RunFilter(
            text=text,
            since=since,
            until=until,
            owner=(_pick("Person", people, str) or None) if people else None,
            outcome=_pick("Outcome", OUTCOMES, lambda outcome: OUTCOMES[outcome][0]),
            model=_pick("Model", choices["Model"], model_name),
            tool=_pick("Tool used", choices["Tool used"], action_name),
            rating=_pick("Rating", RATINGS, RATINGS.__getitem__),
            corrected=st.checkbox("Only corrected answers", key="filter-corrected", persist_state="session"),
        )
    tab.keep(_KEYS)
    return wanted


def _pick_day(label: str) -> date | None:
    key = f"filter-{label}"
    return st.date_input(label, None, FIRST_DAY, LAST_DAY, key, format="YYYY-MM-DD", persist_state="session")


def _pick(label: str, options: Iterable[str], name: Callable[[str], str]) -> str:
    key = f"filter-{label}"
    return st.selectbox(label, list(options), None, name, key, placeholder="Any", persist_state="session") or ""


def show_row(run: Run | RunSummary, on_open: Callable[[str], None]) -> None:
    with st.container(border=True, gap=None):
        question = f"**{plain(run.question, 140)}**"
        st.button(question, type="tertiary", width="stretch", key=f"open-{run.id}", on_click=on_open, args=[run.id])
        facts = dotted(plain(when_and_model(run)), run.rating and f":material/thumb_{run.rating}:")
        st.markdown(f"{outcome_badge(run.outcome)} :small[:gray[{facts}]]")


def show_exports(export: Callable[[ExportFormat], Iterable[str]], name: str, is_list: bool = True, **more: Any) -> None:
    def exported(extension: ExportFormat) -> bytes:
        return "".join(export("json_array" if extension == "json" and is_list else extension)).encode("utf-8")

    for extension, (label, mime) in FORMATS.items():
        show_file(label, partial(exported, extension), f"{name}.{extension}", mime, type="tertiary", **more)


def link_query(wanted: RunFilter) -> dict[str, Any]:
    """Return the query that opens the history with this filter, so that a figure can lead to its runs."""
    fields = {name: value for name, value in asdict(wanted).items() if value}
    fields |= {name: "-".join(fields[name][:MOST_KEYS]) for name in _KEYED if name in fields}
    return fields | {"from": "insights"}


def linked_filter(address: Mapping[str, str]) -> RunFilter | None:
    """None unless the page was opened with such a query."""
    if "from" not in address and not any(name in address for name in LINKED):
        return None
    try:
        return RunFilter(**{name: _read(name, address[name]) for name in LINKED if name in address})
    except ValueError:
        raise InputError("This link is damaged or incomplete. Follow it again from the Insights page.") from None


def described(wanted: RunFilter) -> str:
    return dotted(
        OUTCOMES[wanted.outcome][0] if wanted.outcome else "",
        RATINGS.get(wanted.rating),
        time_band(wanted.min_ms, wanted.under_ms) if wanted.min_ms or wanted.under_ms else "",
        *(words.capitalize() for name, words in _KEYED.items() if getattr(wanted, name)),
        days(wanted.since, wanted.until),
    )


def days(since: date | None, until: date | None) -> str:
    first, last = (f"{day.day} {day:%b %Y}" if day else "" for day in (since, until))
    if first and last:
        return first if first == last else f"{first} to {last}"
    return f"Since {first}" if first else f"Until {last}" if last else ""


def time_band(min_ms: int, under_ms: int) -> str:
    first, last = min_ms // 1000, under_ms // 1000
    if first and last:
        return f"{first} to {last} s"
    return f"Under {last} s" if last else f"{first} s or more" if first else "With a recorded time"


def _read(name: str, text: str) -> Any:
    if name in ("since", "until"):
        return date.fromisoformat(text)
    if name in _KEYED and re.fullmatch(r"[0-9a-f-]+", text):
        return tuple(text.split("-")[:MOST_KEYS])
    if name.endswith("_ms") and re.fullmatch(r"[0-9]{1,9}", text):
        return int(text)
    if (name == "outcome" and text in OUTCOMES) or (name == "rating" and text in RATINGS):
        return text
    raise ValueError(name)


def comparison(first: Run, second: Run) -> Markup:
    answers = word_differences(first.answer or first.error, second.answer or second.error)
    differs = any(piece.changed for pieces in answers for piece in pieces)
    return div(
        "pd-compare",
        _rows([(_heading("A", first), _heading("B", second))]),
        _section("Answer", "Words that differ are marked." if differs else "The wording is the same."),
        _rows([(_marked(answers[0], "del"), _marked(answers[1], "ins"))], "pd-answers"),
        _section("Time and calls"),
        _rows([(_costs(first), _costs(second))]),
        _section("Steps", f"{len(first.steps)} in A, {len(second.steps)} in B."),
        _rows((_step(a, b, "A"), _step(b, a, "B")) for a, b in paired_steps(first, second)),
        _section("Sources", "" if first.sources or second.sources else "Neither run found any."),
        _rows(_sources(*pair) for pair in paired_sources(first, second)),
    )


def _section(title: str, note: str = "") -> Markup:
    return Markup('<h3>{} <span class="pd-quiet">{}</span></h3>').format(title, note)


def _rows(rows: Iterable[Sides], style: str = "") -> Markup:
    return join(div(f"pd-pair {style}", Markup("<div>{}</div><div>{}</div>").format(*sides)) for sides in rows)


def _heading(letter: str, run: Run) -> Markup:
    facts = dotted(moment(run.started_at), run.label, "Report" if run.mode == "plan" else "")
    outcome = markup.tag(OUTCOMES[run.outcome][0], "pd-supported" if run.outcome == "answered" else "")
    question = Markup('<div class="pd-fact" dir="auto">{}</div>').format(run.question)
    return markup.kicker(f"{letter} · {model_name(run.model)}") + question + markup.quiet(facts) + outcome


def _marked(pieces: Sequence[Piece], element: str) -> Markup:
    return markup.differences(pieces, element) if any(piece.text for piece in pieces) else markup.quiet("No answer.")


def _costs(run: Run) -> Markup:
    time = duration(run.ms) if run.ms else "Time not recorded"
    calls, spent = count(run.model_calls, "model call"), count(tokens(run.calls), "token")
    return Markup("<b>{}</b> · {} · {}").format(time, calls, spent)


def _step(step: Step | None, other: Step | None, letter: str) -> Markup:
    if step is None:
        return markup.quiet("No such step")
    task, action = f"Task {step.task + 1}: " if step.task is not None else "", action_summary(step)
    note = "Differs" if other and action_summary(other) != action else "" if other else f"Only in {letter}"
    facts = dotted(step.summary, duration(step.ms) if step.ms else "")
    return join([task, action, " ", markup.tag(note), markup.quiet(facts)])


def _sources(first: Source | None, second: Source | None) -> Sides:
    texts = word_differences(first.plain, second.plain) if first and second else ([], [])
    changed = any(piece.changed for pieces in texts for piece in pieces)

    def side(source: Source | None, letter: str, marked: Markup) -> Markup:
        if source is None:
            return markup.quiet("Not found")
        note = "Wording changed" if changed else "" if first and second else f"Only in {letter}"
        tags = [markup.tag("Cited" if source.cited else "", "pd-supported"), markup.tag(note)]
        body = marked if changed else markup.source_body(source, linked=False)
        title = Markup("<summary>{} {} {}</summary>").format(markup.source_title(source), *tags)
        return Markup("<details{}>{}{}</details>").format(" open" if changed else "", title, body)

    return side(first, "A", _marked(texts[0], "del")), side(second, "B", _marked(texts[1], "ins"))
