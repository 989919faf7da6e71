"""Have LibreOffice save policies in each format, and keep the files for the next run."""

import json
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from bench.round_trip.markup import as_slides, as_text
from bench.round_trip.policies import Policy

FORMATS = ("pdf", "docx", "odt", "rtf", "pptx")
FILES_A_CALL = 100  # it ignores arguments after about 250
SECONDS_A_CALL = 900


def find_libreoffice() -> str | None:
    return shutil.which("soffice")


def convert(policies: Mapping[str, Policy], formats: Iterable[str], folder: Path) -> None:
    """Leave NAME.FORMAT in the folder for each policy. Only what is missing or out of date is converted."""
    folder.mkdir(parents=True, exist_ok=True)
    waiting = defaultdict(list)
    for extension in formats:
        for name, policy in policies.items():
            source = folder / f"{name}.{'fodp' if extension == 'pptx' else 'fodt'}"
            markup = as_slides(policy) if extension == "pptx" else as_text(policy)
            if not source.exists() or source.read_text("utf-8") != markup:
                source.write_text(markup, "utf-8")
            saved = source.with_suffix(f".{extension}")
            if not saved.exists() or saved.stat().st_mtime < source.stat().st_mtime:
                saved.unlink(missing_ok=True)
                waiting[extension, _filter(extension, policy)].append(source)
    with tempfile.TemporaryDirectory() as profile:  # its own, or a LibreOffice that is open would take the call
        for (extension, target), sources in waiting.items():
            if not (program := find_libreoffice()):
                raise FileNotFoundError("LibreOffice is needed: put its soffice on the PATH.")
            command = [program, f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", "--convert-to", target]
            for start in range(0, len(sources), FILES_A_CALL):
                files = ["--outdir", str(folder), *map(str, sources[start : start + FILES_A_CALL])]
                subprocess.run([*command, *files], check=True, capture_output=True, timeout=SECONDS_A_CALL)
            if failed := [source.name for source in sources if not source.with_suffix(f".{extension}").exists()]:
                raise FileNotFoundError(f"LibreOffice did not save {', '.join(failed)} as {extension}.")


def _filter(extension: str, policy: Policy) -> str:
    if extension != "pdf":
        return extension
    choice = {"type": "boolean", "value": str("tagged" in policy.traits).lower()}
    return f"pdf:writer_pdf_Export:{json.dumps({'UseTaggedPDF': choice, 'ExportBookmarks': choice})}"
