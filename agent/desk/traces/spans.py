"""A run as a tree of spans, under the names of OpenInference and of OpenTelemetry's gen_ai."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from agent.records import (
    CHECK_CLAIMS,
    ENDINGS,
    FIND_ROUTE,
    MATCH_APPROVED,
    READ_SECTION,
    SEARCH_HANDBOOK,
    SEARCH_OTHER_DATES,
    SEARCH_WEB,
    ModelCall,
    Run,
    Step,
)

Attributes = dict[str, str | int | float | bool]
SEARCHES = (SEARCH_HANDBOOK, SEARCH_OTHER_DATES, SEARCH_WEB, READ_SECTION, FIND_ROUTE, MATCH_APPROVED)
PROVIDERS = {"gemini": "gcp.gemini", "openai": "openai"}


@dataclass(frozen=True)
class TraceSpan:
    name: str
    kind: str
    start: datetime
    ms: float
    facts: Attributes  # nothing that a person, a document or a model wrote
    text: Attributes
    failed: bool = False
    children: Sequence["TraceSpan"] = field(default_factory=list)

    @property
    def end(self) -> datetime:
        return self.start + timedelta(milliseconds=self.ms)


def session_id(run: Run) -> str:
    """Return a hash of the conversation's id, which a program may have named. Langfuse wants it on every span."""
    return hashlib.sha256(run.conversation_id.encode()).hexdigest()[:32]


def span_of(run: Run) -> TraceSpan:
    facts: Attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": "Policy Desk",
        "policydesk.run_id": run.id,
        "policydesk.outcome": run.outcome,
        "policydesk.mode": run.mode,
        "policydesk.model": run.model,
    }
    steps = [_step(run, step, number) for number, step in enumerate(run.steps, 1)]
    broken = _calls(run, run.broken_calls, steps[-1].end if steps else run.started_at, failed=True)
    children = [*steps, *broken]
    ms = max([run.ms, *(_ms_between(run.started_at, child.end) for child in children)])
    text: Attributes = {"input.value": run.question, "output.value": run.answer or run.error}
    return TraceSpan("Policy Desk", "AGENT", run.started_at, ms, facts, text, run.outcome == "failed", children)


def _step(run: Run, step: Step, number: int) -> TraceSpan:
    """A model decides and then the tool acts, except in a check, whose calls are its own work."""
    action = "mistake" if step.status == "mistake" else step.action  # which a model may have made up
    calls = list(_calls(run, step.calls, step.started_at))
    facts: Attributes = {"policydesk.step.status": step.status, "policydesk.step.by": step.by}
    text: Attributes = {"input.value": step.input, "output.value": step.observation}
    failed = step.status in ("error", "mistake")
    if action == CHECK_CLAIMS:
        verdicts = Counter(claim.verdict for claim in step.claims)
        facts |= {f"policydesk.claims.{verdict}": count for verdict, count in verdicts.items()}
        return TraceSpan(f"{number}. {action}", "GUARDRAIL", step.started_at, step.ms, facts, text, failed, calls)
    is_a_tool = step.kind != "plan" and action not in ("mistake", *ENDINGS)
    children = [*calls, _tool(run, step, calls[-1].end if calls else step.started_at)] if is_a_tool else calls
    text = {"input.value": step.thought, "output.value": step.observation or step.input}
    return TraceSpan(f"{number}. {action}", "CHAIN", step.started_at, step.ms, facts, text, failed, children)


def _tool(run: Run, step: Step, start: datetime) -> TraceSpan:
    facts: Attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": step.action}
    facts["tool.name"] = step.action
    text: Attributes = {"input.value": step.sent or step.input, "output.value": step.observation}
    for place, match in enumerate(step.matches):
        document = f"retrieval.documents.{place}.document"
        facts |= {f"{document}.id": str(match.n), f"{document}.score": match.score}
        if source := run.source(match.n):
            text[f"{document}.content"] = f"{source.place} | {source.heading}\n{source.text}"
    ms = max(0.0, step.ms - _ms_between(step.started_at, start))
    return TraceSpan(
        step.action, "RETRIEVER" if step.action in SEARCHES else "TOOL", start, ms, facts, text, step.status == "error"
    )


def _calls(run: Run, calls: Sequence[ModelCall], start: datetime, failed: bool = False) -> Iterator[TraceSpan]:
    """A call keeps its length and not its start, so they are laid end to end."""
    provider, _, model = run.model.partition(":")
    for call in calls:
        facts: Attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": PROVIDERS.get(provider, provider),
            "gen_ai.request.model": model,
            "gen_ai.usage.input_tokens": call.input_tokens,
            "gen_ai.usage.output_tokens": call.output_tokens,
            "llm.model_name": model,
            "llm.token_count.prompt": call.input_tokens,
            "llm.token_count.completion": call.output_tokens,
            "llm.token_count.total": call.input_tokens + call.output_tokens,
        }
        text: Attributes = {"output.value": call.reply}
        for side, messages in (
            ("input", [(each.role, each.content) for each in call.messages]),
            ("output", [("assistant", call.reply)]),
        ):
            for place, (role, content) in enumerate(messages):
                message = f"llm.{side}_messages.{place}.message"
                text |= {f"{message}.role": role, f"{message}.content": content}
        span = TraceSpan(f"chat {model}", "LLM", start, call.ms, facts, text, failed)
        yield span
        start = span.end


def _ms_between(start: datetime, end: datetime) -> float:
    return (end - start) / timedelta(milliseconds=1)
