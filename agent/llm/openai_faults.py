"""What an OpenAI-compatible server's refusals mean. Each server words them in its own way."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from agent.llm.faults import MINUTE_WAIT_S, Fault, is_web_page, passing, quoted

_TOO_LONG = re.compile(
    r"exceed_context_size|context[ _](?:length|size|window)|maximum model length|prompt is too long", re.I
)
_WINDOW = re.compile(
    r'(?:"n_ctx":|context (?:length|size|window)|model length|\(TPM\): Limit|tokens >)[ a-z(]{0,12}(\d{3,8})', re.I
)
_DAY_SPENT = re.compile(r"per[ _-]?day|daily", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|insufficient (?:credit|balance)|credit balance is too low", re.I)
_FILTERED = re.compile(r"content_filter|content_policy|flagged_input|requires moderation", re.I)

_ENTER_KEY = "Enter its key in the app or POLICYDESK_API_KEY."

BLOCKED = Fault(
    "The model's provider blocked this with its safety filter. Reword the question, or ask it in quote mode.",
    blocked=True,
)


@dataclass(frozen=True)
class Refusal:
    status: int
    body: str
    retry_after: str = ""

    @property
    def window(self) -> int | None:
        """Named when a prompt overflows it. Groq's limit of tokens a minute also caps each request."""
        found = _WINDOW.search(self.body)
        return int(found[1]) if found else None

    @property
    def missed_the_schema(self) -> bool:
        """Groq holds the reply to the schema afterwards, and calls a miss a bad request."""
        return "json_validate_failed" in self.body

    @property
    def called_a_tool(self) -> bool:
        """Groq calls it a bad request when the model writes a native tool call, though none was offered."""
        return "tool_use_failed" in self.body

    def explained(self, server: str, model: str, hide_keys: Callable[[str], str], is_nearby: bool) -> Fault | None:
        """`model` is empty when the models were being listed."""
        status, body = self.status, "" if is_web_page(self.body) else self.body
        if _FILTERED.search(body):
            return BLOCKED
        if status == 401:
            return Fault(f"{server} did not accept the key, or wants one. {_ENTER_KEY}")
        if status == 404 and "DeploymentNotFound" in body:
            return Fault(f"{server} has no deployment “{model}”. Type the name that the deployment was given in Azure.")
        if status == 404 and model and (reason := self._reason()):
            words = quoted(reason, hide_keys)
            if "model" not in reason.lower():
                return Fault(f"{server} cannot serve “{model}”: {words} Check the model's name and the address.")
            pull = f", or install it (for Ollama: ollama pull {model})" if is_nearby and "found" in reason else ""
            return Fault(f"{server} cannot serve “{model}”: {words} Pick a chat model that it lists{pull}.")
        if status in (404, 405):
            return Fault(f"{server} has no chat service at that address. Check the address, which usually ends in /v1.")
        if status == 402 or _NO_CREDIT.search(body):
            return Fault(f"{server} says that the account has no credit left. Add credit, or choose another model.")
        if status == 429 and "Request too large" not in body:
            return self._limit(server, body)
        if status in (503, 529):
            return passing(f"{server} is overloaded or still loading its model. Ask again in a few minutes.")
        if status in (413, 429) or _TOO_LONG.search(body):
            return Fault(
                f"{server} cannot fit this question into its model's context window. "
                "Shorten the question, or give the model a larger window.",
                too_long=True,
            )
        return None

    def in_its_words(self, server: str, hide_keys: Callable[[str], str]) -> Fault:
        words = quoted(self._said(), hide_keys)
        if self.status == 403:
            return Fault(f"{server} did not accept the key, or forbids this: {words} {_ENTER_KEY}")
        said = f"{server} answered with error {self.status}: {words}"
        if self.status in (408, 500, 502, 504):
            return passing(f"{said} Ask again in a few minutes, or choose another model.")
        return Fault(f"{said} Ask again, or choose another model.")

    def _limit(self, server: str, body: str) -> Fault:
        if _DAY_SPENT.search(body):
            return Fault(
                f"{server} says that the daily quota is used up. Until tomorrow, use quote mode or another model."
            )
        return Fault(
            f"{server} has reached its limit of requests per minute. Wait a minute, then ask again.",
            float(self.retry_after) if re.fullmatch(r"\d+(\.\d+)?", self.retry_after) else MINUTE_WAIT_S,
        )

    def _reason(self) -> str:
        """Return what a 404 says of the model. Empty for the bare one that any wrong address gets."""
        if is_web_page(self.body) or not ("model" in self.body.lower() or '"message"' in self.body):
            return ""
        return self._said()

    def _said(self) -> str:
        try:
            said = json.loads(self.body)
        except ValueError:
            return self.body
        for name in ("error", "message"):
            said = said.get(name, said) if isinstance(said, dict) else said
        return str(said)
