"""Handbook: browse, search and read the policies that the viewer may see."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import streamlit as st

from agent.desk import OutOfForce, SectionHit
from agent.handbook import Policy, PolicySection, readable
from agent.language.dates import period, spelt
from rag.documents import without_addresses
from ui import frame, tab
from ui.documents.document import show_download, show_ownership
from ui.run import markup
from ui.section import link, section_html
from ui.text import Markup, count, div, join, one_page, plain, search_box, show_html

OFFICE = "handbook-office"  # its widget's key
NAMES_IN_A_PREVIEW = 8
BEFORE_A_MATCH = 80  # characters
PASSAGES_A_PAGE = 80
MOST_IN_CONTENTS = 150  # a longer list holds only the top headings

Headed = tuple[PolicySection, int]  # with how many of its headings it shares with the section before

session = tab.session()
shelf = tab.shelf(session)
policies = session.documents.policies(shelf)
if OFFICE not in st.session_state and not session.viewer.is_hr:  # an employee starts with their own
    st.session_state[OFFICE] = shelf.spelling_of(session.office.name())
if st.session_state.get(OFFICE) not in shelf.choices:
    st.session_state[OFFICE] = None
office: str = st.session_state[OFFICE] or ""


def show_list() -> None:
    if st.query_params.get("policy"):
        st.info("That policy is not in the handbook. It may have been renamed or removed.")
    st.title("Handbook", anchor=False)
    if not shelf.in_use:
        st.info("There is no policy to read yet.")
        return
    if shelf.is_sample:
        st.caption("These are a made-up company's policies.")
    if "folder" in st.query_params:
        st.session_state["handbook-search"] = ""
    leave_folder = partial(st.query_params.pop, "folder", None)
    query = search_box("Search the handbook", "handbook-search", "Search the handbook", on_change=leave_folder)
    if shelf.choices:
        hint = "With one chosen, other offices' policies are left out."
        st.pills("Applies to", shelf.choices, format_func=plain, key=OFFICE, help=hint, persist_state="session")
    folder = tuple(filter(None, st.query_params.get("folder", "").split("/"))) or policies.top_folder
    with st.container():
        if query.strip():
            show_found(query)
        else:
            show_folder(folder)
    frame.start_at(folder)


def show_folder(folder: tuple[str, ...]) -> None:
    if folder != policies.top_folder:
        show_html(crumbs(folder))
    inner: dict[str, list[Policy]] = {}
    own = []
    for policy in policies.listed(office):
        if policy.folder == folder:
            own.append(policy)
        elif policy.folder[: len(folder)] == folder:
            inner.setdefault(policy.folder[len(folder)], []).append(policy)
    entries: list[str | Policy] = [*sorted(inner, key=str.casefold), *own]
    if not entries:
        st.info("No policy is here.")
    with one_page(len(entries), size=60, key=(folder, len(entries))) as wanted:
        shown = entries[wanted]
        cards = (_folder_card((*folder, each), inner[each]) if isinstance(each, str) else _card(each) for each in shown)
        show_html(div("pd-cards", *cards))


def show_found(query: str) -> None:
    hits, titled = policies.search(query, office), policies.titled(query, office)
    if titled:
        show_html(div("pd-cards", *map(_card, titled)))
    if hits:
        has_words = any(hit.words for hit in hits)
        st.caption("Sections, the best match first" if has_words else "No section has these words. The nearest are:")
        show_html(div("pd-cards pd-hits", *map(_hit_card, hits)))
    if not (titled or hits):
        st.info("No section has these words. Try others, or ask your question on the Ask page.")


def _folder_card(folder: tuple[str, ...], held: Sequence[Policy]) -> Markup:
    name, size = readable(folder[-1]), count(len(held), "document")
    title = Markup('<b>{}</b> <span class="pd-quiet">{}</span>').format(name, size)
    preview = " · ".join(each.title for each in held[:NAMES_IN_A_PREVIEW])
    return link(title + div("pd-preview", preview), "pd-folder", folder="/".join(folder))


def _card(policy: Policy) -> Markup:
    headings = list(dict.fromkeys(each.path[0] for each in policy.sections if each.path))[:NAMES_IN_A_PREVIEW]
    preview = " · ".join(headings) or without_addresses(policy.edition.passages[0].text)
    return policy_link(Markup("<b>{}</b> {}").format(policy.title, tags(policy)) + div("pd-preview", preview), policy)


def _hit_card(hit: SectionHit) -> Markup:
    title = Markup("<b>{}</b> {}").format(" › ".join([hit.policy.title, *hit.section.path]), tags(hit.policy))
    text = without_addresses(hit.text)
    first = min((at for word in hit.words if (at := text.find(word)) >= 0), default=0)
    start = text.rfind(" ", 0, max(first - BEFORE_A_MATCH, 0)) + 1
    excerpt = join(["… " if start else "", _marked(text[start:], hit.words)])
    return policy_link(title + div("pd-preview", excerpt), hit.policy, hit.section.key)


def _marked(text: str, words: Sequence[str]) -> Markup:
    """With no link in it, as the card is one. Only Latin letters and digits bound a word."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    pieces = re.split(f"(?<![A-Za-z0-9])({choices})(?![A-Za-z0-9])", text) if words else [text]
    return join(Markup("<mark>{}</mark>").format(piece) if at % 2 else piece for at, piece in enumerate(pieces))


def show_policy(policy: Policy) -> None:
    wanted = next((each for each in policy.sections if each.key == st.query_params.get("section")), None)
    everyone = "" if policy.file.options.label or not shelf.labels else markup.tag("Everyone", "pd-label")
    above, title = crumbs(policy.folder), Markup('<h1 dir="auto">{}</h1>').format(policy.title)
    show_html(div("pd-policy", above, title, div("pd-facts", everyone, tags(policy)), *_notices(policy)))
    if session.viewer.is_hr:
        show_ownership(session, shelf, policy.file)
    sections = list(_headed(policy.sections))
    side, main = st.columns([1, 3], gap="medium")
    with side:
        show_html(div("pd-contents", _contents(policy, sections, wanted), _editions(policy)))
        show_download(session, policy.edition)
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
                    _ask(policy, section)
        show_html(_turns(policy, pages, at))
    frame.start_at((policy.edition.id, wanted and wanted.key), f"section-{wanted.key}" if wanted else "")
    # Last, as the first comparison in a large handbook is slow.
    for place, (section, shared) in zip(places, pages[at], strict=True):
        if changed := policies.out_of_force(policy, section):
            with place:
                show_html(_section(section, shared, section is wanted, changed))


@st.dialog("Ask about this section")
def _ask(policy: Policy, section: PolicySection) -> None:
    st.caption(plain(" › ".join([policy.title, *section.path])))
    with st.form("about-a-section", border=False):
        question = st.text_input("Your question", max_chars=1000)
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
    text = section_html(section.text, *(each.text for each in changed if each.standing == "earlier"))
    body = join([*headings, text, *dict.fromkeys(map(_change, changed))])
    style = "pd-wanted" if is_wanted else ""
    return Markup('<div class="pd-section {}" id="section-{}">{}</div>').format(style, section.key, body)


def _change(change: OutOfForce) -> Markup:
    if change.standing == "coming":
        start = f"until {spelt(change.start)}" if change.start else "yet"
        return div("pd-notice", f"Not in force {start}: “{change.text}”")
    if new := change.instead:
        source = policy_link(new.policy.title, new.policy, new.section.key)
        return div("pd-notice", f"What is struck out has been replaced: “{new.text}” See ", source, ".")
    return div("pd-notice", "What is struck out is no longer in force.")


def policy_link(content: str, policy: Policy, section: str = "", style: str = "", is_current: bool = False) -> Markup:
    """The address of the edition in force names none, so that it leads to the next one in its time."""
    edition = "" if policy.standing == "in_force" else policy.edition.id
    return link(content, style, is_current, policy=policy.file.name, edition=edition, section=section)


def crumbs(folder: Sequence[str]) -> Markup:
    """Link to each folder down to this one. Those that hold every policy are not shown."""
    levels = range(len(policies.top_folder), len(folder))
    folders = (link(readable(folder[at]), folder="/".join(folder[: at + 1])) for at in levels)
    return div("pd-crumbs", join([link("Handbook"), *folders], Markup("<span>›</span>")))


def tags(policy: Policy) -> Markup:
    options, (first, last) = policy.file.options, policy.edition.period
    if policy.standing == "in_force":
        when = markup.tag(period(first, last) and f"In force {period(first, last)}", "pd-date")
    elif policy.standing == "coming" and first:
        when = markup.tag(f"Coming {spelt(first)}")
    else:
        when = markup.tag(f"Ended {spelt(last)}" if last else "Not in force")
    closed = markup.tag("HR only" if options.hr_only or policy.edition.options.hr_only else "", "pd-closed")
    return join([markup.tag(options.label, "pd-label"), when, closed], " ")


with st.container(key="handbook"):
    if opened := policies.find(st.query_params.get("policy", ""), st.query_params.get("edition", "")):
        show_policy(opened)
    else:
        show_list()
