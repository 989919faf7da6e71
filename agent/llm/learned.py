"""What this process has found out about each model, so that the next question does not find it out again."""

from dataclasses import dataclass, field


@dataclass
class Learned:
    left_out: set[str] = field(default_factory=set)  # of a request, which then worked
    listed: bool = False  # whether the server's list of models has been read
    listed_window: int | None = None
    refused_window: int | None = None  # as a refusal named it
    forwarded_to: str | None = None  # a host, or empty for none. None: the server has not said
    forwarding_due_at: float = 0.0  # when to ask it again, by the monotonic clock


_learned: dict[tuple[str, str], Learned] = {}


def learned(url: str, model: str) -> Learned:
    return _learned.setdefault((url, model), Learned())


def forget(url: str) -> None:
    for known in list(_learned):
        if known[0] == url:
            _learned.pop(known, None)
