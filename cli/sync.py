"""`policydesk sync`: bring the copy of the documents in step now."""

import argparse
from typing import Any

from agent.desk import Session
from agent.errors import SyncError
from cli.output import print_line, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("sync", help="fetch the documents from POLICYDESK_SYNC_FROM now")
    parser.add_argument("--accept-removals", action="store_true", help="go on even if most of the files are gone")
    parser.set_defaults(handler=sync)


def sync(args: argparse.Namespace, session: Session) -> int:
    before, status = session.sync.status(), session.sync.run(args.accept_removals)
    if status.error:
        advice = " If that is right, add --accept-removals." if status.many_gone else ""
        raise SyncError(f"The sync failed, and nothing was changed. {status.error}{advice}")
    changes = status.changes if status.changed_at != before.changed_at else []
    for change in changes:
        print_line(f"{change.kind:<8} {change.name}{change.old_name and f' (was {change.old_name})'}")
    for name, why in status.not_taken.items():
        say(f"{name} was not taken. {why}")
    if status.not_taken:
        say("Any earlier copy of those stays in use. The rest is in step.")
    else:
        say("The copy is in step." if changes else "Nothing has changed.")
    return 0
