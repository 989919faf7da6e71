"""The company's own name, logo, contact, time zone and replies, which HR sets in the app."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from io import BytesIO

from agent.answering.route import RouteKind, route_passage, section_key
from agent.desk.desk import Desk
from agent.errors import InputError
from agent.handbook import Handbook
from agent.handbook.sections import section_around
from agent.records import Concern, Source
from agent.request import checked_text
from agent.settings import Settings
from agent.tools.handbook import SECTION_CHARS
from agent.viewer import Viewer

# Setting -> (what people call it, its most characters)
FIELDS = {
    "company_name": ("company name", 60),
    "hr_contact": ("HR contact", 300),
    "time_zone": ("time zone", 60),
    "harassment_reply": ("reply for harassment", 1500),
    "violence_reply": ("reply for danger", 1500),
    "self_harm_reply": ("reply for distress", 1500),
    "reporting_section": ("section on reporting", 4000),
    "support_section": ("section on support", 4000),
}
EXAMPLE_ACCOUNTS: dict[Concern, str] = {
    "harassment": "My manager keeps harassing me and I don't know what to do.",
    "violence": "A colleague threatened to hurt me, and I do not feel safe.",
    "self_harm": "I can't cope any more, and I have thought about killing myself.",
}
LOGO_MEGABYTES, LOGO_PIXELS, LOGO_SIZE = 5, 25_000_000, (480, 96)


def with_company(desk: Desk, settings: Settings) -> Settings:
    """What is set outside the app wins."""
    saved = desk.store.company.read()
    chosen = {name: saved[name] for name in FIELDS if name in saved and name not in settings.set_outside}
    return settings.model_copy(update=chosen)


def logo_of(desk: Desk) -> bytes:
    """A PNG file, or nothing. It is shown before sign-in too."""
    return desk.store.company.logo


def checked_changes(settings: Settings, typed: Mapping[str, str]) -> dict[str, str]:
    texts = {name: checked_text(settings.hide_keys(text), *FIELDS[name]) for name, text in typed.items()}
    changed = settings.changed(**texts)
    return {name: getattr(changed, name) for name in texts}


@dataclass(frozen=True)
class RouteChoice:
    """Which section tells someone where to turn."""

    sections: dict[str, str]  # every section's name, by its key
    key: str  # of the one in use; empty if none was found
    section: Source | None
    is_confirmed: bool  # by HR, and it is still among the documents


class Company:
    def __init__(self, desk: Desk, viewer: Viewer, settings: Settings) -> None:
        self._store, self._viewer, self._settings = desk.store.company, viewer, settings
        self.has_consent = self._store.has_consent
        self.save_consent = partial(self._store.save_consent, viewer)
        self.remove_logo = partial(self._store.save_logo, viewer, b"")

    def save(self, **typed: str) -> None:
        """All or none. An empty one goes back to the app's own."""
        if fixed := next((name for name in typed if name in self._settings.set_outside), None):
            raise InputError(f"The {FIELDS[fixed][0]} is set by {self._settings.set_outside[fixed]}. Change it there.")
        self._store.save(self._viewer, checked_changes(self._settings, typed))

    def route(self, kind: RouteKind, handbook: Handbook, picked: str = "") -> RouteChoice:
        """Return the section in use, or the one with the key that HR has `picked` to read."""
        confirmed = getattr(self._settings, f"{kind}_section")
        sections = {section_key(each): f"{each.heading} ({each.file})" for each in handbook.passages}
        if not (passage := route_passage(kind, handbook, picked or confirmed)):
            return RouteChoice(sections, "", None, False)
        key = section_key(passage)
        return RouteChoice(sections, key, section_around(passage, handbook, SECTION_CHARS), key == confirmed)

    def save_logo(self, content: bytes) -> None:
        self._store.save_logo(self._viewer, _as_logo(content))


def _as_logo(content: bytes) -> bytes:
    """Drawn afresh, so that nothing but its pixels is kept."""
    from PIL import Image, ImageOps  # slow to import

    too_large = InputError(f"The logo is too large. Choose one under {LOGO_MEGABYTES} MB and 5,000 pixels a side.")
    if len(content) > LOGO_MEGABYTES * 2**20:
        raise too_large
    try:
        with Image.open(BytesIO(content), formats=["PNG", "JPEG", "WEBP", "GIF"]) as image:
            if image.width * image.height > LOGO_PIXELS:
                raise too_large
            logo = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise InputError("The logo cannot be read. Choose a PNG, JPEG, WebP or GIF picture.") from None
    logo.thumbnail(LOGO_SIZE)
    logo.info.clear()
    logo.save(png := BytesIO(), "PNG")
    return png.getvalue()
