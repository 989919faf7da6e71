"""The sums that the units allow. Each uses every figure that the asker gave, or is not offered."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from agent.answering.quotes.key_words import stems_of
from agent.answering.quotes.sums.asked import TOGETHER, AmountAsked, is_service
from agent.answering.quotes.sums.sum import OwnSum, plain
from agent.answering.quotes.sums.topic import DENIALS, in_proportion, staff_in, staff_of, topic_of
from agent.checking.figures.service import GROWS, ladders, years_in
from agent.language.figures import Figure
from agent.language.figures.figure import SCALES
from agent.language.figures.mentions import Mention
from agent.language.figures.units import PERIODS
from agent.language.groups import TENURE
from agent.language.sentences import source_sentences
from agent.language.wording import plain_text
from agent.records import Source
from rag.tokens import term, terms, words

AMOUNTS = ("money", "duration")
EACH = ("per", "each", "every")
ACCRUES = frozenset(terms("accrue accrual earn สะสม"))
OWN_COST = ("i pay", "i owe", "cost me", "to pay", "my share", "my pocket", "own pocket")
EXCESS = ("is over", "am i over", "exceed")
COSTS = frozenset(terms("cost premium fee bill price"))
REWARDS = frozenset(terms("bonus reward award"))
ASKER = frozenset(["you", "employee", "employees", "staff"])
FULL_WEEK = 5  # days
SHORTEST_DAY = 7  # working hours


def sums_in(asked: AmountAsked, rules: list[Mention], source: Source) -> Iterator[OwnSum]:
    if total := _total(asked, rules, source):
        yield total
        return
    kinds = (_left,) if asked.wants_rest else (_excess, _rate, _ratio, _multiple, _percentage, _share, _steps)
    for rule in rules:
        if rule.figure.high is None and rule.figure.value:
            yield from filter(None, (kind(asked, rule, rules, source) for kind in kinds))


def same_unit(one: Figure, other: Figure) -> bool:
    if one.kind == other.kind == "money":
        return replace(one, value=other.value, high=other.high, per="").same_as(other)
    return (one.kind, one.unit) == (other.kind, other.unit)


def times_in(period: str, unit: str) -> Fraction | None:
    """How many of the period make the unit. Days make no week or month, as not all of them are worked."""
    (base, size), (other_base, other_size) = (SCALES.get(each, (each, 1)) for each in (period, unit))
    return Fraction(other_size, size) if base == other_base and (base != "day" or period == unit) else None


def _left(asked: AmountAsked, rule: Mention, rules: list[Mention], source: Source) -> OwnSum | None:
    budget, spent = rule.figure, [each.figure for each in asked.own]
    if spent[1:]:  # "4 of my 30 days" repeats the budget
        spent = [each for each in spent if not each.same_as(budget)]
    if not spent or budget.kind == "percent" or budget.bound == "over" or _grows(rule):
        return None
    if any(set(EACH) & set(words(plain_text(each.sentence))) for each in asked.own):
        return None
    may_be_bare = not spent[1:] or budget.kind == "duration"  # beside money, a bare number counts something else
    if any(each.per or not (same_unit(each, budget) or (may_be_bare and each.is_bare)) for each in spent):
        return None
    inputs = (budget, *(replace(budget, value=each.value) for each in spent))
    return OwnSum("left", " - ".join(["{}"] * len(inputs)), inputs, replace(budget, per="", bound=""), source, (rule,))


def _excess(asked: AmountAsked, rule: Mention, rules: list[Mention], source: Source) -> OwnSum | None:
    """The part of a cost that the budget does not cover."""
    budget = rule.figure
    if budget.kind != "money" or len(asked.own) != 1 or not _says(asked, (*OWN_COST, *EXCESS)):
        return None
    cost = asked.own[0].figure
    is_budget = budget.bound == "at most" or (budget.per and not budget.bound)
    # A cost with no period may span several of the budget's, unless those are years.
    if not (is_budget and same_unit(cost, budget)) or budget.per not in ((cost.per,) if cost.per else ("", "year")):
        return None
    if any(each.kind == "percent" for each in _beside(rule)):
        return None
    return OwnSum("left", "{} - {}", (cost, budget), cost, source, (rule,))


def _says(asked: AmountAsked, wordings: tuple[str, ...]) -> bool:
    return any(wording in " ".join(asked.asking) for wording in wordings)


def _total(asked: AmountAsked, rules: list[Mention], source: Source) -> OwnSum | None:
    """Of the amounts that the question names on either side of "and"."""
    said = words(plain_text(asked.sentence))
    if asked.own or asked.wants_rest or said.count("and") != 1 or not TOGETHER & set(said):
        return None
    amounts = [each for each in rules if each.figure.kind == "money" and each.figure.high is None]
    sides: list[list[Mention]] = []
    for side in (said[: said.index("and")], said[said.index("and") :]):
        named = ([each for each in amounts if key in each.clause] for key in topic_of(" ".join(side)))
        sides.append(list(dict.fromkeys(each[0] for each in named if len(each) == 1)))
    parts = tuple(dict.fromkeys(sides[0] + sides[1]))
    if not all(sides) or len(parts) < 2:
        return None
    first, inputs = parts[0].figure, tuple(each.figure for each in parts)
    if not all(same_unit(each, first) and (each.per, each.bound) == (first.per, first.bound) for each in inputs):
        return None
    return OwnSum("total", " + ".join(["{}"] * len(parts)), inputs, first, source, parts)


def _rate(asked: AmountAsked, rule: Mention, rules: list[Mention], source: Source) -> OwnSum | None:
    rate = rule.figure
    if rate.kind not in AMOUNTS or rate.bound not in ("", "at most") or _grows(rule):
        return None
    if not asked.own:  # "How much is that in a year?", where the source does not say
        stated = any(each.figure.per == asked.per and same_unit(each.figure, rate) for each in rule.row)
        wanted = asked.per and rate.per and not stated
        return OwnSum("rate", "{}", (rate,), rate, source, (rule,)) if wanted else None
    own = asked.own[0]
    if asked.own[1:] or own.figure.per or not (times := _times(rule, own, source) or _rewards(asked, rule)):
        return None
    if is_service(own) and not _builds_up(rule, own.figure):
        return None
    # "for the first 5 days" changes the rate along the way.
    if any(other.scale[0] == own.figure.scale[0] and not _leaves_alone(other, own.figure) for other in _beside(rule)):
        return None
    inputs = (rate, own.figure) if not rate.per else (rate, plain(own.figure.value * times, rate.per))
    return _capped(OwnSum("rate", "{} * {}", inputs, replace(rate, per=""), source, (rule,)))


def _times(rule: Mention, own: Mention, source: Source) -> Fraction | None:
    """How often the rate is due for one of the quantity's unit."""
    rate, quantity = rule.figure, own.figure
    if quantity.kind == "duration":
        return times_in(rate.per, quantity.unit) if rate.per else None
    if quantity.kind != "count" or DENIALS & set(words(plain_text(own.sentence))):
        return None
    after_it = own.sentence[quantity.end :]  # "3 of my referrals" counts referrals
    unit = "".join(terms(after_it)[:1]) if after_it.startswith(" of ") and not quantity.unit else quantity.unit
    if unit in terms(rate.per) or PERIODS.get(unit) == rate.per:
        return Fraction(1)
    said = words(plain_text(rule.sentence))
    after = [said[at + 1 : at + 3] for at, word in enumerate(said) if word in (*EACH, "any")]
    # "For each event" can be had several times, but not what "each employee" has.
    counted = {term(word) for pair in after if not (ASKER | set(PERIODS)) & set(pair) for word in pair}
    named = own.clause if unit == "person" else {unit}  # "2 people were hired", "for each hire"
    fits = counted & named or (counted and rate.kind == "money" and named & stems_of(source.text))
    return Fraction(1) if fits and not rate.per else None


def _rewards(asked: AmountAsked, rule: Mention) -> Fraction | None:
    """A reward is due each time, though its rule may not say so."""
    own, reward = asked.own[0], rule.figure
    counts = own.figure.kind == "count" and not DENIALS & set(words(plain_text(own.sentence)))
    is_reward = reward.kind == "money" and not (reward.per or reward.bound) and REWARDS & rule.clause
    return Fraction(1) if counts and is_reward and TOGETHER & set(asked.asking) else None


def _ratio(asked: AmountAsked, rule: Mention, rules: list[Mention], source: Source) -> OwnSum | None:
    """As in "1 hour for every 30 hours of work"."""
    rate, beside = rule.figure, _beside(rule)
    if len(asked.own) != 1 or rate.kind not in AMOUNTS or rate.per or rate.bound or _grows(rule) or not beside:
        return None
    own = asked.own[0].figure
    spans = [each for each in beside if _follows(EACH, each, rule.sentence) and same_unit(each, own) and each.value]
    if len(spans) != 1 or spans[0].start < rate.start or own.per or is_service(asked.own[0]):
        return None
    found = OwnSum("rate", "{} / {} * {}", (own, spans[0], rate), rate, source, (rule,))
    # Hours earned may reach a cap in days, and the length of a day is not known.
    if rate.unit == "hour" and any(each.unit == "day" and each.value * SHORTEST_DAY < found.value for each in beside):
        return None
    return _capped(found)


def _builds_up(rule: Mention, service: Figure) -> bool:
    """Three years here do not triple a year's sick leave. Leave accrues within a year, and severance over all."""
    if rule.figure.per == "year":
        return rule.sentence.startswith(" of ", rule.figure.phrase[1]) and bool(TENURE.search(rule.sentence))
    return bool(ACCRUES & rule.nearby) and service.size <= plain(1, "year").size


def _leaves_alone(other: Figure, quantity: Figure) -> bool:
    return other.bound == "at most" and other.covers(quantity)


def _multiple(asked: AmountAsked, rule: Mention, rules: list[Mention], source: Source) -> OwnSum | None:
    """So many times the asker's rate of pay."""
    rates = [each.figure for each in asked.own if each.figure.kind == "money"]
    others = [each.figure for each in asked.own if each.figure.kind != "money"]
    if rule.figure.kind != "times" or rule.figure.per or rule.figure.value == 1 or len(rates) != 1 or others[1:]:
        return None
    rate = rates[0]
    periods = {each.figure.per for each in rule.row if each.figure.kind == "times" and each.figure.vague}
    if periods - {rate.per, ""}:  # a multiple of the hourly rate is no multiple of a month's salary
        return None
    gives = replace(rate, bound=rule.figure.bound)
    if not others:
        return OwnSum("rate", "{} * {}", (rate, rule.figure), gives, source, (rule,))
    worked = others[0]
    # Past a threshold such as "over 40 hours", only some of the hours count.
    passed = any(same_unit(each.figure, worked) and each.figure.value < worked.value for each in rules)
    if worked.unit != rate.per or worked.per or passed:
        return None
    return OwnSum("rate", "{} * {} * {}", (rate, rule.figure, worked), replace(gives, per=""), source, (rule,))


def _percentage(asked: AmountAsked, rule: Mention, rules: list[Mention], source: Source) -> OwnSum | None:
    share = rule.figure
    if share.kind != "percent" or share.value == 100 or len(asked.own) != 1 or staff_in(rule.sentence):
        return None
    amount = asked.own[0].figure
    if amount.kind != "money" or share.bound not in ("", "at most"):
        return None
    if any(_limits_share(rule, each) for each in rule.row):
        return None
    if _says(asked, OWN_COST):
        rest = OwnSum("share", "{} - {} * {}", (amount, share, amount), amount, source, (rule,))
        return rest if _is_taken_off(rule) and not any(each.figure.is_limit for each in rules) else None
    return _capped(OwnSum("share", "{} * {}", (share, amount), replace(amount, bound=share.bound), source, (rule,)))


def _is_taken_off(rule: Mention) -> bool:
    """A discount, or the part of a cost that the company bears, leaves the asker the rest."""
    payer = words(plain_text(rule.sentence[: rule.figure.start]))[-4:]
    return term("discount") in rule.clause or bool(COSTS & rule.nearby and payer[1:] and not ASKER & set(payer))


def _limits_share(rule: Mention, other: Mention) -> bool:
    """As in "50% of what you pay in, up to 6% of salary", where neither is the share alone."""
    both = other is not rule and other.figure.kind == "percent"
    return both and (other.figure.is_limit or rule.figure.is_limit)


def _share(asked: AmountAsked, rule: Mention, rules: list[Mention], source: Source) -> OwnSum | None:
    """A part-timer's share of the full amount."""
    full = rule.figure
    if (
        full.kind not in AMOUNTS
        or full.bound == "after"
        or "part_time" in staff_of(rule)
        or _grows(rule)
        or asked.own[1:]
    ):
        return None
    fixed = [each for each in rules if "part_time" in staff_of(each) and not _beside(each)]
    if len(fixed) == 1 and fixed[0].figure.kind == "percent" and not fixed[0].figure.is_limit:
        if all(each.figure.per == "week" and each.figure.kind == "duration" for each in asked.own):
            return OwnSum("share", "{} * {}", (fixed[0].figure, full), full, source, (rule, fixed[0]))
        return None
    said = [each for each in source_sentences(source.text) if in_proportion(each)]
    if not (said and asked.own):
        return None
    own, clauses = asked.own[0].figure, (rule, _whole(said[0], source))
    if (own.kind == "percent" and own.value < 100) or (own.unit == "fte" and own.value < 1):
        return OwnSum("share", "{} * {}", (own, full), full, source, clauses)
    if own.kind != "duration" or own.per != "week" or full.per == "week":
        return None
    weeks = [each for each in rules if each.figure.per == "week" and same_unit(each.figure, own)]
    if not weeks and own.unit == "day" and own.value < FULL_WEEK:
        inputs = (full, own, plain(FULL_WEEK, "day"))
        return OwnSum("share", "{} * {} / {}", inputs, full, source, clauses, assumption="full_week")
    if len(weeks) == 1 and "full" in weeks[0].clause and not weeks[0].figure.is_limit:
        inputs = (full, own, weeks[0].figure)
        return (
            OwnSum("share", "{} * {} / {}", inputs, full, source, (*clauses, weeks[0]))
            if own.value < inputs[2].value
            else None
        )
    return None


def _whole(sentence: str, source: Source) -> Mention:
    """A clause that gives the method, and no figure."""
    return Mention(plain(0), sentence, source.n, set(), set(), set())


def _steps(asked: AmountAsked, rule: Mention, rules: list[Mention], source: Source) -> OwnSum | None:
    """A starting amount that grows with each year of service, or each few years."""
    base, found = rule.figure, list(ladders(rules))
    if len(asked.own) != 1 or not is_service(asked.own[0]) or base.bound or [each.base for each in found] != [rule]:
        return None
    step, after, every = found[0].step, found[0].start, found[0].every
    spans = [each for each in _beside(step) if each.kind == "duration" and each.scale[0] == "month"]
    understood = [each.figure for each in (after, every) if each and each.figure.unit == "year"]
    if any(each not in understood for each in spans) or (after and after.figure.bound != "after"):
        return None
    years, start = years_in(asked.own[0].figure), after.figure.value if after else 0
    if years == start:  # whether that year's step is already due is a matter of reading
        return None
    served = plain(years, "year")
    counted: tuple[Figure, ...]
    if (every and every.figure in spans) or years < start:
        formula, counted = "{} + {} * {}", (plain(max(years - start, 0) // (every.figure.value if every else 1)),)
    else:
        formula, counted = ("{} + ({} - {}) * {}", (served, after.figure)) if after else ("{} + {} * {}", (served,))
    return _capped(OwnSum("steps", formula, (base, *counted, step.figure), base, source, (rule, step)))


def _grows(mention: Mention) -> bool:
    """Whether it is added to another amount: "1 more day", "rises by 2 days"."""
    figure = mention.figure
    before = terms(mention.sentence[: figure.start])[-1:]
    return not figure.is_limit and bool(
        GROWS & {*before, *terms(figure.text)} or _follows(("by",), figure, mention.sentence)
    )


def _follows(choices: tuple[str, ...], figure: Figure, sentence: str) -> bool:
    return any(word in choices for word in plain_text(sentence[: figure.start]).split()[-1:])


def _beside(mention: Mention) -> list[Figure]:
    return [each.figure for each in mention.row if each is not mention and not each.figure.vague]


def _capped(found: OwnSum) -> OwnSum | None:
    """With the cap in its last clause. A cap for another period cannot be applied, nor passed over."""
    last = found.clauses[-1]
    caps = [each for each in last.row if each is not last and each.figure.bound == "at most"]
    caps = [each for each in caps if same_unit(each.figure, found.gives)]
    if not caps:
        return found
    cap = caps[0].figure
    if caps[1:] or (cap.per and found.gives.per and cap.per != found.gives.per):
        return None
    return replace(found, cap=cap, clauses=(*found.clauses, caps[0]))
