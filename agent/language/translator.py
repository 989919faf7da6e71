"""Say the app's own phrases in the asker's language. They are in phrases/, a file a language."""

import tomllib
from datetime import date
from functools import cache
from pathlib import Path

from agent.language.dates import spelt
from rag.language import language_of

PHRASES = Path(__file__).parent / "phrases"


class Translator:
    """Speaks one section of the phrases, in the language of the message or else in English."""

    def __init__(self, message: str, section: str) -> None:
        self._language = language_of(message)
        self._phrases = phrases("en")[section] | phrases(self._language).get(section, {})

    def __call__(self, name: str, **facts: object) -> str:
        days = {key: spelt(day, self._language) for key, day in facts.items() if isinstance(day, date)}
        return self._phrases[name].format(**facts | days)


@cache
def phrases(language: str) -> dict[str, dict[str, str]]:
    path = PHRASES / f"{language}.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
