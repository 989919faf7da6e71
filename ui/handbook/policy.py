"""One policy to read: its contents, editions and sections."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import streamlit as st

from agent.desk import OutOfForce, Policies, Session
from agent.handbook import Policy, PolicySection, Shelf
from agent.language.dates import spelt
from ui import frame, tab
from ui.documents.actions import show_refusal
from ui.documents.document import show_download
from ui.documents.ownership import show_ownership
from ui.handbook.links import policy_link, tags
from ui.run import markup
from ui.section import section_html
from ui.text import Markup, div, join, plain, show_html

PASSAGES_A_PAGE = 80
LONGEST_QUESTION = 1000  # characters
MOST_IN_CONTENTS = 150  # a longer list holds only the top headings

Headed = tuple[PolicySection, int]  # with how many of its headings it shares with the section before


def show_policy(session: Session, shelf: Shelf, policies: Policies, policy: Policy, above: Markup, office: str) -> None:
    wanted = next((each for each in policy.sections if each.key == st.query_params.get("section")), None)
    everyone = "" if policy.file.options.label or not shelf.labels else markup.tag("Everyone", "pd-label")
    title = Markup('<h1 dir="auto">{}</h1>').format(policy.title)
    show_html(div("pd-policy", above, title, div("pd-facts", everyone, tags(policy)), *_notices(policy)))
    with st.container():
        show_refusal()
        if session.viewer.is_hr:
            show_ownership(session, shelf, policy.file)
    sections = list(_headed(policy.sections))
    side, main = st.columns([1, 3], gap="medium")
    with side:
        show_html(div("pd-contents", _contents(policy, sections, wanted), _editions(policy)))
        show_download(session, policy.edition, "Download the original")
    pages = _pages(sections)
    at = next((at for at, page in enumerate(pages) if any(each is wanted for each, _ in page)), 0)
    with main:
        places = []
        for section, shared in pages[at]:
            with st.container(key=f"section-{section.key}", gap=None):
                places.append(place := st.empty())
                with place:
                    show_html(_section(section, shared, section is wanted))
                key = f"ask-about-{section.key}"
                if st.button("Ask about this section", key, icon=":material/forum:", type="tertiary"):
                    _ask(policies, policy, section, office)
        show_html(_turns(policy, pages, at))
    frame.start_at((policy.edition.id, wanted and wanted.key), f"section-{wanted.key}" if wanted else "")
    # Last, as the first comparison in a large handbook is slow.
    for place, (section, shared) in zip(places, pages[at], strict=True):
        if changed := policies.out_of_force(policy, section):
            with place:
                show_html(_section(section, shared, section is wanted, changed))


@st.dialog("Ask about this section")
def _ask(policies: Policies, policy: Policy, section: PolicySection, office: str) -> None:
    st.caption(plain(" › ".join([policy.title, *section.path])))
    with st.form("about-a-section", border=False):
        question = st.text_input("Your question", max_chars=LONGEST_QUESTION)
        if st.form_submit_button("Ask", type="primary") and question.strip():
            request = policies.request_about(policy, section, question, office)
            tab.open_conversation()
            st.session_state["held"] = replace(request, conversation_id=tab.conversation_id())
            st.switch_page(frame.CHAT_PAGE)


def _notices(policy: Policy) -> Iterator[Markup]:
    if policy.standing != "in_force":
        current = next((each for each in policy.editions if each.standing == "in_force"), None)
        words = "This edition is not yet in force." if policy.standing == "coming" else "This is no longer in force."
        yield div("pd-notice", words, " ", policy_link("Read today's edition", current) if current else "")
    if policy.edition.status == "partial":
        yield div("pd-notice", "Part of this document could not be read. The original has all of it.")


def _headed(sections: Sequence[PolicySection]) -> Iterator[Headed]:
    before: tuple[str, ...] = ()
    for section in sections:
        yield section, len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, section.path, strict=False))))
        before = section.path


def _pages(sections: Sequence[Headed]) -> list[list[Headed]]:
    """Each page begins with all its first section's headings."""
    pages: list[list[Headed]] = []
    room = 0
    for section, shared in sections:
        if room < len(section.passages):
            pages.append([])
            room, shared = PASSAGES_A_PAGE, 0
        pages[-1].append((section, shared))
        room -= len(section.passages)
    return pages


def _turns(policy: Policy, pages: Sequence[Sequence[Headed]], at: int) -> Markup:
    if len(pages) == 1:
        return div("pd-turn")
    back, on = (
        policy_link(words, policy, pages[to][0][0].key) if 0 <= to < len(pages) else Markup("<span></span>")
        for words, to in (("‹ Previous part", at - 1), ("Next part ›", at + 1))
    )
    return div("pd-turn", back, markup.quiet(f"Part {at + 1} of {len(pages)}"), on)


def _contents(policy: Policy, sections: Sequence[Headed], wanted: PolicySection | None) -> Markup:
    entries = [(each, level) for each, shared in sections for level in range(shared, min(len(each.path), 2))]
    here = wanted.path[:2] if wanted else ()
    if len(entries) > MOST_IN_CONTENTS:
        entries = [(each, level) for each, level in entries if not level or each.path[:1] == here[:1]]
    links = (
        policy_link(each.path[level], policy, each.key, "pd-below" if level else "", each.path[: level + 1] == here)
        for each, level in entries
    )
    title = policy_link(policy.title, policy, style="pd-title") if wanted else ""  # its heading is scrolled out of view
    return join([title, markup.kicker("Contents"), *links] if entries else [])


def _editions(policy: Policy) -> Markup:
    links = [
        policy_link(each.edition.tenure[0].upper() + each.edition.tenure[1:], each, is_current=each == policy)
        for each in policy.editions
    ]
    return join([markup.kicker("Editions"), *links] if len(links) > 1 else [])


def _section(section: PolicySection, shared: int, is_wanted: bool, changed: Sequence[OutOfForce] = ()) -> Markup:
    headings = (
        Markup('<h{0} dir="auto">{1}</h{0}>').format(min(level + 2, 4), section.path[level])
        for level in range(shared, len(section.path))
    )
    text = section_html(section.text, [each.text for each in changed if each.standing == "earlier"])
    body = join([*headings, text, *dict.fromkeys(map(_change, changed))])
    return Markup('<div class="pd-section {}" id="section-{}">{}</div>').format(
        "pd-wanted" * is_wanted, section.key, body
    )


def _change(change: OutOfForce) -> Markup:
    if change.standing == "coming":
        start = f"until {spelt(change.start)}" if change.start else "yet"
        return div("pd-notice", f"Not in force {start}: “{change.text}”")
    if new := change.instead:
        source = policy_link(new.policy.title, new.policy, new.section.key)
        return div("pd-notice", f"What is struck out has been replaced: “{new.text}” See ", source, ".")
    return div("pd-notice", "What is struck out is no longer in force.")
