"""Technical details: scores, model calls, and where a run's time and tokens went."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st

from agent.insights.exports import action_name
from agent.records import ENDINGS, ModelCall, Run
from ui import tab
from ui.run import markup
from ui.text import Markup, count, div, plain, show_error, show_html, show_table
from ui.words import duration, model_name


@st.dialog("Technical details", width="medium")
def details_dialog(run: Run) -> None:
    tab.viewer().require_still_signed_in()
    facts = [
        model_name(run.model),
        count(run.model_calls, "model call"),
        count(tokens(run.calls), "token"),
        duration(run.ms),
    ]
    st.caption(plain(" · ".join(facts)))
    if run.error:
        show_error(run.error)
    show_html(spending_bars(run) or markup.quiet("No times or tokens were recorded for this run."))
    _show_steps(run)
    _show_scores(run)
    if run.calls and st.toggle("Show the exact messages sent to the model", key=f"messages-{run.id}"):
        _show_messages(run)


def _show_steps(run: Run) -> None:
    rows = [
        [
            f"{number}. {action_name(step.action)}",
            duration(step.ms),
            len(step.calls),
            f"{sum(call.input_tokens for call in step.calls):,}",
            f"{sum(call.output_tokens for call in step.calls):,}",
        ]
        for number, step in enumerate(run.steps, 1)
    ]
    show_table(["Step", "Time", "Model calls", "Tokens in", "Tokens out"], rows)


def _show_scores(run: Run) -> None:
    for number, step in enumerate(run.steps, 1):
        signals = list(dict.fromkeys(name for match in step.matches for name in match.signals))
        if not signals:
            continue
        rows = [
            [
                f"[{match.n}] {source.heading or source.place}",
                f"{match.score:.2f}",
                *(f"{match.signals[name]:.2f}" if name in match.signals else "" for name in signals),
            ]
            for match in step.matches
            if (source := run.source(match.n))
        ]
        show_table([f"Ranking in step {number}", "Score", *signals], rows)


def _show_messages(run: Run) -> None:
    for number, call in enumerate(run.calls, 1):
        with st.expander(f"Call {number}: {count(len(call.messages), 'message')}", expanded=number == 1):
            sent = [(message.role, message.content) for message in call.messages]
            for role, content in [*sent, ("reply", call.reply)]:
                st.caption(role)
                st.code(content, language=None, wrap_lines=True)


@dataclass
class Spent:
    ms: float = 0.0
    tokens: int = 0


def tokens(calls: Sequence[ModelCall]) -> int:
    return sum(call.input_tokens + call.output_tokens for call in calls)


def spending(run: Run) -> dict[str, Spent]:
    """Only the kinds of work that the run did. Rules choose a tool in the tool's own time."""
    spent = {name: Spent() for name in ("Planning", "Thinking", "Tools", "Checking", "Saving and other")}
    for step in run.steps:
        kind = {"plan": "Planning", "check": "Checking"}.get(step.kind, "Thinking")
        used_tool = kind == "Thinking" and step.action not in ENDINGS and step.status != "mistake"
        tool_ms = max(0.0, step.ms - sum(call.ms for call in step.calls)) if used_tool else 0.0
        spent["Tools"].ms += tool_ms
        spent[kind].ms += step.ms - tool_ms
        spent[kind].tokens += tokens(step.calls)
    spent["Thinking"].ms += sum(call.ms for call in run.broken_calls)
    spent["Thinking"].tokens += tokens(run.broken_calls)
    spent["Saving and other"].ms = max(0.0, run.ms - sum(part.ms for part in spent.values()))
    return {name: part for name, part in spent.items() if part.ms or part.tokens}


def spending_bars(run: Run) -> Markup:
    spent = spending(run)
    time = _bars("Time", {name: part.ms for name, part in spent.items()}, duration)
    return time + _bars("Tokens", {name: part.tokens for name, part in spent.items()}, "{:,}".format)


def _bars(title: str, amounts: dict[str, float], spell: Callable[[float], str]) -> Markup:
    total = sum(amounts.values())
    row = Markup('<span>{0}</span><div><i style="width:{1:.1%}"></i></div><span>{2}</span><span>{1:.0%}</span>')
    rows = [row.format(name, amount / total, spell(amount)) for name, amount in amounts.items() if amount]
    return div("pd-fact", title) + div("pd-bars", *rows) if rows else Markup()
