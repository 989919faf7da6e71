"""Split text into sentences, words, and the terms that search compares: stems, without stop words."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import snowballstemmer

from rag.documents import without_addresses
from rag.language import HAN, HANGUL, KANA, STOP_WORDS, THAI, is_vietnamese

_UNSPACED = f"{THAI}{HAN}{KANA}"  # scripts that put no space between words
WORD = re.compile(
    rf"\d+(?:[.,:]\d+)+|[{_UNSPACED}]+|[{HANGUL}]+"
    # Combining accents are not \w, yet belong to their word.
    rf"|(?:[^\W_{_UNSPACED}{HANGUL}]|[\u0300-\u036f])+(?:['’][a-zA-Z]{{1,2}}\b)?"
)
UNSPACED = re.compile(f"[{_UNSPACED}]")
KOREAN = re.compile(f"[{HANGUL}]")
ACCENT = re.compile(r"[\u0300-\u036f]")
# Thai "ำ" and "แ" can each be typed as two keys that look the same.
SPLIT_SARA_AM = re.compile("\u0e4d([\u0e48-\u0e4b]?)\u0e32")
# Korean joins particles and verb endings to a word. Two syllables must remain: "휴가" (leave) is not "휴" + "가".
KOREAN_ENDING = re.compile(
    "(?:(?<=..)들?(?:(?:에서|에게|으로|부터|까지|에|로)[는도]?|보다|마다|이나|이란|[은는이가을를의와과도만]"
    "|인가요|입니까|입니다|이에요|예요|이다|[하되](?:나요|려면|는|면|여|고|며|다)|[합됩]니[다까]|[한된]다|해야|해요|[할한된될])"
    "|(?<=^.)(?:[은는을를]|입니다|인가요))$"
)
# Forms that the stemmer does not bring together.
IRREGULAR = {
    "paid": "pay",
    "payment": "pay",
    "payments": "pay",
    "children": "child",
    "taken": "take",
    "given": "give",
    "bought": "buy",
    "spent": "spend",
    "lost": "lose",
    "stolen": "steal",
    "worn": "wear",
    "held": "hold",
    "timer": "time",
    "timers": "time",
}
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

_stemmer = snowballstemmer.stemmer("english")  # uses the faster PyStemmer where that has a wheel
_stemmer_lock = threading.Lock()  # a Stemmer is not thread-safe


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


def words(text: str) -> list[str]:
    """As the text spells them."""
    found = WORD.findall(without_addresses(text))
    if not UNSPACED.search(text):
        return found
    return [word for run in found for word in (_segmented(run) if UNSPACED.match(run) else [run])]


@lru_cache(maxsize=100_000)
def term(word: str) -> str:
    """The word's stem without accents, or nothing for a stop word."""
    word = _one_spelling(word).replace("’", "'").partition("'")[0].replace(",", "")
    if word in STOP_WORDS:
        return ""
    if KOREAN.match(word):
        word = KOREAN_ENDING.sub("", word)
        return "" if word in STOP_WORDS else word
    if UNSPACED.match(word):
        return word
    plain = ACCENT.sub("", unicodedata.normalize("NFKD", word)).replace("đ", "d")
    if any(map(str.isdecimal, plain)):  # Thai has digits of its own
        plain = "".join(str(unicodedata.decimal(letter, letter)) for letter in plain)
    with _stemmer_lock:
        return str(_stemmer.stemWord(IRREGULAR.get(plain, plain)))


@lru_cache(maxsize=5000)  # a question compares the same few passages and titles many times
def terms(text: str) -> Sequence[str]:
    """In the text's order. Vietnamese words then come again with their tones, so that the right tone ranks first."""
    spelt = words(text)
    stems = [stem for word in spelt if (stem := term(word))]
    if not text.isascii() and is_vietnamese(text):
        stems += [_one_spelling(word) for word in spelt if not word.isascii() and term(word)]
    return stems


def _one_spelling(word: str) -> str:
    """NFKC takes Thai "ำ" apart, so it is put together again."""
    word = unicodedata.normalize("NFKC", word).casefold()
    return SPLIT_SARA_AM.sub("\\1\u0e33", word).replace("เเ", "แ")


def _segmented(run: str) -> list[str]:
    from icu4py.breakers import WordBreaker  # its dictionaries are large, and English needs none

    tidy = SPLIT_SARA_AM.sub("\\1\u0e33", run).replace("เเ", "แ")
    return [part for word in WordBreaker(tidy, "th") for part in _count_and_unit(word)]


def _count_and_unit(word: str) -> list[str]:
    """The Chinese dictionary holds "几天" (how many days) and "十天" (ten days) whole, which would never match."""
    counted = re.fullmatch("([几幾一二两兩三四五六七八九十]+)([天日周週年月次个個])", word)
    return list(counted.groups()) if counted else [word]
