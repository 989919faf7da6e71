"""Find the day whose rule an English question asks for, as in "How long was parental leave last June?"."""

import calendar
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from agent.language.dates import FIRST_DAY, LAST_DAY
from agent.language.figures import Figure, figures
from rag.tokens import WORD, sentences, words

PAST, FUTURE = {"was", "were", "did"}, {"will"}
AUXILIARIES = PAST | FUTURE | {"is", "are", "am", "do", "does", "can", "could", "have", "has", "may", "should", "would"}
ASKING = AUXILIARIES | {"how", "what", "when", "who", "which", "where"}
# After one of these, a date tells of something else: "What will I get if I leave in May 2030?"
ASIDES = {"if", "since", "because", "after", "before", "until", "that"}
DURING = {"in", "on", "during", "for"}
STEPS = {"last": -1, "next": 1}


def day_asked(message: str, today: date) -> date | None:
    """A month or a year counts from its first day.

    None where a date only sets the scene, as the day of joining does, and where several are asked about.
    """
    asked = []
    for sentence in sentences(" ".join(message.split())):
        for start, end, days in _times_named(sentence, today):
            lead, after = _lowered(sentence[:start].replace(": ", ", ").rpartition(", ")[2]), sentence[end:]
            if days and lead[-1:] == ["before"]:
                lead, days = lead[:-1], [days[0] - timedelta(days=1)]
            asked += [day for day in days if _is_asked_about(lead, after, PAST if day < today else FUTURE)][:1]
    return asked[0] if len(asked) == 1 and FIRST_DAY <= asked[0] <= LAST_DAY else None


def _times_named(sentence: str, today: date) -> Iterator[tuple[int, int, list[date]]]:
    """Where each starts and ends, and its days: "in June" is the last one or the next, as the tense has it."""
    lowered = sentence.lower()
    for figure in figures(sentence):
        if figure.kind == "date":
            before = "".join(_lowered(sentence[: figure.start])[-1:])
            start = lowered.rfind(before, 0, figure.start) if before in STEPS else figure.start
            yield start, figure.end, _days_meant(figure, before, today)
        elif figure.kind == "duration" and "ago" in lowered and _lowered(sentence[figure.end :])[:1] == ["ago"]:
            yield figure.start, lowered.index("ago", figure.end) + 3, _ago(figure, today)
    found = list(WORD.finditer(lowered.replace("’", "'")))
    for article, word, unit in zip([None, *found], found, found[1:], strict=False):
        if (step := STEPS.get(word[0])) and not (article and article[0] in ("the", "my", "our", "your")):
            days = {
                "year": date(today.year + step, 1, 1),
                "month": _months_on(today, step).replace(day=1),
                "week": today + timedelta(days=7 * step - today.weekday()),
            }
            if day := days.get(unit[0].removesuffix("'s")):
                yield word.start(), unit.end(), [day]


def _days_meant(figure: Figure, before: str, today: date) -> list[date]:
    year, month, day = figure.date_parts
    # "Was the limit 2000?" names no year.
    if not (year and month) and before not in {*DURING, *STEPS, "of", "before"}:
        return []
    days = []
    for each in [year] if year else range(today.year - 1, today.year + 2):
        with suppress(ValueError):  # no day of the calendar
            days.append(date(each, month or 1, day or 1))
    if year:
        return days
    now = today if day else today.replace(day=1)
    last, following = [each for each in days if each < now][-1:], [each for each in days if each > now][:1]
    return {"last": last, "next": following}.get(before, [] if now in days else last + following)


def _ago(length: Figure, today: date) -> list[date]:
    unit, size = length.scale
    if length.size >= (today - FIRST_DAY).days:
        return []
    return [_months_on(today, -int(length.value * size)) if unit == "month" else today - timedelta(int(length.size))]


def _months_on(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _is_asked_about(lead: list[str], after: str, tense: set[str]) -> bool:
    """The date is in the question's own clause or leads it, and the first auxiliary is in the date's tense."""
    if lead[-2:] == ["as", "of"]:
        return True
    leads = set(lead) <= {*DURING, "back"}
    clause = _lowered(after) if leads else lead
    if not clause or clause[0] not in ASKING or (not leads and ASIDES.intersection(clause)):
        return False
    # In "What happens to leave I did not take last year?", the auxiliary is not the question's.
    return next((word for word in clause if word in AUXILIARIES or word in ("i", "we")), "") in tense


def _lowered(text: str) -> list[str]:
    return words(text.lower())
