"""Use an installed wheel as a person would: python try_wheel.py WHEEL COMMAND, from an empty folder."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import psutil
from playwright.sync_api import expect

from bench.server import chromium, free_port, serving

QUESTION = "How many days of annual leave do I get?"
CONFIG = ".streamlit/config.toml"


def check_contents(wheel: str) -> dict:
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        config = tomllib.loads(archive.read(CONFIG).decode())
    assert [name for name in names if name.startswith((".", "tests/"))] == [CONFIG], names
    # Hatchling skips a path that is missing without a word.
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    for path in project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]:
        assert any(name == path or name.startswith(f"{path}/") for name in names), f"{path} is not in the wheel"
    assert config["browser"]["gatherUsageStats"] is False
    assert config["server"]["address"] == "127.0.0.1"
    return config


def check_command(command: str) -> None:
    run = json.loads(subprocess.check_output([command, "ask", QUESTION, "--json"]))
    assert run["outcome"] == "answered" and "15 days" in run["answer"], run


def check_api(command: str, port: int) -> None:
    token = subprocess.check_output([command, "token", "create", "intranet"], text=True).strip()
    with httpx2.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=120, trust_env=False) as api:
        assert api.post("/ask", json={"question": QUESTION}).status_code == 401
        run = api.post("/ask", json={"question": QUESTION}, headers={"Authorization": f"Bearer {token}"}).json()
    assert run["outcome"] == "answered" and "15 days" in run["answer"], run


def check_app(command: str, config: dict) -> None:
    port = free_port()
    with serving([command, "--port", str(port), "--no-browser"], port) as server, chromium() as browser:
        parent = psutil.Process(server.pid)
        listening = {
            connection.laddr.ip
            for process in [parent, *parent.children(recursive=True)]
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
        assert listening == {"127.0.0.1"}, listening

        page = browser.new_page(color_scheme="light")
        hosts = set()
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.goto(f"http://127.0.0.1:{port}")
        box = page.get_by_test_id("stChatInputTextArea")
        box.fill("How many days of sick leave do I get?")
        box.press("Enter")
        expect(page.get_by_text("30 days").locator("visible=true").first).to_be_visible()

        # The theme and the safe defaults share one file, so the colour shows that the installed app found it.
        theme = config["theme"] | config["theme"].get("light", {})
        colour = ", ".join(str(part) for part in bytes.fromhex(theme["backgroundColor"].lstrip("#")))
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", f"rgb({colour})")

        page.get_by_role("link", name="Run history").first.click()
        expect(page.get_by_role("heading", name="Run history")).to_be_visible()
        expect(page.get_by_text(QUESTION).first).to_be_attached()
        assert hosts <= {"127.0.0.1", None}, hosts
        check_api(command, port)


def main(wheel: str, command: str) -> None:
    for name in list(os.environ):
        if name.startswith(("POLICYDESK_", "STREAMLIT_", "GEMINI_", "GOOGLE_", "PYTHONPATH")):
            del os.environ[name]
    os.environ["POLICYDESK_HOME"] = str(Path("home").absolute())
    expect.set_options(timeout=30_000)
    config = check_contents(wheel)
    check_command(command)
    check_app(command, config)
    print("The wheel serves its pages, API, theme and sample handbook outside the checkout.")


if __name__ == "__main__":
    main(*sys.argv[1:])
