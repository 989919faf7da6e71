"""A stand-in on loopback for both Gemini and an OpenAI-compatible server, for the real SDKs to talk to.

with ModelServer(decision("search_context", "leave"), decision("final_answer", "15 days [1].")) as server:
    settings = load_settings(server.environ("gemini"))
"""

import json
import select
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agent.llm.base import forget
from agent.prompts.step import SEARCHED_FOR_YOU
from tests.support.scripted import decision, is_for_the_judge, supporting

KEY = "AQ.stand-in-key-0123456789"


@dataclass(frozen=True)
class Raw:
    """A reply sent just as it is: JSON, or text if the body is a string."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Streamed:
    """A reply in pieces: a text, a Thinking, an event just as it is (a dict), or a threading.Event to wait for.

    `ends` is "stop", "length", "closed" (the stream ends early) or "cut" (the connection drops).
    """

    pieces: object  # any iterable, which may be endless
    ends: str = "stop"


class Thinking(str):
    """Sent apart from the reply, as Ollama does."""


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict  # names in lower case
    body: dict
    query: str = ""

    @property
    def provider(self):
        return "gemini" if self.path.endswith((":generateContent", ":streamGenerateContent")) else "openai"

    @property
    def streams(self):
        return self.path.endswith(":streamGenerateContent") or bool(self.body.get("stream"))

    @property
    def messages(self):
        """(role, text) pairs, the same for either provider."""
        if self.provider == "openai":
            return [(message["role"], message["content"]) for message in self.body["messages"]]
        rules = [("system", part["text"]) for part in self.body.get("systemInstruction", {}).get("parts", [])]
        roles = {"user": "user", "model": "assistant"}
        return rules + [(roles[turn["role"]], turn["parts"][0]["text"]) for turn in self.body["contents"]]


def error(status, message, details=(), headers=None):
    """An error in the shape that both providers use."""
    return Raw(status, {"error": {"code": status, "message": message, "details": list(details)}}, headers or {})


def ollama_pages(models, says_so_in="/api/show"):
    """`models` maps each name, newest first, to the address that it is forwarded to, or to nothing."""

    def remote(name, path):
        return {"remote_host": models[name]} if models.get(name) and path == says_so_in else {}

    def show(request):
        return {"model_info": {"llama.context_length": 131072}, **remote(request.body["model"], "/api/show")}

    return {
        "/v1/models": {"data": [{"id": name, "owned_by": "library"} for name in models]},
        "/api/tags": {"models": [{"name": name, **remote(name, "/api/tags")} for name in models]},
        "/api/ps": {"models": []},
        "/api/show": show,
    }


def search_then_answer(answer):
    """A reply function for any number of runs at once: search for the question, give this answer, support it."""

    def reply(request):
        if is_for_the_judge(request):
            return supporting(request)
        last = request.messages[-1][1]
        has_searched = last.startswith("<observation>")  # sources from earlier turns stand below the question
        return decision("final_answer", answer) if has_searched or SEARCHED_FOR_YOU in last else _search_for(last)

    return reply


def _search_for(message):
    return decision("search_context", message.partition("\n\n")[0])


class ModelServer:
    """Each reply is a text, a Streamed, a Raw, or a function from the Request to one of them. The last one repeats.

    `requests` holds the chat requests. `delay` is seconds before each reply; leaving the block ends the wait.
    `pages` maps any other path to its JSON or Raw, or to a function from the Request to either.
    `hung_up` is set when a client leaves before its reply is complete. `tls` is an SSLContext to serve with.
    """

    def __init__(self, *replies, delay=0.0, models=("stand-in",), pages=None, tls=None):
        self.replies = list(replies)
        self.delay = delay
        self.pages = {"/v1/models": {"object": "list", "data": [{"id": name} for name in models]}, **(pages or {})}
        self.requests = []
        self.hung_up = threading.Event()
        self._tls = tls
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.stand_in = self
        if self._tls:
            self._http.socket = self._tls.wrap_socket(self._http.socket, server_side=True)
        self.gemini_url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._http.server_port}"
        self.openai_url = f"{self.gemini_url}/v1"
        for url in (self.gemini_url, self.openai_url):  # an earlier stand-in may have had this port
            forget(url)
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def environ(self, provider="openai"):
        """The settings that point Policy Desk here."""
        if provider == "gemini":
            return {"POLICYDESK_MODEL": "gemini", "POLICYDESK_BASE_URL": self.gemini_url, "GEMINI_API_KEY": KEY}
        return {"POLICYDESK_MODEL": "openai:stand-in", "POLICYDESK_BASE_URL": self.openai_url}

    def answer(self, request, connection):
        if request.provider == "openai" and request.path != "/v1/chat/completions":
            page = self.pages.get(request.path, Raw(404, "404 page not found"))
            page = page(request) if callable(page) else page
            return page if isinstance(page, Raw) else Raw(200, page)
        with self._lock:
            self.requests.append(request)
            queue = self.replies or [error(500, "The stand-in was given no reply.")]
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
        self.wait(connection, threading.Event(), self.delay)
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, str) and request.streams:
            return Streamed([reply[: len(reply) // 2], reply[len(reply) // 2 :]])
        return whole(request, reply) if isinstance(reply, str) else reply

    def wait(self, connection, event, seconds=60):
        """Raises ConnectionError if the client leaves meanwhile."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0 and not (self._closing.is_set() or event.wait(min(left, 0.02))):
            if select.select([connection], [], [], 0)[0]:
                raise ConnectionResetError


def whole(request, text):
    """The reply in one body, as from a server that does not stream."""
    if request.provider == "gemini":
        return Raw(200, _ending(request, text, "stop", len(text))[0])
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return Raw(200, {"choices": [choice], "usage": _usage(request, len(text))})


def _usage(request, chars):
    read = sum(len(content) for _, content in request.messages) // 4
    if request.provider == "gemini":
        return {"promptTokenCount": read, "candidatesTokenCount": chars // 4}
    return {"prompt_tokens": read, "completion_tokens": chars // 4}


def _piece(request, text):
    if request.provider == "gemini":
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]}
    return {"choices": [{"index": 0, "delta": {"reasoning" if isinstance(text, Thinking) else "content": text}}]}


def _ending(request, text, why, chars):
    last = _piece(request, text)
    if request.provider == "gemini":
        last["candidates"][0]["finishReason"] = {"stop": "STOP", "length": "MAX_TOKENS"}[why]
        return [{**last, "usageMetadata": _usage(request, chars)}]
    last["choices"][0]["finish_reason"] = why
    counted = request.body.get("stream_options", {}).get("include_usage")
    return [last, {"choices": [], "usage": _usage(request, chars)}] if counted else [last]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # load tests connect all at once


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        path, _, query = self.path.partition("?")
        request = Request(path, headers, json.loads(sent or "{}"), query)
        self.close_connection = True
        try:
            reply = self.server.stand_in.answer(request, self.connection)
            if isinstance(reply, Raw):
                self._send_raw(reply)
            else:
                self._stream(request, reply)
        except OSError:
            self.server.stand_in.hung_up.set()

    do_GET = do_POST

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in {"Connection": "close", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send_raw(self, reply):
        is_text = isinstance(reply.body, str)
        content = (reply.body if is_text else json.dumps(reply.body)).encode()
        kind = "text/html" if is_text else "application/json"
        self._begin(reply.status, {"Content-Type": kind, "Content-Length": len(content), **reply.headers})
        self.wfile.write(content)

    def _stream(self, request, reply):
        """Gemini streams one JSON list, and the others server-sent events."""
        gemini = request.provider == "gemini"
        kind = "application/json" if gemini else "text/event-stream"
        self._begin(200, {"Content-Type": kind, "Transfer-Encoding": "chunked"})
        for number, event in enumerate(self._events(request, reply)):
            text = json.dumps(event, ensure_ascii=False)
            self._chunk(f"{',' if number else '['}{text}\r\n" if gemini else f"data: {text}\n\n")
        if reply.ends in ("stop", "length"):
            self._chunk("]" if gemini else "data: [DONE]\n\n")
        if reply.ends != "cut":
            self._chunk("")

    def _events(self, request, reply):
        chars = 0
        for piece in reply.pieces:
            if isinstance(piece, threading.Event):
                self.server.stand_in.wait(self.connection, piece)
            else:
                chars += len(piece)
                yield piece if isinstance(piece, dict) else _piece(request, piece)
        if reply.ends in ("stop", "length"):
            yield from _ending(request, "", reply.ends, chars)

    def _chunk(self, text):
        content = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(content), content))

    def log_message(self, *_):
        pass
