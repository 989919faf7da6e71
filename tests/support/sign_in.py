"""A real OpenID Connect provider on loopback. It needs an older Authlib, so it has an environment of its own."""

import json
import os
import re
import subprocess
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.servers import ROOT, free_port, listens, wait_for_start

PROGRAM = ROOT / ".venv-oidc" / ("Scripts/oidc-provider-mock.exe" if os.name == "nt" else "bin/oidc-provider-mock")


@contextmanager
def provider(*people):
    """Yields its address. Each person is a dict of claims."""
    if not PROGRAM.exists():
        pytest.skip("oidc-provider-mock is not installed; `make test TESTS=all` installs it")
    port = free_port()
    claims = [f"--user-claims={json.dumps({'sub': person['email'], **person})}" for person in people]
    process = subprocess.Popen([PROGRAM, f"--port={port}", *claims], stderr=subprocess.DEVNULL)
    url = f"http://127.0.0.1:{port}"
    try:
        wait_for_start(process, lambda: listens(port))
        yield url
    finally:
        process.kill()
        process.wait()


def write_secrets(app_port=8501, provider_url="http://127.0.0.1:9"):
    """Set up sign-in for an app started in the working folder."""
    Path(".streamlit").mkdir(exist_ok=True)
    Path(".streamlit/secrets.toml").write_text(
        f"""[auth]
redirect_uri = "http://127.0.0.1:{app_port}/oauth2callback"
cookie_secret = "only-for-tests-0123456789-0123456789"
client_id = "policy-desk"
client_secret = "only-for-tests"
server_metadata_url = "{provider_url}/.well-known/openid-configuration"
"""
    )


def recipe(name):
    """The TOML blocks under that heading of the manual."""
    section = (ROOT / "docs/access.md").read_text("utf-8").split(f"### {name}\n")[1].split("\n##")[0]
    return re.findall(r"```toml\n(.*?)```", section, re.DOTALL)


def use_secrets(text):
    Path(".streamlit").mkdir(exist_ok=True)
    Path(".streamlit/secrets.toml").write_text(text)


def token(email, hours_ago=0.0, **claims):
    """What st.user holds after one sign-in."""
    issued = int(time.time() - hours_ago * 3600)
    standard = {"iss": "https://id.example.com", "sub": f"id-{email}", "iat": issued, "exp": issued + 3600}
    return {
        **standard,
        "nonce": uuid.uuid4().hex,
        "email": email,
        "is_logged_in": True,
        "provider": "default",
        **claims,
    }
