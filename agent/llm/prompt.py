"""What any prompt needs: text from outside marked as data, and a size that fits the context window."""

import re

from agent.records import Source

_FENCE = re.compile(r"<(?=[\s/]{0,8}observation)", re.I)


def as_data(observation: str) -> str:
    """Fence an observation so that its own text cannot close the fence."""
    return f"<observation>\n{_FENCE.sub('‹', observation)}\n</observation>"


def source_header(source: Source) -> str:
    origin = "Web, not company policy" if source.kind == "web" else "Handbook"
    return f"[{source.n}] {origin}: {source.place} | {source.heading}"


def estimate_tokens(text: str) -> int:
    """On the high side, as the tokenizer is unknown: a digit, or a Thai or Chinese letter, is a token or more."""
    digits = sum(map(text.count, "0123456789"))
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return int((len(text) - digits) / 3.5 + digits + extra_bytes * 0.75) + 1


def room_for_prompt(window: int) -> int:
    return window - min(window // 5, 1024)
