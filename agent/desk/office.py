"""A signed-in person's office: as their record or their sign-in gives it, or else as they once chose it."""

from collections.abc import Callable

from agent.store import Person, RunStore
from agent.store.account_store import AccountStore
from agent.viewer import Viewer


class Office:
    def __init__(self, store: RunStore, viewer: Viewer, may_read: Callable[[str], bool]) -> None:
        self._store, self._people, self._viewer = AccountStore(store.database), store.people, viewer
        self._may_read = may_read  # whether the chat model may be sent a column

    def record(self) -> Person | None:
        """Return the record that gives it. A model can tell an office by its documents, so it must be allowed to."""
        person = self._people.own(self._viewer)
        return person if person and person.office and self._may_read(person.office_column) else None

    def given(self) -> str:
        """Return the one that is not theirs to choose, if any."""
        return person.office if (person := self.record()) else self._viewer.office

    def name(self) -> str:
        """It may be one that no document is for."""
        return self.given() or (self._store.office(self._viewer) if self._viewer.signed_in else "")

    def remember(self, label: str) -> None:
        """HR's choice is not kept, as it is often that of the person whom they are helping."""
        if self._viewer.signed_in and not self._viewer.is_hr:
            self._store.remember_office(self._viewer, label)
