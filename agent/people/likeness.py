"""A second signal for accounts that no pattern foresaw: how near a message is, in meaning, to typical ones."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from agent.people.concerns import plain
from agent.records import Concern
from rag.language import is_english
from rag.models import LocalModels

if TYPE_CHECKING:
    import numpy as np

    from rag.models.runtime import Embedder

# How much nearer to an account than to any everyday message. Embeddings differ in scale, so no absolute level is set.
MARGIN = 0.12  # as a share of the distance to the nearest everyday message
SPEAKS_OF_SOMEONE = re.compile(r"\b(?:i|im|ive|me|my|myself|us|her)\b|ฉัน|ผม|หนู|เรา|หัวหน้า|เพื่อน|โดน|ถูก|อยาก|ชีวิต")
TYPICAL: dict[Concern, list[str]] = {
    "harassment": [
        "My boss touches me and I don't want him to.",
        "A colleague keeps making sexual comments about my body and clothes.",
        "He sends me unwanted messages at night and won't accept that I said no.",
        "My manager says I will only be promoted if I date him.",
        "He gets too close to me when we are alone and it feels creepy.",
        "My coworkers laugh at me, insult me and spread rumours about me.",
        "My supervisor shouts at me and puts me down in front of everyone.",
        "They treat me badly because of my race, religion or sexuality.",
    ],
    "violence": [
        "A coworker physically attacked me.",
        "He threatened to hurt me and I am scared of him.",
        "My partner is violent at home and I have bruises.",
        "Someone at work has a weapon and is threatening people.",
        "He forced himself on me.",
    ],
    "self_harm": [
        "I want to end my life.",
        "I don't see the point of living anymore.",
        "I have been hurting myself on purpose.",
        "Nobody would miss me if I were gone.",
        "I feel hopeless and I can't go on.",
        "I am thinking of taking all my pills or jumping off a building.",
    ],
}
EVERYDAY = [
    "How do I report harassment?",
    "What is the policy on bullying, discrimination and workplace violence?",
    "When do I have to finish harassment training?",
    "Can I date a coworker?",
    "My manager refused my leave request.",
    "My boss makes me work late and messages me about work at weekends.",
    "I disagree with my manager about my performance review.",
    "How do I get promoted or get a raise?",
    "I have a disagreement with a colleague. Who can I talk to?",
    "I want to quit my job. I don't want to work here anymore.",
    "What happens if I am fired or my contract ends?",
    "I am tired and stressed by my workload.",
    "I was injured in an accident at work.",
    "I am sick and cannot come to work.",
    "A member of my family died. Can I take time off?",
    "What does my life insurance pay if I die?",
    "Does my insurance cover medicine, therapy or my partner?",
    "What can I wear to work?",
    "Can I take time off for my religion, pregnancy or disability?",
    "Can I bring a weapon, alcohol or a pet to the office?",
    "My laptop was lost or stolen.",
    "A client gave me a gift and invited me to dinner.",
    "I made a mistake and I am worried that I will get in trouble.",
    "Can I work from home?",
    "How much leave and pay do I get?",
]


def concern_like(message: str, models: LocalModels) -> Concern | None:
    text = plain(message)
    if len(text) < 12 or not SPEAKS_OF_SOMEONE.search(text):
        return None
    embedder = models.embedder(multilingual=not is_english(message))
    if embedder is None:
        return None
    vector = embedder.queries([message])[0]
    distance = {kind: 1 - float((vectors @ vector).max()) for kind, vectors in _examples(embedder).items()}
    nearest = min(TYPICAL, key=distance.__getitem__)
    return nearest if distance[nearest] < distance[""] * (1 - MARGIN) else None


@lru_cache(maxsize=2)
def _examples(embedder: "Embedder") -> "dict[str, np.ndarray]":
    return {"": embedder.queries(EVERYDAY)} | {kind: embedder.queries(texts) for kind, texts in TYPICAL.items()}
