"""What any prompt needs: text from outside marked as data, and a size that fits the context window."""

import re

from agent.records import Source

_ORIGINS = {"handbook": "Handbook", "web": "Web, not company policy", "record": "The writer's own record"}
_FENCE = re.compile(r"<(?=[\s/]{0,8}observation)", re.I)


def as_data(observation: str) -> str:
    """Fence an observation so that its own text cannot close the fence."""
    return f"<observation>\n{_FENCE.sub('‹', observation)}\n</observation>"


def source_header(source: Source) -> str:
    return f"[{source.n}] {_ORIGINS[source.kind]}: {source.place} | {source.heading}"


def estimate_tokens(text: str) -> int:
    """On the high side, as the tokenizer is unknown: a digit, or a Thai or Chinese letter, is a token or more."""
    digits = sum(map(text.count, "0123456789"))
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return int((len(text) - digits) / 3.5 + digits + extra_bytes * 0.75) + 1


def room_for_prompt(window: int) -> int:
    return window - min(window // 5, 1024)
