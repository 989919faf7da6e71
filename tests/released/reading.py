"""All that a home holds, as plain JSON. A release records it once, and the tests compare today's reading with that."""

import io
import json
from contextlib import closing, redirect_stdout

from pydantic_core import to_jsonable_python

from agent.store import RunFilter, RunStore
from agent.store.document_store import DocumentStore, parsed_options
from agent.viewer import Viewer
from cli.main import main

LOCAL = Viewer("", is_hr=True)
HR = Viewer("hr@example.com", is_hr=True)
EMPLOYEE = Viewer("employee@example.com")
OTHER_EMPLOYEE = Viewer("other@example.com")
FILTERS = [
    {"text": "ANNUAL leave"},
    {"text": "ล้าสมัย"},  # in a comment
    {"outcome": "not_covered"},
    {"model": "openai:stand-in"},
    {"tool": "calculate"},
    {"rating": "down"},
    {"corrected": True},
    {"owner": OTHER_EMPLOYEE.id},
]


def printed(*words):
    """The JSON lines of a command that must succeed."""
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)) as output:
        assert main(words) == 0
    return [json.loads(line) for line in output.buffer.getvalue().splitlines()]


def read_home(database_url):
    """The commands read the home that the environment names."""
    with closing(RunStore(database_url)) as store:
        found = {
            "runs": list(store.runs(LOCAL)),
            "viewers": {viewer.id: _seen_by(viewer, store) for viewer in (LOCAL, HR, EMPLOYEE, OTHER_EMPLOYEE)},
            "summaries": store.page(LOCAL, limit=100),
            "filtered": [[run.id for run in store.runs(LOCAL, RunFilter(**wanted))] for wanted in FILTERS],
            "cited_sections": store.insights.sections(LOCAL, RunFilter()),
            "cited_wordings": store.insights.wordings(LOCAL),
            "gap_questions": store.insights.gap_questions(LOCAL),
            "reviews": [
                {"run_id": review.run.id, "cause": review.cause, "resolved": review.resolved}
                for resolved in (False, True)
                for review in store.reviews.queue(LOCAL, resolved)
            ],
            "dismissed_conflicts": sorted(store.reviews.dismissed(LOCAL)),
            "test_list": store.reviews.eval_questions(LOCAL),
            "audit": store.audit.entries(LOCAL),
            "documents": _documents(DocumentStore(store.database)),
        }
    # Without what a better reader, answer or grouping may change.
    docs = ("file", "status", "searched", "hr_only", "label", "effective", "expires", "earlier_versions")
    found["docs"] = [{key: file[key] for key in docs} for file in printed("docs", "--json")]
    gaps = printed("runs", "gaps", "--json")
    found["runs_in_gaps"] = sum(gap["count"] for gap in gaps)
    found["stale"] = sorted(run["id"] for run in printed("runs", "stale", "--json"))
    return to_jsonable_python(found)


def _seen_by(viewer, store):
    return {"runs": [run.id for run in store.runs(viewer)], "pins": [run.id for run in store.pins.runs(viewer)]}


def listed(upload):
    return {"id": upload.id, "name": upload.name, "uploaded_at": upload.uploaded_at}


def _documents(documents):
    uploads = documents.uploads()
    return {
        "uploads": list(map(listed, uploads)),
        "contents": [documents.content(upload.id) for upload in uploads],
        "options": documents.options("uploads"),
        "earlier_versions": {
            each.id: (each.own_name, parsed_options(each.own_options))
            for each in [*uploads, *documents.uploads("synced")]
            if each.own_name
        },
    }
