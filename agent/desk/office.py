"""A signed-in person's office: as their sign-in gives it, or else as they once chose it."""

from agent.store.account_store import AccountStore
from agent.viewer import Viewer


class Office:
    def __init__(self, store: AccountStore, viewer: Viewer) -> None:
        self._store, self._viewer = store, viewer

    def name(self) -> str:
        """It may be one that no document is for."""
        return self._viewer.office or (self._store.office(self._viewer) if self._viewer.signed_in else "")

    def remember(self, label: str) -> None:
        """HR's choice is not kept, as it is often that of the person whom they are helping."""
        if self._viewer.signed_in and not self._viewer.is_hr:
            self._store.remember_office(self._viewer, label)
