"""Stand-ins for Slack and Teams on loopback, which hold a bot to what the services' docs ask of it.

Run as a module, this is `streamlit` with both pointed at the stand-ins, and unable to look up any other host.
"""

import json
import os
import runpy
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl
from uuid import uuid4

import httpx2
import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from microsoft_teams.api import CloudEnvironment
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.browser import AppServer
from tests.support.certificates import self_signed
from tests.support.servers import ROOT
from tests.support.waiting import until

CLIENT, TENANT, OTHER_TENANT = (f"{n * 8}-{n * 4}-{n * 4}-{n * 4}-{n * 12}" for n in "abc")
PROXIES = [spelt for name in ("http_proxy", "https_proxy", "all_proxy") for spelt in (name, name.upper())]
LOST = "the call is carried out, and its reply is lost"


def on_loopback_only(look_up):
    def guarded(host, *rest, **options):
        assert host in ("127.0.0.1", b"127.0.0.1", "localhost", None), f"{host} is no stand-in"
        return look_up(host, *rest, **options)

    return guarded


@dataclass
class Posted:
    id: str
    chat: str
    thread: str
    versions: list = field(default_factory=list)  # the text, after each edit
    buttons: dict = field(default_factory=dict)
    payload: dict = field(default_factory=dict)

    @property
    def text(self):
        return self.versions[-1]


class StandIn:
    """A person is a name. `faults` maps "identify", "post" or "edit" to the statuses of its next calls, or LOST."""

    def __init__(self):
        self.messages, self.calls, self.faults, self.people, self.servers = [], [], {}, {}, []
        self.ids = count(1000)
        self.url = f"http://127.0.0.1:{self.listen(self.respond)}"

    def listen(self, respond, tls=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                body = json.loads(sent) if sent.startswith("{") else dict(parse_qsl(sent))
                token = self.headers.get("Authorization", "").removeprefix("Bearer ")
                status, reply = respond(self.command, self.path.partition("?")[0], token, body)
                if status != LOST:
                    self.send_response(status)
                    self.send_header("Content-Type", "application/json")
                    self.send_header("Content-Length", str(len(content := json.dumps(reply).encode())))
                    if status == 429:
                        self.send_header("Retry-After", "1")
                    self.end_headers()
                    self.wfile.write(content)

            do_POST = do_PUT = do_GET

            def log_message(self, *_):
                pass

        self.servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return server.server_port

    def close(self):
        for server in self.servers:
            server.shutdown()
            server.socket.close()

    def unless_faulty(self, kind, work):
        fault = self.faults[kind].pop(0) if self.faults.get(kind) else None
        self.calls.append((kind, fault, time.monotonic()))
        if fault and fault != LOST:
            return fault, {"ok": False, "error": "ratelimited" if fault == 429 else "fatal_error"}
        status, reply = work()
        return fault or status, reply

    def to(self, person):
        return [each for each in self.messages if each.chat == self.chat_with(person)]

    def shown(self, person, words, number=1):
        """Wait until that many of their messages have the words, and return the last of those."""
        return until(lambda: [each for each in self.to(person) if words in each.text][number - 1 :])[0]

    def keep(self, message, payload, text, buttons):
        message.payload, message.buttons = payload, buttons
        message.versions.append(text)
        if message not in self.messages:
            self.messages.append(message)

    def message(self, chat, id):
        return next((each for each in self.messages if (each.chat, each.id) == (chat, id)), None)

    def say(self, person, text, **where):
        self.send(event := self.saying(person, text, **where))
        return event

    def press(self, person, message, label, note=None):
        self.send(event := self.pressing(person, message, message.buttons[label], note))
        return event


class SlackService(StandIn):
    name = "slack"

    def __init__(self, folder):
        super().__init__()
        self.settings = {"POLICYDESK_SLACK_BOT_TOKEN": "xoxb-stand-in", "POLICYDESK_SLACK_APP_TOKEN": "xapp-stand-in"}
        self.environment = {"STAND_IN_SLACK": f"{self.url}/api/"}
        self.connections, self.acknowledged = [], set()
        self.servers.append(server := serve(self._connected, "127.0.0.1", 0))
        self._socket_url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/link?ticket=1"
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def _connected(self, connection):
        connection.send(json.dumps({"type": "hello"}))
        self.connections.append(connection)
        try:
            for reply in connection:
                self.acknowledged.add(json.loads(reply)["envelope_id"])
        except ConnectionClosed:
            pass
        self.connections.remove(connection)

    def chat_with(self, person):
        return f"D{person}"

    def send(self, event, waits=True):
        envelope = {"envelope_id": uuid4().hex, "type": "events_api" if "event" in event else "interactive"}
        until(lambda: self.connections[-1:])[0].send(json.dumps(envelope | {"payload": event}))
        if waits:
            until(lambda: envelope["envelope_id"] in self.acknowledged)
        return envelope["envelope_id"]

    def saying(self, person, text, in_channel=False, **more):
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        said = {"type": "message", "channel_type": "im", "channel": self.chat_with(person), "text": text}
        if in_channel:
            said = {"type": "app_mention", "channel": "Cgeneral", "text": f"<@Ubot> {text}"}
        said |= {"user": f"U{person}", "ts": f"{next(self.ids)}.0001", **more}
        return {"type": "event_callback", "team_id": "T1", "authorizations": [{"user_id": "Ubot"}], "event": said}

    def pressing(self, person, message, button, note):
        return {
            "type": "block_actions",
            "user": {"id": f"U{person}"},
            "channel": {"id": self.chat_with(person)},
            "message": {"ts": message.id} | ({"thread_ts": message.thread} if message.thread else {}),
            "state": {"values": {"note": {"note": {"type": "plain_text_input", "value": note}}} if note else {}},
            "actions": [button | {"action_ts": f"{next(self.ids)}.0001"}],
        }

    def respond(self, verb, path, token, body):
        method = path.removeprefix("/api/")
        if token != ("xapp-stand-in" if method == "apps.connections.open" else "xoxb-stand-in"):
            return 200, {"ok": False, "error": "invalid_auth"}
        kind = {"users.info": "identify", "chat.postMessage": "post", "chat.update": "edit"}.get(method, method)
        return self.unless_faulty(kind, lambda: (200, {"ok": "error" not in (reply := self._do(method, body))} | reply))

    def _do(self, method, body):
        if method == "apps.connections.open":
            return {"url": self._socket_url}
        if method == "auth.test":
            return {"team_id": "T1", "enterprise_id": "E1", "user_id": "Ubot"}
        if method == "users.info":
            person = body["user"][1:]
            usual = {"team_id": "T1", "is_email_confirmed": True, "profile": {"email": f"{person}@Example.com"}}
            return {"user": usual | self.people.get(person, {})}
        if method == "conversations.open":
            return {"channel": {"id": self.chat_with(body["users"][1:])}}
        blocks = {block["type"]: block.get("elements") for block in body["blocks"]}
        texts = [part["text"] for element in blocks["rich_text"] for part in element["elements"]]
        if not all(texts) or blocks.get("actions") == [] or len(body["blocks"]) > 50 or sum(map(len, texts)) > 12_000:
            return {"error": "invalid_blocks"}
        new = Posted(f"{next(self.ids)}.0002", body["channel"], body.get("thread_ts", ""))
        if not (message := self.message(body["channel"], body["ts"]) if method == "chat.update" else new):
            return {"error": "message_not_found"}
        buttons = {button["text"]["text"]: button for button in blocks.get("actions", [])}
        self.keep(message, message.payload | body, "\n".join(texts), buttons)
        return {"ts": message.id, "channel": message.chat}


def cloud_at(url, login):
    return CloudEnvironment(login, "none", f"{url}/.default", url, url, f"{url}/openidconfiguration", url, url)


class TeamsService(StandIn):
    """Bot Framework's keys and its connector, and Entra. `endpoint` is a client for the app."""

    name = "teams"

    def __init__(self, folder):
        super().__init__()
        self.key, self.endpoint = rsa.generate_private_key(65537, 2048), None
        tls, root = self_signed(folder)
        self.login = f"https://127.0.0.1:{self.listen(self._entra, tls)}"
        self.settings = {"POLICYDESK_TEAMS_CLIENT_ID": CLIENT, "POLICYDESK_TEAMS_TENANT_ID": TENANT}
        self.settings["POLICYDESK_TEAMS_SECRET"] = self.secret = "stand-in~secret"
        self.environment = {"STAND_IN_TEAMS": f"{self.url} {self.login}", "REQUESTS_CA_BUNDLE": root}

    def chat_with(self, person):
        return f"a:{person}"

    def token(self, key=None, **changes):
        claims = {"iss": self.url, "aud": CLIENT, "serviceurl": f"{self.url}/", "exp": time.time() + 3600} | changes
        return jwt.encode(claims, key or self.key, "RS256", {"kid": "one"})

    def post(self, activity, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.endpoint.post("/api/messages", json=activity, headers=headers).status_code

    def send(self, activity):
        assert self.post(activity, self.token()) == 200

    def saying(self, person, text, in_channel=False):
        conversation = {"id": self.chat_with(person), "conversationType": "personal", "tenantId": TENANT}
        activity = {"type": "message", "id": str(next(self.ids)), "channelId": "msteams", "serviceUrl": f"{self.url}/"}
        activity |= {"from": {"id": f"29:{person}"}, "recipient": {"id": "28:bot"}, "text": text}
        if in_channel:
            conversation |= {"id": "19:general@thread.tacv2;messageid=1", "conversationType": "channel"}
            mention = {"type": "mention", "mentioned": {"id": "28:bot"}, "text": "<at>Policy Desk</at>"}
            activity |= {"text": f"<at>Policy Desk</at>&nbsp;{text}", "entities": [mention]}
        return activity | {"conversation": conversation}

    def pressing(self, person, message, button, note):
        return self.saying(person, None) | {"value": button["data"] | ({"note": note} if note else {})}

    def _entra(self, verb, path, token, body):
        base = f"{self.login}/{TENANT}"
        if path == f"/{TENANT}/v2.0/.well-known/openid-configuration":
            return 200, {"issuer": f"{base}/v2.0", "authorization_endpoint": base, "token_endpoint": f"{base}/token"}
        wanted = {"grant_type": "client_credentials", "client_id": CLIENT, "scope": f"{self.url}/.default"}
        if (wanted | {"client_secret": self.secret}).items() <= body.items():
            return 200, {"token_type": "Bearer", "expires_in": 3600, "access_token": "for-the-connector"}
        return 401, {"error": "invalid_client"}

    def respond(self, verb, path, token, body):
        if path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
            return 200, {"keys": [key | {"kid": "one", "use": "sig"}]}
        if token != "for-the-connector":
            return 401, {}
        match verb, path.split("/")[3:]:
            case "POST", []:
                return 201, {"id": self.chat_with(body["members"][0]["id"][3:])}
            case "GET", [_, "members", member]:
                address = f"{member[3:]}@Example.com"
                usual = {"id": member, "email": address, "userPrincipalName": address, "userRole": "user"}
                found = usual | {"tenantId": TENANT} | self.people.get(member[3:], {})
                return self.unless_faulty("identify", lambda: (200, found))
            case "POST", [chat, "activities"]:
                return self.unless_faulty("post", lambda: self._show(Posted(str(next(self.ids)), chat, ""), body))
            case "PUT", [chat, "activities", id]:
                return self.unless_faulty("edit", lambda: self._show(self.message(chat, id), body))
        return 404, {}

    def _show(self, message, activity):
        if not message:
            return 404, {"error": {"code": "ActivityNotFoundInConversation"}}
        if len(json.dumps(activity, ensure_ascii=False).encode("utf-16")) > 80_000:
            return 413, {"error": {"code": "MessageSizeTooBig"}}
        card = activity["attachments"][0]["content"]
        text = "\n".join("".join(run["text"] for run in block.get("inlines", [])) for block in card["body"])
        self.keep(message, activity, text, {action["title"]: action for action in card["actions"]})
        return 200, {"id": message.id}


def point_at(environment, set=setattr):
    if url := environment.get("STAND_IN_SLACK"):
        from api import slack

        set(slack, "API_URL", url)
    if urls := environment.get("STAND_IN_TEAMS"):
        from api import teams

        set(teams, "CLOUD", cloud_at(*urls.split()))


def app_with(*services, **settings):
    """The real app, not yet started, with these as its chat apps."""
    for service in services:
        settings |= service.settings | service.environment
    server = AppServer(**settings, PYTHONPATH=ROOT)
    server.command[2] = "tests.support.chat_services"
    server.environment = {name: value for name, value in server.environment.items() if name not in PROXIES}
    for service in services:
        service.endpoint = httpx2.Client(base_url=server.url, timeout=60, trust_env=False)
    return server


if __name__ == "__main__":
    socket.getaddrinfo = on_loopback_only(socket.getaddrinfo)
    point_at(os.environ)
    runpy.run_module("streamlit", run_name="__main__")
