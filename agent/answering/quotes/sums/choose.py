"""Choose the one sum that answers a question, or none."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from agent.answering.quotes.sums.asked import AmountAsked, read_asked
from agent.answering.quotes.sums.kinds import same_unit, sums_in, times_in
from agent.answering.quotes.sums.sum import OwnSum, plain
from agent.answering.quotes.sums.topic import (
    fit,
    in_proportion,
    is_exception,
    names_another,
    rules_in,
    staff_in,
    stems_of,
    topic_of,
)
from agent.errors import ToolError
from agent.language.figures.mentions import Mention
from agent.records import Source
from rag.language import is_english

Relevance = Callable[[str, Sequence[str]], Sequence[float]]

SOURCES_TRIED = 4
# On the ranking model's scale of about -11 to 11.
ON_TOPIC = -4.0  # needed to overrule search's order
NEARLY_AS_RELEVANT = 2.0
SURELY_ON_TOPIC = 4.0


def work_out(question: str, sources: Sequence[Source], relevance: Relevance | None) -> OwnSum | None:
    """`sources` are best first. With no ranking model, only the first is trusted to be on the topic."""
    if not sources or not (asked := read_asked(question)):
        return None
    if not (is_english(question) and is_english(sources[0].text)):
        relevance = None
    sources, keys = sources[:SOURCES_TRIED], topic_of(question)
    try:
        sums = [each for source in sources for each in _sums(question, asked, keys, source)]
    except ToolError:  # figures too large for the calculator
        return None
    if not sums:
        return None
    if relevance:
        scores = relevance(
            _without_amounts(question, asked), tuple(f"{source.heading}\n{source.text}" for source in sources)
        )
        least = max(scores) - NEARLY_AS_RELEVANT
        near = [
            source
            for source, score in zip(sources, scores, strict=True)
            if score >= (least if source is sources[0] else max(least, ON_TOPIC))
            and (score >= SURELY_ON_TOPIC or not names_another(question, source))
        ]
    else:
        near = [source for source in sources[:1] if not names_another(question, source)]
    # The rest of a section may give another amount for the same thing, however it ranks.
    sections = {(source.file, source.heading) for source in near}
    results = {each.value for each in sums if (each.source.file, each.source.heading) in sections}
    return next((each for each in sums if each.source in near), None) if len(results) == 1 else None


def _without_amounts(question: str, asked: AmountAsked) -> str:
    """The ranking model would favour any passage with amounts like the asker's."""
    for each in asked.own:
        if each.figure.kind == "money":
            question = question.replace(each.phrase, "money")
    return question


def _sums(question: str, asked: AmountAsked, keys: list[str], source: Source) -> Iterator[OwnSum]:
    rules = rules_in(source, question)
    if not all(any(figure.same_as(rule.figure) for rule in rules) for figure in asked.suggested):
        return
    if any(each.figure.high is not None or each.figure.bound not in ("", "after") for each in asked.own):
        return
    needs_share = "part_time" in staff_in(question) and in_proportion(source.text)
    for candidate in sums_in(asked, rules, source):
        found = _in_period(candidate, asked)
        if (
            found
            and found.inputs[1:]
            and (found.kind == "share" or not needs_share)
            and asked.accepts(found.gives)
            and not is_exception(source, question, found.clauses)
            and _is_the_rule(found, asked, keys, rules)
            and found.value >= 0
            and not _passes_a_limit(found, rules)
            and (asked.own or not _is_stated(found, rules))
        ):
            yield found


def _in_period(found: OwnSum, asked: AmountAsked) -> OwnSum | None:
    """For the period that was asked about."""
    if asked.per in ("", found.gives.per):
        return found
    times = times_in(found.gives.per, asked.per) if found.gives.per else None
    if not times or found.cap:
        return None
    sign, by = ("*", times) if times > 1 else ("/", 1 / times)
    formula = f"({found.formula})" if "+" in found.formula else found.formula
    gives = replace(found.gives, per=asked.per)
    return replace(found, formula=f"{formula} {sign} {{}}", inputs=(*found.inputs, plain(by)), gives=gives)


def _is_the_rule(found: OwnSum, asked: AmountAsked, keys: list[str], rules: list[Mention]) -> bool:
    """It shares words with the question, and no like figure of its source shares more."""
    main, source = found.clauses[0], found.source
    said = stems_of("\n".join([source.heading, *(each.sentence for each in found.clauses)]))
    # "notice" in "how much notice" and in "what is my notice"
    measured = topic_of(" ".join(asked.asking[2:3] if asked.asking[0] == "how" else asked.asking[1:]))[:1]
    if asked.asking[0].isascii() and not all(key in said for key in measured):
        return False
    rivals = [each for each in rules if each not in found.clauses and each.figure.kind == main.figure.kind]
    used = {each.sentence for each in found.clauses[1:]}
    own = fit(keys, main, source)
    return own > 0 and all(fit(keys, each, source) <= own for each in rivals if each.sentence not in used)


def _is_stated(found: OwnSum, rules: list[Mention]) -> bool:
    """The source gives the result itself, so it is better quoted."""
    return found.kind == "rate" and any(each.figure.same_as(replace(found.gives, value=found.value)) for each in rules)


def _passes_a_limit(found: OwnSum, rules: list[Mention]) -> bool:
    """A ceiling elsewhere in the source may apply to a product. One below the rule's own amount does not."""
    main = found.clauses[0].figure
    least = main.value if same_unit(main, found.gives) else 0
    limits = [each.figure for each in rules if each not in found.clauses and each.figure.bound == "at most"]
    return any(same_unit(each, found.gives) and least <= each.value < found.value for each in limits)
