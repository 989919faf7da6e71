"""The schema. A change here needs a numbered migration in migrations/versions."""

from sqlalchemy import Boolean, Column, Date, Double, ForeignKey, Index, Integer, LargeBinary, MetaData, Table

from agent.store.columns import CleanText, UtcTime

metadata = MetaData()


def _run_id(primary_key: bool = False) -> Column[str]:
    """Return the column of a row that is deleted with its run."""
    return Column("run_id", CleanText, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=primary_key)


# What lists and filters need, so that they never read a whole run.
run_table = Table(
    "runs",
    metadata,
    Column("id", CleanText, primary_key=True),
    Column("owner", CleanText, nullable=False),
    Column("conversation_id", CleanText, nullable=False),
    Column("started_at", UtcTime, nullable=False),
    Column("heartbeat_at", UtcTime, nullable=False),
    Column("outcome", CleanText, nullable=False),
    Column("model", CleanText, nullable=False),
    Column("tools", CleanText, nullable=False),  # " calculate search_context ": each name between spaces
    Column("step_count", Integer, nullable=False),
    Column("ms", Double, nullable=False),
    Column("rating", CleanText),
    Column("comment", CleanText, nullable=False),
    Column("question", CleanText, nullable=False),
    # Folded for search. A full-text index would miss Thai and two-character Chinese words.
    Column("search_comment", CleanText, nullable=False),
    Column("search_text", CleanText, nullable=False),
    Column("corrections", Integer, nullable=False, server_default="0"),
    Column("repeats", CleanText, nullable=False, server_default=""),
    Column("approved_id", CleanText),  # the approved answer that it was given or offered, which may since have gone
    Index("runs_by_time", "owner", "started_at", "id"),
    Index("runs_by_conversation", "conversation_id", "started_at", "id"),
    Index("runs_by_model", "model", "owner"),
    Index("runs_by_tools", "tools", "owner"),
    Index("runs_by_rating", "rating", "started_at", "id"),
    Index("runs_for_counts", "started_at", "id", "outcome", "rating", "ms", "heartbeat_at"),
)

# The whole run as JSON. For owner, outcome, rating and comment, the table above has the last word.
record_table = Table(
    "run_records",
    metadata,
    _run_id(primary_key=True),
    Column("record", CleanText, nullable=False),
)

# Uploads live here rather than in a folder, so that no name can reach the file system and saving one is atomic.
document_table = Table(
    "documents",
    metadata,
    Column("id", CleanText, primary_key=True),
    Column("name", CleanText, nullable=False),
    Column("uploaded_at", UtcTime, nullable=False),
    Column("content", LargeBinary, nullable=False),
    Column("place", CleanText, nullable=False, server_default="uploads"),  # or "synced"
    Index("documents_by_name", "name", "uploaded_at", "id"),
)

option_table = Table(
    "document_options",
    metadata,
    Column("place", CleanText, primary_key=True),  # a folder's path, "uploads" or "synced"
    Column("name", CleanText, primary_key=True),
    Column("options", CleanText, nullable=False),  # FileOptions as JSON
)

# Each version of a document but its latest, whose name and options are the document's own.
version_table = Table(
    "document_versions",
    metadata,
    Column("id", CleanText, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("name", CleanText, nullable=False),
    Column("options", CleanText, nullable=False),  # FileOptions as JSON
)

# Every content that a document has had, wherever it is kept, so that its marks can follow it.
content_table = Table(
    "document_contents",
    metadata,
    Column("place", CleanText, primary_key=True),
    Column("document", CleanText, primary_key=True),  # the name that its options are under
    Column("name", CleanText, primary_key=True),  # the name that it was cited by
    Column("content_id", CleanText, primary_key=True),
    Column("sketch", CleanText, nullable=False),  # hashes, by which a file that resembles it is known
    Column("is_present", Boolean, nullable=False),  # when its place was last looked at
)

# What HR has removed, or has yet to decide on. Its rows in the tables above have the place "removed:" and this id.
removal_table = Table(
    "document_removals",
    metadata,
    Column("id", CleanText, primary_key=True),
    Column("removed_at", UtcTime, nullable=False),
    Column("record", CleanText, nullable=False),  # Removal as JSON
)

pin_table = Table(
    "pins",
    metadata,
    Column("viewer", CleanText, primary_key=True),
    _run_id(primary_key=True),
    Column("pinned_at", UtcTime, nullable=False),
    Index("pins_by_run", "run_id"),
)

# These two hold the digests of insight_store.py.
citation_table = Table(
    "citations",
    metadata,
    _run_id(primary_key=True),
    Column("wording", CleanText, primary_key=True),
    Column("section", CleanText, nullable=False),
    Index("citations_by_wording", "wording", "run_id"),
    Index("citations_by_section", "section", "run_id"),
)

gap_table = Table(
    "gaps",
    metadata,
    _run_id(primary_key=True),
    Column("asked", CleanText, nullable=False),
    Index("gaps_by_question", "asked", "run_id"),
)

review_table = Table(
    "reviews",
    metadata,
    _run_id(primary_key=True),
    Column("cause", CleanText, nullable=False),
    Column("resolved", Boolean, nullable=False),
)

spot_check_table = Table(
    "spot_checks",
    metadata,
    _run_id(primary_key=True),
    Column("verdict", CleanText, nullable=False),
    Column("model", CleanText, nullable=False),  # the run's, or "approved" where it gave HR's own answer
    Column("marked_at", UtcTime, nullable=False),
)

# Also the keys of what HR has dismissed on the checklist for launch.
dismissal_table = Table("dismissed_conflicts", metadata, Column("conflict", CleanText, primary_key=True))

# The team's test list. A question outlives the run that it came from.
eval_table = Table(
    "eval_questions",
    metadata,
    Column("id", CleanText, primary_key=True),
    Column("added_at", UtcTime, nullable=False),
    Column("question", CleanText, nullable=False),
    Column("folded", CleanText, nullable=False),
    Column("expected", CleanText, nullable=False),
    Column("asked_by", CleanText),  # null: HR's own, as far as is known
    Column("label", CleanText, nullable=False, server_default=""),
    Column("as_of", Date),
)

# An address is bound to the provider's account at its first use. A released one is free for the next.
account_table = Table(
    "accounts",
    metadata,
    Column("address", CleanText, primary_key=True),
    Column("issuer", CleanText, nullable=False),
    Column("subject", CleanText, nullable=False),
    Column("bound_at", UtcTime, nullable=False),
    Column("released_at", UtcTime),
)

sign_out_table = Table(
    "sign_outs",
    metadata,
    Column("sign_in", CleanText, primary_key=True),  # a digest of one sign-in, or of a released account
    Column("at", UtcTime, nullable=False),
)

audit_table = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", UtcTime, nullable=False),
    Column("who", CleanText, nullable=False),
    Column("action", CleanText, nullable=False),
    Column("subject", CleanText, nullable=False),
    Column("whose", CleanText, nullable=False),
    Index("audit_by_time", "at"),
)

approved_table = Table(
    "approved_answers",
    metadata,
    Column("id", CleanText, primary_key=True),
    Column("approved_at", UtcTime, nullable=False),
    Column("approved_by", CleanText, nullable=False),
    Column("scope", CleanText, nullable=False, unique=True),  # a digest of its question, office and dates
    Column("record", CleanText, nullable=False),  # ApprovedAnswer as JSON
    Column("worded_at", UtcTime),  # when its question was last changed; null if it never was
)

# Whose own words an approved answer's question is in. It outlives their run, so that erasing them still finds it.
asker_table = Table(
    "approved_askers",
    metadata,
    Column("answer_id", CleanText, ForeignKey("approved_answers.id", ondelete="CASCADE"), primary_key=True),
    Column("address", CleanText, primary_key=True),
)

# Other ways to ask it, and questions that only look like it. One that was taken from a run goes with that run.
wording_table = Table(
    "approved_wordings",
    metadata,
    Column("id", CleanText, primary_key=True),
    Column("answer_id", CleanText, ForeignKey("approved_answers.id", ondelete="CASCADE"), nullable=False),
    _run_id(),
    Column("wording", CleanText, nullable=False),
    Column("is_same", Boolean, nullable=False),
    Index("wordings_by_run", "run_id"),
)

# A question that its asker has sent to HR. It holds no copy of a run's words, so it needs no erasing of its own.
inbox_table = Table(
    "inbox",
    metadata,
    _run_id(primary_key=True),
    Column("id", CleanText, nullable=False, unique=True),
    Column("sent_at", UtcTime, nullable=False),
    Column("status", CleanText, nullable=False),
    Column("note", CleanText, nullable=False),
    Column("earlier", CleanText, nullable=False),  # the ids of the runs sent along with it, between spaces
    Column("was_unsaved", Boolean, nullable=False),  # its runs were saved only in order to be sent
    Column("replies", CleanText, nullable=False),  # a list of HrReply as JSON
    Column("new_replies", Integer, nullable=False),
    Index("inbox_by_status", "status", "sent_at"),
)

# Mail that has yet to be accepted by the mail server.
outbox_table = Table(
    "outbox",
    metadata,
    Column("id", CleanText, primary_key=True),
    _run_id(),
    Column("recipient", CleanText, nullable=False),
    Column("subject", CleanText, nullable=False),
    Column("body", CleanText, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("tried_at", UtcTime, nullable=False),
    Column("is_sending", Boolean, nullable=False),
    Column("error", CleanText, nullable=False),
    Index("outbox_by_run", "run_id"),
)

# A message or a button press from Slack or Teams. ChatEvent says what each column is.
chat_table = Table(
    "chat_events",
    metadata,
    Column("id", CleanText, primary_key=True),
    Column("owner", CleanText),
    _run_id(),
    *(Column(name, CleanText, nullable=False) for name in ("service", "account", "message_id", "action", "text")),
    *(Column(name, CleanText, nullable=False) for name in ("target", "chat", "thread", "origin", "posted")),
    *(Column(name, Integer, nullable=False) for name in ("replies_sent", "owed", "tries")),
    Column("received_at", UtcTime, nullable=False),
    Column("due_at", UtcTime, nullable=False),  # until then it is a process's, or waits after a failure
    Column("is_answered", Boolean, nullable=False),
    Index("chat_events_by_run", "run_id"),
    Index("chat_events_by_account", "account", "received_at"),
    Index("chat_events_owed", "service", "owed"),
)

# What HR sets on the Settings page. It is here, and not in the home, so that every process has the same.
company_table = Table(
    "company",
    metadata,
    Column("name", CleanText, primary_key=True),
    Column("value", CleanText, nullable=False),
)

office_table = Table(
    "offices",
    metadata,
    Column("address", CleanText, primary_key=True),
    Column("label", CleanText, nullable=False),
)

# Each person's row of the sheet that HR imports.
people_table = Table(
    "people",
    metadata,
    Column("address", CleanText, primary_key=True),
    Column("fields", CleanText, nullable=False),  # each column's value, as JSON
    Column("office_column", CleanText, nullable=False),
    Column("as_of", Date, nullable=False),
)

people_sheet_table = Table(
    "people_sheet",
    metadata,
    Column("name", CleanText, primary_key=True),  # a field of PeopleSheet
    Column("value", CleanText, nullable=False),  # as JSON
)

token_table = Table(
    "tokens",
    metadata,
    Column("name", CleanText, primary_key=True),
    Column("digest", CleanText, nullable=False, unique=True),
    Column("role", CleanText, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
    Column("owner", CleanText, nullable=False),  # of its runs, which no other token shares
)

sync_table = Table(
    "sync_status",
    metadata,
    Column("place", CleanText, primary_key=True),
    Column("record", CleanText, nullable=False),  # SyncStatus as JSON
)
