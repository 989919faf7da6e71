"""Find where sentences end."""

import re

BREAK = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"”’)]))\s+(?=[^\sa-z])|(?<=[。！？])\s*")
ABBREVIATION = re.compile(r"(?:\b(?:[A-Za-z]\.[A-Za-z]|Mr|Mrs|Ms|Dr|No|St|vs|approx)|^\d+)\.$")


def sentences(line: str) -> list[str]:
    found, start = [], 0
    for gap in BREAK.finditer(line):
        if not ABBREVIATION.search(line[max(start, gap.start() - 12) : gap.start()]):
            found.append(line[start : gap.start()])
            start = gap.end()
    return [sentence for sentence in (*found, line[start:]) if sentence]
