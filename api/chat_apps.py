"""Start Slack and Teams where they are set. Nothing of either is imported otherwise."""

import logging
import threading
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any

from agent.desk import Timer, shared_desk
from agent.errors import PolicyDeskError, StoreError
from agent.settings import chat_apps_set, load_settings

log = logging.getLogger(__name__)

_running: dict[str, Any] = {}
_starting = threading.Lock()


def chat_apps(environment: Mapping[str, str]) -> dict[str, Any]:
    """Return this process's chat apps by name, starting any that has not started."""
    settings = partial(load_settings, environment)
    with _starting:
        for name in chat_apps_set(settings()):
            if name not in _running:
                _running[name] = getattr(import_module(f"api.{name}"), name.title())(shared_desk(settings()), settings)
    return _running


def start_chat_apps(environment: Mapping[str, str]) -> None:
    """Start them with the app, or as soon as the database can be used."""
    try:
        chat_apps(environment)
    except PolicyDeskError as error:
        log.error("%s", error)
        if isinstance(error, StoreError):
            Timer("Starting Slack or Teams", partial(chat_apps, environment), seconds=10, until_done=True)
