"""A file's label says whom it applies to, such as "Bangkok office". Case and spacing do not count."""

import re
from collections.abc import Iterable
from functools import lru_cache

_EVERYONE = ("", "all", "everyone", "everybody", "allstaff", "allemployees", "alloffices", "ทุกคน", "พนักงานทุกคน")
# "London office" is also named by "London".
_COMMON_NOUNS = ("office", "branch", "site", "campus", "team", "staff", "employees", "สำนักงาน", "สาขา")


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
