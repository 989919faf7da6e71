"""Every change of the schema, in order. A database's revision is the number of those that it has had.

A new one is a function whose name has the next number. None may use the project's own code, which will change under it.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

if TYPE_CHECKING:
    from alembic.operations import Operations

Kind = Callable[[str], sa.Column[Any]]  # makes a column of that name
ITS_QUESTION = "\ufffc"


def kind(type_: Any, refers_to: str = "", nullable: bool = False, **options: Any) -> Kind:
    """A row is deleted with the one that it `refers_to`."""

    def column(name: str) -> sa.Column[Any]:
        foreign = [sa.ForeignKey(refers_to, ondelete="CASCADE")] if refers_to else []
        return sa.Column(name, type_, *foreign, nullable=nullable, **options)

    return column


TEXT, TIME, NUMBER, FLAG = map(kind, (sa.Text, sa.DateTime, sa.Integer, sa.Boolean))
TEXT_OR_NULL, TIME_OR_NULL = kind(sa.Text, nullable=True), kind(sa.DateTime, nullable=True)
KEY, UNIQUE = kind(sa.Text, primary_key=True), kind(sa.Text, unique=True)
RUN_KEY, RUN_OR_NULL = kind(sa.Text, "runs.id", primary_key=True), kind(sa.Text, "runs.id", nullable=True)


def _create(op: "Operations", table: str, /, **columns: Kind) -> sa.Table:
    return op.create_table(table, *(column(name) for name, column in columns.items()))


def m01_runs(op: "Operations") -> None:
    _create(
        op,
        "runs",
        id=KEY,
        owner=TEXT,
        conversation_id=TEXT,
        started_at=TIME,
        heartbeat_at=TIME,
        outcome=TEXT,
        model=TEXT,
        tools=TEXT,
        step_count=NUMBER,
        ms=kind(sa.Double),
        rating=TEXT_OR_NULL,
        comment=TEXT,
        question=TEXT,
        search_comment=TEXT,
        search_text=TEXT,
    )
    op.create_index("runs_by_time", "runs", ["owner", "started_at", "id"])
    op.create_index("runs_by_conversation", "runs", ["owner", "conversation_id", "started_at", "id"])
    op.create_index("runs_by_model", "runs", ["owner", "model"])
    op.create_index("runs_by_tools", "runs", ["owner", "tools"])
    _create(op, "run_records", run_id=RUN_KEY, record=TEXT)


def m02_documents(op: "Operations") -> None:
    _create(op, "documents", id=KEY, name=TEXT, uploaded_at=TIME, content=kind(sa.LargeBinary))
    op.create_index("documents_by_name", "documents", ["name", "uploaded_at", "id"])
    _create(op, "document_options", place=KEY, name=KEY, options=TEXT)


def m03_corrections(op: "Operations") -> None:
    op.add_column("runs", sa.Column("corrections", sa.Integer, nullable=False, server_default="0"))


def m04_pins(op: "Operations") -> None:
    _create(op, "pins", viewer=KEY, run_id=RUN_KEY, pinned_at=TIME)
    op.create_index("pins_by_run", "pins", ["run_id"])


def m05_insights(op: "Operations") -> None:
    """What Insights counts, filled in for the runs already saved, and what HR decides there."""
    _create(op, "citations", run_id=RUN_KEY, wording=KEY, section=TEXT)
    _create(op, "gaps", run_id=RUN_KEY, asked=TEXT)
    _create(op, "reviews", run_id=RUN_KEY, cause=TEXT, resolved=FLAG)
    _create(op, "dismissed_conflicts", conflict=KEY)
    _create(op, "eval_questions", id=KEY, added_at=TIME, question=TEXT, folded=TEXT, expected=TEXT)
    _fill_insights(op.get_bind())
    op.create_index("citations_by_wording", "citations", ["wording", "run_id"])
    op.create_index("citations_by_section", "citations", ["section", "run_id"])
    op.create_index("gaps_by_question", "gaps", ["asked", "run_id"])
    op.create_index("runs_for_counts", "runs", ["owner", "started_at", "id", "outcome", "rating", "ms", "heartbeat_at"])
    op.create_index("runs_by_rating", "runs", ["owner", "rating", "started_at", "id"])


def _fill_insights(connection: sa.Connection) -> None:
    next_records = sa.text("""
        SELECT id, record, EXISTS (
            SELECT 1 FROM runs earlier WHERE earlier.owner = runs.owner
            AND earlier.conversation_id = runs.conversation_id AND earlier.started_at < runs.started_at
        ) FROM runs JOIN run_records ON run_id = id WHERE id > :last ORDER BY id LIMIT 500""")
    last = ""
    while batch := connection.execute(next_records, {"last": last}).all():
        citations, gaps = [], []
        for last, record, follows in batch:
            # One damaged run must not lock the history.
            with suppress(ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
                run = json.loads(record)
                citations += [{"id": last, "key": key, "section": section} for key, section in _cited(run).items()]
                if key := _gap(run, follows):
                    gaps.append({"id": last, "key": key})
        if citations:
            connection.execute(sa.text("INSERT INTO citations VALUES (:id, :key, :section)"), citations)
        if gaps:
            connection.execute(sa.text("INSERT INTO gaps VALUES (:id, :key)"), gaps)


def _cited(run: dict[str, Any]) -> dict[str, str]:
    """Each wording's key -> its section's."""
    asked_on = datetime.fromisoformat(run["started_at"]).astimezone().date().isoformat()
    day, keys = None if run.get("as_of") == asked_on else run.get("as_of"), {}
    for source in run["sources"] if run["outcome"] in ("answered", "unverified") else ():
        if source["cited"] and source["kind"] == "handbook" and source.get("standing", "in_force") == "in_force":
            quotes = {claim["quote"] for claim in run.get("claims", ()) if claim["source"] == source["n"]} - {""}
            section = _digest(source["file"], source["heading"])
            keys[_digest(section, source["text"], str(day), *(sorted(quotes) or [run["answer"]]))] = section
    return keys


def _gap(run: dict[str, Any], follows: bool) -> str:
    """Any question after a conversation's first is keyed as a follow-up: to tell them apart takes word lists and a
    Thai dictionary, which cannot be frozen here. Insights groups keys by their questions, so the counts still hold."""
    if run["outcome"] != "not_covered":
        return ""
    if run.get("concern") or run.get("web_barred"):
        return _digest("personal", run.get("concern") or "")
    actions, by_rules = {step["action"] for step in run["steps"]}, all(step["by"] == "rules" for step in run["steps"])
    if by_rules and actions & {"web_search", "calculate"} and "search_context" not in actions:
        return ""
    plain = re.sub("[\u0300-\u036f\u00ad\u200b]", "", unicodedata.normalize("NFKD", run["question"]).casefold())
    question = re.sub(r"[\s?!.,]+", " ", unicodedata.normalize("NFC", plain).replace("’", "'")).strip()
    return _digest("question", question, run.get("label", ""), run["conversation_id"] if follows else "")


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n\n".join(parts).replace("\0", "\ufffd").encode()).hexdigest()[:16]


def m06_audit(op: "Operations") -> None:
    """The audit list, which run each one repeats, and indexes for HR, who sees every owner's runs."""
    _create(
        op, "audit", id=kind(sa.Integer, primary_key=True), at=TIME, who=TEXT, action=TEXT, subject=TEXT, whose=TEXT
    )
    op.create_index("audit_by_time", "audit", ["at"])
    without_owner = {
        "runs_by_conversation": ["conversation_id", "started_at", "id"],
        "runs_by_model": ["model", "owner"],
        "runs_by_tools": ["tools", "owner"],
        "runs_by_rating": ["rating", "started_at", "id"],
        "runs_for_counts": ["started_at", "id", "outcome", "rating", "ms", "heartbeat_at"],
    }
    for name, columns in without_owner.items():
        op.drop_index(name, "runs")
        op.create_index(name, "runs", columns)

    op.add_column("runs", sa.Column("repeats", sa.Text, nullable=False, server_default=""))
    connection = op.get_bind()
    repeated = sa.text("""SELECT run_id, record FROM run_records WHERE record LIKE :some AND record NOT LIKE :none""")
    for run_id, record in connection.execute(repeated, {"some": '%"repeats":"%', "none": '%"repeats":""%'}).all():
        with suppress(ValueError, TypeError, KeyError, RecursionError):  # one damaged run must not lock the history
            if isinstance(original := json.loads(record)["repeats"], str) and original.isprintable():
                values = {"id": run_id, "repeats": original}
                connection.execute(sa.text("UPDATE runs SET repeats = :repeats WHERE id = :id"), values)


def m07_eval_askers(op: "Operations") -> None:
    op.add_column("eval_questions", sa.Column("asked_by", sa.Text))
    op.add_column("eval_questions", sa.Column("label", sa.Text, nullable=False, server_default=""))
    op.add_column("eval_questions", sa.Column("as_of", sa.Date))


def m08_sign_ins(op: "Operations") -> None:
    _create(op, "accounts", address=KEY, issuer=TEXT, subject=TEXT, bound_at=TIME, released_at=TIME_OR_NULL)
    _create(op, "sign_outs", sign_in=KEY, at=TIME)


def m09_inbox(op: "Operations") -> None:
    _create(op, "approved_answers", id=KEY, approved_at=TIME, approved_by=TEXT, scope=UNIQUE, record=TEXT)
    answer = kind(sa.Text, "approved_answers.id")
    _create(op, "approved_wordings", id=KEY, answer_id=answer, run_id=RUN_OR_NULL, wording=TEXT, is_same=FLAG)
    op.create_index("wordings_by_run", "approved_wordings", ["run_id"])
    _create(
        op,
        "inbox",
        run_id=RUN_KEY,
        id=UNIQUE,
        sent_at=TIME,
        status=TEXT,
        note=TEXT,
        earlier=TEXT,
        was_unsaved=FLAG,
        replies=TEXT,
        new_replies=NUMBER,
    )
    op.create_index("inbox_by_status", "inbox", ["status", "sent_at"])
    _create(
        op,
        "outbox",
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
    op.create_index("outbox_by_run", "outbox", ["run_id"])
    _create(op, "company", name=KEY, value=TEXT)
    _create(op, "offices", address=KEY, label=TEXT)


def m10_tokens_and_sync(op: "Operations") -> None:
    _create(op, "tokens", name=KEY, digest=UNIQUE, role=TEXT, created_at=TIME)
    op.add_column("documents", sa.Column("place", sa.Text, nullable=False, server_default="uploads"))
    _create(op, "sync_status", place=KEY, record=TEXT)


def m11_approved_questions(op: "Operations") -> None:
    """Runs refer to their approved answer in place of copying its question, and it knows whose words that is."""
    op.add_column("runs", sa.Column("approved_id", sa.Text))
    op.add_column("approved_answers", sa.Column("worded_at", sa.DateTime))
    askers = _create(
        op, "approved_askers", answer_id=kind(sa.Text, "approved_answers.id", primary_key=True), address=KEY
    )
    connection = op.get_bind()
    answers = {row.id: row for row in connection.execute(sa.text("SELECT * FROM approved_answers"))}
    questions = {answer_id: json.loads(row.record)["question"] for answer_id, row in answers.items()}

    worded: dict[str, list[Any]] = {}
    for answer_id, question in questions.items():
        worded.setdefault(_folded(question), []).append(answers[answer_id])
    asked = connection.execute(sa.text("SELECT owner, question, started_at FROM runs WHERE owner <> ''"))
    found = {
        (answer.id, run.owner)
        for run in asked
        for answer in worded.get(_folded(run.question), ())
        if run.started_at <= answer.approved_at and run.owner != answer.approved_by
    }
    op.bulk_insert(askers, [{"answer_id": answer_id, "address": address} for answer_id, address in found])

    matched = sa.text("SELECT run_id FROM run_records WHERE record LIKE :action OR record LIKE :given")
    for run_id in connection.scalars(matched, {"action": "%match_approved%", "given": '%"approved":"%'}).all():
        _refer(connection, run_id, questions)


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _refer(connection: sa.Connection, run_id: str, questions: dict[str, str]) -> None:
    stored = connection.scalar(sa.text("SELECT record FROM run_records WHERE run_id = :id"), {"id": run_id})
    try:
        run = json.loads(stored)
    except ValueError:  # a damaged run, which nobody can open
        return
    offer: dict[str, str] = next(iter(run.get("offers") or ()), {})
    answer_id, question = run.get("approved") or offer.get("id"), run.get("approved_question") or offer.get("question")
    if not question:
        return
    if offer:
        offer["question"] = ITS_QUESTION
    else:
        run["approved_question"] = ITS_QUESTION
    for step in run.get("steps", ()):
        if step.get("kind") == "approved":
            step |= {name: step.get(name, "").replace(question, ITS_QUESTION) for name in ("observation", "summary")}
    record = json.dumps(run, ensure_ascii=False, separators=(",", ":"))
    connection.execute(sa.text("UPDATE run_records SET record = :r WHERE run_id = :id"), {"r": record, "id": run_id})
    if _folded(questions.get(answer_id or "", "")) == _folded(question):
        connection.execute(sa.text("UPDATE runs SET approved_id = :a WHERE id = :id"), {"a": answer_id, "id": run_id})


def m12_document_versions(op: "Operations") -> None:
    """Documents' versions in a table of their own, the contents that each has had, and what HR has removed."""
    upload = kind(sa.Text, "documents.id", primary_key=True)
    versions = _create(op, "document_versions", id=upload, name=TEXT, options=TEXT)
    _create(op, "document_contents", place=KEY, document=KEY, name=KEY, content_id=KEY, sketch=TEXT, is_present=FLAG)
    _create(op, "document_removals", id=KEY, removed_at=TIME, record=TEXT)
    connection = op.get_bind()
    options = sa.table("document_options", sa.column("place"), sa.column("name"), sa.column("options"))
    chosen = {(row.place, row.name): row.options for row in connection.execute(sa.select(options))}
    earlier = {place.removeprefix("version:"): (name, each) for (place, name), each in chosen.items()}
    uploads: dict[tuple[str, str], list[str]] = {}
    for row in connection.execute(sa.text("SELECT id, place, name FROM documents ORDER BY uploaded_at, id")).all():
        uploads.setdefault(("uploads" if row.place == "uploads" else "synced", row.name), []).append(row.id)
    connection.execute(options.delete().where(options.c.place.like("version:%")))
    for (place, name), ids in uploads.items():
        if len(ids) == 1:
            continue
        latest = next((each for each in reversed(ids) if each not in earlier), ids[-1])
        for upload_id in (each for each in ids if each != latest):
            own_name, own = earlier.get(upload_id, (name, chosen.get((place, name), "{}")))
            connection.execute(versions.insert().values(id=upload_id, name=own_name, options=_placed(own)))
        connection.execute(options.delete().where(options.c.place == place, options.c.name == name))
        own = _placed(chosen.get((place, name), "{}"))
        connection.execute(options.insert().values(place=place, name=name, options=own))


def _placed(options: str) -> str:
    """A version that has taken over is not put to HR, which would bring the one before it back into force."""
    return json.dumps(json.loads(options) | {"placed": "newest"})


def m13_spot_checks(op: "Operations") -> None:
    _create(op, "spot_checks", run_id=RUN_KEY, verdict=TEXT, model=TEXT, marked_at=TIME)


def m14_access(op: "Operations") -> None:
    """Tokens expire and own their runs, a release outlasts an erasure, and an offered answer names its documents."""
    connection = op.get_bind()
    # Each token gets a year from today, and keeps the owner that its runs have.
    op.add_column("tokens", sa.Column("expires_at", sa.DateTime))
    op.add_column("tokens", sa.Column("owner", sa.Text))
    tokens = sa.table("tokens", sa.column("expires_at", sa.DateTime), sa.column("owner"))
    owner = sa.text("'token:' || name || CASE role WHEN 'hr' THEN ' (hr)' ELSE '' END")
    in_a_year = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=365)
    connection.execute(tokens.update().values(expires_at=in_a_year, owner=owner))
    with op.batch_alter_table("tokens") as table:
        table.alter_column("expires_at", existing_type=sa.DateTime, nullable=False)
        table.alter_column("owner", existing_type=sa.Text, nullable=False)

    accounts = sa.table(
        "accounts", *map(sa.column, ("address", "issuer", "subject")), sa.column("released_at", sa.DateTime)
    )
    sign_outs = sa.table("sign_outs", sa.column("sign_in"), sa.column("at", sa.DateTime))
    for *account, at in connection.execute(sa.select(accounts).where(accounts.c.released_at.is_not(None))).all():
        digest = hashlib.sha256(json.dumps(account).encode()).hexdigest()
        connection.execute(sign_outs.insert().values(sign_in=digest, at=at))

    answers = connection.execute(sa.text("SELECT id, record FROM approved_answers")).all()
    offered = sa.text("SELECT run_id, record FROM run_records JOIN runs ON id = run_id WHERE approved_id = :answer")
    save = sa.text("UPDATE run_records SET record = :record WHERE run_id = :run")
    for answer_id, answer in answers:
        rests_on = [[each["file"], each.get("document_id", "")] for each in json.loads(answer).get("clauses", [])]
        for run_id, stored in connection.execute(offered, {"answer": answer_id}).all():
            try:
                record = json.loads(stored)
            except ValueError:  # a damaged run must not stop the upgrade
                continue
            if record.get("offers"):
                record["offers"] = [offer | {"rests_on": rests_on} for offer in record["offers"]]
                connection.execute(save, {"run": run_id, "record": json.dumps(record, ensure_ascii=False)})


def m15_people(op: "Operations") -> None:
    _create(op, "people", address=KEY, fields=TEXT, office_column=TEXT, as_of=kind(sa.Date))
    _create(op, "people_sheet", name=KEY, value=TEXT)


def m16_chat_events(op: "Operations") -> None:
    texts = ("service", "account", "message_id", "action", "text", "target", "chat", "thread", "origin", "posted")
    columns = dict.fromkeys(texts, TEXT) | dict.fromkeys(("replies_sent", "owed", "tries"), NUMBER)
    _create(
        op,
        "chat_events",
        id=KEY,
        owner=TEXT_OR_NULL,
        run_id=RUN_OR_NULL,
        **columns,
        received_at=TIME,
        due_at=TIME,
        is_answered=FLAG,
    )
    op.create_index("chat_events_by_run", "chat_events", ["run_id"])
    op.create_index("chat_events_by_account", "chat_events", ["account", "received_at"])
    op.create_index("chat_events_owed", "chat_events", ["service", "owed"])


MIGRATIONS = [migration for name, migration in sorted(globals().items()) if re.match(r"m\d\d_", name)]
