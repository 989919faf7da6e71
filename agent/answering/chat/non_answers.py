"""Tell a reply that answers nothing from one that is worth checking."""

import re
from collections.abc import Callable

from agent.answering.quotes.shape import asks
from agent.checking.framing import CLEAR_LEAD, clauses, framing_kind, promises, says_silent
from agent.checking.likeness import lead
from agent.checking.split import Statement, split_answer
from agent.language.figures import figures
from agent.language.sentences import source_sentences
from agent.language.stance import NEGATION
from agent.language.wording import find_quote, one_line
from rag.language import language_of
from rag.tokens import terms


def only_repeats(reply: str, message: str, may_ask: bool = False) -> bool:
    """Whether it is the message again: whole, cut or reworded. With `may_ask`, a new question is no repeat."""
    sentences = source_sentences(one_line(reply).lstrip("> "))
    return bool(sentences) and all(_repeats(each, message, may_ask) for each in sentences)


def _repeats(sentence: str, message: str, may_ask: bool) -> bool:
    if Statement(sentence).yes_or_no or Statement(sentence).opening:
        return False
    adds_nothing = set(terms(sentence)) <= set(terms(message))
    if find_quote(sentence, message) or (sentence.endswith("?") and (adds_nothing or not may_ask)):
        return True
    if may_ask:
        return False
    # "You may work from home" has only the question's key words, and yet it takes a side.
    empty = adds_nothing and (asks(sentence) or not promises(sentence))
    return empty or lead(sentence, "restating", "rule") > CLEAR_LEAD


def is_refusal(draft: str, nothing_answers: Callable[[], bool]) -> bool:
    """Where nothing answers, what follows "The handbook does not mention this" is beside the point, however true."""
    first, *rest = source_sentences(one_line(draft)) or [""]
    if not split_answer(draft):
        return any(map(says_silent, [first, *rest]))
    opening = [clause for clause in clauses(first) if " " in clause]  # without "No" or "Unfortunately"
    says_no_more = all(map(framing_kind, opening))
    # "According to the handbook" is like a silence too, but denies nothing.
    opens_silent = says_silent(first) if says_no_more else says_silent(opening[0]) and re.search(NEGATION, opening[0])
    return bool(opens_silent) and ((says_no_more and not rest) or nothing_answers())


def makes_claims(refusal: str, question: str) -> bool:
    asked = figures(question)
    new_figure = any(not any(map(figure.same_as, asked)) for figure in figures(refusal))
    # In another language, even "the handbook is silent" would be taken for a claim.
    return new_figure or (language_of(refusal) in ("en", "th") and bool(split_answer(refusal)))
