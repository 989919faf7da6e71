"""Which of a handbook's labels a message names, and whether the writer says that it is theirs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.language.labels import name_and_noun

# What stands before a name, when it is the writer's own. "Can I work in…" and "if I am in…" state nothing.
_OWN = re.compile(
    r"""(?:
        (?<!can\ )(?<!could\ )(?<!may\ )(?<!do\ )(?<!if\ )(?<!when\ )(?<!while\ )\b(?:i|we|im)
        (?:'m|'re|'ve(?!\ an?\b)|\ (?:am|are|have(?!\ an?\b)|been
          |used\ to|do|don't|not|no\ longer|now|just|also|still|\w+ly))*
        (?:
            (?P<post>\ (?:based|located|employed|work|working|sit|live|new|part|an?)(?:\ (?!to\b|who\b)[\w-]+){0,3}?)?
            \ (?:(?P<there>in|at)|from|for|of|with)
          | \ (?:moved|transferred|relocated)(?:\ from(?:\ \w+){1,3})?\ to
          | \ joined
        )?
      | (?:^|\b(?:and|but|now)\ )(?:not\ )?(?:based|located|work|working|here)\ (?:in|at)
      | \bmy\ (?:office|base|location)\ is(?:\ not)?(?:\ in)?
      | ^as(?=\ an?\b)
      | (?:ฉัน|ผม|หนู|เรา|^)(?:ไม่ได้)?(?:ทำงาน|ประจำ|อยู่|เป็น)+(?:ที่|ใน)?(?:สำนักงาน|สาขา)?
    )(?:\ (?:the|our|an?))?\ ?$""",
    re.VERBOSE,
)
_DENIALS = (" not ", "n't", "no longer", "used to", "ไม่ได้")
_TRAVELLING = ("to", "visit", "visiting")
_SIGNING_IN = ("here", "based here")  # "Leeds office here"
_CLAUSE_END = re.compile(r"[.,;:!?\n(]")


@dataclass(frozen=True)
class Mentions:
    own: list[str] = field(default_factory=list)  # "I am based in London"
    denied: list[str] = field(default_factory=list)  # "I don't work in London"
    asked_about: list[str] = field(default_factory=list)  # "Is parking free in London?"
    present: list[str] = field(default_factory=list)  # those of `own` that a visitor might write: "I am in London"


def mentions(message: str, labels: Sequence[str]) -> Mentions:
    found, message = Mentions(), message.replace("’", "'")
    places = [(named, label) for label in labels for named in naming(label).finditer(message)]
    for named, label in places:
        # "York" is not named by "New York", nor "London office" by "London warehouse".
        if any(_within(named, other) for other, _ in places):
            continue
        before = " ".join(_CLAUSE_END.split(message[: named.start()])[-1].lower().split())
        last = next((word for word in reversed(before.split()) if word not in ("the", "our")), "")
        stands_out = named[0] != named[0].lower() and bool(last)
        if said := _OWN.search(before):
            is_denied = any(denial in f" {said[0]} " for denial in _DENIALS)
            kind = found.denied if is_denied else found.own
            if said["there"] and not (said["post"] or is_denied):
                found.present.append(label)
        elif not before and message[named.end() :].lower().lstrip(" -").startswith(_SIGNING_IN):
            kind = found.own
        elif last not in _TRAVELLING and (last in ("in", "at") or named["noun"] or stands_out or not label.isascii()):
            kind = found.asked_about
        else:
            continue
        if label not in kind:
            kind.append(label)
    return found


def _within(one: re.Match[str], other: re.Match[str]) -> bool:
    return other.start() <= one.start() and one.end() <= other.end() and one.span() != other.span()


def naming(label: str) -> re.Pattern[str]:
    """Return a pattern for the ways in which a text may name this label."""
    name, noun = name_and_noun(label)
    spelt = r"[\s-]*".join(map(re.escape, name.replace("-", " ").split() or [name]))
    if name.isupper() and len(name) <= len("US"):  # which is not "us", unless a place is meant
        spelt = rf"(?:(?-i:{spelt})|(?<=in the ){spelt})"
    plural = "?" * (name.endswith("s") and len(name) > 1)  # "an intern" is one of the "Interns"
    return re.compile(rf"(?<![a-z0-9]){spelt}{plural}(?P<noun>\s*{noun or '(?!)'})?(?![a-z0-9])", re.I)
