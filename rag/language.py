"""What is known of each language, and which one a text is in: by its letters and, among Latin ones, by py3langid."""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from rag.documents import without_addresses
from rag.once import loaded_once

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# Words that make a sentence or a question, and say nothing of its topic.
ENGLISH_STOP_WORDS = """
    a about also am an and any anything are aren as at be been being both but by can cannot could couldn d did didn
    do does doesn doing don each else for from get gets getting got had has have haven having he her here him his how
    i if in into is isn it its just ll m many may me might mine much must my myself of on onto or our ours please re
    s shall she should shouldn so some someone something such t than that the their theirs them then there these they
    this those to too us ve very was wasn we were what when where whether which while who whom whose why will with
    won would wouldn you your yours yourself
"""
_THAI = """
    กี่ อะไร ไหม มั้ย หรือ หรือไม่ หรือเปล่า เปล่า เหรอ หรอ อย่างไร ยังไง ไง ยัง เท่าไร เท่าไหร่ เท่าใด เมื่อไร เมื่อไหร่ เมื่อใด
    ไหน ที่ไหน แค่ไหน ใคร ทำไม ใด บ้าง ครับ คับ ค่ะ คะ นะ จ้ะ จ้า หน่อย ฉัน ดิฉัน ผม หนู เรา คุณ เขา ที่ ซึ่ง และ กับ ของ ใน
    จาก โดย เพื่อ แก่ แต่ ก็ จะ ได้ ให้ ต้อง มี เป็น คือ ว่า การ ความ นี้ นั้น แล้ว อยู่ ไป มา ถ้า หาก สามารถ อยาก เกี่ยว
    เกี่ยวกับ สำหรับ ด้วย อย่าง ๆ ฯ
"""
_CHINESE = """
    的 了 吗 嗎 呢 吧 啊 是 有 在 和 与 與 或 及 我 我们 我們 我的 你 你们 你們 您 他 她 他们 他們 这 這
    那 什么 什麼 怎么 怎麼 怎样 怎樣 如何 多少 多久 几 幾 哪 哪里 哪裡 哪些
    谁 誰 为什么 為什麼 是否 有没有 有沒有 可以 能 会 會 要 请 請 请问 請問 如果 个 個 都 也 就
"""
_KOREAN = """
    몇 며칠 무엇 뭐 뭐예요 뭔가요 어떻게 어떤 언제 어디 누구 누가 왜 얼마 얼마나 저 제 제가 나 내 내가
    우리 그 이 및 또는 수 것 할 있나요 있습니까 있어요
    있습니다 있다 되나요 됩니까 됩니다 하나요 합니까 합니다 해야 인가요 입니까 입니다
"""
# With their tones, which tell "có" (have) from "cổ" (share). The last few are also safe without.
_VIETNAMESE = """
    là của và có không được tôi mình bạn chúng các những một này đó gì nào đâu nhiêu thì mà ở với để sẽ đã đang khi nếu
    hoặc ạ vậy mấy thế phải khong duoc nhieu nhung
"""
STOP_WORDS = frozenset(f"{ENGLISH_STOP_WORDS} {_THAI} {_CHINESE} {_KOREAN} {_VIETNAMESE}".split())

# How Thai writes a date.
BUDDHIST_ERA = 543
THAI_MONTHS = "มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม"
THAI_SHORT_MONTHS = "ม.ค. ก.พ. มี.ค. เม.ย. พ.ค. มิ.ย. ก.ค. ส.ค. ก.ย. ต.ค. พ.ย. ธ.ค."

Language = Literal["en", "es", "fr", "de", "pt", "th", "zh", "ko", "vi", "other"]
EUROPEAN = ("es", "fr", "de", "pt")  # those besides English that only their words tell apart

THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
KANA = "\u3041-\u30fa\u30fc"
HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3"

SAMPLE_CHARS = 4000
# Below this chance of being English, a text is not. A few English nouns can look French, but have no accents.
UNLIKELY, UNLIKELY_WITH_ACCENTS = 0.03, 0.1
_FOREIGN_TOO = {"also", "has", "her", "was", "will"}
_ONLY_ENGLISH = {word for word in ENGLISH_STOP_WORDS.split() if len(word) > 2} - _FOREIGN_TOO
# Each script, with the number of its letters that make a word.
_SCRIPTS: list[tuple[Language, re.Pattern[str], float]] = [
    ("th", re.compile(f"[{THAI}]"), 4),
    ("zh", re.compile(f"[{HAN}]"), 1.5),
    ("ko", re.compile(f"[{HANGUL}]"), 2.5),
    ("other", re.compile(f"[{KANA}]"), 0.5),  # Japanese also uses Han letters, so kana must outweigh them
    ("other", re.compile("[\u0370-\u0dff\u0e80-\u10ff\u1780-\u17ff]"), 5),
]
_LATIN_WORD = re.compile("[a-z\u00df-\u024f\u1e00-\u1eff]+")
_VIETNAMESE_LETTER = re.compile("[ăđơưĩũ\u1ea0-\u1ef9]")
# Vietnamese is often typed without accents. None of these is an English word.
_VIETNAMESE_WORDS = re.compile(
    r"\b(?:kh[oô]ng|duoc|nhi[eê]u|nghi|ng[aà]y|nh[aâ]n vi[eê]n|c[oô]ng ty|luong|viec|cua|t[oô]i|n[aà]o|ph[eé]p"
    r"|ch[ií]nh s[aá]ch|bao l[aâ]u|l[aà] g[iì]|xin ch[aà]o)\b"
)


@lru_cache(maxsize=2000)
def language_of(text: str) -> Language:
    """Latin letters count as English unless they are clearly something else, and so does a text without letters."""
    sample, latin = _sample(text)
    if language := _by_letters(sample, latin):
        return language
    # Most English shows itself at once, and then the identifier is not even loaded.
    if sum(word in _ONLY_ENGLISH for word in latin) * 10 >= len(latin) or (len(latin) == 1 and sample.isascii()):
        return "en"
    chances: dict[Language, float] = dict(_identifier().rank(sample))
    unlikely = UNLIKELY if "".join(latin).isascii() and "¿" not in sample else UNLIKELY_WITH_ACCENTS
    return max(chances, key=chances.__getitem__) if chances["en"] < unlikely else "en"


def is_english(text: str) -> bool:
    return language_of(text) == "en"


def is_vietnamese(text: str) -> bool:
    """It never needs the identifier."""
    return _by_letters(*_sample(text)) == "vi"


def _sample(text: str) -> tuple[str, list[str]]:
    """With its Latin words."""
    sample = unicodedata.normalize("NFC", without_addresses(text)[:SAMPLE_CHARS]).lower()
    return sample, _LATIN_WORD.findall(sample)


def _by_letters(sample: str, latin: list[str]) -> Language | None:
    marked = 0
    if not sample.isascii():
        size, language = max((len(letters.findall(sample)) / per_word, name) for name, letters, per_word in _SCRIPTS)
        # Thai and Chinese sentences borrow English words far more often than the reverse.
        if size * 2 > len(latin):
            return language
        marked = sum(bool(_VIETNAMESE_LETTER.search(word)) for word in latin if not word.isascii())
    common = len(_VIETNAMESE_WORDS.findall(sample))
    return "vi" if (marked + common) * 5 > len(latin) and (common or marked * 2 >= len(latin) or marked > 2) else None


@loaded_once
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # takes half a second

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(["en", *EUROPEAN])
    return identifier
