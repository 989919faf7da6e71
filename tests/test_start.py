"""A start is mostly imports, so what the first page does not need waits for its first use."""

import subprocess
import sys

import pytest

from agent.desk import Desk
from agent.settings import load_settings

pytestmark = pytest.mark.server

NOT_BEFORE_THE_SERVER = {"agent.desk", "sqlalchemy", "numpy", "fastapi"}
NOT_FOR_THE_FIRST_PAGE = {
    *("alembic", "psycopg", "sqlalchemy.dialects.postgresql", "pandas", "pyarrow", "altair"),
    *("openai", "google.generativeai", "ddgs", "httpx2", "requests"),
    *("fastapi", "mcp", "slack_sdk", "microsoft_teams", "opentelemetry"),
    *("docx", "pptx", "openpyxl", "pypdfium2", "striprtf"),
    *("ctranslate2", "tokenizers", "huggingface_hub"),
}
FIRST_PAGE = """
import app
from streamlit.testing.v1 import AppTest

app.get_ready()
page = AppTest.from_string("import app; app.main()", default_timeout=60).run()
assert page.chat_input and not page.exception
"""


def imported_by(program):
    command = [sys.executable, "-c", f"{program}\nimport os, sys; print(*sys.modules, flush=True); os._exit(0)"]
    return set(subprocess.check_output(command, text=True).split())


def test_the_server_answers_before_the_app_is_imported():
    assert imported_by("import cli.main, cli.serve, app") & NOT_BEFORE_THE_SERVER == set()


def test_the_first_page_imports_nothing_heavy_that_it_does_not_need():
    Desk(load_settings()).store.close()  # so that the database is up to date
    imported = imported_by(FIRST_PAGE)
    assert "ui.site" in imported and imported & NOT_FOR_THE_FIRST_PAGE == set()
