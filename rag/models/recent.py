"""Keep what a model gave, as many people ask the same."""

import hashlib
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

KEPT = 2000  # calls of each kind
Method = TypeVar("Method", bound=Callable[..., Any])


def remembered(method: Method) -> Method:
    """For a method from texts to an array. Only a digest of the texts is kept, and it is of the whole call: a text's
    result varies a little with those that are read beside it."""
    kept: dict[tuple[object, bytes], Any] = {}
    lock = threading.Lock()

    @wraps(method)
    def call(model: object, *texts: object) -> Any:
        key = model, hashlib.sha256(ascii(texts).encode()).digest()
        if (result := kept.get(key)) is None:
            result = method(model, *texts)
        with lock:
            kept.pop(key, None)
            kept[key] = result
            if len(kept) > KEPT:
                del kept[next(iter(kept))]
        return result.copy()

    return cast(Method, call)
