"""A file's label says whom it applies to, such as "Bangkok office", and a message may name one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

_EVERYONE = ("", "all", "everyone", "everybody", "allstaff", "allemployees", "alloffices", "ทุกคน", "พนักงานทุกคน")
# "London office" is also named by "London".
_COMMON_NOUNS = ("office", "branch", "site", "campus", "team", "staff", "employees", "สำนักงาน", "สาขา")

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


def label_key(label: str) -> str:
    """Empty for a label that leaves nobody out."""
    key = "".join(label.casefold().split())
    return "" if key in _EVERYONE else key


def name_and_noun(label: str) -> tuple[str, str]:
    """Split "London office" into "London" and "office"."""
    name, noun = label, ""
    for common in _COMMON_NOUNS:
        if label.lower().endswith(f" {common}"):
            name, noun = label[: -len(common)].strip(), common
        elif not common.isascii():
            name = name.removeprefix(common).strip() or name
    return name, noun


@lru_cache(maxsize=1000)
def office_key(name: str) -> str:
    """The same for "Bangkok" and "Bangkok office". A "Bangkok team" is something else."""
    bare, noun = name_and_noun(re.sub(r"^the |(?<= office)s$", "", " ".join(name.split()), flags=re.I))
    return label_key(name) and label_key(bare if noun in ("", "office") else name)


def offices_of(labels: Iterable[str]) -> dict[str, str]:
    """Rewrite each label as a list of offices, with one spelling for each office among all the labels."""
    listed = {label: names_in(label) for label in labels}
    known = {office_key(name) for names in listed.values() for name in names}

    def parts(name: str) -> list[str]:
        """Split "Leeds and York" only where one of them is an office, unlike "Research and Development"."""
        pieces = [piece.strip() for piece in re.split(r" and |[&/;+]|และ", name, flags=re.I) if piece.strip()]
        return pieces if any(office_key(piece) in known for piece in pieces) else [name]

    listed = {label: [part for name in names for part in parts(name)] for label, names in listed.items()}
    names = spellings(name for each in listed.values() for name in each).values()
    spelt = {office_key(name): name for name in sorted(names, key=len, reverse=True)}
    offices = {label: dict.fromkeys(spelt[office_key(name)] for name in each) for label, each in listed.items()}
    return {label: "" if "" in each else ", ".join(each) for label, each in offices.items()}


def names_in(label: str) -> list[str]:
    """A label may list several: "Leeds, York"."""
    return [" ".join(name.split()) for name in label.split(",") if name.strip()]


def covers(label: str, asker: str) -> bool:
    """Whether a file with this label applies to an asker with that one. Either may be empty."""
    theirs, askers = ({office_key(name) for name in names_in(each)} for each in (label, asker))
    return not theirs or not askers or askers <= theirs


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """One for each key, whatever the order of the labels: capitals are preferred, but not throughout."""
    tidy = sorted((" ".join(label.split()) for label in labels), key=lambda each: (each.isupper(), each), reverse=True)
    return {label_key(label): label for label in tidy} | {"": ""}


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
        start, end = named.span()
        if any(other.start() <= start and end <= other.end() and other.span() != (start, end) for other, _ in places):
            continue
        before = " ".join(_CLAUSE_END.split(message[:start])[-1].lower().split())
        last = next((word for word in reversed(before.split()) if word not in ("the", "our")), "")
        stands_out = named[0] != named[0].lower() and bool(last)
        if said := _OWN.search(before):
            is_denied = any(denial in f" {said[0]} " for denial in _DENIALS)
            kind = found.denied if is_denied else found.own
            if said["there"] and not (said["post"] or is_denied):
                found.present.append(label)
        elif not before and message[end:].lower().lstrip(" -").startswith(_SIGNING_IN):
            kind = found.own
        elif last not in _TRAVELLING and (last in ("in", "at") or named["noun"] or stands_out or not label.isascii()):
            kind = found.asked_about
        else:
            continue
        if label not in kind:
            kind.append(label)
    return found


def naming(label: str) -> re.Pattern[str]:
    """Return a pattern for the ways in which a text may name this label."""
    name, noun = name_and_noun(label)
    spelt = r"[\s-]*".join(map(re.escape, name.replace("-", " ").split() or [name]))
    if name.isupper() and len(name) <= len("US"):  # which is not "us", unless a place is meant
        spelt = rf"(?:(?-i:{spelt})|(?<=in the ){spelt})"
    plural = "?" * (name.endswith("s") and len(name) > 1)  # "an intern" is one of the "Interns"
    return re.compile(rf"(?<![a-z0-9]){spelt}{plural}(?P<noun>\s*{noun or '(?!)'})?(?![a-z0-9])", re.I)
