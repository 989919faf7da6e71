"""Load something slow once, however many threads want it at the same moment."""

import threading
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Loaded = TypeVar("Loaded")
MOST_KEPT = 32


def loaded_once(load: Callable[Arguments, Loaded]) -> Callable[Arguments, Loaded]:
    """Cache it. Under `functools.cache` alone, each of fifty first questions would load a copy of its own."""
    cached, lock = lru_cache(MOST_KEPT)(load), threading.Lock()

    @wraps(load)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Loaded:
        with lock:
            return cached(*arguments, **options)  # type: ignore[arg-type]

    return call
