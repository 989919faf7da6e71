"""`policydesk docs`, `readiness` and `sync`: how each document was read, what to put right, and fetching them."""

from argparse import Namespace
from collections.abc import Iterator

from agent.desk import GEMINI_NOT_NAMED, GEMINI_NOTICE, Session
from agent.errors import PolicyDeskError, SyncError
from agent.handbook import PolicyFile
from agent.language.dates import spelt
from cli.options import Commands
from cli.output import harmless_line, print_item, print_line, say


def add_commands(commands: Commands) -> None:
    commands.add("docs", report, "show how each document was read", "one JSON line a file", docs=True)
    summary = "list what to put right before launch"
    checking = commands.add("readiness", readiness, summary, "one JSON line an item", docs=True)
    checking.add_argument("--questions", action="store_true", help="ask the common questions instead, in quote mode")
    syncing = commands.add("sync", sync, "fetch the documents from POLICYDESK_SYNC_FROM now")
    syncing.add_argument("--accept-removals", action="store_true", help="go on even if most of the files are gone")


def open_documents(session: Session) -> Session:
    """Name each file that was not fully read, as the handbook would otherwise seem silent on what it says."""
    shelf = session.documents.shelf()
    session.documents.handbook(shelf).corpus.index()
    for file in shelf.files:
        if file.status != "ok":
            say(f"{file.name} is {'only partly in use' if file.passages else 'not in use'}. {file.message}")
    return session


def with_consent(session: Session) -> Session:
    return unattended(session) if session.needs_consent() else session


def unattended(session: Session) -> Session:
    """Where HR has not agreed to Gemini, say whether it is used."""
    if (allowed := session.unattended()) is not session:
        say(GEMINI_NOTICE if allowed.settings.provider == "gemini" else GEMINI_NOT_NAMED)
    return allowed


def report(args: Namespace, session: Session) -> None:
    for file in session.documents.shelf().files:
        notes = [file.options.label, "" if file.options.searched else "left out of search"]
        notes.append("held for review on the Documents page" if file.options.held else "")
        line = f"{file.status:<11}{len(file.passages):>5} passages  {', '.join(filter(None, [file.name, *notes]))}"
        print_item(file, args.json, line, map(harmless_line, _details(file)), margin=27)


def _details(file: PolicyFile) -> Iterator[str]:
    if file.message:
        yield file.message
    for each in file.dates:
        part = "One clause: " if each.clause else f"{each.section}: " if each.section else ""
        yield f"{part}{each.summary} ({each.provenance})"
    for old in file.earlier:
        yield f"Earlier version: {old.name}, {old.tenure}"
    for version in (each for each in file.versions if each.doubt):
        yield f"A version of {version.name} waits for HR on the Documents page. {version.doubt}"
    if file.unconfirmed:
        yield "It reads as an amendment, and retires no rule unless HR confirms that on Documents."
    for ending in file.endings:
        standing = "Kept in force by HR" if ending.undone else f"In force until {spelt(ending.last_day)}"
        standing = "In force until HR confirms its end" if ending.is_open else standing
        yield f"{standing} ({ending.by} says: “{ending.quote}”)"


def readiness(args: Namespace, session: Session) -> int:
    shelf = session.documents.shelf()
    if args.questions:
        if (asking := session.readiness.ask_questions(shelf)).get(wait=True) is None:
            raise PolicyDeskError(asking.problem)
        for asked in session.readiness.questions(shelf):
            print_item(asked, args.json, f"{asked.state:<11}{asked.question}")
        return 0
    for task in session.readiness.checklist(shelf).unfinished.values():
        task.get(wait=True)
    checklist = session.readiness.checklist(shelf)
    for item in checklist.open:
        print_item(item, args.json, f"{item.kind:<20}{': '.join(filter(None, [item.file, item.message]))}")
    for kind, task in checklist.unfinished.items():
        say(f"The check for {kind} was not made. {task.problem}")
    if not (checklist.open or checklist.unfinished):
        say("There is nothing to put right.")
    return 1 if checklist.unfinished else 0


def sync(args: Namespace, session: Session) -> None:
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
