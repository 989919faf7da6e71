"""Addresses within the Handbook page, and the tags that say how a policy stands."""

from collections.abc import Sequence
from urllib.parse import urlencode

from agent.handbook import Policy, readable
from agent.language.dates import period, spelt
from ui.run.markup import tag
from ui.text import Markup, div, join


def link(content: str, style: str = "", is_current: bool = False, **query: str) -> Markup:
    """open_page.js follows it without a reload."""
    address = urlencode({name: value for name, value in query.items() if value})
    anchor = Markup('<a class="pd-go {}" href="handbook?{}" aria-current="{}" dir="auto">{}</a>')
    return anchor.format(style, address, str(is_current).lower(), content)


def policy_link(content: str, policy: Policy, section: str = "", style: str = "", is_current: bool = False) -> Markup:
    """The address of the edition in force names none, so that it leads to the next one in its time."""
    edition = "" if policy.standing == "in_force" else policy.edition.id
    return link(content, style, is_current, policy=policy.file.name, edition=edition, section=section)


def crumbs(folder: Sequence[str], top: int) -> Markup:
    """Link to each folder down to this one. The `top` ones hold every policy, and are not shown."""
    folders = (link(readable(folder[at]), folder="/".join(folder[: at + 1])) for at in range(top, len(folder)))
    return div("pd-crumbs", join([link("Handbook"), *folders], Markup("<span>›</span>")))


def tags(policy: Policy) -> Markup:
    options, (first, last) = policy.file.options, policy.edition.period
    if policy.standing == "in_force":
        when = tag(period(first, last) and f"In force {period(first, last)}", "pd-date")
    elif policy.standing == "coming" and first:
        when = tag(f"Coming {spelt(first)}")
    else:
        when = tag(f"Ended {spelt(last)}" if last else "Not in force")
    is_closed = options.hr_only or policy.edition.options.hr_only
    return join([tag(options.label, "pd-label"), when, tag("HR only" if is_closed else "", "pd-closed")], " ")
