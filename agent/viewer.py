"""Who is asking. Store calls take a viewer, so that access rules have one home."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Viewer:
    id: str


# Whoever sits at this computer, in the browser or at the command line.
LOCAL_USER = Viewer(id="")
