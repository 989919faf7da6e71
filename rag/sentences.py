"""Find where sentences end."""

import re

from rag.language import THAI

# Thai has no full stop. A space between two Thai letters ends a sentence or a clause; one beside a number,
# a Latin word or the repeat mark does not.
THAI_GAP = rf"(?<=[{THAI}])(?<![ๆฯ])(?P<thai> +)(?=[{THAI}])(?![ๆฯ])"
BREAK = re.compile(rf"(?:(?<=[.!?])|(?<=[.!?][\"”’)]))\s+(?=[^\sa-z])|(?<=[。！？])\s*|{THAI_GAP}")
ABBREVIATION = re.compile(
    rf"(?:\b(?:[A-Za-z]\.[A-Za-z]|Mr|Mrs|Ms|Dr|No|St|vs|approx|[Ee]xt|[Tt]el|[Rr]ef)|^\d+|(?:^|[ .])[{THAI}]{{1,3}})\.$"
)
# A clause that opens with "and", "but", "unless", "which" and the like belongs to the one before.
THAI_JOINER = re.compile("และ|หรือ|แต่|ซึ่ง|โดย|เว้นแต่|ยกเว้น|เพื่อ|เช่น|ได้แก่|คือ|จึง|จะ|ต้อง|ให้|ที่|ตาม|รวม|พร้อม|ก็|แล้ว|ของ")
SHORTEST_THAI_SENTENCE = 30  # letters; shorter stretches are names and items of a list


def sentences(line: str) -> list[str]:
    found, start = [], 0
    for gap in BREAK.finditer(line):
        if _ends_sentence(line, start, gap):
            found.append(line[start : gap.start()])
            start = gap.end()
    return [sentence for sentence in (*found, line[start:]) if sentence]


def _ends_sentence(line: str, start: int, gap: re.Match[str]) -> bool:
    if not gap["thai"]:
        return not ABBREVIATION.search(line[max(start, gap.start() - 12) : gap.start()])
    long_enough = gap.start() - start >= SHORTEST_THAI_SENTENCE <= len(line) - gap.end()
    listed = re.match(f"[{THAI}]+ [{THAI}]", line[gap.end() : gap.end() + 14])
    return long_enough and not listed and not THAI_JOINER.match(line, gap.end())
