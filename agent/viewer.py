"""Who is asking. There is no default: a front end names the viewer when it opens a session."""

from collections.abc import Callable
from dataclasses import dataclass, field

from agent.errors import AccessError


@dataclass(frozen=True)
class Viewer:
    id: str  # an email address in lower case, or a token's name
    is_hr: bool = False
    office: str = field(default="", compare=False)  # as their sign-in gives it
    check: Callable[[], object] | None = field(default=None, compare=False, repr=False)  # of a sign-in that can end

    @property
    def signed_in(self) -> bool:
        return bool(self.id)

    @property
    def owners(self) -> tuple[str, ...]:
        """Whose runs count as this viewer's own. Those saved without sign-in belong to HR."""
        return (self.id, "") if self.is_hr else (self.id,)

    def require_still_signed_in(self) -> None:
        if self.check:
            self.check()

    def require_hr(self) -> None:
        if not self.is_hr:
            raise AccessError("This is for HR only. If you work in HR, ask whoever runs Policy Desk to add you.")

    def require_self_or_hr(self, person: str) -> None:
        if person != self.id:
            self.require_hr()


# Whoever sits at this computer, in the browser or at the command line.
LOCAL_USER = Viewer(id="", is_hr=True)
# For what the app does by itself, such as syncing or warming up. It sees every file.
THE_APP = Viewer(id="", is_hr=True)
