"""Figures that no source states, but that follow from those that the sources and the question do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction

from agent.checking.figures.working import Sum, differences, number, rounds_to, traced
from agent.errors import ToolError
from agent.language.figures.figure import SCALES, Figure
from agent.language.figures.mentions import Mention
from agent.language.figures.read import figures
from agent.language.numbers import shown
from agent.language.wording import plain_text
from agent.records import CITATION
from agent.tools.calculator import evaluate
from agent.tools.calculator_tokens import tokens_of

EQUALS = re.compile(r"=|≈|\b(?:equals?|is|makes|gives|comes to)\b|เท่ากับ|คือ")
SIGNS = {"x": "*", "×": "*", "times": "*", "multiplied by": "*", "คูณ": "*", "÷": "/", "divided by": "/", "หาร": "/"}
SIGNS |= {"plus": "+", "บวก": "+", "minus": "-", "ลบ": "-", "ของ": "of", "of": "of"} | {sign: sign for sign in "+-*/^"}
OPERATOR = re.compile(r"[a-z ]{0,30}?(?P<close>\)*) ?(?P<sign>[-+*/^×÷]|\bx\b) ?(?P<open>\(*)")
REMAINDER = re.compile(
    r"\b(?:left|remain\w*|still|balance|lose|forfeit\w*|short|over|excess|exceeds?|more|another|difference|leaves"
    r"|leaving|yourself|pocket)\b|เหลือ|อีก|เกิน|ส่วนต่าง|剩"
)
EXTRA = re.compile(r"\b(?:extra|more|additional|beyond|past)\b|เพิ่ม|เกิน")
IN_A_YEAR = {"week": 52, "fortnight": 26, "month": 12, "quarter": 4, "year": 1}
MOST_CANDIDATES = 12


def sums_in(claim: str, found: list[Figure]) -> Iterator[Sum]:
    """Working that the claim shows: "15 + 2 = 17", or "17 days (15 + 2)"."""
    plain, at = plain_text(CITATION.sub(lambda cited: " " * len(cited[0]), claim)), 0
    while at < len(found):
        first, expression = at, _operand(found[at])
        while at + 1 < len(found) and (sign := _sign(plain, found[at], found[at + 1])):
            at += 1
            expression += f" {sign} {_operand(found[at])}"
        operands, at = found[first : at + 1], at + 1
        if len(operands) < 2:
            continue
        gap = plain[operands[-1].phrase[1] : found[at].phrase[0]].strip(" )*") if at < len(found) else ""
        if EQUALS.fullmatch(gap) or re.fullmatch(r"[a-z )]{0,30}=", gap):
            result, span = found[at], (operands[0].start, found[at].start)
        elif first and re.fullmatch(r"[a-z *]{0,30}[(=] ?", plain[found[first - 1].phrase[1] : operands[0].start]):
            result, span = found[first - 1], (operands[0].start, operands[-1].end)
        else:
            continue
        depth = expression.count(")") - expression.count("(")
        expression = "(" * depth + expression + ")" * -depth
        if (value := _value(expression)) is not None:
            if result.kind == "percent" and not rounds_to(value, result):
                value *= 100
            yield Sum(result, f"{expression} = {shown(value)}", value, operands, span=span)


def _operand(figure: Figure) -> str:
    if figure.kind == "date" and all(figure.date_parts):
        return "{}-{:02}-{:02}".format(*figure.date_parts)
    return f"{float(number(figure)):.12g}" + "%" * (figure.kind == "percent")


def _sign(plain: str, left: Figure, right: Figure) -> str:
    gap = " ".join(plain[left.phrase[1] : right.start].split())
    if (word := next((w for w in SIGNS if plain.endswith(w, 0, left.end) and w.isalpha()), "")) and not gap:
        return SIGNS[word]  # "3 times" and "3 plus" were read as a number and its unit
    if gap in SIGNS:
        return "" if SIGNS[gap] == "of" and left.kind != "percent" else SIGNS[gap]
    found = OPERATOR.fullmatch(gap)
    return f"{found['close']}{SIGNS[found['sign']]}{found['open']}" if found else ""


def _value(expression: str) -> Fraction | None:
    try:
        value = evaluate(expression)
    except ToolError:
        return None
    return Fraction(f"{value:%Y%m%d}") if isinstance(value, date) else Fraction(value)


def calculated(calculations: Sequence[tuple[str, str]], given: Sequence[Mention], today: date) -> list[Sum]:
    """The run's sums, each with its inputs or its fault. They are worked again, in case an observation is wrong."""
    sums: list[Sum] = []
    for expression in (_on(today, typed) for typed, _ in calculations):
        if (value := _value(expression)) is None:
            continue
        operands = _operands(expression)
        if len(operands) > 1:
            result = evaluate(expression)
            working = f"{expression.strip().rstrip('=? ')} = {result if isinstance(result, date) else shown(value)}"
            figure = Figure("", 0, 0, value, kind="date" if isinstance(result, date) else "count")
            sums.append(traced(Sum(figure, working, value, operands), given, sums))
    return sums


def _on(today: date, expression: str) -> str:
    """The calculator's "today" is the day of the check, which need not be the run's."""
    return expression.lower().replace("today", today.isoformat()) if "today" in expression.lower() else expression


def _operands(expression: str) -> list[Figure]:
    """Each with its unit. The number of places in round(x, 2) is no operand."""
    tokens = tokens_of(expression)
    texts = [token.text.strip() for token in tokens]
    return [
        figure
        for at, token in enumerate(tokens)
        if token.value is not None
        and not ("round" in texts and texts[at - 1 : at + 2 : 2] == [",", ")"] and len(token.text) == 1)
        for figure in figures(" ".join(texts[at : at + 2]).rstrip("+-*/^"))[:1]
    ]


def from_calculation(figure: Figure, sums: Sequence[Sum]) -> Sum | None:
    for done in sums:
        if done.result.kind == "date":
            year, month, day = done.result.date_parts
            if figure.same_as(done.result) or (
                figure.kind == "weekday" and date(year, month, day).weekday() == figure.value
            ):
                return done
        elif unit_follows(figure, done):
            values = (done.value, done.value * 100) if figure.kind == "percent" else (done.value,)
            if any(rounds_to(value, replace(figure, value=number(figure))) for value in values):
                return done
    return None


def part_of(claimed: Mention, sums: Sequence[Sum], given: Sequence[Mention]) -> Sum | None:
    """The "2 extra days" within 15 + (7 - 5): a difference that a calculation rests on."""
    if EXTRA.search(plain_text(claimed.sentence)):
        for step in differences(given):
            if step.value == claimed.figure.value and any(set(step.used) < set(done.used) for done in sums):
                return step
    return None


def unit_follows(figure: Figure, done: Sum) -> bool:
    """A sum of baht gives no dollars, and a sum of days no weeks unless it divides or multiplies."""
    alike = [m.figure for m in done.used if m.figure.kind == figure.kind]
    if not alike or figure.kind not in ("money", "duration"):
        return True
    converts = figure.kind == "duration" and any(o.value in (7, 12, 52, 60, 365) for o in done.operands)
    if any(sign in done.working for sign in "*×x/÷"):  # which may change the period
        figure = replace(figure, per="")
    return converts or any(replace(f, value=figure.value, high=None).same_as(figure) for f in alike)


def one_step(claimed: Mention, stated: Sequence[Mention], own: Sequence[Mention]) -> Sum | None:
    """One operation whose units give the claimed one's. `own` are the asker's figures."""
    figure = claimed.figure
    near = sorted((m for m in stated if m.figure.high is None and claimed.fit(m)), key=claimed.fit, reverse=True)
    near = near[:MOST_CANDIDATES] or [m for m in stated if m.figure.high is None][:MOST_CANDIDATES]
    remainder = bool(REMAINDER.search(plain_text(claimed.sentence)))
    for first in (*near, *own):
        a = first.figure
        if _same_unit(a, figure) and a.per != figure.per and {a.per, figure.per} <= IN_A_YEAR.keys():
            factor = Fraction(IN_A_YEAR[a.per], IN_A_YEAR[figure.per])
            step = f"× {shown(factor)}" if factor > 1 else f"÷ {shown(1 / factor)}"
            if rounds_to(value := a.value * factor, figure):
                return Sum(figure, f"{shown(a.value)} {step} = {shown(value)}", value, used=[first])
        for second in own if first not in own else near:
            for working, value in _operations(a, second.figure, figure, remainder):
                if rounds_to(value, figure):
                    return Sum(figure, f"{working} = {shown(value)}", value, used=[first, second])
    return None


def _same_unit(one: Figure, other: Figure) -> bool:
    return one.kind == other.kind and one.unit == other.unit and one.kind in ("count", "duration", "money", "percent")


def _operations(a: Figure, b: Figure, result: Figure, remainder: bool) -> Iterator[tuple[str, Fraction]]:
    if not _same_unit(a, result):
        return
    left, right = shown(a.value), shown(b.value)
    if _same_unit(b, result) and (not a.per or not b.per or a.per == b.per):
        yield (f"{left} - {right}", a.value - b.value) if remainder else (f"{left} + {right}", a.value + b.value)
    if b.kind == "percent" and a.kind != "percent":
        yield f"{right}% of {left}", a.value * b.value / 100
        if a.kind == "money":
            yield f"{left} + {right}%", a.value * (1 + b.value / 100)
    if b.kind == "times" and not b.per:
        yield f"{left} × {right}", a.value * b.value
    if a.per and a.per != result.per:
        base, size = SCALES.get(a.per, (a.per, 1))
        if b.scale[0] == base or (b.kind == "count" and b.unit and a.per.startswith(b.unit)):
            count = b.value * b.scale[1] / size
            yield f"{left} × {shown(count)}", a.value * count
