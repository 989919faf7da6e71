"""Choose the one sum that answers a question, or none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from agent.answering.quotes.key_words import stems_of
from agent.answering.quotes.sums.advisers import NEARLY_AS_RELEVANT, ON_TOPIC, SURELY_ON_TOPIC, Advisers, Placed
from agent.answering.quotes.sums.asked import AmountAsked, read_asked
from agent.answering.quotes.sums.kinds import same_unit, sums_in, times_in
from agent.answering.quotes.sums.sum import OwnSum, plain
from agent.answering.quotes.sums.topic import (
    USING,
    fit,
    in_proportion,
    is_exception,
    names_in_full,
    rules_in,
    staff_in,
    topic_of,
)
from agent.errors import ToolError
from agent.language.figures.mentions import Mention
from agent.records import Source

SOURCES_TRIED = 4


def work_out(question: str, sources: Sequence[Source], advisers: Advisers) -> OwnSum | None:
    """`sources` are best first."""
    if not sources or not (asked := read_asked(question)):
        return None
    sources = sources[:SOURCES_TRIED]
    rules = [(source, rules_in(source, question)) for source in sources]
    try:
        sums = [each for source, own in rules for each in _sums(question, asked, own, source)]
    except ToolError:  # figures too large for the calculator
        return None
    if not sums:
        return None
    placed = [(each, source) for source, own in rules for each in own]
    near = _nearest(question, asked, sums, placed, sources[0], advisers)
    near = [each for each in near if _measures_what_is_asked(asked, each, advisers)]
    # The rest of a section may give another amount for the same thing, however it ranks.
    sections = {(each.source.file, each.source.heading) for each in near}
    results = {each.value for each in sums if (each.source.file, each.source.heading) in sections}
    return near[0] if len(results) == 1 and (asked.plainly or advisers.wants_amount(asked.sentence)) else None


def _nearest(
    question: str, asked: AmountAsked, sums: list[OwnSum], rules: list[Placed], first: Source, advisers: Advisers
) -> list[OwnSum]:
    """Those whose rule suits the question about as well as any like rule. Without a model, search must put it first."""
    keys = topic_of(question)
    worded = [each for each in sums if each.source is first and fit(keys, each.clauses[0], first)]
    if not advisers.reranker:
        return [] if advisers.names_another(question, first) else worded
    scores = advisers.relevance(question, asked.own, rules)
    near = []
    for found in sums:
        score = max(scores.get(clause.sentence, -inf) for clause in found.clauses)
        best = max(scores[each.sentence] for each, _ in rules if _is_like(each, found.clauses[0]))
        is_named = found in worded or names_in_full(question, found.clauses[0].sentence)
        is_near = score >= best - NEARLY_AS_RELEVANT and (score >= ON_TOPIC or is_named)
        if is_near and (score >= SURELY_ON_TOPIC or not advisers.names_another(question, found.source)):
            near.append(found)
    return near


def _is_like(rule: Mention, other: Mention) -> bool:
    one, two = rule.figure, other.figure
    return one.kind == two.kind and one.high is None and (one.kind != "duration" or one.scale[0] == two.scale[0])


def _measures_what_is_asked(asked: AmountAsked, found: OwnSum, advisers: Advisers) -> bool:
    """It is "notice" in "how much notice" and in "what is my notice", and "carry" in "can I still carry over"."""
    if not (asked.plainly and asked.asking[0].isascii()):
        return True
    measured = topic_of(" ".join(asked.asking[2:3] if asked.asking[0] == "how" else asked.asking[1:]))[:1]
    if "still" in asked.asking:
        measured += set(topic_of(" ".join(asked.asking[asked.asking.index("still") :][:2]))) - USING
    said = " ".join([f"{found.source.heading}:", *dict.fromkeys(each.sentence for each in found.clauses)])
    return set(measured) <= stems_of(said) or advisers.speaks_of(" ".join(asked.asking), said)


def _sums(question: str, asked: AmountAsked, rules: list[Mention], source: Source) -> Iterator[OwnSum]:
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
            and _is_the_rule(found, topic_of(question), rules)
            and found.value >= 0
            and not _passes_a_limit(found, rules)
            and (asked.own or not _is_stated(found, rules))
        ):
            yield found


def _in_period(found: OwnSum, asked: AmountAsked) -> OwnSum | None:
    """For the period that was asked about."""
    if asked.per in ("", found.clauses[0].figure.per if found.kind == "left" else found.gives.per):
        return found
    times = times_in(found.gives.per, asked.per) if found.gives.per else None
    if not times or found.cap:
        return None
    sign, by = ("*", times) if times > 1 else ("/", 1 / times)
    formula = f"({found.formula})" if "+" in found.formula else found.formula
    gives = replace(found.gives, per=asked.per)
    return replace(found, formula=f"{formula} {sign} {{}}", inputs=(*found.inputs, plain(by)), gives=gives)


def _is_the_rule(found: OwnSum, keys: list[str], rules: list[Mention]) -> bool:
    """No like figure of its source shares more words with the question."""
    main, used = found.clauses[0], {each.sentence for each in found.clauses[1:]}
    rivals = [each for each in rules if each not in found.clauses and _is_like(each, main)]
    own = fit(keys, main, found.source)
    return all(fit(keys, each, found.source) <= own for each in rivals if each.sentence not in used)


def _is_stated(found: OwnSum, rules: list[Mention]) -> bool:
    """The source gives the result itself, so it is better quoted."""
    return found.kind == "rate" and any(each.figure.same_as(replace(found.gives, value=found.value)) for each in rules)


def _passes_a_limit(found: OwnSum, rules: list[Mention]) -> bool:
    """A ceiling elsewhere in the source may apply to a product. One below the rule's own amount does not."""
    main = found.clauses[0].figure
    least = main.value if same_unit(main, found.gives) else 0
    limits = [each.figure for each in rules if each not in found.clauses and each.figure.bound == "at most"]
    limits = [each for each in limits if not each.same_as(main)]  # the rule, said again
    return any(same_unit(each, found.gives) and least <= each.value < found.value for each in limits)
