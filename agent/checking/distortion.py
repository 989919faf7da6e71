"""Changes of wording that turn one rule into another, and that a reading model may overlook. English only."""

import re
from collections.abc import Sequence

from agent.checking.evidence import coverage, ranked_sentences
from agent.checking.framing import clauses
from agent.language.figures import figures
from agent.language.groups import PAIRED_STAFF, groups_in
from agent.language.stance import NEGATION, opposed, stances_in
from agent.records import Source
from rag.tokens import terms

CLOSE = 0.6  # share of key words that two wordings must have in common to be compared
COPIED = 0.8  # and for one to count as a copy of the other
SUBJECTS = ("leave", "meal")  # the ways of dividing that name what a rule is about
DENIALS = {"unpaid", "optional", "not reimbursed", "not eligible", "forbidden"}  # stances, however worded
OPPOSITE = "The source seems to say the opposite."

_HEDGE = re.compile(
    r"\b(?:may|might|can|could|normally|usually|generally|typically|often|sometimes|ideally|possibl\w+|discretion"
    r"|encourag\w+|recommend\w*)\b",
    re.I,
)
_ABSOLUTE = re.compile(
    r"\b(?:always|never|automatic\w*|guarantee\w*|regardless|no matter|whatever|even (?:if|when|without)|unlimited"
    r"|whether or not|with or without|in (?:all|every) cases?|without exception|(?P<will>will|\w+['’]ll))\b",
    re.I,
)
_NEGATION = re.compile(NEGATION, re.I)
_CONDITION = re.compile(
    r"\b(?:if|unless|provided that|(?:as|so) long as|subject to|except|once(?! an? | per )|^after|(?<=, )after"
    r"|after(?= (?:\S+ ){0,2}(?:years?|months?|probation\w*)\b)"
    r"|with (?=(?:\S+ ){0,3}(?:approval|permission|consent)))\b[^,;.()]*"
    # One that describes a group ends where the main verb begins. “: someone who” only gives an example.
    r"|\b(?:(?<!: someone )who (?:ha|are|is|work)|(?<=\w )(?:\w+ing|with) (?:at least|more than|over \d))"
    r"(?:(?! (?:are|is|may|can|will|must|get|receive)\b)[^,;.()])*",
    re.I,
)
_CONDITIONAL = re.compile(
    r"\b(?:if|unless|provided|long as|subject to|except|once|after|when(?:ever)?|who"
    r"|eligible (?!for|to)\w+|some|certain)\b",
    re.I,
)


def distortion(claim: str, sources: Sequence[Source], context: str = "", conditions: bool = True) -> str:
    """Why the claim is not the rule that it resembles, or nothing. `context` may supply a condition."""
    ranked = [sentence for _, sentence in ranked_sentences(claim, sources)]
    if not ranked:
        return ""
    words = _key_words(claim)
    best = len(words & _key_words(ranked[0]))
    nearest = [sentence for sentence in ranked[:3] if len(words & _key_words(sentence)) >= best]
    everything = " ".join(f"{source.heading} {source.text}" for source in sources)
    doubts = [_changed(claim, sentence, everything, context, conditions) for sentence in nearest]
    return doubts[0] if best and all(doubts) else ""


def other_subject(claim: str, source: Source, sentence: str) -> bool:
    """Whether the two name different kinds of one thing, such as sick leave and annual leave."""
    claimed, stated = groups_in(claim), groups_in(f"{source.heading} {sentence}")
    return any(way in claimed and way in stated and not claimed[way] & stated[way] for way in SUBJECTS)


def borrowed_rule(claim: str, source: Source, sentence: str) -> str:
    """Why the sentence, which gives the claim its figure or most of its words, is not about the same thing."""
    borrowed = any(not figure.vague for figure in figures(claim)) or coverage(claim, sentence) >= CLOSE
    if borrowed and other_subject(claim, source, sentence) and other_subject(claim, source, source.text):
        return "The source says this of something else."
    return ""


def repeats_a_clause(claim: str, sentence: str) -> bool:
    """In the same key words and the same sense, though the sentence has more to it."""
    same = [clause for clause in clauses(sentence) if _key_words(clause) == _key_words(claim) != set()]
    return any(_denies(clause) == _denies(claim) and not _changed(claim, clause, clause, "", False) for clause in same)


def _changed(claim: str, sentence: str, everything: str, context: str, conditions: bool) -> str:
    return (
        _negated(claim, sentence)
        or _made_a_duty(claim, sentence)
        or _made_a_choice(claim, sentence)
        or _made_certain(claim, sentence, everything)
        or _other_group(claim, sentence)
        or (_condition_dropped(claim, sentence, context) if conditions else "")
    )


def _made_a_duty(claim: str, sentence: str) -> str:
    clause = _nearest(claim, clauses(sentence))
    claimed, rest = stances_in(claim)
    if claimed != {"required"} or not _is_close(rest, clause) or stances_in(sentence)[0] & {"required", "forbidden"}:
        return ""
    hedge = _HEDGE.search(clause)
    if not hedge or _verb(hedge) not in {"", *_key_words(claim)}:  # the duty is another matter
        return ""
    return f"The source says “{hedge[0]}”, which is weaker than a duty."


def _made_a_choice(claim: str, sentence: str) -> str:
    claimed, rest = stances_in(claim)
    stated, rule = stances_in(sentence)
    if claimed == {"allowed"} and stated == {"required"} and _is_close(rest, rule) and _is_close(rule, rest):
        return "The source makes this a duty, not a choice."
    return ""


def _made_certain(claim: str, sentence: str, everything: str) -> str:
    limit = _HEDGE.search(sentence) or _CONDITIONAL.search(sentence)
    claimed = [each for each in _ABSOLUTE.finditer(claim) if not _NEGATION.search(claim[: each.start()])]
    stated = list(_ABSOLUTE.finditer(everything))
    absolute = next((each for each in claimed if not each["will"]), None)
    if absolute and limit and all(each["will"] for each in stated):
        return f"The source says “{limit[0]}”, and does not say “{absolute[0]}”."
    possible = {_verb(each) for each in _HEDGE.finditer(sentence) if each[0].lower() in ("may", "might")}
    if (possible - set(map(_verb, stated))).intersection(_verb(each) for each in claimed if each["will"]):
        return "The source says that this may happen, not that it will."
    return ""


def _verb(after: re.Match[str]) -> str:
    return next(iter(terms(after.string[after.end() : after.end() + 40])), "")


def _negated(claim: str, sentence: str) -> str:
    """Only where the wording is otherwise the same, as a paraphrase may turn "unpaid" into "free"."""
    clause = _nearest(claim, clauses(sentence))
    (claimed, rest), stated = stances_in(claim), stances_in(clause)[0]
    if len(_key_words(claim)) < 2 or not _is_close(rest, clause) or not _is_close(rest, sentence, 1):
        return ""
    if claimed and stated and (opposed(claimed, stated) or claimed & stated):
        turned = bool(opposed(claimed, stated))
    else:
        denied = _denies(claim)
        turned = denied != _denies(sentence if denied else clause)
    return OPPOSITE if turned else ""


def _denies(text: str) -> bool:
    return bool(_NEGATION.search(text) or stances_in(text)[0] & DENIALS)


def _condition_dropped(claim: str, sentence: str, context: str) -> str:
    words, rule = _key_words(claim), _key_words(_CONDITION.sub("", sentence))
    if _CONDITIONAL.search(claim) or len(words & rule) < CLOSE * len(words):
        return ""
    for condition in _CONDITION.findall(sentence):
        own = _key_words(condition) - rule
        if own and not own & (words | _key_words(context)):
            return f"It leaves out the condition “{condition.strip()}”."
    return ""


def _other_group(claim: str, sentence: str) -> str:
    claimed, stated = ({m.lastgroup: m[0] for m in PAIRED_STAFF.finditer(text)} for text in (claim, sentence))
    if not claimed or not stated or claimed.keys() & stated.keys() or _NEGATION.search(claim):
        return ""
    words = _key_words(PAIRED_STAFF.sub("", claim))
    if len(words & _key_words(sentence)) < COPIED * len(words):
        return ""
    return f"The source says this of “{min(stated.values())}”, not of “{min(claimed.values())}”."


def _is_close(claim: str, rule: str, share: float = CLOSE) -> bool:
    words = _key_words(claim)
    return bool(words) and len(words & _key_words(rule)) >= share * len(words)


def _nearest(claim: str, parts: Sequence[str]) -> str:
    words = _key_words(claim)
    return max(parts, key=lambda part: len(words & _key_words(part)), default="")


def _key_words(text: str) -> set[str]:
    return set(terms(_NEGATION.sub(" ", text)))
