"""The official SDK sends the spans, in batches on a thread of its own."""

import atexit
import base64
import threading
from datetime import datetime
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import StatusCode, set_span_in_context
from requests.adapters import HTTPAdapter

from agent.desk.traces.spans import TraceSpan, session_id, span_of
from agent.language.wording import storable
from agent.records import Run
from agent.settings import Settings
from rag.certificates import trusted_context

PATH = "/v1/traces"
LANGFUSE = "/api/public/otel"
SECONDS_AT_EXIT = 1.5  # that a command waits for the collector, after it has printed its answer


class _SystemTrust(HTTPAdapter):
    """Trusts the system's certificates, which requests by itself does not."""

    def init_poolmanager(self, *sizes: Any, **options: Any) -> None:
        super().init_poolmanager(*sizes, **options, ssl_context=trusted_context())

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        return super().proxy_manager_for(
            proxy, **options, ssl_context=self.poolmanager.connection_pool_kw["ssl_context"]
        )


class TraceSender:
    def __init__(self, settings: Settings) -> None:
        url, headers = urlsplit(settings.traces_url), {}
        if url.username:
            pair = f"{unquote(url.username)}:{unquote(url.password or '')}"
            headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
        if LANGFUSE in url.path:
            headers["x-langfuse-ingestion-version"] = "4"  # without it, spans show some minutes late
        endpoint = url._replace(netloc=url.netloc.rpartition("@")[2], path=url.path.removesuffix(PATH) + PATH).geturl()
        # Not the global provider, which belongs to whatever program uses Policy Desk.
        self._provider = TracerProvider(
            resource=Resource.create({"service.name": "policydesk", "openinference.project.name": "policydesk"}),
            span_limits=SpanLimits(max_span_attributes=512),
            shutdown_on_exit=False,
        )
        session = requests.Session()
        session.mount("https://", _SystemTrust())
        exporter = OTLPSpanExporter(endpoint, headers=headers or None, session=session)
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
        with_text = self._settings.traces_text and is_saved and not run.is_personal
        self._send(span_of(run), Context(), session_id(run), with_text)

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
