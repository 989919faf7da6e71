"""The list of policies, folder by folder, and the results of a search."""

import re
from collections.abc import Sequence

import streamlit as st

from agent.desk import Policies, SectionHit
from agent.handbook import Policy, readable
from rag.addresses import without_addresses
from ui.handbook.links import link, policy_link, tags
from ui.paging import one_page
from ui.text import Markup, count, div, join, show_html

CARDS_A_PAGE = 60
NAMES_IN_A_PREVIEW = 8
BEFORE_A_MATCH = 80  # characters


def show_folder(policies: Sequence[Policy], folder: tuple[str, ...]) -> None:
    inner: dict[str, list[Policy]] = {}
    own = []
    for policy in policies:
        if policy.folder == folder:
            own.append(policy)
        elif policy.folder[: len(folder)] == folder:
            inner.setdefault(policy.folder[len(folder)], []).append(policy)
    entries: list[str | Policy] = [*sorted(inner, key=str.casefold), *own]
    if not entries:
        st.info("No policy is here.")
    with one_page(len(entries), CARDS_A_PAGE, key=(folder, len(entries))) as wanted:
        cards = (
            _folder_card((*folder, each), inner[each]) if isinstance(each, str) else _card(each)
            for each in entries[wanted]
        )
        show_html(div("pd-cards", *cards))


def show_found(policies: Policies, query: str, office: str) -> None:
    hits, titled = policies.search(query, office), policies.titled(query, office)
    if titled:
        show_html(div("pd-cards", *map(_card, titled)))
    if hits:
        has_words = any(hit.words for hit in hits)
        st.caption("Sections, the best match first" if has_words else "No section has these words. The nearest are:")
        show_html(div("pd-cards pd-hits", *map(_hit_card, hits)))
    if not (titled or hits):
        st.info("No section has these words. Try others, or ask your question on the Ask page.")


def _folder_card(folder: tuple[str, ...], policies: Sequence[Policy]) -> Markup:
    title = Markup('<b>{}</b> <span class="pd-quiet">{}</span>')
    title = title.format(readable(folder[-1]), count(len(policies), "document"))
    preview = " · ".join(each.title for each in policies[:NAMES_IN_A_PREVIEW])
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
