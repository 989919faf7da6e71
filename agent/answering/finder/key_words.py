"""Work out which of a question's words an answer has to hold, and how much each counts."""

import math
import re
import tomllib
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from rag.language import THAI
from rag.once import loaded_once
from rag.tokens import term, terms, words

if TYPE_CHECKING:
    import numpy as np

    from rag.models.runtime import Embedder
    from rag.search import Index

# The multilingual model knows everyday Thai, but not HR's terms, such as "ลากิจ".
# English first, then its Thai spellings. It follows Thai labour law and common benefits, not any one handbook.
THAI_GLOSSARY = """
    annual leave: ลาพักร้อน พักร้อน ลาพักผ่อน วันหยุดพักผ่อนประจำปี ลาพักผ่อนประจำปี ลาประจำปี
    sick leave: ลาป่วย | personal leave: ลากิจ กิจธุระ | maternity leave: ลาคลอด ลาคลอดบุตร
    ordination leave: ลาบวช ลาอุปสมบท
    paternity leave: ลาช่วยภรรยา ภรรยาคลอด เมียคลอด | parental leave: ลาเลี้ยงดูบุตร ลาเลี้ยงลูก | study leave: ลาศึกษา ลาเรียน
    unpaid: ไม่รับค่าจ้าง ไม่รับเงินเดือน | leave: ลา การลา วันลา ลางาน ใบลา หยุดงาน | ordination: บวช อุปสมบท
    maternity: คลอด | pregnancy: ตั้งครรภ์ ตั้งท้อง | sterilisation: ทำหมัน | military: ทหาร เกณฑ์ทหาร
    marriage: แต่งงาน สมรส | funeral: งานศพ ฌาปนกิจ | death: เสียชีวิต | sick: ป่วย ไม่สบาย | emergency: ฉุกเฉิน กะทันหัน
    medical certificate: ใบรับรองแพทย์ | doctor: แพทย์ หมอ | carry over: ยกยอด ยกไป ทบ สะสม เก็บไว้
    unused: ที่เหลือ คงเหลือ ใช้ไม่หมด ไม่ได้ใช้ | in a row: ติดต่อกัน ติดกัน
    public holidays: วันหยุดนักขัตฤกษ์ วันหยุดราชการ วันหยุดตามประเพณี วันหยุดประจำปี | holidays: วันหยุด

    salary: เงินเดือน ค่าจ้าง ค่าแรง | raise: ขึ้นเงินเดือน ปรับเงินเดือน | bonus: โบนัส | commission: คอมมิชชั่น ค่าคอม
    overtime: ล่วงเวลา ทำงานล่วงเวลา โอที OT | severance: ค่าชดเชย เงินชดเชย | tax: ภาษี | payslip: สลิป
    allowance: เบี้ยเลี้ยง เงินช่วยเหลือ | attendance allowance: เบี้ยขยัน | travel allowance: ค่าเดินทาง ค่ารถ
    phone allowance: ค่าโทรศัพท์ ค่ามือถือ | internet allowance: ค่าอินเทอร์เน็ต ค่าอินเตอร์เน็ต ค่าเน็ต
    housing: ค่าเช่าบ้าน ที่พัก หอพัก | meal: อาหาร ค่าข้าว | fuel: น้ำมัน | expenses: ค่าใช้จ่าย | receipt: ใบเสร็จ
    claim: เบิก | loan: เงินกู้ กู้ | budget: งบ งบประมาณ | discount: ส่วนลด ลดราคา | benefits: สวัสดิการ
    provident fund: กองทุนสำรองเลี้ยงชีพ สำรองเลี้ยงชีพ | fund: กองทุน | contributes: สมทบ | retirement: เกษียณ
    social security: ประกันสังคม | health insurance: ประกันสุขภาพ ประกันกลุ่ม ค่ารักษาพยาบาล ค่ารักษา
    life insurance: ประกันชีวิต | accident insurance: ประกันอุบัติเหตุ | insurance: ประกัน ประกันภัย | premium: เบี้ยประกัน
    dental: ทำฟัน ทันตกรรม | check-up: ตรวจสุขภาพ | cover: คุ้มครอง ครอบคลุม | stock: หุ้น

    working hours: เวลาทำงาน เวลาทำการ ชั่วโมงทำงาน ชั่วโมงการทำงาน เวลางาน เข้างาน เลิกงาน เริ่มงาน วันทำงาน
    lunch break: พักเที่ยง พักกลางวัน | break: เวลาพัก | flexible: ยืดหยุ่น | shift: เข้ากะ กะดึก | late: มาสาย | absence: ขาดงาน
    work from home: ทำงานที่บ้าน ทำงานจากบ้าน ทำงานจากที่บ้าน ทำงานทางไกล เวิร์คฟรอมโฮม WFH
    part-time: พาร์ทไทม์ พาร์ตไทม์ ไม่เต็มเวลา | full-time: เต็มเวลา พนักงานประจำ | intern: ฝึกงาน | temporary: ชั่วคราว
    probation: ทดลองงาน ผ่านโปร | contract: สัญญา สัญญาจ้าง | service: อายุงาน | resign: ลาออก | dismissal: เลิกจ้าง ไล่ออก
    supervisor: หัวหน้า หัวหน้างาน ผู้บังคับบัญชา ผู้จัดการ | HR: ฝ่ายบุคคล ทรัพยากรบุคคล | colleagues: เพื่อนร่วมงาน
    department: แผนก | office: สำนักงาน ออฟฟิศ | customer: ลูกค้า | supplier: คู่ค้า ซัพพลายเออร์ | competitor: คู่แข่ง
    family: ครอบครัว | spouse: คู่สมรส สามี ภรรยา | children: บุตร ลูก | relative: ญาติ | parents: พ่อแม่ บิดามารดา

    performance review: ประเมินผลงาน ประเมินผล ประเมินผลการทำงาน ประเมินผลการปฏิบัติงาน ประเมิน | performance: ผลงาน
    training: อบรม ฝึกอบรม | course: หลักสูตร คอร์ส | development plan: แผนพัฒนา | mentor: พี่เลี้ยง
    promotion: เลื่อนตำแหน่ง เลื่อนขั้น | job rotation: หมุนเวียนงาน สับเปลี่ยนงาน | transfer: โอนย้าย | scholarship: ทุนการศึกษา
    bribe: สินบน ใต้โต๊ะ | gift: ของขวัญ ของกำนัล | conflict of interest: ผลประโยชน์ทับซ้อน ขัดแย้งทางผลประโยชน์
    second job: งานเสริม อาชีพเสริม งานนอก | confidential: ความลับ ข้อมูลลับ | harassment: คุกคาม ล่วงละเมิด ลวนลาม
    sexual: ทางเพศ | bullying: กลั่นแกล้ง รังแก | discrimination: เลือกปฏิบัติ | report: รายงาน ร้องเรียน
    discipline: วินัย | warning: ใบเตือน ตักเตือน | dress: แต่งกาย แต่งตัว | uniform: เครื่องแบบ ยูนิฟอร์ม
    equipment: อุปกรณ์ | laptop: โน้ตบุ๊ก โน๊ตบุ๊ค แล็ปท็อป คอมพิวเตอร์ | phone: โทรศัพท์ มือถือ | lost: หาย สูญหาย
    personal: ส่วนตัว | safety: ความปลอดภัย | protective: ป้องกัน | accident: อุบัติเหตุ | injury: บาดเจ็บ
    smoking: สูบบุหรี่ บุหรี่ | alcohol: สุรา เหล้า แอลกอฮอล์ | stress: เครียด | mental health: สุขภาพจิต | products: สินค้า
    approval: อนุมัติ | apply: ยื่น สมัคร | advance: ล่วงหน้า | tell: แจ้ง | paid: จ่าย | system: ระบบ

    how many: กี่ | how much: เท่าไร เท่าไหร่ วงเงิน | how long: นานแค่ไหน นานเท่าไร นานเท่าไหร่ | how often: บ่อยแค่ไหน
    what time: กี่โมง | when: เมื่อไร เมื่อไหร่ ตอนไหน | days: วัน วันละ | week: สัปดาห์ สัปดาห์ละ อาทิตย์ละ
    month: เดือน เดือนละ | year: ปี ปีละ ประจำปี | hours: ชั่วโมง | times: ครั้ง | percent: เปอร์เซ็นต์ ร้อยละ
    employees: พนักงาน ลูกจ้าง | company: บริษัท | work: ทำงาน งาน ที่ทำงาน | policy: นโยบาย ระเบียบ กฎ เงื่อนไข
    entitled: สิทธิ สิทธิ์ | maximum: สูงสุด มากสุด | minimum: ขั้นต่ำ อย่างน้อย | use: ใช้ | ask: ขอ | receive: รับ ได้รับ
"""
ENGLISH_FOR = {
    thai.casefold(): english.strip()
    for entry in re.split(r"[|\n]", THAI_GLOSSARY)
    for english, _, spellings in [entry.partition(":")]
    for thai in spellings.split()
}
THAI_LETTER = re.compile(f"[{THAI}]")
LONGEST_TERM = 6  # words

GLOSSARY = tomllib.loads(Path(__file__).with_name("glossary.toml").read_text("utf-8"))
FRAMING = frozenset(map(term, GLOSSARY["framing"].split()))
NAMES: list[list[str]] = GLOSSARY["names"]
GROUP_OF = {tuple(terms(name)): group for group in reversed(NAMES) for name in group}  # the first that has it
ALIKE = [[word for word in group if " " not in word] for group in (*NAMES, *GLOSSARY["related"])]
PHRASE_OR_WORD = re.compile(
    rf"\b(?:{'|'.join(name for group in NAMES for name in group if ' ' in name)}|[a-z]+)\b", re.I
)
FRAMING_WEIGHT = 0.1

SAME_WORD = 0.8  # cosine
CLEAR_OF_BLANK = 0.2  # a word that the model does not know lands beside the empty text, and beside other such words
KNOWN = [name for group in NAMES for name in group]


def in_english(text: str) -> str:
    """The text with each Thai workplace term in English. Other words stay as they are."""
    if not THAI_LETTER.search(text):
        return text
    spelt = words(text)
    found, at = [], 0
    while at < len(spelt):
        # Whole words only: "ลา" (leave) is also the end of "เวลา" (time).
        sizes = range(min(LONGEST_TERM, len(spelt) - at), 0, -1)
        size = next((size for size in sizes if "".join(spelt[at : at + size]).casefold() in ENGLISH_FOR), 1)
        word = "".join(spelt[at : at + size])
        found.append(ENGLISH_FOR.get(word.casefold(), word if term(word) else ""))
        at += size
    return " ".join(filter(None, found))


@dataclass(frozen=True)
class KeyWord:
    word: str
    stem: str
    alike: tuple[str, ...]  # the words that may stand in for it
    weight: float  # more for a word that is rare in the handbook
    framing: bool
    unknown: bool  # the handbook never uses it, nor a word like it
    qualifies: str  # the stem straight after it, as "insurance" is in "pet insurance"

    def found(self, stems: Set[str]) -> bool:
        return self.stem in stems or any(term(word) in stems for word in self.alike)


@lru_cache(maxsize=20_000)  # each question reads the same sentences several times
def stems_of(text: str) -> frozenset[str]:
    """Thai workplace terms count as their English, so that either language matches the other."""
    return frozenset(terms(in_english(text)))


def share(keys: Sequence[KeyWord], stems: Set[str]) -> float:
    """Of the key words, by weight, that are among the stems."""
    return sum(key.weight * key.found(stems) for key in keys) / (sum(key.weight for key in keys) or 1)


def in_handbook_words(question: str, index: "Index") -> str:
    """A name that the handbook never uses gives way to the handbook's own for the same thing."""
    return PHRASE_OR_WORD.sub(lambda name: name_in_use(name[0], index) or name[0], question)


def name_in_use(name: str, index: "Index") -> str:
    """Itself or another of its group; empty if it has no group, or the handbook uses none of it."""

    def is_used(name: str) -> bool:
        known = all(map(index.rarity, terms(name)))
        return known and (" " not in name or name.lower() in index.lower_case_text)

    group = GROUP_OF.get(tuple(terms(name)))
    return next(filter(is_used, [name, *group]), "") if group else ""


def key_words(question: str, index: "Index") -> tuple[KeyWord, ...]:
    spelt, rarest = words(in_english(question)), math.log(len(index.passages) + 1) or 1
    keys: dict[str, KeyWord] = {}
    only_frames = FRAMING.issuperset(filter(None, map(term, spelt)))  # as "What time does work start?" does
    for before, word, after in zip(["", *spelt], spelt, [*spelt[1:], ""], strict=False):
        if not (stem := term(word)) or stem in keys:
            continue
        alike = [other for group in ALIKE if stem in map(term, group) for other in group if term(other) != stem]
        rarity = next(filter(None, (index.rarity(term(each)) for each in (word, *alike))), 0.0)
        framing = stem in FRAMING or stem[0].isdigit()
        weight = (FRAMING_WEIGHT if framing and not only_frames else 1) * (1 + (rarity or rarest) / rarest) / 2
        # Thai puts the kind after the thing: "ประกันรถยนต์" is "insurance, car".
        thing = term(before if THAI_LETTER.search(word) else after)
        qualifies = "" if framing or thing in FRAMING else thing
        keys[stem] = KeyWord(word, stem, tuple(dict.fromkeys(alike)), weight, framing, not rarity, qualifies)
    return tuple(keys.values())


def handbook_names(question: str, index: "Index", embedder: "Embedder") -> tuple[str, ...]:
    """Find the handbook's names for words in another language. The model knows "vacaciones" only as "vacation"."""
    if not (spelt := words(question)):
        return ()
    cosines = embedder.queries(spelt) @ _vectors(embedder).T
    named = (KNOWN[row[1:].argmax()] for row in cosines if row[1:].max() >= max(SAME_WORD, row[0] + CLEAR_OF_BLANK))
    return tuple(dict.fromkeys(filter(None, (name_in_use(name, index) for name in named))))


@loaded_once
def _vectors(embedder: "Embedder") -> "np.ndarray":
    return embedder.queries(["", *KNOWN])
