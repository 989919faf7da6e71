"""Read Gemini's reply from its JSON, as the SDK's types lack thoughts and the newer reasons for ending."""

from collections.abc import Callable
from typing import Any

from agent.llm.attempt import Attempt
from agent.llm.base import Written
from agent.llm.faults import Fault, quoted

# A gateway may send a reason as its number.
REASONS = dict(
    enumerate(
        [
            "",
            "STOP",
            "MAX_TOKENS",
            "SAFETY",
            "RECITATION",
            "OTHER",
            "LANGUAGE",
            "BLOCKLIST",
            "PROHIBITED_CONTENT",
            "SPII",
        ]
    )
)
FILTERED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION")
TOOL_CALLS = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS")


def take(piece: dict[str, Any], attempt: Attempt, hide_keys: Callable[[str], str]) -> Fault | None:
    """Add one piece of the reply to the attempt. Return a fault if it ends the reply badly."""
    candidate = (piece.get("candidates") or [{}])[0]
    parts = (candidate.get("content") or {}).get("parts") or []
    text = "".join(part.get("text") or "" for part in parts if not part.get("thought"))
    thinking = "".join(part.get("text") or "" for part in parts if part.get("thought"))
    attempt.show(Written(attempt.written.text + text, attempt.written.thinking + thinking))
    usage = piece.get("usageMetadata") or {}
    read, written, total = (int(usage.get(f"{name}TokenCount") or 0) for name in ("prompt", "candidates", "total"))
    attempt.input_tokens = read or attempt.input_tokens
    attempt.output_tokens = max(attempt.output_tokens, written, total - read)  # the total includes thinking
    given = candidate.get("finishReason") or 0
    reason = "SAFETY" if (piece.get("promptFeedback") or {}).get("blockReason") else str(REASONS.get(given, given))
    attempt.cut_short = attempt.cut_short or reason == "MAX_TOKENS"
    if reason in ("", "FINISH_REASON_UNSPECIFIED", "STOP", "MAX_TOKENS"):
        return None
    return _ended_badly(reason, quoted(f"{reason} {candidate.get('finishMessage') or ''}", hide_keys))


def _ended_badly(reason: str, words: str) -> Fault:
    if reason in FILTERED:
        why = "for repeating published text" if reason == "RECITATION" else "with its safety filter"
        return Fault(f"Gemini blocked this {why}. Reword the question, or ask it in quote mode.", blocked=True)
    if reason == "PUP_LIMITED_DISABLED":
        return Fault(
            "Google has limited or disabled this key's account under its Prohibited Use Policy. "
            "See Google AI Studio, or use quote mode or another model."
        )
    if reason == "LANGUAGE":
        return Fault("Gemini does not support this language. Ask in another, or in quote mode.")
    what = "tried to call a tool instead of replying" if reason in TOOL_CALLS else "stopped before finishing its reply"
    return Fault(f"Gemini {what}: {words} Ask again, or choose another model.", retry_in_s=0, most_attempts=2)
