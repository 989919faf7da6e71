"""Read a file the way the product does, into something short to compare."""

from rag.documents import Document
from rag.passages import split_passages
from rag.readers import read_document


def reading(name, content):
    return read_document(Document(name, content.encode() if isinstance(content, str) else content))


def lines(name, content):
    return [f"{block.marker} {block.text}".strip() for block in reading(name, content).blocks]


def passages(name, content):
    return [(passage.heading, passage.text) for passage in split_passages(name, reading(name, content).blocks)]
