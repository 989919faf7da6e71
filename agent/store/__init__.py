"""The database. Every run is saved here step by step, and drawn from here."""

from agent.store.account_store import MOST_TOKEN_DAYS, TOKEN_DAYS, Holder, Role
from agent.store.approved_store import ApprovedAnswer
from agent.store.audit import AuditEntry
from agent.store.chat_store import ChatEvent
from agent.store.document_store import DAYS_KEPT, ChosenDates, Removal
from agent.store.filters import RunFilter
from agent.store.inbox_store import InboxItem
from agent.store.insight_store import TIME_BANDS_MS
from agent.store.people_store import PeopleSheet, Person
from agent.store.review_store import APPROVED, CAUSES, EvalQuestion, Judgement, Review
from agent.store.rows import HEARTBEAT_SECONDS, RunSummary
from agent.store.run_store import RunStore
from agent.store.sync_store import SyncStatus
