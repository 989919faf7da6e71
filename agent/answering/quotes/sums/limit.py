"""Whether the asker's figure settles a "Can I…?" or a "Do I need…?" against a limit of the same unit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from agent.answering.quotes.key_words import stems_of
from agent.answering.quotes.sums.advisers import NEARLY_AS_RELEVANT, ON_TOPIC, SURELY_ON_TOPIC, Advisers, Placed
from agent.answering.quotes.sums.asked import is_service, quantities_in
from agent.answering.quotes.sums.choose import SOURCES_TRIED
from agent.answering.quotes.sums.kinds import same_unit
from agent.answering.quotes.sums.topic import DENIALS, USING, fit, is_exception, rules_in, runs_of, topic_of
from agent.language.figures import Figure
from agent.language.figures.mentions import Mention
from agent.language.groups import TENURE
from agent.language.sentences import EXCEPTION, source_sentences
from agent.language.stance import stances_in
from agent.language.wording import plain_text
from agent.records import Source
from rag.tokens import terms, words

ASKS_LEAVE = ("can i ", "may i ", "could i ", "can we ", "is it ok", "is it possible ", "do i get ", "do i qualify ")
THAI_ASKS_LEAVE = ("ได้ไหม", "ได้มั้ย", "ได้หรือไม่")
AUXILIARIES = ("is ", "am ", "are ", "do ", "does ", "will ", "would ")
GRANTS = frozenset(terms("allowed permitted eligible entitled cover reimbursed"))
NEEDS = frozenset(terms("need require necessary"))
NO_MATTER = GRANTS | NEEDS | USING | set(terms(" ".join([*ASKS_LEAVE, "okay"])))
AHEAD = frozenset(terms("advance ahead before prior notice ล่วงหน้า"))


@dataclass(frozen=True)
class LimitAsked:
    question: str
    sentence: str  # the one that asks
    own: Mention
    about_duty: bool  # it asks whether something is needed, not whether it is allowed


@dataclass(frozen=True)
class Settled:
    yes: bool
    limit: Mention
    source: Source


def settle(question: str, sources: Sequence[Source], advisers: Advisers) -> Settled | None:
    """None unless the figures decide. `sources` are best first."""
    if not sources or not (asked := _read(question)):
        return None
    sources = sources[:SOURCES_TRIED]
    limits = [(limit, source) for source in sources if (limit := _limit_in(source, asked))]
    if not limits or not (near := _nearest(asked, limits, sources[0], advisers)):
        return None
    judge = _is_needed if asked.about_duty else _is_allowed
    found = [Settled(yes, *each) for each in near if (yes := judge(asked, *each, advisers)) is not None]
    sides = {asked.own.figure.size > limit.figure.size for limit, _ in near if limit.figure.bound != "under"}
    return found[0] if len(sides) == len({each.yes for each in found}) == 1 else None


def _nearest(asked: LimitAsked, limits: list[Placed], first: Source, advisers: Advisers) -> list[Placed]:
    """Best first. Without a model, search must put one first, and it must have the question's words."""
    if not advisers.reranker:
        near = [each for each in limits if _has_the_words(asked, *each)]
        return near if near and near[0][1] is first and not advisers.names_another(asked.question, first) else []
    scores = advisers.relevance(asked.question, [asked.own], limits)
    least = max(max(scores.values()) - NEARLY_AS_RELEVANT, ON_TOPIC)
    return [
        (limit, source)
        for limit, source in sorted(limits, key=lambda each: -scores[each[0].sentence])
        if (score := scores[limit.sentence]) >= least
        and (score >= SURELY_ON_TOPIC or asked.about_duty or not advisers.names_another(asked.question, source))
    ]


def _read(question: str) -> LimitAsked | None:
    given = quantities_in(question)
    if len(given) != 1 or DENIALS & set(words(plain_text(question))):
        return None
    if given[0].figure.high or given[0].figure.bound not in ("", "after"):
        return None
    found = []
    for sentence in source_sentences(question):
        plain = plain_text(sentence)
        clauses = [clause.strip().removeprefix("so ") for clause in plain.split(",")]
        asking = {stem for clause in clauses if clause.startswith(AUXILIARIES) for stem in terms(clause)}
        if any(each.startswith(ASKS_LEAVE) for each in clauses) or any(each in plain for each in THAI_ASKS_LEAVE):
            found.append(LimitAsked(question, sentence, given[0], about_duty=False))
        elif asking & (NEEDS | GRANTS):
            found.append(LimitAsked(question, sentence, given[0], about_duty=bool(asking & NEEDS)))
    return found[0] if len(found) == 1 else None


def _limit_in(source: Source, asked: LimitAsked) -> Mention | None:
    """The one figure of the source that is nearest the asker's in its unit and its words."""
    keys, like = topic_of(asked.question), _like(asked, source)
    fits = [(fit(keys, each, source), each.fit(asked.own)) for each in like]
    nearest = [each for each, score in zip(like, fits, strict=True) if score == max(fits)]
    if not nearest or any(not each.figure.same_as(nearest[0].figure) for each in nearest):
        return None
    return None if is_exception(source, asked.question, nearest) else nearest[0]


def _like(asked: LimitAsked, source: Source) -> list[Mention]:
    own = asked.own.figure
    rules = [each for each in rules_in(source, asked.question) if each.figure.high is None]
    rules = [each for each in rules if each.sentence in source.text]  # a heading is no clause to quote
    if is_service(asked.own):
        return [each for each in rules if each.figure.kind == "duration" and each.figure.scale[0] == "month"]
    is_elapsed = bool(_next(asked.own) & {"ago", "later"})  # only such a time is held against a deadline
    rules = [each for each in rules if plain_text(each.phrase).startswith("within") == is_elapsed]
    return [each for each in rules if same_unit(each.figure, own)]


def _has_the_words(asked: LimitAsked, limit: Mention, source: Source) -> bool:
    """A word that the source lacks may be the very thing asked: "Can I sell 3 days?"."""
    is_said = set(topic_of(asked.sentence)) - NO_MATTER <= stems_of(f"{source.heading}\n{source.text}")
    return is_said and bool(set(topic_of(asked.question)) & stems_of(limit.sentence))


def _is_allowed(asked: LimitAsked, limit: Mention, source: Source, advisers: Advisers) -> bool | None:
    """Past a limit, what it is for makes no difference. Within it, the rule must cover the very thing asked."""
    own, figure = asked.own.figure, limit.figure
    stances, like = stances_in(limit.sentence)[0], _like(asked, source)
    if "paid" in stances and "unpaid" in stems_of(asked.question):
        return None
    # An allowance for a period is its limit, unless it must be taken or can grow.
    if advisers.reranker and figure.per and not figure.bound and "required" not in stances:
        figure = figure if any(each.figure.size > figure.size for each in like) else replace(figure, bound="at most")
    if not (_measures_the_same(asked.own, limit) and _is_a_limit(asked.own, figure, limit.sentence)):
        return None
    if not figure.covers(own):
        return None if _gives_way(own, limit, like, source) else False
    if _ruled_out(topic_of(asked.question), limit, source):
        return None
    return _has_the_words(asked, limit, source) or advisers.says_yes(asked.question, limit.sentence, source) or None


def _is_needed(asked: LimitAsked, limit: Mention, source: Source, advisers: Advisers) -> bool | None:
    """The reader cannot compare figures, so it is asked about one that is plainly past the threshold."""
    own, figure = asked.own.figure, limit.figure
    if figure.bound != "over" or is_service(asked.own) or not _measures_the_same(asked.own, limit):
        return None
    past = asked.question.replace(own.text, f"more than {figure.text}")
    if not advisers.says_yes(past, limit.sentence, source):
        return None
    if figure.covers(own):
        return True
    # Below the threshold, only the very thing that the rule calls for is not needed.
    needed = next((run - NO_MATTER for run in runs_of(asked.sentence) if run - NO_MATTER), set())
    return False if needed & stems_of(limit.sentence) and not _gives_way(own, limit, [], source) else None


def _measures_the_same(own: Mention, limit: Mention) -> bool:
    # A yearly limit holds for any one time too.
    if own.figure.per != limit.figure.per and (own.figure.per or limit.figure.per != "year"):
        return False
    # "At least 3 days in advance" is no limit on 2 days of leave, nor the other way round.
    return bool(_next(own) & AHEAD) == bool(_next(limit) & AHEAD)


def _next(mention: Mention) -> set[str]:
    return set(terms(mention.sentence[mention.figure.phrase[1] :])[:1])


def _is_a_limit(own: Mention, figure: Figure, sentence: str) -> bool:
    stances = stances_in(sentence)[0]
    if figure.bound == "at most":  # "Up to $50 needs no receipt" forbids nothing above it
        return not is_service(own) and "optional" not in stances
    if figure.bound == "after":
        return is_service(own) and bool(stances & {"allowed", "eligible"})
    if is_service(own):
        return figure.bound == "at least" and bool(TENURE.search(sentence))
    following = set(terms(sentence[figure.phrase[1] :])[:1])
    return figure.bound == "at least" and bool(figure.per or _next(own) & (AHEAD | following))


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
