"""Two runs side by side, as HTML."""

from collections.abc import Iterable, Sequence

from agent.insights.comparison import Piece, paired_sources, paired_steps, word_differences
from agent.records import Run, Source, Step
from ui.run import markup
from ui.run.panels import action_summary
from ui.run.spending import tokens
from ui.text import Markup, count, div, join
from ui.words import OUTCOMES, duration, model_name, moment

Sides = tuple[Markup, Markup]


def comparison(first: Run, second: Run) -> Markup:
    answers = word_differences(first.answer or first.error, second.answer or second.error)
    differs = any(piece.changed for pieces in answers for piece in pieces)
    sections = [
        _rows([(_heading("A", first), _heading("B", second))]),
        _section("Answer", "Words that differ are marked." if differs else "The wording is the same."),
        _rows([_marked(answers)], "pd-answers"),
        _section("Time and calls"),
        _rows([(_costs(first), _costs(second))]),
        _section("Steps", f"{len(first.steps)} in A, {len(second.steps)} in B."),
        _rows(_steps(*pair) for pair in paired_steps(first, second)),
        _section("Sources", "" if first.sources or second.sources else "Neither run found any."),
        _rows(_sources(*pair) for pair in paired_sources(first, second)),
    ]
    return div("pd-compare", *sections)


def _section(title: str, note: str = "") -> Markup:
    return Markup('<h3>{} <span class="pd-quiet">{}</span></h3>').format(title, note)


def _rows(rows: Iterable[Sides], style: str = "") -> Markup:
    return join(div(f"pd-pair {style}", Markup("<div>{}</div><div>{}</div>").format(*sides)) for sides in rows)


def _heading(letter: str, run: Run) -> Markup:
    facts = " · ".join(filter(None, [moment(run.started_at), run.label, "Report" if run.mode == "plan" else ""]))
    outcome = markup.tag(OUTCOMES[run.outcome][0], "pd-supported" if run.outcome == "answered" else "")
    question = Markup('<div class="pd-fact" dir="auto">{}</div>').format(run.question)
    return markup.kicker(f"{letter} · {model_name(run.model)}") + question + markup.quiet(facts) + outcome


def _marked(sides: tuple[Sequence[Piece], Sequence[Piece]]) -> Sides:
    def side(pieces: Sequence[Piece], tag: str) -> Markup:
        return markup.differences(pieces, tag) if any(piece.text for piece in pieces) else markup.quiet("No answer.")

    return side(sides[0], "del"), side(sides[1], "ins")


def _costs(run: Run) -> Markup:
    time = duration(run.ms) if run.ms else "Time not recorded"
    calls, spent = count(run.model_calls, "model call"), count(tokens(run.calls), "token")
    return Markup("<b>{}</b> · {} · {}").format(time, calls, spent)


def _steps(first: Step | None, second: Step | None) -> Sides:
    differs = not (first and second) or action_summary(first) != action_summary(second)

    def side(step: Step | None, letter: str) -> Markup:
        if step is None:
            return markup.quiet("No such step")
        task = f"Task {step.task + 1}: " if step.task is not None else ""
        only = markup.tag("Differs" if first and second else f"Only in {letter}") if differs else ""
        facts = " · ".join(filter(None, [step.summary, duration(step.ms) if step.ms else ""]))
        return join([task, action_summary(step), " ", only, markup.quiet(facts)])

    return side(first, "A"), side(second, "B")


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

    left, right = _marked(texts)
    return side(first, "A", left), side(second, "B", right)
