"""What HR sets on the Settings page, which every process reads from the database."""

import base64
from collections.abc import Mapping
from contextlib import suppress

from sqlalchemy import select

from agent.errors import StoreUnavailable
from agent.store import audit
from agent.store.database import Store, insert_new, put
from agent.store.tables import company_table
from agent.viewer import Viewer

LOGO = "logo"
CONSENT = "gemini_consent"


class CompanyStore(Store):
    _last_read: Mapping[str, str] = {}

    def read(self) -> dict[str, str]:
        """By the name of each setting. While the database is away, a page is still drawn with the last ones."""
        with suppress(StoreUnavailable):
            self._last_read = {row.name: row.value for row in self._database.read(select(company_table))}
        return {name: value for name, value in self._last_read.items() if name not in (LOGO, CONSENT) and value}

    @property
    def logo(self) -> bytes:
        """A PNG file as of the last `read`, or nothing."""
        return base64.b64decode(self._last_read.get(LOGO, ""))

    def save(self, viewer: Viewer, values: Mapping[str, str]) -> None:
        """Only these, so that two people who change different ones do not undo each other."""
        with self._change_by(viewer) as connection:
            for name, value in values.items():
                put(connection, company_table, name=name, value=value)
                audit.record(connection, viewer, "changed a setting", name.replace("_", " "))

    def save_logo(self, viewer: Viewer, png: bytes) -> None:
        self.save(viewer, {LOGO: base64.b64encode(png).decode()})

    def has_consent(self) -> bool:
        """Whether HR has agreed to send the company's documents to Gemini."""
        self.read()
        return bool(self._last_read.get(CONSENT))

    def save_consent(self, viewer: Viewer, agreed: bool) -> None:
        """Agree to that for everyone, or withdraw it."""
        self.save(viewer, {CONSENT: "agreed" if agreed else ""})

    def adopt_consent(self) -> None:
        """Take over the consent that a home holds, unless HR has given or withdrawn it here."""
        if not self.has_consent():
            self._database.transact(insert_new, company_table, name=CONSENT, value="agreed")
