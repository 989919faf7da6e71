"""Send each finished run to a collector as OpenTelemetry spans."""

from typing import TYPE_CHECKING

from agent.errors import SettingsError
from agent.settings import Settings

if TYPE_CHECKING:
    from agent.desk.traces.sender import TraceSender


def trace_sender(settings: Settings) -> "TraceSender | None":
    """Without the setting, nothing is imported or sent."""
    if not settings.traces_url:
        return None
    try:
        from agent.desk.traces.sender import TraceSender
    except ImportError:
        raise SettingsError(
            "POLICYDESK_TRACES_URL is set, but OpenTelemetry is not installed. "
            'In Policy Desk\'s folder and environment, run: pip install ".[traces]"'
        ) from None
    return TraceSender(settings)
