"""An OTLP receiver on loopback, for the official SDK to send to."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class Collector:
    """`received` holds each request's path, headers and body. While `answering` is not set, it keeps them waiting."""

    def __init__(self, tls=None):
        self._tls = tls

    def __enter__(self):
        self.received, self.answering = [], threading.Event()
        self.answering.set()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.collector = self
        if self._tls:
            self._http.socket = self._tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def bytes(self):
        return b"".join(body for _, _, body in self.received)

    @property
    def spans(self):
        resources = ExportTraceServiceRequest.FromString(self.bytes).resource_spans
        return [span for resource in resources for scope in resource.scope_spans for span in scope.spans]


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        collector = self.server.collector
        collector.received.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        collector.answering.wait()
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass
