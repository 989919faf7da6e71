"""Checked claims as HTML: each verdict in a word as well as a colour, with the words that decided it."""

from collections.abc import Sequence

from agent.insights.exports import BOLD, blocks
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
    return join(entry.format(_verdict(claim), _as_read(claim.text), _grounds(claim, run)) for claim in claims)


def verdict_card(heading: str, tone: str, claims: Sequence[Claim], run: Run) -> Markup:
    summary = Markup("<p>{}</p>").format(tally(claims))
    return div(f"pd-answer {tone}", markup.kicker(heading), summary, claim_list(claims, run))


def marked_draft(draft: str, claims: Sequence[Claim], run: Run, anchor: str) -> Markup:
    """The draft with each failed claim marked. Following a mark unfolds its verdict."""
    unmarked = {number: claim for number, claim in enumerate(claims) if claim.failed}

    def line(text: str) -> Markup:
        pieces, rest = [], _as_read(text)
        for number, claim in list(unmarked.items()):
            if (words := _as_read(claim.text)) and words in rest:
                before, _, rest = rest.partition(words)
                mark = Markup('<a class="pd-failed" href="#{}-{}">{}</a> ').format(anchor, number, words)
                pieces += [before, mark, _verdict(unmarked.pop(number))]
        return join([*pieces, rest])

    drawn = markup.drawn(blocks(draft), run, line)
    entry = Markup('<div id="{}-{}">{}</div>')
    verdicts = join(entry.format(anchor, number, claim_list([claim], run)) for number, claim in enumerate(claims))
    # A claim that is a table's row has no one place to be marked.
    return drawn + claim_list(list(unmarked.values()), run) + _FOLDED.format("Each claim and its source", verdicts)


def _as_read(text: str) -> str:
    """One statement without its Markdown."""
    text = " ".join(block.text or text for block in blocks(BOLD.sub(r"\1", text)))
    return " · ".join(cell.strip() for cell in text.strip("|").split("|")) if text.startswith("|") else text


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
