"""Make Streamlit's server quicker, where it has no setting for that."""

import asyncio
import gc
import socket
from functools import cache
from typing import Any

from streamlit import config, delta_generator
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import app_session

# By default Python looks for garbage after each 700 new objects, which took nearly a tenth of a busy server's time.
YOUNG_OBJECTS = 50_000


def tune() -> None:
    """Call it on the server's loop, before it listens."""
    gc.set_threshold(YOUNG_OBJECTS)
    _send_without_delay()
    _build_theme_once()
    # To learn whether it is in a REPL, the first element would look up the file of every module.
    delta_generator._use_warning_has_been_displayed = True
    # Streamlit reads these under one lock for each element, and fifty pages would spend their time handing it on.
    read = config.get_option
    constant = {key: read(key) for key in ("global.minCachedMessageSize", "global.appTest")}
    config.get_option = lambda key: constant[key] if key in constant else read(key)


def _build_theme_once() -> None:
    """Streamlit builds it from its settings for each rerun and each poll, which took a sixteenth of a busy server."""
    build = app_session._populate_theme_msg

    @cache
    def built(section: str) -> CustomThemeConfig:
        build(theme := CustomThemeConfig(), section)
        return theme

    def copy(msg: CustomThemeConfig, section: str = "theme") -> None:
        if built(section).ByteSize():  # merging an empty one would still mark the section as present
            msg.MergeFrom(built(section))

    app_session._populate_theme_msg = copy


def _send_without_delay() -> None:
    """Set TCP_NODELAY on each socket that this loop is about to serve. Its connections inherit it.

    asyncio sets it only where a socket was made with IPPROTO_TCP, and Streamlit's is not. A reply's body then waits
    about 40 ms for the client to acknowledge its head.
    """
    loop: Any = asyncio.get_running_loop()
    create_server = loop.create_server

    def create(*arguments: Any, **options: Any) -> Any:
        if (listener := options.get("sock")) and listener.family in (socket.AF_INET, socket.AF_INET6):
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return create_server(*arguments, **options)

    loop.create_server = create
