"""Write each link's address after its text."""

import re
from collections.abc import Callable
from itertools import groupby

from rag.addresses import SCHEME
from rag.readers.links import web_address
from rag.readers.pdf.layout import Box, Cut, Page, Word
from rag.readers.pdf.text import STRUCK


def add_addresses(page: Page, links: list[tuple[Box, str]], cut: Cut) -> None:
    links = [(box, address) for box, target in links if (address := web_address(target))]
    if not links:
        return
    pieces: list[tuple[Word, str]] = []
    for word in page.words:
        over = [(box, address) for box, address in links if box.touches(word)] if word.text != STRUCK else []
        pieces += cut(word, _address_at(over)) if over else [(word, "")]
    page.words = [word for word, _ in pieces]
    for address, group in groupby(pieces, key=lambda piece: piece[1]):
        words = [word for word, _ in group]
        if address and _bare(address) not in "".join(word.text for word in words).casefold():
            words[-1].address = address


def _address_at(links: list[tuple[Box, str]]) -> Callable[[float], str]:
    return lambda x: next((address for box, address in links if box.left <= x <= box.right), "")


def _bare(address: str) -> str:
    return re.sub(SCHEME, "", address, count=1).rstrip("/").casefold()
