"""Slack, over Socket Mode. Bolt is not used, as it acknowledges an event before anything is saved."""

import html
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from http.client import HTTPException
from itertools import groupby
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from agent.desk import Card, CardLine, Courier, Desk, Timer, Undelivered
from agent.errors import PolicyDeskError
from agent.settings import Settings
from agent.store import ChatEvent
from rag.certificates import trusted_context

API_URL = WebClient.BASE_URL
TIMEOUT_SECONDS = 15
FROM_A_PERSON = (None, "file_share", "thread_broadcast")  # subtypes; the others are edits, joins and the like
NOT_STAFF = ("is_restricted", "is_ultra_restricted", "is_stranger", "is_bot", "deleted")
NO_SUCH_PERSON = ("user_not_found", "user_not_visible")
FOR_GOOD = (*NO_SUCH_PERSON, "user_disabled", "cannot_dm_bot", "channel_not_found", "is_archived")
NOT_EDITABLE = ("message_not_found", "cant_update_message", "edit_window_closed")
STYLES = {"bold": {"style": {"bold": True}}, "small": {"style": {"italic": True}}}


class Slack:
    name = "Slack"

    def __init__(self, desk: Desk, settings: Callable[[], Settings]) -> None:
        # The courier does the retrying, as only it knows what is safe to repeat.
        self._web = WebClient(settings().slack_bot_key, API_URL, TIMEOUT_SECONDS, trusted_context(), retry_handlers=[])
        self._courier = Courier(self, desk, settings)
        self._socket = SocketModeClient(settings().slack_app_key, web_client=self._web, concurrency=1)  # keeps order
        self._socket.socket_mode_request_listeners.append(self._receive)
        Timer("Connecting to Slack", self._connect, seconds=15, at_once=True, until_done=True)

    def identify(self, event: ChatEvent) -> Mapping[str, object] | None:
        if not (found := self._call("users.info", NO_SUCH_PERSON, params={"user": event.account})):
            return None
        user, own = found["user"], self._workspace
        organisation = user.get("enterprise_user", {}).get("enterprise_id")  # on Enterprise Grid
        is_ours = user.get("team_id") == own["team_id"] or (organisation and organisation == own.get("enterprise_id"))
        if not is_ours or any(map(user.get, NOT_STAFF)):
            return None
        return {"email": user["profile"].get("email"), "email_verified": user.get("is_email_confirmed")}

    def open_chat(self, event: ChatEvent) -> str:
        return self._call("conversations.open", json={"users": event.account})["channel"]["id"]

    def post(self, event: ChatEvent, card: Card, replacing: str = "") -> str:
        message = {"channel": event.chat, "text": card.title, "blocks": _blocks(card), "parse": "none"}
        if replacing and self._call("chat.update", NOT_EDITABLE, json=message | {"ts": replacing}):
            return replacing
        where = {"thread_ts": event.thread} if event.thread else {}
        no_previews = {"unfurl_links": False, "unfurl_media": False}
        return self._call("chat.postMessage", json=message | where | no_previews)["ts"]

    @cached_property
    def _workspace(self) -> Any:
        return self._call("auth.test")

    def _call(self, method: str, expected: tuple[str, ...] = (), **arguments: Any) -> Any:
        """Return Slack's reply, or None for one of the `expected` errors."""
        try:
            return self._web.api_call(method, **arguments).data
        except SlackApiError as error:
            if (cause := error.response.get("error")) in expected:
                return None
            headers = {name.lower(): value for name, value in error.response.headers.items()}
            raise Undelivered(f"{method}: {cause}", float(headers.get("retry-after", 0)), cause in FOR_GOOD) from None
        except (OSError, HTTPException, SlackClientError) as error:
            raise Undelivered(f"{method}: {error}") from None

    def _connect(self) -> None:
        """Once it has connected, the SDK reconnects by itself."""
        try:
            self._socket.connect()
        except (OSError, HTTPException, SlackClientError) as error:
            raise PolicyDeskError(f"{error}. Check POLICYDESK_SLACK_APP_TOKEN and the network.") from None

    def _receive(self, socket: BaseSocketModeClient, request: SocketModeRequest) -> None:
        if event := _press(request.payload) if request.type == "interactive" else _question(request.payload):
            self._courier.receive(event)
        socket.send_socket_mode_response({"envelope_id": request.envelope_id})


def _question(payload: dict[str, Any]) -> ChatEvent | None:
    said = payload.get("event", {})
    is_direct = said.get("type") == "message" and said.get("channel_type") == "im"
    if not (is_direct or said.get("type") == "app_mention"):
        return None
    if said.get("bot_id") or said.get("subtype") not in FROM_A_PERSON or not said.get("user"):
        return None
    text = _as_typed(said.get("text", ""), [each.get("user_id") for each in payload.get("authorizations", [])])
    where = {"chat": said["channel"], "thread": said.get("thread_ts", "")} if is_direct else {}
    message_id = f"{said['channel']}/{said['ts']}"
    return ChatEvent(Slack.name, said["user"], message_id, "ask" if is_direct else "mention", text, **where)


def _press(payload: dict[str, Any]) -> ChatEvent | None:
    if payload.get("type") != "block_actions" or (pressed := payload["actions"][0])["type"] != "button":
        return None
    note = payload.get("state", {}).get("values", {}).get("note", {}).get("note", {}).get("value") or ""
    event = ChatEvent(
        Slack.name, payload["user"]["id"], pressed["action_ts"], pressed["action_id"], note, pressed["value"]
    )
    if (chat := payload["channel"]["id"]).startswith("D"):
        event.chat, event.thread = chat, payload["message"].get("thread_ts", "")
    return event


def _as_typed(text: str, bots: list[str]) -> str:
    """Undo Slack's markup: <@U1> is a mention, and <address|label> a link or a channel."""

    def shown(markup: re.Match[str]) -> str:
        target, _, label = markup[1].partition("|")
        if target.startswith("@"):
            return "" if target[1:] in bots else f"@{label or 'someone'}"
        return label or target.replace("!", "@", target.startswith("!"))

    return html.unescape(re.sub(r"<([^<>]*)>", shown, text)).strip()


def _blocks(card: Card) -> list[dict[str, Any]]:
    """Rich text's own text elements are shown as they are, unlike mrkdwn."""
    elements = []
    for style, lines in groupby([CardLine(card.title, "bold"), *card.lines], lambda line: line.style):
        text = {"type": "text", "text": "\n".join(line.text for line in lines) or " ", **STYLES.get(style, {})}
        elements.append({"type": "rich_text_quote" if style == "quote" else "rich_text_section", "elements": [text]})
    blocks: list[dict[str, Any]] = [{"type": "rich_text", "elements": elements}]
    if card.note_label:
        box = {"type": "plain_text_input", "action_id": "note", "multiline": True}
        label = _label(card.note_label)
        blocks.append({"type": "input", "block_id": "note", "optional": True, "label": label, "element": box})
    buttons = [
        {"type": "button", "action_id": action, "value": card.run_id, "text": _label(words)}
        for action, words in card.buttons.items()
    ]
    return [*blocks, {"type": "actions", "elements": buttons}] if buttons else blocks


def _label(text: str) -> dict[str, str]:
    return {"type": "plain_text", "text": text}
