"""The run history. Every run is saved here step by step, and drawn from here."""

from agent.store.filters import RunFilter
from agent.store.rows import HEARTBEAT_SECONDS, RunSummary
from agent.store.run_store import RunStore

__all__ = ["HEARTBEAT_SECONDS", "RunFilter", "RunStore", "RunSummary"]
