from contextlib import closing

from sqlalchemy import text

from agent.store import RunStore
from agent.store.document_store import DocumentStore
from agent.viewer import LOCAL_USER as ME
from tests.support.processes import processes

WRITER = """
    import os
    from agent.records import Step
    from agent.store.document_store import UPLOADS, DocumentStore

    store = RunStore("sqlite:///home/runs.db")
    documents = DocumentStore(store.database)
    for n in range(15):
        run = Run(question=f"{os.getpid()} {n}")
        assert store.add(ME, run)
        for _ in range(3):
            run.steps.append(Step(thought=run.question, action="search_context", input="leave"))
            assert store.save(ME, run)
        run.outcome, run.answer = "answered", run.question
        assert store.save(ME, run)
        documents.add(ME, run.question, run.question.encode())
        documents.change_options(ME, UPLOADS, {"shared.md": {"label": run.question}})
        print(run.question)
    store.database.scrub()
"""


def test_eight_processes_write_to_one_new_home():
    with processes(WRITER, count=8) as writers:
        told_saved = sorted(line for writer in writers for line in writer.stdout.read().splitlines())
        assert [writer.wait() for writer in writers] == [0] * 8
    with closing(RunStore("sqlite:///home/runs.db")) as store:
        runs, documents = list(store.runs(ME)), DocumentStore(store.database)
        assert len(told_saved) == 120 and sorted(run.answer for run in runs) == told_saved
        assert all([step.thought for step in run.steps] == [run.question] * 3 for run in runs)
        assert [documents.content(upload.id).decode() for upload in documents.uploads()] == told_saved
        assert store.database.read(text("PRAGMA integrity_check")) == [("ok",)]
