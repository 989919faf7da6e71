"""`policydesk serve`: start the app and open it in the browser."""

import errno
import os
import runpy
import signal
import socket
import sys
import threading
import time
import webbrowser
from argparse import Namespace
from collections.abc import Sequence
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from agent.errors import SettingsError
from agent.loopback import LOOPBACK_NAMES, NEEDS_SIGN_IN, is_loopback
from agent.settings import Settings, chat_apps_set, public_hosts, require_limited_sign_in, sign_in_section
from cli.options import Commands, whole_number
from cli.output import say

APP = Path(__file__).resolve().parent.parent / "app.py"
DEFAULT_PORT = 8501
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # and where this computer then reaches the app
HOSTS_VARIABLE = "STREAMLIT_SERVER_ALLOWED_HOSTS"


def add_commands(commands: Commands) -> None:
    parser = commands.add("serve", serve, "open the app in the browser (the default)", docs=True)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (127.0.0.1: this computer only)")
    ports = whole_number(1, 65535)
    parser.add_argument("--port", metavar="N", type=ports, default=DEFAULT_PORT, help=f"the port ({DEFAULT_PORT})")
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="do not open the browser")
    parser.set_defaults(needs_desk=False)  # the app builds its own


def serve(args: Namespace, settings: Settings) -> None:
    host, port = args.host.strip("[] "), args.port
    if args.docs:
        folder = args.docs.expanduser().absolute()
        if not folder.is_dir():
            raise SettingsError(f"There is no folder {folder}. Give --docs the folder that holds your policies.")
        if settings.sync_from:
            raise SettingsError("The documents come from POLICYDESK_SYNC_FROM. Remove that setting, or --docs.")
    if host and not (is_loopback(host) or settings.behind_proxy or sign_in_section()):
        raise SettingsError(NEEDS_SIGN_IN)
    require_limited_sign_in(settings)
    chat_apps_set(settings)
    _check_free(host, port)
    names = public_hosts(settings)
    if host in EVERY_ADDRESS and all(map(is_loopback, names)) and HOSTS_VARIABLE not in os.environ:
        say("Pages will open only at localhost. Set POLICYDESK_PUBLIC_URL to the address at which people open the app.")

    # Uvicorn finishes the requests under way, and then passes the signal on.
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), _exit)
    threading.Thread(target=_announce, args=(EVERY_ADDRESS.get(host, host), port, args.browser), daemon=True).start()
    if args.docs:
        os.environ["POLICYDESK_DOCS"] = str(folder)
    sys.argv[1:] = streamlit_arguments(host, port, names)
    runpy.run_module("streamlit", run_name="__main__")


def _exit(number: int, frame: object) -> None:
    """An orderly exit would wait for the runs under way, each of which is saved as far as it has come."""
    os._exit(0)


def streamlit_arguments(host: str, port: int, public_names: Sequence[str] = ()) -> list[str]:
    command = ["run", str(APP), f"--server.address={host}", f"--server.port={port}", "--server.headless=true"]
    # Streamlit's greeting names an address before the server answers, and may ask an outside host for it.
    command += ["--logger.hideWelcomeMessage=true", f"--browser.serverAddress={EVERY_ADDRESS.get(host, host)}"]
    own = [] if host in EVERY_ADDRESS or _in_url(host) in LOOPBACK_NAMES else [host, socket.gethostname()]
    names = list(dict.fromkeys([*LOOPBACK_NAMES, *map(_in_url, [*own, *public_names])]))
    if names != LOOPBACK_NAMES and HOSTS_VARIABLE not in os.environ:  # the app's own config.toml has the loopback names
        command += [f"--server.allowedHosts={name}" for name in names]
    return command


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _check_free(host: str, port: int) -> None:
    try:
        if not host:  # which the socket would take as every address
            raise OSError(errno.EINVAL, "no address was given")
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:
        other = f"--port {port + 1 if 1024 <= port < 65535 else DEFAULT_PORT}"
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            problem = f"Port {port} is in use, perhaps by another Policy Desk. Close that program, or add {other}."
        elif code == errno.EACCES:
            problem = f"This computer does not let you use port {port}. Try {other}."
        else:
            problem = f"“{host}” is not an address of this computer. Correct --host, or leave it out."
        raise SettingsError(problem) from None


def _announce(host: str, port: int, open_browser: bool) -> None:
    while not is_up(host, port):
        time.sleep(0.05)
    url = f"http://{_in_url(host)}:{port}"
    say(f"Policy Desk is at {url}. Press Ctrl+C to stop it.")
    # With no screen, Linux would start a text browser in this terminal.
    has_screen = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if open_browser and has_screen:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def is_up(host: str, port: int) -> bool:
    connection = HTTPConnection(host, port, timeout=2)  # not urllib, which would go through a company's proxy
    try:
        connection.request("GET", "/_stcore/health")
        return connection.getresponse().status < 500
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
