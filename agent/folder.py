"""Read a folder of policy documents into passages."""

from collections.abc import Iterator
from pathlib import Path

from agent.errors import SettingsError
from rag.documents import Document, Passage, UnreadableDocument
from rag.passages import split_passages

SUFFIXES = (".md", ".markdown")
MAX_FILE_MB = 20
CHOOSE = "Set POLICYDESK_DOCS (or --docs) to the folder that holds your policies as Markdown (.md) files."


def read_folder(folder: Path) -> list[Passage]:
    try:
        if not folder.exists():
            raise SettingsError(f"The documents folder {folder} does not exist. {CHOOSE}")
        if not folder.is_dir():
            raise SettingsError(f"{folder} is a file, not a folder. {CHOOSE}")
        paths = sorted(_markdown_files(folder))
        passages = [passage for path in paths for passage in _read_file(path, folder)]
    except OSError as error:
        raise SettingsError(
            f"{error.filename or folder} cannot be read ({error.strerror}). "
            "Check that you may open it, or choose another documents folder."
        ) from error
    if not paths:
        raise SettingsError(f"The documents folder {folder} has no Markdown files. {CHOOSE}")
    if not passages:
        raise SettingsError(f"The Markdown files in {folder} are empty, or hold only headings. {CHOOSE}")
    return passages


def _markdown_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith((".", "~$")):  # hidden files and editors' lock files
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _markdown_files(path)
        elif path.suffix.lower() in SUFFIXES and path.is_file():
            yield path


def _read_file(path: Path, folder: Path) -> list[Passage]:
    """A file that cannot be read stops the load: without it, the handbook would wrongly seem silent."""
    from rag.readers.markdown import read_markdown

    if path.stat().st_size > MAX_FILE_MB * 1_000_000:
        raise SettingsError(f"{path} is larger than {MAX_FILE_MB} MB. Split it, or move it out of the folder.")
    document = Document(path.relative_to(folder).as_posix(), path.read_bytes())
    try:
        return split_passages(document.name, read_markdown(document))
    except UnreadableDocument as error:
        raise SettingsError(f"{path} cannot be read. {error}") from error
