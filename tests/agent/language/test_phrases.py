from datetime import date
from string import Formatter

import pytest

from agent.language.translator import PHRASES, Translator, phrases


def facts(text):
    return {field for _, field, _, _ in Formatter().parse(text) if field}


@pytest.mark.parametrize("language", sorted(path.stem for path in PHRASES.glob("*.toml")))
def test_each_phrase_fills_in_the_same_facts_as_the_english(language):
    for section, named in phrases(language).items():
        for name, text in named.items():
            assert facts(text) == facts(phrases("en")[section][name]), name


def test_thai_has_every_phrase():
    english, thai = ({section: set(named) for section, named in phrases(each).items()} for each in ("en", "th"))
    assert thai == english


def test_a_phrase_follows_the_message_and_falls_back_to_english():
    assert Translator("ลาได้กี่วัน", "dates")("until", day=date(2026, 3, 1)) == "ถึง 1 มีนาคม 2569"
    assert Translator("你好", "small_talk")("goodbye") == "再见。"
    assert Translator("你好", "dates")("until", day=date(2026, 3, 1)) == "until 1 March 2026"


def test_a_day_is_spelt_in_the_askers_language():
    assert (
        Translator("¿Puedo trabajar desde casa?", "dates")("until", day=date(2026, 3, 1))
        == "hasta el 1 de marzo de 2026"
    )
    assert Translator("Wie viel Urlaub habe ich?", "dates")("until", day=date(2026, 3, 1)) == "bis 1. März 2026"
