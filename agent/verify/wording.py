"""Changes of wording that turn a rule into another, and that a small model overlooks."""

from collections.abc import Sequence

from agent.records import Source


def distortion(claim: str, sources: Sequence[Source]) -> str:
    return ""
