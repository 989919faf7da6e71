"""Checked claims as HTML: each verdict in a word as well as a colour, with the words that decided it."""

from collections.abc import Sequence

from agent.records import Claim, Run, tally
from ui.run import markup
from ui.text import Markup, div, join

_SIGNS = {"supported": "✓", "contradicted": "✗", "unsupported": "!", "unchecked": "?"}
_FOLDED = Markup('<details class="pd-checked"><summary>{}</summary>{}</details>')


def badge(run: Run) -> Markup:
    """One quiet line that opens to the claims. A quotation has none, as "checked" would read as "correct"."""
    if not run.claims or run.is_quoted:
        return Markup()
    unchecked = sum(claim.verdict == "unchecked" for claim in run.claims)
    name = "✓ Checked" if not unchecked else "Not checked" if unchecked == len(run.claims) else "Partly checked"
    label = markup.tag(name, "pd-unchecked" if unchecked else "pd-supported")
    return _FOLDED.format(label, claim_list(run.claims, run))


def claim_list(claims: Sequence[Claim], run: Run) -> Markup:
    entry = Markup('<div class="pd-claim">{} <span dir="auto">{}</span>{}</div>')
    return join(entry.format(_verdict(claim), claim.text, _grounds(claim, run)) for claim in claims)


def verdict_card(heading: str, tone: str, claims: Sequence[Claim], run: Run) -> Markup:
    summary = Markup("<p>{}</p>").format(tally(claims))
    return div(f"pd-answer {tone}", markup.kicker(heading), summary, claim_list(claims, run))


def marked_draft(draft: str, claims: Sequence[Claim], run: Run, anchor: str) -> Markup:
    """The draft with each failed claim marked. Following a mark unfolds its verdict."""
    pieces, rest = [], draft
    for number, claim in enumerate(claims):
        before, found, after = rest.partition(claim.text) if claim.text else (rest, "", "")
        if found and claim.failed:
            mark = Markup('<a class="pd-failed" href="#{}-{}">{}</a> ').format(anchor, number, found)
            pieces += [before, mark, _verdict(claim)]
            rest = after
    entry = Markup('<div id="{}-{}">{}</div>')
    verdicts = join(entry.format(anchor, number, claim_list([claim], run)) for number, claim in enumerate(claims))
    return markup.text_block(join([*pieces, rest])) + _FOLDED.format("Each claim and its source", verdicts)


def _verdict(claim: Claim) -> Markup:
    return markup.tag(f"{_SIGNS[claim.verdict]} {claim.verdict.capitalize()}", f"pd-{claim.verdict}")


def _grounds(claim: Claim, run: Run) -> Markup:
    parts = [markup.quiet(claim.reason)]
    if claim.correction:
        parts.append(Markup("<div><b>Suggested wording:</b> {}</div>").format(claim.correction))
    if claim.working:
        parts.append(Markup("<div><b>Working:</b> {}</div>").format(claim.working))
    for given in claim.inputs:
        place = f"[{given.source}]" if given.source else "a tool’s result,"
        origin = "the question" if given.source is None else f"{place} “{given.quote}”"
        parts.append(markup.quiet(f"{given.figure} comes from {'the calendar' if given.is_today else origin}"))
    if source := run.source(claim.source or 0):
        parts.append(markup.passage(source, [claim.quote]))
    return join(parts)
