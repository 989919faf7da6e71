"""A made-up handbook of any size. The same seed gives the same text."""

import random
from itertools import accumulate, product
from pathlib import Path

WORDS_A_PAGE = 450
TOPICS = ["annual leave", "sick leave", "overtime", "travel expenses", "remote work", "health insurance", "training"]
TOPICS += ["parental leave", "probation", "equipment", "relocation", "grievances", "pensions", "night shifts"]
ASPECTS = ["Who qualifies", "How to apply", "Limits", "Approval", "Exceptions", "Records", "Payment", "Appeals"]
PEOPLE = ["Employees", "Part-time staff", "Managers", "Contractors", "Interns", "Shift workers", "New starters"]
SENTENCES = [
    "{people} may claim up to {n} days of {topic} a year for {terms}.",
    "Requests about {topic} need {n} working days of notice and the {terms} form.",
    "{people} must record {topic} in the {terms} system within {n} days.",
    "The company pays {n}% of the cost of {topic}, except where {terms} applies.",
    "After {n} months of service, the rules on {terms} no longer limit {topic}.",
    "A supervisor reviews each case of {terms} and tells HR the outcome.",
]
# Made-up terms, a few common and most rare, give the index a vocabulary like a real handbook's.
_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdklmnrt", "aiou")]
_TERMS = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_TERMS) + 1)))


def write_handbook(folder: Path, pages: int, seed: int = 1) -> Path:
    """Markdown files of one to eight pages each, with prose, lists and tables."""
    chance = random.Random(seed)
    folder.mkdir(parents=True, exist_ok=True)
    while pages > 0:
        topic, length = chance.choice(TOPICS), min(pages, chance.randint(1, 8))
        blocks, words = [f"# {topic.capitalize()}: {_terms(chance)}"], 0
        while words < length * WORDS_A_PAGE:
            blocks.append(_section(chance, topic))
            words += len(blocks[-1].split())
        (folder / f"{topic.replace(' ', '-')}-{pages}.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
        pages -= length
    return folder


def write_notes(folder: Path, files: int, seed: int = 1) -> Path:
    """One section a file, and a hundred files a folder."""
    chance = random.Random(seed)
    for number in range(files):
        topic, path = chance.choice(TOPICS), folder / str(number // 100) / f"note-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {topic.capitalize()}: {_terms(chance)}\n\n{_section(chance, topic)}\n", encoding="utf-8")
    return folder


def questions(count: int, seed: int = 1) -> list[str]:
    chance = random.Random(seed)
    forms = ["How many days of {} can {} claim?", "What are the limits on {} for {}?", "Who approves {} for {}?"]
    return [chance.choice(forms).format(chance.choice(TOPICS), chance.choice(PEOPLE).lower()) for _ in range(count)]


def _section(chance: random.Random, topic: str) -> str:
    sentences = [
        chance.choice(SENTENCES).format(
            people=chance.choice(PEOPLE), n=chance.randint(2, 60), topic=topic, terms=_terms(chance)
        )
        for _ in range(chance.randint(2, 12))
    ]
    rows = [f"| {people} | {chance.randint(2, 40)} | {_terms(chance)} |" for people in chance.sample(PEOPLE, 4)]
    prose, bullets = " ".join(sentences), "\n".join(f"- {sentence}" for sentence in sentences)
    table = "\n".join(["| Who | Days | Condition |", "|---|---|---|", *rows])
    body = chance.choices([prose, bullets, table], weights=[7, 2, 1])[0]
    return f"{chance.choice(['##', '##', '###'])} {chance.choice(ASPECTS)}\n\n{body}"


def _terms(chance: random.Random) -> str:
    return " ".join(chance.choices(_TERMS, cum_weights=_WEIGHTS, k=chance.randint(1, 4)))
