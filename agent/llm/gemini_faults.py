"""What Gemini's refusals mean."""

import json
import re
from collections.abc import Callable

from agent.llm.faults import MINUTE_WAIT_S, Fault, is_web_page, passing, quoted
from agent.settings import DEFAULT_GEMINI_MODEL

_SPENDING_CAP = re.compile(r"spend(?:ing)?[ _-]cap", re.I)
_NO_CREDIT = re.compile(r"credits? (?:are|is) depleted", re.I)


def refuses_key(status: int, body: str) -> bool:
    return status == 401 or "API_KEY_INVALID" in body or (status == 400 and "API key" in body)


def refusal(status: int, body: str, model: str, hide_keys: Callable[[str], str]) -> Fault:
    if refuses_key(status, body):
        return Fault("Gemini did not accept the key. Copy it again from Google AI Studio, and replace it here.")
    if status == 404:
        other = "a current model" if model == DEFAULT_GEMINI_MODEL else DEFAULT_GEMINI_MODEL
        return Fault(
            f"Gemini has no model “{model}”: it is retired or misspelt. Choose {other} (POLICYDESK_MODEL=gemini:NAME)."
        )
    if status == 402 or _NO_CREDIT.search(body):
        return Fault("This Gemini key has no credit left. Add credit in Google AI Studio, or use quote mode.")
    if status == 429:
        return _quota(body, model)
    if status == 503:
        return passing("Gemini is overloaded at the moment. Ask again in a few minutes.")
    words = quoted(_said(body), hide_keys)
    if status in (500, 502, 504):
        return passing(f"Gemini answered with error {status}: {words} Ask again in a few minutes.")
    if status == 403 and not is_web_page(body):
        return Fault(f"This key may not use Gemini: {words} Check it in Google AI Studio, or make a new key.")
    return Fault(f"Gemini answered with error {status}: {words} Ask again, or choose another model.")


def _quota(body: str, model: str) -> Fault:
    if _SPENDING_CAP.search(body):
        return Fault(
            "This Gemini key has reached its spending cap for the month. "
            "Raise the cap in Google AI Studio, or use quote mode or another model."
        )
    if re.search(r"limit: 0\b", body):
        return Fault(f"This key has no quota for {model}. Choose another model, or turn on billing for the key.")
    # A spent day also suggests a short delay, so the quota's name decides.
    if "PerDay" in body:
        return Fault(
            "Gemini's daily quota for this key is used up. It resets at midnight Pacific time; "
            "until then, use quote mode or another model."
        )
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body)
    return Fault(
        "Gemini's limit of requests per minute was reached. Wait a minute, then ask again.",
        float(delay[1]) + 1 if delay else MINUTE_WAIT_S,  # Gemini rounds its delay down
    )


def _said(body: str) -> str:
    try:
        reply = json.loads(body)
        return str((reply[0] if isinstance(reply, list) else reply)["error"]["message"])  # a stream's is in a list
    except (ValueError, LookupError, TypeError):
        return body
