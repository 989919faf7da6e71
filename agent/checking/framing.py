"""Tell the words around an answer from the claims in it."""

import re

from agent.checking.likeness import classifier, lead
from agent.language.figures import figures
from agent.language.stance import stances_in

FRAMING = ("courtesy", "sign_off", "silence", "disclaimer")
OTHERS = ("rule", "policy", "title")
# How far the framing kinds must lead the others. A clause like no example is a claim, and so gets checked.
CLEAR_LEAD = 0.3
TITLE_LEAD = -0.15  # a name is like no example
LONGEST_TITLE = 6  # words

_CLAUSE_END = re.compile(r"[;()]|, | [-–—] |—| (?=(?:but|because|if|unless) |(?:that|which) (?:can|do|is|are))|(?=แต่)")
_PAPER = r"(?:(?:the|our|your) )?(?:(?:company(?:['’]s)?|employee|staff|HR) ){0,2}(?:handbook|policy|policies)"
_WEB = r"(?:(?:the|a|my|an) )?(?:web|online|internet)(?: (?:search|source|result|page)s?){0,2}"
_NOT_POLICY = r"(?:and )?not (?:from )?(?:company policy|the handbook)"
_ATTRIBUTION = re.compile(
    r"^(?:(?:yes|no|sure|also|additionally|in addition|in short)[,:!] )?"
    r"(?:(?:according to|based on|as per|per|under|as (?:stated|set out|described|outlined) in) "
    rf"{_PAPER}, |{_PAPER} (?:says|states|specifies|notes|explains|confirms)(?: that|:)? )"
    rf"|^(?:according to|based on|from) {_WEB}(?: \({_NOT_POLICY}\)|,? {_NOT_POLICY})?[,:] "
    rf"|(?:,? according to (?:{_PAPER}|{_WEB})| \((?:from|source:) {_WEB}(?:,? {_NOT_POLICY})?\))(?=\.?$)",
    re.I,
)


def clauses(sentence: str) -> list[str]:
    return [part.strip(" .,!:*_#") for part in _CLAUSE_END.split(sentence) if any(map(str.isalnum, part))]


def framing_kind(clause: str) -> str:
    """One of `FRAMING`, or nothing for a clause that may state a rule."""
    scores = classifier((*FRAMING, *OTHERS)).scores(clause)
    ahead = sum(scores[kind] for kind in FRAMING) - sum(scores[kind] for kind in OTHERS)
    kind = max(FRAMING, key=scores.__getitem__)
    # "You can ask HR" allows nothing new, and "does not say whether it is paid" promises nothing.
    stating = figures(clause) or (kind != "silence" and stances_in(clause)[0] - {"allowed"})
    return kind if ahead >= CLEAR_LEAD and not stating else ""


def is_framing(sentence: str) -> bool:
    """A greeting, a sign-off, a question, advice to ask someone, or word that the handbook is silent."""
    if sentence.strip(" .,!:*_#").endswith("?"):
        return not figures(sentence) and only_asks(sentence.strip(" .,!:*_#"))
    parts = clauses(sentence)
    if len(parts) == 2 and parts[1].istitle() and is_title(parts[1]):  # the name in "Good morning, Ken"
        del parts[1]
    return all(map(framing_kind, parts))


def only_asks(sentence: str) -> bool:
    """A question that tells nothing, unlike "Did you know that leave can be sold?"."""
    return sentence.endswith("?") and lead(sentence, "asking", "telling") > 0


def says_silent(sentence: str) -> bool:
    return "silence" in map(framing_kind, clauses(sentence))


def is_sign_off(line: str) -> bool:
    return [framing_kind(clause) for clause in clauses(line)] == ["sign_off"]


def unattributed(sentence: str) -> str:
    """Without "According to the handbook" or "From the web", which no source says of itself."""
    return _ATTRIBUTION.sub("", sentence)


def is_title(line: str) -> bool:
    """A few words that name something, as a heading or a signature does."""
    if len(line.split()) > LONGEST_TITLE or line.endswith((".", "!")) or figures(line):
        return False
    return lead(line, "title", "rule") > TITLE_LEAD


def promises(text: str) -> bool:
    return bool(figures(text) or stances_in(text)[0])
