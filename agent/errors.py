"""Errors written for the user: each message names the cause and the next step."""

from collections.abc import Sequence

from agent.records import ModelCall

# For someone who is not to be told the server's paths or settings.
UNAVAILABLE = "Policy Desk cannot be used just now. Whoever runs it can see why in the app."


class PolicyDeskError(Exception):
    """Shown as it is, without a traceback."""


class SettingsError(PolicyDeskError):
    """A setting cannot be used, or names a folder that cannot."""


class InputError(PolicyDeskError):
    """A question or file was refused."""


class UnknownLabel(InputError):
    """No document applies to the office or group that was given."""


class TooFast(InputError):
    """One person has asked too many questions in a minute."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds  # until they may ask again


class AccessError(PolicyDeskError):
    """The viewer may not see or do this."""


class SignInEnded(AccessError):
    """It was signed out or is too old. Signing in again will do."""


class ConsentError(AccessError):
    """Documents would be sent to a provider that HR has not agreed to."""


class ModelError(PolicyDeskError):
    """A model call broke, which ends the run as failed."""


class StoreError(PolicyDeskError):
    """The run history cannot be read or written."""


class SyncError(PolicyDeskError):
    """The documents could not be fetched, so the last good copy stays."""


class ToolError(PolicyDeskError):
    """A tool could not do as asked. The message becomes the observation, and the run goes on."""


class BrokenCall(ModelError):
    """A model error that carries the requests made, so that the failed run can show them."""

    def __init__(self, message: str, calls: Sequence[ModelCall] = (), blocked: bool = False) -> None:
        super().__init__(message)
        self.calls = list(calls)
        self.blocked = blocked  # the provider's content filter refused it


class StoreUnavailable(StoreError):
    """The database server is away or busy, so the same call may work in a moment."""
