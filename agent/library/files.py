"""One document as it was read."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from agent.library.readings import Readings, content_id
from agent.library.shelves import Entry
from agent.store.document_store import FileOptions
from rag.documents import HEADING_SEPARATOR, Document, Passage, UnreadableDocument
from rag.passages import split_passages


@dataclass(frozen=True, eq=False)
class PolicyFile:
    entry: Entry
    status: Literal["ok", "partial", "unreadable"]
    message: str = ""
    id: str = ""  # of its content
    passages: list[Passage] = field(default_factory=list)
    options: FileOptions = field(default_factory=FileOptions)

    @property
    def name(self) -> str:
        return self.entry.name

    def searchable(self) -> list[Passage]:
        """The label leads the heading, so that a question naming an office finds that office's rule."""
        label = self.options.label
        if not label:
            return self.passages
        return [
            replace(passage, label=label, heading=f"{label}{HEADING_SEPARATOR}{passage.heading}")
            for passage in self.passages
        ]

    def to_json(self) -> dict[str, Any]:
        report = {"file": self.name, "status": self.status, "message": self.message, "passages": len(self.passages)}
        return report | self.options.model_dump(mode="json")


def read_file(entry: Entry, readings: Readings) -> PolicyFile:
    """Never raises for the file's own sake, so that the others still load."""
    try:
        document = Document(entry.name, entry.content())
        document_id = content_id(document.content)
        reading = readings.read(document, document_id)
    except UnreadableDocument as error:
        return PolicyFile(entry, "unreadable", str(error))
    passages = [replace(passage, document_id=document_id) for passage in split_passages(entry.name, reading.blocks)]
    if not passages:
        return PolicyFile(entry, "unreadable", "It holds only headings. Add the policy's text, or remove the file.")
    message = " ".join(filter(None, [reading.unread, *reading.warnings]))
    return PolicyFile(entry, "partial" if reading.unread else "ok", message, document_id, passages)
