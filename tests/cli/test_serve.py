import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from agent.loopback import LOOPBACK_NAMES
from agent.settings import load_settings, public_hosts
from cli.main import main
from cli.serve import streamlit_arguments
from tests.support.servers import free_port, wait_for_start
from tests.support.sign_in import use_secrets
from tests.support.waiting import until


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--docs", "nowhere"], "no folder"), (["--port", "70000"], "1 to 65535"), (["--host", ""], "--host")],
)
def test_bad_options_are_named(words, cause, capsys):
    assert main(["serve", *words]) == 2
    assert cause in capsys.readouterr().err


def allowed_names(host, **settings):
    words = streamlit_arguments(host, 8501, public_hosts(load_settings(**settings)))
    return {word.partition("=")[2] for word in words if "allowedHosts" in word}


def test_only_another_host_widens_the_allowed_names():
    assert "127.0.0.2" in allowed_names("127.0.0.2")
    assert allowed_names("127.0.0.1") == set()


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_listening_everywhere_allows_the_public_name_and_the_sign_ins(host):
    assert allowed_names(host) == set()  # so those of config.toml hold
    use_secrets('[auth]\nredirect_uri = "https://Desk.example.org/oauth2callback"')
    names = allowed_names(host, public_url="https://people.example.org:8443/desk")
    assert names == {*LOOPBACK_NAMES, "desk.example.org", "people.example.org"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_opens_the_browser_once_the_app_answers_and_stops_with_it():
    Path("docs").mkdir()
    Path("browser.py").write_text(
        "import pathlib, sys, urllib.request\n"
        "status = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1]).status\n"
        "pathlib.Path('opening').write_text(f'{sys.argv[1]} {status}')\n"
        "pathlib.Path('opening').rename('opened')\n"
    )
    port = free_port()
    command = [sys.executable, "-m", "cli.main", "--port", str(port), "--docs", "docs"]
    with subprocess.Popen(command, env={**os.environ, "BROWSER": f'"{sys.executable}" browser.py %s'}) as launcher:
        try:
            wait_for_start(launcher, Path("opened").exists)
            assert Path("opened").read_text() == f"http://127.0.0.1:{port} 200"
            children = psutil.Process(launcher.pid).children()
        finally:
            launcher.terminate()
    assert launcher.returncode == 0
    assert until(lambda: ended(children))


def ended(processes):
    """Where nothing collects an orphan's status, it stays listed as a zombie."""
    with suppress(psutil.NoSuchProcess):
        return all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in processes)


def test_a_killed_command_leaves_nothing_on_its_port():
    port = free_port()
    command = [sys.executable, "-m", "cli.main", "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as launcher:
        try:
            assert any("Policy Desk is at" in line for line in launcher.stderr)
            children = psutil.Process(launcher.pid).children(recursive=True)
        finally:
            launcher.kill()
    assert until(lambda: ended(children))
    socket.create_server(("127.0.0.1", port)).close()
