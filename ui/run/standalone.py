"""A run as one HTML file for someone who has no access: no script, nothing fetched, no link into the app."""

from functools import partial
from itertools import groupby

from agent.desk import Session
from agent.records import Run
from ui import frame
from ui.downloads import show_file
from ui.replay import diagram, what_happened
from ui.run import markup
from ui.run.answer import answer_card, reply_cards
from ui.run.trace import Panel, step_panels
from ui.text import Markup, join
from ui.words import when_and_model


def unlinked(run: Run) -> Run:
    """Without its documents' ids, a run's sources have no link to the originals."""
    return run.model_copy(update={"sources": [s.model_copy(update={"document_id": ""}) for s in run.sources]})


def standalone_html(run: Run) -> Markup:
    run = unlinked(run)
    return frame.static("standalone.html").format(
        title=run.question[:80],
        style=frame.static("style.css") + frame.static("standalone.css"),
        question=run.question,
        facts=markup.quiet(when_and_model(run)),
        answer=answer_card(run) + reply_cards(run.replies),
        diagram=diagram(run),
        story=what_happened(run),
        trace=_trace(run),
    )


def show_download(session: Session, run: Run, label: str = "Download as a web page") -> None:
    if run.has_record:
        return
    runs = session.runs
    show_file(
        label,
        lambda: standalone_html(runs.for_export(run.id, to_pass_on=True)).encode("utf-8", "replace"),
        f"policy-desk-run-{run.id[:8]}.html",
        "text/html",
        check=partial(runs.require, run.id),
        type="tertiary",
        key=f"html-{label}-{run.id}",
    )


def _trace(run: Run) -> Markup:
    parts = []
    for index, steps in groupby(run.steps, lambda step: step.task):
        panels = join(_folded(panel) for step in steps for panel in step_panels(run, step))
        parts.append(panels if index is None or index >= len(run.plan) else _task(run, index, panels))
    begun = {step.task for step in run.steps}
    return join(parts + [_task(run, index) for index in range(len(run.plan)) if index not in begun])


def _task(run: Run, index: int, panels: str = "") -> Markup:
    task = run.plan[index]
    body = markup.quiet(task.note or ("" if panels else "It was not started.")) + panels
    return _folded(Panel(f"Task {index + 1}", f"{task.task} ({task.status.replace('_', ' ')})", "", body))


def _folded(panel: Panel) -> Markup:
    folded = Markup('<details class="pd-panel"><summary><b>{}</b> · {}</summary><div>{}</div></details>')
    return folded.format(panel.name, panel.summary[:300], panel.body)
