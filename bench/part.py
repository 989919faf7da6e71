"""Run one part of the benchmark, away from the user's own settings, keys and history."""

import importlib
import os
from pathlib import Path


def print_figures(part: str, documents: Path, scratch: str) -> None:
    for name in list(os.environ):
        if name.startswith("POLICYDESK_") or name in ("GEMINI_API_KEY", "GOOGLE_API_KEY"):
            del os.environ[name]
    os.environ |= {"POLICYDESK_HOME": str(Path(scratch, "home")), "POLICYDESK_WEB": "off"}
    os.chdir(scratch)  # where there is no .env
    for figure in importlib.import_module(f"bench.{part}").measure(documents):
        print(figure, flush=True)
    os._exit(0)  # a background task that is still inside a model would abort an orderly exit
