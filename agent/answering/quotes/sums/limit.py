"""Whether the asker's figure settles a "Can I…?" against a limit of the same unit."""

from itertools import takewhile

from agent.answering.quotes.sums.asked import is_service, quantities_in
from agent.answering.quotes.sums.kinds import same_unit
from agent.answering.quotes.sums.topic import fit, is_exception, rules_in, stems_of, topic_of
from agent.language.figures import Figure
from agent.language.figures.mentions import Mention
from agent.language.sentences import EXCEPTION, source_sentences
from agent.language.stance import stances_in
from agent.language.wording import plain_text
from agent.records import Source
from rag.tokens import terms, words

ASKS_LEAVE = ("can i ", "may i ", "could i ", "can we ", "am i allowed ", "is it ok", "am i eligible ")
THAI_ASKS_LEAVE = ("ได้ไหม", "ได้มั้ย", "ได้หรือไม่")
AHEAD = frozenset(terms("advance ahead before prior notice ล่วงหน้า"))
DENIALS = frozenset(["not", "no", "never", "without", "except", "excluding", "unless", "ไม่", "ห้าม", "ยกเว้น"])


def settled(question: str, source: Source) -> bool | None:
    """True for yes, False for no, and None unless the figures alone decide."""
    found = deciding(question, source)
    return found[0] if found else None


def deciding(question: str, source: Source) -> tuple[bool, Mention] | None:
    """The verdict, with the limit that gives it."""
    asking = [each for each in source_sentences(question) if _asks_leave(each)]
    given = quantities_in(question)
    if len(asking) != 1 or len(given) != 1 or DENIALS & set(words(plain_text(question))):
        return None
    own, keys, stems = given[0], topic_of(question), stems_of(f"{source.heading}\n{source.text}")
    # A word that the source lacks may be the very thing asked: "Can I sell 3 days?"
    if (
        not all(key in stems for key in topic_of(asking[0]) if key not in terms(" ".join(ASKS_LEAVE)))
        or own.figure.high
        or own.figure.bound not in ("", "after")
    ):
        return None
    like = [each for each in rules_in(source, question) if same_unit(each.figure, own.figure)]
    fits = [(fit(keys, each, source), each.fit(own)) for each in like]
    nearest = [each for each, score in zip(like, fits, strict=True) if score == max(fits)]
    if len(nearest) != 1 or is_exception(source, question, nearest):
        return None
    limit = nearest[0]
    if not _measures_the_same(own, limit) or not any(key in stems_of(limit.sentence) for key in keys):
        return None
    if limit.figure.covers(own.figure):
        return None if _ruled_out(keys, limit, source) else (True, limit)
    return None if _gives_way(own.figure, limit, like, source) else (False, limit)


def _asks_leave(sentence: str) -> bool:
    plain = plain_text(sentence)
    clauses = (clause.strip().removeprefix("so ") for clause in plain.split(","))
    return any(each.startswith(ASKS_LEAVE) for each in clauses) or any(each in plain for each in THAI_ASKS_LEAVE)


def _measures_the_same(own: Mention, limit: Mention) -> bool:
    figure, stances = limit.figure, stances_in(limit.sentence)[0]
    # A yearly limit holds for any one time too.
    if own.figure.per != figure.per and (own.figure.per or figure.per != "year"):
        return False
    # "At least 3 days in advance" is no limit on 2 days of leave, nor the other way round.
    own_next, limit_next = (set(terms(each.sentence[each.figure.phrase[1] :])[:1]) for each in (own, limit))
    if bool(own_next & AHEAD) != bool(limit_next & AHEAD):
        return False
    if figure.bound == "at most":  # "Up to $50 needs no receipt" forbids nothing above it
        return not is_service(own) and "optional" not in stances
    if figure.bound == "after":
        return is_service(own) and bool(stances & {"allowed", "eligible"})
    return figure.bound == "at least" and bool(own_next & (AHEAD | limit_next))


def _ruled_out(keys: list[str], limit: Mention, source: Source) -> bool:
    """As by "but never cash". What the limit's own sentence allows is not."""
    allowed = stems_of(" ".join(takewhile(lambda word: word not in DENIALS, words(plain_text(limit.sentence)))))
    keys = [key for key in keys if key not in allowed]
    for sentence in source_sentences(source.text):
        said = words(plain_text(sentence))
        denied = next((said[at + 1 :] for at, word in enumerate(said) if word in DENIALS), [])
        if denied[:1] != ["more"] and any(key in stems_of(" ".join(denied)) for key in keys):
            return True
    return False


def _gives_way(own: Figure, limit: Mention, like: list[Mention], source: Source) -> bool:
    """The source has an exception, or a rule for what lies past the limit."""
    past = any(each.figure.bound in ("over", "under") and each.figure.covers(own) for each in like)
    excepted = any(EXCEPTION.match(each) for each in source_sentences(source.text))
    return past or excepted or "unless" in words(plain_text(limit.sentence))
