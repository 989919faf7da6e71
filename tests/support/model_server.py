"""A stand-in on loopback for both Gemini and an OpenAI-compatible server, for the real SDKs to talk to.

with ModelServer(decision("search_context", "leave"), decision("final_answer", "15 days [1].")) as server:
    settings = load_settings(server.environ("gemini"))
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripted import decision

KEY = "AQ.stand-in-key-0123456789"


@dataclass(frozen=True)
class Raw:
    """A reply sent just as it is: JSON, or text if the body is a string."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def provider(self):
        return "gemini" if ":generateContent" in self.path else "openai"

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


def search_then_answer(answer):
    """A reply function for any number of runs at once: search for the question, then give this answer."""

    def reply(request):
        last = request.messages[-1][1]
        return decision("final_answer", answer) if "<observation>" in last else decision("search_context", last)

    return reply


class ModelServer:
    """Each reply is a text, a Raw, or a function from the Request to either. The last one repeats.

    `requests` holds the chat requests. `delay` is seconds before each reply; leaving the block ends the wait.
    `pages` maps any other path to its JSON or Raw.
    """

    def __init__(self, *replies, delay=0.0, models=("stand-in",), pages=None):
        self.replies = list(replies)
        self.delay = delay
        self.pages = {"/v1/models": {"object": "list", "data": [{"id": name} for name in models]}, **(pages or {})}
        self.requests = []
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.stand_in = self
        self.gemini_url = f"http://127.0.0.1:{self._http.server_port}"
        self.openai_url = f"{self.gemini_url}/v1"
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

    def answer(self, request):
        if request.provider == "openai" and request.path != "/v1/chat/completions":
            page = self.pages.get(request.path, Raw(404, "404 page not found"))
            return page if isinstance(page, Raw) else Raw(200, page)
        with self._lock:
            self.requests.append(request)
            queue = self.replies or [error(500, "The stand-in was given no reply.")]
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
        self._closing.wait(self.delay)
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Raw) else Raw(200, _completion(request, reply))


def _completion(request, text):
    read, written = sum(len(content) for _, content in request.messages) // 4, len(text) // 4
    if request.provider == "gemini":
        return {
            "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": read, "candidatesTokenCount": written},
        }
    return {
        "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": read, "completion_tokens": written},
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # load tests connect all at once


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.stand_in.answer(Request(self.path.partition("?")[0], headers, json.loads(sent or "{}")))
        is_text = isinstance(reply.body, str)
        content = (reply.body if is_text else json.dumps(reply.body)).encode()
        with suppress(ConnectionError):  # the client may have stopped waiting
            self.send_response(reply.status)
            self.send_header("Content-Type", "text/html" if is_text else "application/json")
            for name, value in {"Content-Length": len(content), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass
