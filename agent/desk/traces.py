"""Send each finished run to a collector as a tree of spans, under the names of OpenInference and of gen_ai."""

import atexit
import hashlib
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import requests
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import StatusCode, set_span_in_context
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth

from agent.language.wording import storable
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
from agent.settings import Settings
from rag.certificates import trusted_context

PATH = "/v1/traces"
SECONDS_AT_EXIT = 1.5  # that a command waits for the collector, after it has printed its answer

Attributes = dict[str, str | int | float | bool]
SEARCHES = (SEARCH_HANDBOOK, SEARCH_OTHER_DATES, SEARCH_WEB, READ_SECTION, FIND_ROUTE, MATCH_APPROVED)
PROVIDERS = {"gemini": "gcp.gemini", "openai": "openai"}


@dataclass(frozen=True)
class TraceSpan:
    name: str
    kind: str
    start: datetime
    end: datetime
    facts: Attributes  # nothing that a person, a document or a model wrote
    text: Attributes
    failed: bool = False
    children: Sequence["TraceSpan"] = ()


class _SystemTrust(HTTPAdapter):
    """Trusts the system's certificates, which requests by itself does not."""

    def init_poolmanager(self, *sizes: Any, **options: Any) -> None:
        super().init_poolmanager(*sizes, **options, ssl_context=trusted_context())

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        context = self.poolmanager.connection_pool_kw["ssl_context"]
        return super().proxy_manager_for(proxy, **options, ssl_context=context)


class TraceSender:
    """The official SDK sends the spans, in batches on a thread of its own."""

    def __init__(self, settings: Settings) -> None:
        url, session = urlsplit(settings.traces_url), requests.Session()
        session.mount("https://", _SystemTrust())
        if url.username:
            session.auth = HTTPBasicAuth(unquote_to_bytes(url.username), unquote_to_bytes(url.password or ""))
        # Without this, spans show some minutes late in Langfuse.
        headers = {"x-langfuse-ingestion-version": "4"} if "/api/public/otel" in url.path else None
        endpoint = url._replace(netloc=url.netloc.rpartition("@")[2], path=url.path.removesuffix(PATH) + PATH).geturl()
        # Not the global provider, which belongs to whatever program uses Policy Desk.
        self._provider = TracerProvider(
            resource=Resource.create({"service.name": "policydesk", "openinference.project.name": "policydesk"}),
            span_limits=SpanLimits(max_span_attributes=512),
            shutdown_on_exit=False,
        )
        exporter = OTLPSpanExporter(endpoint, headers=headers, session=session)
        self._provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=1000))
        self._tracer = self._provider.get_tracer("policydesk")
        self._settings = settings
        self._ending = threading.Event()
        # Started now, as Python starts no thread once it is exiting.
        self._last_flush = threading.Thread(target=self._flush_at_the_end, name="traces", daemon=True)
        self._last_flush.start()
        atexit.register(self.close)

    def send(self, run: Run, is_saved: bool) -> None:
        """Returns at once."""
        with_text = self._settings.traces_text and is_saved and not (run.is_personal or run.reveals_record_office)
        # Hashed, as a program may have named the conversation. Langfuse wants it on every span.
        session = hashlib.sha256(run.conversation_id.encode()).hexdigest()[:32]
        self._send(_span_of(run.without_record_office()), Context(), session, with_text)

    def close(self) -> None:
        self._ending.set()
        self._last_flush.join(SECONDS_AT_EXIT)

    def _flush_at_the_end(self) -> None:
        self._ending.wait()
        self._provider.shutdown()

    def _send(self, span: TraceSpan, parent: Context, session: str, with_text: bool) -> None:
        text = {name: storable(self._settings.hide_keys(str(each))) for name, each in span.text.items() if with_text}
        attributes = {"openinference.span.kind": span.kind, "session.id": session, **span.facts, **text}
        sent = self._tracer.start_span(span.name, parent, attributes=attributes, start_time=_nanoseconds(span.start))
        sent.set_status(StatusCode.ERROR if span.failed else StatusCode.OK)
        for child in span.children:
            self._send(child, set_span_in_context(sent), session, with_text)
        sent.end(_nanoseconds(span.end))


def _nanoseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1e6) * 1000


def _span_of(run: Run) -> TraceSpan:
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
    end = max([_after(run.started_at, run.ms), *(child.end for child in children)])
    text: Attributes = {"input.value": run.question, "output.value": run.answer or run.error}
    return TraceSpan("Policy Desk", "AGENT", run.started_at, end, facts, text, run.outcome == "failed", children)


def _step(run: Run, step: Step, number: int) -> TraceSpan:
    """A model decides and then the tool acts, except in a check, whose calls are its own work."""
    action = "mistake" if step.status == "mistake" else step.action  # which a model may have made up
    calls = list(_calls(run, step.calls, step.started_at))
    facts: Attributes = {"policydesk.step.status": step.status, "policydesk.step.by": step.by}
    text: Attributes = {"input.value": step.input, "output.value": step.observation}
    name, end = f"{number}. {action}", _after(step.started_at, step.ms)
    failed = step.status in ("error", "mistake")
    if action == CHECK_CLAIMS:
        verdicts = Counter(claim.verdict for claim in step.claims)
        facts |= {f"policydesk.claims.{verdict}": count for verdict, count in verdicts.items()}
        return TraceSpan(name, "GUARDRAIL", step.started_at, end, facts, text, failed, calls)
    is_a_tool = step.kind != "plan" and action not in ("mistake", *ENDINGS)
    children = [*calls, _tool(run, step, calls[-1].end if calls else step.started_at)] if is_a_tool else calls
    text = {"input.value": step.thought, "output.value": step.observation or step.input}
    return TraceSpan(name, "CHAIN", step.started_at, end, facts, text, failed, children)


def _tool(run: Run, step: Step, start: datetime) -> TraceSpan:
    facts: Attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": step.action}
    facts["tool.name"] = step.action
    text: Attributes = {"input.value": step.sent or step.input, "output.value": step.observation}
    for place, match in enumerate(step.matches):
        document = f"retrieval.documents.{place}.document"
        facts |= {f"{document}.id": str(match.n), f"{document}.score": match.score}
        if source := run.source(match.n):
            text[f"{document}.content"] = f"{source.place} | {source.heading}\n{source.text}"
    end = max(start, _after(step.started_at, step.ms))
    kind = "RETRIEVER" if step.action in SEARCHES else "TOOL"
    return TraceSpan(step.action, kind, start, end, facts, text, step.status == "error")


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
        sent = [(each.role, each.content) for each in call.messages]
        for side, messages in (("input", sent), ("output", [("assistant", call.reply)])):
            for place, (role, content) in enumerate(messages):
                message = f"llm.{side}_messages.{place}.message"
                text |= {f"{message}.role": role, f"{message}.content": content}
        end = _after(start, call.ms)
        yield TraceSpan(f"chat {model}", "LLM", start, end, facts, text, failed)
        start = end


def _after(start: datetime, ms: float) -> datetime:
    return start + timedelta(milliseconds=ms)
