"""`policydesk inbox` and `digest`: the questions sent to HR, and the week's summary."""

from argparse import Namespace
from dataclasses import replace

from agent.desk import Session
from cli.options import ONE_LINE, Commands, whole_number
from cli.output import minute, print_item, print_json, print_line, print_text, say


def add_commands(commands: Commands) -> None:
    inbox = commands.group("inbox", "send a question to HR, list those sent, or reply")
    sending = inbox.add("send RUN_ID", send, "send a run of your own, and print the item's id")
    sending.add_argument("--note", metavar="TEXT", default="")
    inbox.add("list", list_items, "the open ones, then the answered", "one JSON line an item")
    inbox.add("reply ID TEXT", reply, "reply to one")

    digesting = commands.add("digest", digest, "print or mail the week's summary", docs=True)
    digesting.add_argument("--days", metavar="N", type=whole_number(1, 3660), default=7, help="up to today (7)")
    how = digesting.add_mutually_exclusive_group()
    how.add_argument("--json", action="store_true", help=f"print {ONE_LINE}")
    how.add_argument("--mail", action="store_true", help="mail it to HR, without anyone's words")


def send(args: Namespace, session: Session) -> None:
    print_line(session.inbox.send(args.run_id.strip(), args.note).id)
    _tell_of_mail(session)


def list_items(args: Namespace, session: Session) -> None:
    for item in (*session.inbox.page("open"), *session.inbox.page("answered")):
        line = f"{item.id}  {item.status:<8}  {minute(item.sent_at)}  {' '.join(item.question.split())}"
        print_item(item, args.json, line, [f"Note: {item.note}"] if item.note else [])
    session.inbox.retry_mail()
    _tell_of_mail(session)


def reply(args: Namespace, session: Session) -> None:
    session.inbox.reply(args.id.strip(), args.text)
    say("The reply is in their conversation.")
    _tell_of_mail(session)


def _tell_of_mail(session: Session) -> None:
    """A mail that waits has not failed the command."""
    if trouble := session.inbox.mail_trouble():
        say(trouble)


def digest(args: Namespace, session: Session) -> None:
    week = session.week(args.days)
    finding = session.insights.gaps_to_close(session.documents.shelf(), week.since)
    week = replace(week, to_do=[*week.to_do, *(finding.get(wait=True) or ())])
    if finding.problem:
        say(f"The questions that got no answer are left out. {finding.problem}")
    if args.mail:
        link = f"{session.settings.public_url}/insights"
        session.inbox.mail_to_hr(week.title, f"{week.text(with_questions=False)}\n\n{link}\n")
        _tell_of_mail(session)
        return
    if args.json:
        print_json(week.to_json())
    else:
        print_text(week.text(with_questions=True))
    session.inbox.retry_mail()
