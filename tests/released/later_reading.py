"""What a home holds since caa5a2e. It is apart from reading.py, which must still run with the code of 42bcc01."""

import hashlib
from contextlib import closing

from pydantic_core import to_jsonable_python

from agent.store import RunStore
from agent.store.account_store import AccountStore
from agent.store.document_store import DocumentStore
from tests.released.reading import EMPLOYEE, HR, LOCAL, OTHER_EMPLOYEE, listed, read_home

TOKENS = {"intranet": "stand-in-employee-token", "payroll": "stand-in-hr-token", "retired": "stand-in-revoked-token"}


def claims_of(address, nonce="first"):
    """Of a sign-in that begins in 2150, so that it has not grown too old."""
    return {
        "iss": "https://id.example.com",
        "sub": f"id-{address}",
        "iat": 5680281600,
        "nonce": nonce,
        "email": address,
    }


def read_whole_home(database_url):
    """It takes the waiting mail, so a home is read only once."""
    found = read_home(database_url)
    with closing(RunStore(database_url)) as store:
        accounts, documents = AccountStore(store.database), DocumentStore(store.database)
        people = (HR, EMPLOYEE, OTHER_EMPLOYEE)
        later = {
            "approved": [
                {**answer.model_dump(), "wordings": sorted(answer.wordings, key=lambda each: each.id)}
                for answer in store.approved.all()
            ],
            "inbox": {status: store.inbox.page(LOCAL, status) for status in ("open", "answered")},
            "unseen": {viewer.id: [item.id for item in store.inbox.unseen(viewer)] for viewer in people},
            "company": store.company.read(),
            "logo": store.company.logo.hex(),
            "tokens": store.tokens.all(LOCAL),
            "token_holders": {name: store.tokens.find(f"pd_{secret}") for name, secret in TOKENS.items()},
            "holders": accounts.holders(LOCAL),
            "offices": {viewer.id: accounts.office(viewer) for viewer in people},
            "sync": store.sync.status(),
            "synced": {place: _files(documents, place) for place in ("synced", "gone from the source")},
            "synced_options": documents.options("synced"),
            "mail_errors": store.outbox.errors(),
            "mail": sorted(store.outbox.take(only_due=False), key=lambda mail: mail.id),
        }
    return found | to_jsonable_python(later)


def _files(documents, place):
    return [
        {"upload": listed(upload), "sha256": hashlib.sha256(documents.content(upload.id)).hexdigest()}
        for upload in documents.uploads(place)
    ]
