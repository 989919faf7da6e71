"""The tabs on what to change in the documents: Gaps, Stale answers and Conflicts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import streamlit as st

from agent.desk import Session
from agent.handbook import Disagreement, Shelf
from agent.insights.comparison import word_differences
from agent.insights.gaps import Gap
from agent.insights.stale import Change, Stale
from agent.records import Run
from agent.store import ApprovedAnswer, RunFilter
from ui.approved import open_editor
from ui.insights.parts import conflict_sides, question_of, result_of, runs_link, show_export, show_open_run, toolbar
from ui.run import markup
from ui.run.view import show_ask_again
from ui.text import Markup, choose_one, count, div, join, one_page, plain, quiet_button, shortened, show_html
from ui.words import dotted, moment, section_name

MOST_WORDINGS = 3000
MOST_TRIED = 100
WORDINGS_SHOWN = 20
LONGEST_QUESTION = 200
RUNS_READ = 20
RUNS_SHOWN = 5  # different questions
KINDS = {"changed": ("Changed", ""), "gone": ("Gone", "pd-contradicted"), "superseded": ("Superseded", "pd-label")}
SIDES = [f"{side} {part}" for side in ("first", "second") for part in ("file", "section", "effective", "wording")]


def show_gaps(session: Session, shelf: Shelf) -> None:
    none = "No gaps. A question that the documents do not cover will be listed here."
    if not (found := result_of(session.insights.find_gaps(MOST_WORDINGS), "Grouping the questions.", none)):
        return
    with st.container():
        result_of(session.insights.try_gaps(shelf, found[:MOST_TRIED]), "Trying the gaps on today's documents.")
    gaps = session.insights.open_first(shelf, found)
    closed = sum(bool(gap.closed_by) for gap in gaps)
    with toolbar():
        st.caption(f"{count(len(gaps) - closed, 'open gap')}, the most asked first, and {closed:,} closed.")
        header = ["topic", "count", "status", "closed by", "last asked", "questions", "applies to"]
        show_export("gaps", header, lambda: map(_gap_row, gaps))
    with one_page(len(gaps), size=15, key="gaps") as rows:
        for gap in gaps[rows]:
            with st.container(horizontal=True, vertical_alignment="center", key=f"gap-{gap.asked[0].runs.key}"):
                show_html(_gap_card(gap))
                key, run_id = f"approve-{gap.asked[0].runs.key}", gap.example.runs.example_id
                if gap.questions and not gap.closed_by and quiet_button("Approve an answer", "verified", key=key):
                    first = ApprovedAnswer(question=gap.topic, label=gap.example.label)
                    open_editor(f"gap-{run_id}", first, from_run=run_id)
    is_cut = sum(len(gap.asked) for gap in gaps) == MOST_WORDINGS
    grouped = f"The {MOST_WORDINGS:,} commonest wordings are grouped here. " if is_cut else ""
    tried = f"The first {MOST_TRIED} gaps are tried on today's documents. " if len(gaps) > MOST_TRIED else ""
    if grouped or tried:
        st.caption(f"{grouped}{tried}`policydesk runs gaps` does all of them.")


def _gap_row(gap: Gap) -> list[object]:
    questions = "\n".join(gap.questions)
    return [gap.topic, gap.count, _status(gap), gap.closed_by or "", moment(gap.last_at), questions, gap.label]


def _status(gap: Gap) -> str:
    return "Not tried yet" if gap.closed_by is None else "Closed" if gap.closed_by else "Open"


def _gap_card(gap: Gap) -> Markup:
    runs = RunFilter(gaps=tuple(each.runs.key for each in gap.asked))
    number = Markup("<b>{:,}</b><small>{}</small>").format(gap.count, "run" if gap.count == 1 else "runs")
    style = {"Closed": "pd-supported", "Open": ""}.get(_status(gap), "pd-unchecked")
    facts = dotted(
        gap.label and f"For {gap.label}",
        f"Last asked {moment(gap.last_at)}",
        gap.closed_by and f"Now answered by {section_name(gap.closed_by)}",
        "" if gap.questions else "What people wrote is not shown",
    )
    topic, status = shortened(gap.topic, LONGEST_QUESTION), markup.tag(_status(gap), style)
    title = Markup('<b dir="auto">{}</b> {}').format(topic, status)
    body = Markup("<div>{}{}{}</div>").format(title, markup.quiet(facts), _wordings(gap) if len(gap.asked) > 1 else "")
    return div("pd-gap", runs_link(runs, number, "pd-number"), body)


def _wordings(gap: Gap) -> Markup:
    items = Markup()
    for each in gap.asked[:WORDINGS_SHOWN]:
        link = runs_link(RunFilter(gaps=(each.runs.key,)), count(each.runs.count, "run"), "pd-quiet")
        items += Markup('<li dir="auto">{} {}</li>').format(shortened(each.in_full, LONGEST_QUESTION), link)
    more = markup.quiet("The export has the rest." if len(gap.asked) > WORDINGS_SHOWN else "")
    folded = Markup("<details><summary>Asked in {:,} ways</summary><ul>{}</ul>{}</details>")
    return folded.format(len(gap.asked), items, more)


def show_stale(session: Session, shelf: Shelf) -> None:
    doing = "Comparing past answers with today's documents."
    none = "No stale answers. If wording that an answer relied on changes, the answer will be listed here."
    if not (found := result_of(session.insights.find_stale(shelf), doing, none)):
        return
    runs = len({run_id for stale in found for run_id in stale.run_ids})
    with toolbar():
        st.caption(f"{count(runs, 'stale answer')}, from {count(len(found), 'change')} to the documents.")
        header = ["run", "asked", "question", "change", "file", "section", "old wording", "new wording", "new file"]
        show_export("stale", header, lambda: _stale_rows(session, found))
    # The changed sentences of one section share a card, if the same runs relied on them.
    cards = defaultdict(list)
    for stale in found:
        cards[tuple(stale.wordings)].append(stale)
    with one_page(len(cards), size=10, key="stale") as rows:
        for number, together in enumerate(list(cards.values())[rows], rows.start):
            with st.container(border=True, gap="xsmall"):
                show_html(_stale_card(together))
                _show_runs(session, together[0], number)


def _show_runs(session: Session, stale: Stale, number: int) -> None:
    latest: dict[str, Run] = {}
    for run in session.insights.whole_runs(stale.run_ids[:RUNS_READ]):
        latest.setdefault(run.question, run)
    for run in list(latest.values())[:RUNS_SHOWN]:
        with st.container(horizontal=True, vertical_alignment="center"):
            asked = f"{plain(question_of(run), 120)} &nbsp;:small[:gray[{plain(moment(run.started_at))}]]"
            st.markdown(asked, width="stretch")
            show_open_run(run, f"stale-{number}")
            show_ask_again(run.id, quiet=True, key=f"stale-again-{number}")


def _stale_card(together: Sequence[Stale]) -> Markup:
    first, total = together[0], len(together[0].run_ids)
    link = runs_link(RunFilter(wordings=tuple(first.wordings)), f"All {total:,} runs" if total > 1 else "1 run")
    tags = join(dict.fromkeys(markup.tag(*KINDS[stale.change.kind]) for stale in together), " ")
    title = Markup('<div><b dir="auto">{}</b> {}</div>').format(section_name(first.change.heading), tags)
    return div("pd-change", title, link) + join(_then_and_now(each.change) for each in together)


def _then_and_now(change: Change) -> Markup:
    old, new = word_differences(change.old, change.new.sentence if change.new else "")
    now = markup.quiet("Nothing in force today takes its place.")
    if change.new:
        passage = change.new.passage
        moved = f" · {section_name(passage.heading)}" if passage.heading != change.heading else ""
        now = markup.differences(new, "ins") + markup.quiet(passage.file + moved)
    then = markup.differences(old, "del") + markup.quiet(change.file)
    side = Markup("<div>{}{}</div>")
    return div("pd-pair pd-then-now", side.format(markup.kicker("Then"), then), side.format(markup.kicker("Now"), now))


def _stale_rows(session: Session, found: Sequence[Stale]) -> Iterator[list[str]]:
    for stale in found:
        for run in session.insights.whole_runs(stale.run_ids):
            yield [run.id, moment(run.started_at), question_of(run), *stale.change.to_json().values()]


def show_conflicts(session: Session, shelf: Shelf) -> None:
    none = f"No conflicts were found among the rules in force in {count(len(shelf.in_use), 'document')}."
    if (found := result_of(session.insights.find_conflicts(shelf), "Comparing the policies.", none)) is None:
        st.caption("The scan goes on if you leave this tab, and runs again whenever the documents change.")
    if not found:
        return
    keys = session.insights.dismissed()
    with toolbar():
        dismissed = choose_one("Show", ["Open", "Dismissed"]) == "Dismissed"
        listed = [each for each in found if (each.key in keys) == dismissed]
        put_aside = sum(each.key in keys for each in found)
        st.caption(f"{len(found) - put_aside:,} open and {put_aside:,} dismissed.")
        show_export("conflicts", ["note", *SIDES], lambda: map(_conflict_row, listed))
    if not listed:
        st.info("No conflict has been dismissed." if dismissed else "Every conflict has been dismissed.")
    label, icon = ("Restore", "undo") if dismissed else ("Dismiss", "visibility_off")
    with one_page(len(listed), size=10, key=("conflicts", dismissed)) as rows:
        for conflict in listed[rows]:
            with st.container(border=True, gap="xsmall"):
                show_html(conflict_sides(conflict))
                toggle = partial(session.insights.dismiss, conflict.key, not dismissed)
                quiet_button(label, icon, toggle, f"dismiss-{conflict.key}")


def _conflict_row(conflict: Disagreement) -> list[str]:
    sides = [(conflict.first, conflict.first_quote), (conflict.second, conflict.second_quote)]
    return [conflict.note, *(cell for p, quote in sides for cell in (p.file, p.heading, str(p.effective or ""), quote))]
