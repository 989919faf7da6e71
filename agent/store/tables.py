"""The schema. A change here needs a migration in migrations.py."""

from sqlalchemy import Boolean, Date, Double, Index, Integer, LargeBinary, MetaData, Table

from agent.store.columns import CleanText, UtcTime
from agent.store.migrations import Kind, kind

metadata = MetaData()


def _table(table: str, /, *indexes: Index, **columns: Kind) -> Table:
    return Table(table, metadata, *(column(name) for name, column in columns.items()), *indexes)


TEXT, TIME, NUMBER, FLAG = map(kind, (CleanText, UtcTime, Integer, Boolean))
TEXT_OR_NULL, TIME_OR_NULL = kind(CleanText, nullable=True), kind(UtcTime, nullable=True)
KEY, UNIQUE = kind(CleanText, primary_key=True), kind(CleanText, unique=True)
RUN_KEY, RUN_OR_NULL = kind(CleanText, "runs.id", primary_key=True), kind(CleanText, "runs.id", nullable=True)

# What lists and filters need, so that they never read a whole run.
run_table = _table(
    "runs",
    Index("runs_by_time", "owner", "started_at", "id"),
    Index("runs_by_conversation", "conversation_id", "started_at", "id"),
    Index("runs_by_model", "model", "owner"),
    Index("runs_by_tools", "tools", "owner"),
    Index("runs_by_rating", "rating", "started_at", "id"),
    Index("runs_for_counts", "started_at", "id", "outcome", "rating", "ms", "heartbeat_at"),
    id=KEY,
    owner=TEXT,
    conversation_id=TEXT,
    started_at=TIME,
    heartbeat_at=TIME,
    outcome=TEXT,
    model=TEXT,
    tools=TEXT,  # " calculate search_context ": each name between spaces
    step_count=NUMBER,
    ms=kind(Double),
    rating=TEXT_OR_NULL,
    comment=TEXT,
    question=TEXT,
    # Folded for search. A full-text index would miss Thai and two-character Chinese words.
    search_comment=TEXT,
    search_text=TEXT,
    corrections=kind(Integer, server_default="0"),
    repeats=kind(CleanText, server_default=""),
    approved_id=TEXT_OR_NULL,  # the approved answer that it was given or offered, which may since have gone
)

# The whole run as JSON. For owner, outcome, rating and comment, the table above has the last word.
record_table = _table("run_records", run_id=RUN_KEY, record=TEXT)

# Uploads live here rather than in a folder, so that no name can reach the file system and saving one is atomic.
document_table = _table(
    "documents",
    Index("documents_by_name", "name", "uploaded_at", "id"),
    id=KEY,
    name=TEXT,
    uploaded_at=TIME,
    content=kind(LargeBinary),
    place=kind(CleanText, server_default="uploads"),  # or "synced"
)

# Each document's FileOptions as JSON. Its place is a folder's path, "uploads" or "synced".
option_table = _table("document_options", place=KEY, name=KEY, options=TEXT)

# Each version of a document but its latest, whose name and options are the document's own.
version_table = _table(
    "document_versions", id=kind(CleanText, "documents.id", primary_key=True), name=TEXT, options=TEXT
)

# Every content that a document has had, wherever it is kept, so that its marks can follow it.
content_table = _table(
    "document_contents",
    place=KEY,
    document=KEY,  # the name that its options are under
    name=KEY,  # the name that it was cited by
    content_id=KEY,
    sketch=TEXT,  # hashes, by which a file that resembles it is known
    is_present=FLAG,  # when its place was last looked at
)

# What HR has removed, or has yet to decide on, as a Removal in JSON.
# Its rows in the tables above have the place "removed:" and this id.
removal_table = _table("document_removals", id=KEY, removed_at=TIME, record=TEXT)

pin_table = _table("pins", Index("pins_by_run", "run_id"), viewer=KEY, run_id=RUN_KEY, pinned_at=TIME)

# These two hold the digests of insight_store.py.
citation_table = _table(
    "citations",
    Index("citations_by_wording", "wording", "run_id"),
    Index("citations_by_section", "section", "run_id"),
    run_id=RUN_KEY,
    wording=KEY,
    section=TEXT,
)
gap_table = _table("gaps", Index("gaps_by_question", "asked", "run_id"), run_id=RUN_KEY, asked=TEXT)

review_table = _table("reviews", run_id=RUN_KEY, cause=TEXT, resolved=FLAG)

# The model is the run's, or "approved" where it gave HR's own answer.
spot_check_table = _table("spot_checks", run_id=RUN_KEY, verdict=TEXT, model=TEXT, marked_at=TIME)

# Also the keys of what HR has dismissed on the checklist for launch.
dismissal_table = _table("dismissed_conflicts", conflict=KEY)

# The team's test list. A question outlives the run that it came from.
eval_table = _table(
    "eval_questions",
    id=KEY,
    added_at=TIME,
    question=TEXT,
    folded=TEXT,
    expected=TEXT,
    asked_by=TEXT_OR_NULL,  # null: HR's own, as far as is known
    label=kind(CleanText, server_default=""),
    as_of=kind(Date, nullable=True),
)

# An address is bound to the provider's account at its first use. A released one is free for the next.
account_table = _table("accounts", address=KEY, issuer=TEXT, subject=TEXT, bound_at=TIME, released_at=TIME_OR_NULL)

# By a digest of one sign-in, or of a released account.
sign_out_table = _table("sign_outs", sign_in=KEY, at=TIME)

audit_table = _table(
    "audit",
    Index("audit_by_time", "at"),
    id=kind(Integer, primary_key=True),
    at=TIME,
    who=TEXT,
    action=TEXT,
    subject=TEXT,
    whose=TEXT,
)

approved_table = _table(
    "approved_answers",
    id=KEY,
    approved_at=TIME,
    approved_by=TEXT,
    scope=UNIQUE,  # a digest of its question, office and dates
    record=TEXT,  # ApprovedAnswer as JSON
    worded_at=TIME_OR_NULL,  # when its question was last changed; null if it never was
)

# Whose own words an approved answer's question is in. It outlives their run, so that erasing them still finds it.
asker_table = _table("approved_askers", answer_id=kind(CleanText, "approved_answers.id", primary_key=True), address=KEY)

# Other ways to ask it, and questions that only look like it. One that was taken from a run goes with that run.
wording_table = _table(
    "approved_wordings",
    Index("wordings_by_run", "run_id"),
    id=KEY,
    answer_id=kind(CleanText, "approved_answers.id"),
    run_id=RUN_OR_NULL,
    wording=TEXT,
    is_same=FLAG,
)

# A question that its asker has sent to HR. It holds no copy of a run's words, so it needs no erasing of its own.
inbox_table = _table(
    "inbox",
    Index("inbox_by_status", "status", "sent_at"),
    run_id=RUN_KEY,
    id=UNIQUE,
    sent_at=TIME,
    status=TEXT,
    note=TEXT,
    earlier=TEXT,  # the ids of the runs sent along with it, between spaces
    was_unsaved=FLAG,  # its runs were saved only in order to be sent
    replies=TEXT,  # a list of HrReply as JSON
    new_replies=NUMBER,
)

# Mail that has yet to be accepted by the mail server.
outbox_table = _table(
    "outbox",
    Index("outbox_by_run", "run_id"),
    id=KEY,
    run_id=RUN_OR_NULL,
    recipient=TEXT,
    subject=TEXT,
    body=TEXT,
    tries=NUMBER,
    tried_at=TIME,
    is_sending=FLAG,
    error=TEXT,
)

# A message or a button press from Slack or Teams. ChatEvent says what each column is.
chat_table = _table(
    "chat_events",
    Index("chat_events_by_run", "run_id"),
    Index("chat_events_by_account", "account", "received_at"),
    Index("chat_events_owed", "service", "owed"),
    id=KEY,
    owner=TEXT_OR_NULL,
    run_id=RUN_OR_NULL,
    **dict.fromkeys(("service", "account", "message_id", "action", "text"), TEXT),
    **dict.fromkeys(("target", "chat", "thread", "origin", "posted"), TEXT),
    **dict.fromkeys(("replies_sent", "owed", "tries"), NUMBER),
    received_at=TIME,
    due_at=TIME,  # until then it is a process's, or waits after a failure
    is_answered=FLAG,
)

# What HR sets on the Settings page. It is here, and not in the home, so that every process has the same.
company_table = _table("company", name=KEY, value=TEXT)

office_table = _table("offices", address=KEY, label=TEXT)

# Each person's row of the sheet that HR imports, with each column's value in `fields`, as JSON.
people_table = _table("people", address=KEY, fields=TEXT, office_column=TEXT, as_of=kind(Date))

# Each field of PeopleSheet, as JSON.
people_sheet_table = _table("people_sheet", name=KEY, value=TEXT)

# The owner is that of its runs, which no other token shares.
token_table = _table("tokens", name=KEY, digest=UNIQUE, role=TEXT, created_at=TIME, expires_at=TIME, owner=TEXT)

# SyncStatus as JSON.
sync_table = _table("sync_status", place=KEY, record=TEXT)
