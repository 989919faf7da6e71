"""Many threads, processes and machines on one database."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import text

from agent.errors import StoreError, StoreUnavailable
from agent.records import Run, now
from agent.store import RunFilter, RunStore
from agent.store.audit import Audit
from agent.store.document_store import UPLOADS, DocumentStore, FileOptions
from agent.store.personal import ERASED, PersonalData
from agent.viewer import LOCAL_USER as ME
from agent.viewer import Viewer
from tests.support.databases import cited_run
from tests.support.postgres import PASSWORD


def at_once(count, work):
    gate = threading.Barrier(count)

    def after_the_gate(number):
        gate.wait()
        return work(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(after_the_gate, range(count)))


def test_fifty_runs_at_once(store):
    def answer(number):
        run = Run(question=str(number))
        return store.add(ME, run) and store.save(ME, run.model_copy(update={"outcome": "answered"}))

    assert all(at_once(50, answer))
    assert store.count(ME, RunFilter(outcome="answered")) == 50


def test_writing_the_same_row_at_once_is_no_error(store):
    documents, run = DocumentStore(store.database), cited_run()

    def write(number):
        added = store.add(ME, run)
        for turn in range(5):
            documents.change_options(ME, UPLOADS, {"leave.md": {"label": f"office {turn}"}})
            store.pins.add(ME, run.id)
            store.reviews.mark(ME, run.id, "missing_policy")
            store.reviews.dismiss(ME, f"conflict {turn}")
        return added

    assert sum(at_once(6, write)) == 1
    assert documents.options(UPLOADS) == {"leave.md": FileOptions(label="office 4")}
    assert (len(store.pins.runs(ME)), len(store.reviews.dismissed(ME))) == (1, 5)
    assert [review.cause for review in store.reviews.queue(ME, resolved=False)] == ["missing_policy"]


def test_documents_keep_their_bytes_order_and_versions(store, monkeypatch):
    documents, content = DocumentStore(store.database), bytes(range(256))
    for name in ["b.md", "ลา.md", "a.md", "_c.md", "Z.md"]:
        documents.add(ME, name, content)
    assert [upload.name for upload in documents.uploads()] == ["Z.md", "_c.md", "a.md", "b.md", "ลา.md"]
    documents.change_options(ME, UPLOADS, {"a.md": {"label": "Bang\0kok"}})

    monkeypatch.setattr("agent.store.document_store.now", lambda: now() - timedelta(hours=1))  # a slow machine
    documents.add(ME, "ยา.md", b"new", replacing="a.md")
    old, new = (upload.id for upload in documents.uploads() if upload.name == "ยา.md")
    assert (documents.content(old), documents.content(new), documents.content("\0")) == (content, b"new", None)
    assert {each.id: each.own_name for each in documents.uploads() if each.own_name} == {old: "a.md"}
    assert documents.options(UPLOADS)["ยา.md"].label == "Bang\0kok"
    documents.remove(ME, {"ยา.md": None})
    assert (
        len(documents.uploads()),
        any(each.own_name for each in documents.uploads()),
        documents.options(UPLOADS),
    ) == (4, False, {})


@pytest.mark.parametrize("hours", [-1, 1])
def test_a_machine_with_a_wrong_clock_leaves_live_runs_alone(postgres_url, hours):
    with closing(RunStore(postgres_url)) as here, pytest.MonkeyPatch.context() as patch:
        ours, theirs = Run(question="ours"), Run(question="theirs")
        here.add(ME, ours)
        patch.setattr("agent.store.rows.now", lambda: now() + timedelta(hours=hours))
        with closing(RunStore(postgres_url.replace("postgresql:", "postgres:"))) as there:
            there.add(ME, theirs)
            there.heartbeat([theirs.id])
            assert there.save(ME, theirs) and there.count(ME, RunFilter(outcome="running")) == 2
        patch.undo()
        assert here.count(ME, RunFilter(outcome="running")) == 2


def test_scrubbing_postgres_frees_the_deleted_rows(postgres_url):
    with closing(RunStore(postgres_url)) as store:
        store.add(ME, Run(id="a", question="harassment"))
        store.database.write(text("DELETE FROM runs"))
        size = text("SELECT pg_relation_size('runs') + pg_relation_size('run_records')")
        assert store.database.read(size)[0][0] > 0
        store.database.scrub()
        assert store.database.read(size)[0][0] == 0


@pytest.mark.parametrize("password", ["hunter22", "hunter@22"])
def test_a_wrong_password_is_explained_and_neither_shown_nor_waited_out(postgres_url, password):
    with pytest.raises(StoreError, match=r"password.*POLICYDESK_DATABASE_URL") as caught:
        RunStore(postgres_url.replace(PASSWORD, password))
    assert password not in str(caught.value) and not isinstance(caught.value, StoreUnavailable)


def test_a_server_that_never_answers_is_given_up_on():
    pytest.importorskip("psycopg")
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(StoreUnavailable, match="timeout"):
        RunStore(f"postgresql://hr@127.0.0.1:{silent.getsockname()[1]}/runs")


def test_the_audit_list_and_erasure(store):
    hr, employee = replace(ME, id="hr@example.com"), Viewer("ann@example.com")
    run = cited_run()
    store.add(employee, run)
    store.add(hr, Run(question=run.question, repeats=run.id))
    store.add(hr, Run(question="kept"))
    Audit(store.database).opened(hr, [store.get(hr, run.id)] * 2)
    assert PersonalData(store.database).erase(hr, employee.id) == 1
    assert [summary.question for summary in store.page(hr)] == ["kept"]
    assert [entry.whose for entry in Audit(store.database).entries(hr)] == [ERASED, ERASED]
