"""Send a request a bounded number of times, and keep a record of each."""

import time
from collections.abc import Sequence

from agent.errors import BrokenCall
from agent.language.wording import storable
from agent.llm.attempt import WATCH_EVERY_S, Attempt, Send, watched
from agent.llm.base import Completion, PromptTooLong, Watcher, Written
from agent.records import Message, ModelCall
from agent.settings import Settings

MAX_WAIT_S = 65.0  # in all: enough to outlast one limit per minute


def with_retries(
    send: Send, messages: Sequence[Message], watch: Watcher | None, settings: Settings, who: str, silence_s: float
) -> Completion:
    """`who` begins a sentence about the server."""

    def shown(written: Written, whole: bool) -> Written:
        hide = settings.hide_keys if whole else settings.hide_keys_so_far
        return Written(storable(hide(written.text)), storable(hide(written.thinking)))

    def show(written: Written, whole: bool = False) -> None:
        if watch:
            watch(shown(written, whole))

    calls: list[ModelCall] = []
    failures, waited = 0, 0.0
    while True:
        attempt, clock = Attempt(), time.perf_counter()
        fault = watched(send, attempt, show, who, silence_s)
        written = shown(attempt.written, whole=not (fault or attempt.cut_short))
        calls.append(
            ModelCall(
                messages=list(messages),
                reply=written.text,
                thinking=written.thinking,
                input_tokens=attempt.input_tokens,
                output_tokens=attempt.output_tokens,
                ms=(time.perf_counter() - clock) * 1000,
            )
        )
        if fault is None:
            show(written, whole=True)
            return Completion(calls, attempt.cut_short)
        if fault.adapted:
            continue
        wait = (fault.retry_in_s or 0) * (2**failures if fault.backs_off else 1)
        failures, waited = failures + 1, waited + wait
        if fault.retry_in_s is None or failures >= fault.most_attempts or waited > MAX_WAIT_S:
            kind = PromptTooLong if fault.too_long else BrokenCall
            raise kind(settings.hide_keys(fault.message), calls, fault.blocked)
        pause(wait, show)


def pause(seconds: float, watch: Watcher) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        watch(Written())
        time.sleep(min(left, WATCH_EVERY_S))
