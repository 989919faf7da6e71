"""Microsoft Teams, which posts each activity to /api/messages with a token of its own."""

import asyncio
import html
import re
import threading
from collections.abc import Callable, Coroutine, Mapping
from functools import cached_property
from typing import Any

import httpx
import jwt
from microsoft_teams.api import Account, ApiClient
from microsoft_teams.api.activities.message.message import MessageActivityInput
from microsoft_teams.api.auth.cloud_environment import PUBLIC
from microsoft_teams.api.clients.conversation.params import CreateConversationParams
from microsoft_teams.api.models.attachment.attachment import Attachment
from microsoft_teams.apps.auth import TokenValidator
from microsoft_teams.common import ClientOptions
from msal import ConfidentialClientApplication

from agent.desk import Card, CardLine, Courier, Desk, Undelivered
from agent.errors import InputError, PolicyDeskError, SignInEnded
from agent.settings import Settings
from agent.store import ChatEvent

CLOUD = PUBLIC
TIMEOUT_SECONDS = 15
NOT_FROM_TEAMS = "This address takes only what Microsoft Teams has signed for this app."
FOR_GOOD = (403, 404)  # the app is blocked or not installed, or the chat is gone
STYLES: dict[str, dict[str, object]] = {
    "bold": {"weight": "Bolder"},
    "quote": {"italic": True},
    "small": {"size": "Small", "isSubtle": True},
}


class Teams:
    """The SDK's App is not used, as it also takes tokens that name no address for the reply."""

    name = "Teams"

    def __init__(self, desk: Desk, settings: Callable[[], Settings]) -> None:
        self._settings, self._cloud = settings(), CLOUD
        self._tenant = self._settings.teams_tenant_id.lower()
        self._validator = TokenValidator.for_service(self._settings.teams_client_id.lower(), cloud=CLOUD)
        options = ClientOptions(timeout=TIMEOUT_SECONDS, token=lambda: asyncio.to_thread(self._token))
        self._api = ApiClient("", options, cloud=CLOUD)
        self._loop = asyncio.new_event_loop()  # the SDK's connections belong to one
        threading.Thread(target=self._loop.run_forever, name="teams", daemon=True).start()
        self._courier = Courier(self, desk, settings)

    def receive(self, token: str, activity: dict[str, Any]) -> None:
        """Save an activity whose token holds. That token must name the address that replies go to."""
        if not (isinstance(url := activity.get("serviceUrl"), str) and url):
            raise SignInEnded(NOT_FROM_TEAMS)
        try:
            asyncio.run(self._validator.validate_token(token, url))  # not on the shared loop, as it blocks to get keys
        except jwt.PyJWKClientConnectionError:
            raise PolicyDeskError("Microsoft's signing keys could not be fetched. Send it again.") from None
        except jwt.PyJWTError:
            raise SignInEnded(NOT_FROM_TEAMS) from None
        # In the bot's other channels, such as Web Chat, the sender says who they are.
        if activity.get("type") == "message" and activity.get("channelId") == "msteams":
            try:
                event = _event(activity)
            except (KeyError, TypeError, AttributeError):
                raise InputError("The activity lacks its id, its sender or its conversation.") from None
            self._courier.receive(event)

    def identify(self, event: ChatEvent) -> Mapping[str, object] | None:
        if event.origin["tenant"].lower() != self._tenant:
            return None
        member = self._call(self._conversations(event).get_member_by_id(event.chat, event.account))
        # Teams may give a guest the role "user", and the host's tenant. Entra marks their principal name.
        is_guest = member.user_role in ("guest", "anonymous") or "#ext#" in (member.user_principal_name or "").lower()
        return None if is_guest or (member.tenant_id or "").lower() != self._tenant else {"email": member.email}

    def open_chat(self, event: ChatEvent) -> str:
        tenant = event.origin["tenant"]
        wanted = CreateConversationParams(
            members=[Account(id=event.account)], tenant_id=tenant, channel_data={"tenant": {"id": tenant}}
        )
        return self._call(self._conversations(event).create(wanted)).id

    def post(self, event: ChatEvent, card: Card, replacing: str = "") -> str:
        attachment = Attachment(content_type="application/vnd.microsoft.card.adaptive", content=_adaptive(card))
        message = MessageActivityInput.model_validate({"attachments": [attachment], "summary": card.title})
        conversations = self._conversations(event)
        try:
            if replacing:
                return self._call(conversations.update_activity(event.chat, replacing, message)).id
        except Undelivered as error:
            if not error.for_good:
                raise
        return self._call(conversations.create_activity(event.chat, message)).id

    def _conversations(self, event: ChatEvent) -> Any:
        return self._api.from_service_url(event.origin["url"]).conversations

    def _call(self, call: Coroutine[Any, Any, Any]) -> Any:
        try:
            return asyncio.run_coroutine_threadsafe(call, self._loop).result()
        except httpx.HTTPStatusError as error:
            status, seconds = error.response.status_code, error.response.headers.get("retry-after", "")
            pause = int(seconds) if seconds.isdigit() else 0
            raise Undelivered(f"status {status}", pause, status in FOR_GOOD) from None
        except (httpx.HTTPError, OSError) as error:
            raise Undelivered(repr(error)) from None

    @cached_property
    def _entra(self) -> ConfidentialClientApplication:
        """Making one asks Entra, so it waits for the first reply."""
        return ConfidentialClientApplication(
            self._settings.teams_client_id,
            self._settings.teams_key,
            f"{self._cloud.login_endpoint}/{self._tenant}",
            timeout=TIMEOUT_SECONDS,
            instance_discovery=False,
            azure_region=False,
        )

    def _token(self) -> str:
        reply = self._entra.acquire_token_for_client([self._cloud.bot_scope])  # which keeps it until it expires
        if "access_token" not in reply:
            raise Undelivered(f"Entra gave no token ({reply.get('error')}). Check POLICYDESK_TEAMS_SECRET and the ids.")
        return reply["access_token"]


def _event(activity: dict[str, Any]) -> ChatEvent:
    conversation, pressed = activity["conversation"], activity.get("value") or {}
    is_private = conversation.get("conversationType") == "personal"
    text = activity.get("text") or ""
    for mention in (each for each in activity.get("entities") or () if each.get("type") == "mention"):
        if mention["mentioned"]["id"] == activity["recipient"]["id"]:
            text = text.replace(mention.get("text") or "", "")
    return ChatEvent(
        Teams.name,
        activity["from"]["id"],
        f"{conversation['id']}/{activity['id']}",
        str(pressed.get("action") or ("ask" if is_private else "mention")),
        str(pressed.get("note") or "") if pressed else html.unescape(re.sub("</?at>", "", text)).strip(),
        str(pressed.get("run") or ""),
        conversation["id"] if is_private else "",
        origin={"url": activity["serviceUrl"], "tenant": conversation.get("tenantId") or ""},
    )


def _adaptive(card: Card) -> dict[str, Any]:
    """A TextRun is shown as it is, unlike a TextBlock, which is Markdown."""
    body: list[dict[str, Any]] = [
        {"type": "RichTextBlock", "spacing": "None", "inlines": _runs(line)}
        for line in [CardLine(card.title, "bold"), *card.lines]
    ]
    if card.note_label:
        body.append({"type": "Input.Text", "id": "note", "label": card.note_label, "isMultiline": True})
    actions = [
        {"type": "Action.Submit", "title": label, "data": {"action": action, "run": card.run_id}}
        for action, label in card.buttons.items()
    ]
    return {"type": "AdaptiveCard", "version": "1.4", "body": body, "actions": actions, "msteams": {"width": "Full"}}


def _runs(line: CardLine) -> list[dict[str, Any]]:
    """Teams would work out {{DATE(…)}} and {{TIME(…)}} within one run."""
    parts = re.split(r"(?<=\{)(?=\{(?:DATE|TIME))", line.text or "\u00a0")
    return [{"type": "TextRun", "text": part, **STYLES.get(line.style, {})} for part in parts]
