"""Everything that can be done with saved runs."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from sqlalchemy import ColumnElement, Row, Select, Update, and_, bindparam, func, insert, select, tuple_, update
from sqlalchemy.exc import IntegrityError

from agent.errors import InputError
from agent.records import Rating, Run
from agent.store import audit, rows
from agent.store.account_store import TokenStore
from agent.store.approved_store import ApprovedStore
from agent.store.columns import BATCH, batches
from agent.store.company_store import CompanyStore
from agent.store.database import Database
from agent.store.filters import RunFilter, conditions, for_each_viewer, owned_by, visible_run, visible_to
from agent.store.inbox_store import InboxStore, Outbox
from agent.store.insight_store import InsightStore, write_insight_rows
from agent.store.people_store import PeopleStore
from agent.store.personal import PersonalData, delete_with_copies
from agent.store.review_store import PinStore, ReviewStore, SpotCheckStore
from agent.store.rows import Chat, RunSummary
from agent.store.sync_store import SyncStore
from agent.store.tables import record_table, run_table
from agent.viewer import Viewer

TURN_SECONDS = 5  # after that a writer tries anyway, so that a locked file is still reported soon
RECENT_RUNS = 200  # among which the recent conversations are looked for
EVERY_RUN = RunFilter()
ADD_RUN = insert(run_table).values(heartbeat_at=rows.shared_time())
SAVE_RECORD = update(record_table).where(record_table.c.run_id == bindparam("saved"))
IS_LIVE = select(run_table.c.id).where(run_table.c.id == bindparam("run"), rows.is_live())
RECORDS = select(record_table).where(record_table.c.run_id.in_(bindparam("runs", expanding=True)))
NEWEST_FIRST = (run_table.c.started_at.desc(), run_table.c.id.desc())


class RunStore:
    """Safe to share between threads, and to open from several processes."""

    def __init__(self, url: str) -> None:
        self.database = Database(url)
        self.audit = audit.Audit(self.database)
        self.personal = PersonalData(self.database)
        self.pins = PinStore(self.database)
        self.insights = InsightStore(self.database)
        self.reviews = ReviewStore(self.database)
        self.spot_checks = SpotCheckStore(self.database)
        self.approved = ApprovedStore(self.database)
        self.inbox = InboxStore(self.database)
        self.outbox = Outbox(self.database)
        self.company = CompanyStore(self.database)
        self.people = PeopleStore(self.database)
        self.tokens = TokenStore(self.database)
        self.sync = SyncStore(self.database)
        self._is_in_memory = url == "sqlite://"
        self._one_writer = threading.Lock() if url.startswith("sqlite") else None
        self._moved = WeakValueDictionary[str, RunStore]()  # by id, the runs that left while they were live

    def close(self) -> None:
        self.database.close()

    def add(self, viewer: Viewer, run: Run) -> bool:
        """False, with nothing changed, if a run with that id is already there."""
        columns, record = rows.new_columns(run, viewer.id), self._record(run)
        del columns["heartbeat_at"]
        with self._turn_to_write(), self.database.transaction() as connection:
            try:
                connection.execute(ADD_RUN, columns)
            except IntegrityError:
                connection.rollback()
                return False
            connection.execute(insert(record_table), {"run_id": columns["id"], "record": record})
            write_insight_rows(connection, [run])
        return True

    def save(self, viewer: Viewer, run: Run) -> bool:
        """Write a live run's progress. False once it has ended, been stopped, gone stale or been deleted."""
        saved = run.id not in self._moved and self._save(viewer, run)
        holder = self.holding(run.id)  # asked last, as the run may have been moved meanwhile
        return saved if holder is self else holder.save(viewer, run)

    def _save(self, viewer: Viewer, run: Run) -> bool:
        which = {"saved": run.id}
        progress, record = which | rows.progress_columns(run), which | {"record": self._record(run)}
        with self._turn_to_write(), self.database.transaction(durable=run.outcome != "running") as connection:
            if not connection.execute(_save_progress(viewer), progress).rowcount:
                return False
            connection.execute(SAVE_RECORD, record)
            write_insight_rows(connection, [run])
        return True

    def _record(self, run: Run) -> str:
        return rows.to_record(run, keeps_question=self._is_in_memory)  # where there is no approved answer to refer to

    def move_conversation(self, viewer: Viewer, conversation_id: str, to: "RunStore") -> None:
        """A run that is under way goes on, and its worker's saves follow it."""
        for run in self.conversation(viewer, conversation_id):
            to.add(viewer, run)
            if run.outcome == "running":
                self._moved[run.id] = to
                to.save(viewer, self.get(viewer, run.id) or run)  # with any step saved since it was read
        self.personal.unsave(viewer, conversation_id)

    def holding(self, run_id: str) -> "RunStore":
        """For a live run's worker: where the run is kept."""
        return self._moved.get(run_id, self)

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """SQLite's own waiting writers sleep and try again, which leaves the file idle while many want it."""
        if self._one_writer and self._one_writer.acquire(timeout=TURN_SECONDS):
            try:
                yield
            finally:
                self._one_writer.release()
        else:
            yield

    def interrupt(self, viewer: Viewer, run_id: str) -> None:
        """Stop a live run. Its worker learns of it at the next save."""
        self.database.write(
            update(run_table).where(visible_run(viewer, run_id), rows.is_live()).values(outcome="interrupted")
        )

    def is_live(self, run_id: str) -> bool:
        """For a run's worker: whether it has been neither stopped nor deleted."""
        return bool(self.holding(run_id).database.read(IS_LIVE, run=run_id))

    def heartbeat(self, run_ids: Iterable[str]) -> None:
        """Show that these runs are still being worked on. One already shown as interrupted stays so."""
        for batch in batches(run_ids):
            beat = update(run_table).values(heartbeat_at=rows.shared_time())
            for holder in set(map(self.holding, batch)):
                holder.database.write(beat.where(run_table.c.id.in_(batch), rows.is_live()))

    def rate(self, viewer: Viewer, run_id: str, rating: Rating | None, comment: str = "") -> bool:
        """False if the viewer has no such run."""
        if rating not in ("up", "down", None):
            raise InputError(f"“{rating}” is not a rating. Choose up or down.")
        own = update(run_table).where(visible_run(viewer, run_id), owned_by(viewer))
        return bool(self.database.write(own.values(rows.rating_columns(rating, comment))))

    def delete(self, viewer: Viewer, run_ids: Iterable[str]) -> int:
        """How many runs were deleted."""
        deleted = 0
        for batch in batches(run_ids):
            wanted = and_(visible_to(viewer), run_table.c.id.in_(batch))
            with self.database.transaction() as connection:
                found = connection.execute(select(*run_table.c["id", "owner"]).where(wanted)).all()
                if not (count := delete_with_copies(connection, wanted)):
                    continue  # someone else was quicker
                for run_id, owner in found:
                    if owner in viewer.owners:
                        audit.record_own(connection, viewer, "deleted a run", run_id)
                    else:
                        audit.record(connection, viewer, "deleted a run", run_id, owner)
            deleted += count
        if deleted:
            self.database.clear_traces()
        return deleted

    def get(self, viewer: Viewer, run_id: str) -> Run | None:
        runs = list(map(rows.to_run, self.database.read(_one(viewer), run=run_id)))
        self.audit.opened(viewer, runs)
        return runs[0] if runs else None

    def conversation(
        self, viewer: Viewer, conversation_id: str, owner: str | None = None, whole: int | None = None
    ) -> list[Run]:
        """Oldest first: the viewer's own runs in it, or those of `owner` if the viewer may see them.

        With `whole`, all but that many of the last are in brief.
        """
        query = (
            _own_conversation(viewer)
            if owner is None
            else _conversation(visible_to(viewer), run_table.c.owner == owner)
        )
        found = self.database.read(query, conversation=conversation_id)
        runs = [*map(rows.to_run, found[:whole]), *map(rows.to_brief, found[whole or len(found) :])][::-1]
        self.audit.opened(viewer, runs)
        return runs

    def latest(self, viewer: Viewer, conversation_id: str, most: int) -> list[Run]:
        """The end of the viewer's own conversation, oldest first."""
        found = self.database.read(_latest(viewer), conversation=conversation_id, most=most)
        return list(map(rows.to_run, found))[::-1]

    def latest_ids(self, viewer: Viewer, conversation_id: str, most: int) -> list[str]:
        found = self.database.read(_latest_ids(viewer), conversation=conversation_id, most=most)
        return [row.id for row in reversed(found)]

    def recent(self, viewer: Viewer, most: int) -> list[Chat]:
        """The viewer's own conversations, the last one asked in first."""
        chats: dict[str, list[Row]] = {}
        for row in self.database.read(_recent(viewer)):
            if row.conversation_id in chats or len(chats) < most:
                chats.setdefault(row.conversation_id, []).append(row)
        # Once a conversation is personal, each later run of it says so.
        last = self.database.read(RECORDS, runs=[turns[0].id for turns in chats.values()])
        personal = {row.run_id for row in last if rows.is_personal(row)}
        return [
            Chat(id, min(turns[::-1], key=lambda row: row.outcome == "small_talk").question, turns[0].id in personal)
            for id, turns in chats.items()
        ]

    def page(self, viewer: Viewer, filter: RunFilter = EVERY_RUN, offset: int = 0, limit: int = 25) -> list[RunSummary]:
        """Newest first."""
        if filter.owner and filter.conversation_id is None:
            self.audit.listed(viewer, filter.owner)
        query = rows.select_summaries().where(*conditions(viewer, filter)).order_by(*NEWEST_FIRST)
        return [rows.RunSummary(*row) for row in self.database.read(query.offset(offset).limit(limit))]

    def count(self, viewer: Viewer, filter: RunFilter = EVERY_RUN) -> int:
        return self.database.value(select(func.count()).select_from(run_table).where(*conditions(viewer, filter)))

    def runs(self, viewer: Viewer, filter: RunFilter = EVERY_RUN) -> Iterator[Run]:
        """Whole runs, newest first. Read a batch at a time, so a slow reader holds no connection."""
        query = rows.select_runs().where(*conditions(viewer, filter)).order_by(*NEWEST_FIRST).limit(BATCH)
        batch = self.database.read(query)
        while batch:
            yield from map(rows.to_run, batch)
            older = tuple_(run_table.c.started_at, run_table.c.id) < (batch[-1].started_at, batch[-1].id)
            batch = self.database.read(query.where(older)) if len(batch) == BATCH else []

    def models(self, viewer: Viewer) -> list[str]:
        return sorted(self.database.values(select(run_table.c.model).where(visible_to(viewer)).distinct()))

    def tools(self, viewer: Viewer) -> list[str]:
        mixes = self.database.values(select(run_table.c.tools).where(visible_to(viewer)).distinct())
        return sorted({tool for mix in mixes for tool in mix.split()})


def _conversation(*whose: ColumnElement[bool]) -> Select:
    wanted = run_table.c.conversation_id == bindparam("conversation")
    return rows.select_runs().where(*whose, wanted).order_by(*NEWEST_FIRST)


_one = for_each_viewer(lambda viewer: rows.select_runs().where(visible_to(viewer), run_table.c.id == bindparam("run")))
_own_conversation = for_each_viewer(lambda viewer: _conversation(owned_by(viewer)))
_latest = for_each_viewer(lambda viewer: _own_conversation(viewer).limit(bindparam("most")))
_latest_ids = for_each_viewer(lambda viewer: _latest(viewer).with_only_columns(run_table.c.id))


@for_each_viewer
def _recent(viewer: Viewer) -> Select:
    lines = select(*run_table.c["id", "conversation_id", "question", "outcome"]).where(owned_by(viewer))
    return lines.order_by(*NEWEST_FIRST).limit(RECENT_RUNS)


@for_each_viewer
def _save_progress(viewer: Viewer) -> Update:
    live = (visible_to(viewer), run_table.c.id == bindparam("saved"), rows.is_live())
    return update(run_table).where(*live).values(heartbeat_at=rows.shared_time())
