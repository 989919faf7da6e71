"""Ask HR: the asker sends a question, and HR replies. Nothing is sent but by `send`."""

from functools import partial

from agent.checking.draft import MAX_DRAFT_CHARS
from agent.desk.desk import Desk
from agent.desk.visibility import visible
from agent.errors import InputError, SettingsError
from agent.records import Run, new_id
from agent.request import checked_text
from agent.settings import Settings
from agent.store import InboxItem, RunStore
from agent.store.account_store import UNTIL
from agent.store.inbox_store import NO_SUCH_ITEM, Mail
from agent.viewer import Viewer

MOST_EARLIER = 5
# Of an unsaved run. Its steps may hold earlier questions, which the asker has not agreed to send.
SENT_FIELDS = {
    *("id", "question", "model", "label", "as_of", "started_at", "outcome", "answer", "parts", "error", "sources"),
    *("concern", "web_barred", "record_columns", "approved", "approved_on", "approved_question", "rests_on"),
    *("office", "office_column", "overruled_label"),
}


class Inbox:
    def __init__(self, desk: Desk, viewer: Viewer, settings: Settings, holder: RunStore) -> None:
        """`holder` keeps the viewer's conversation, which may be unsaved. What is sent is always saved."""
        self._desk, self._viewer, self._settings, self._holder = desk, viewer, settings, holder
        self._store = desk.store.inbox
        self.count = partial(self._store.count, viewer)
        self.page = partial(self._store.page, viewer)
        self.item = partial(self._store.get, viewer)
        self.unseen = partial(self._store.unseen, viewer)
        self.has_sent = partial(self._store.has_sent, viewer)
        self.withdraw = partial(self._store.withdraw, viewer)

    def earlier(self, run: Run) -> list[Run]:
        """The turns that may be sent along. An account of harm is sent only by its own button."""
        may_see = self._desk.library.may_see(self._viewer)
        turns = self._holder.conversation(self._viewer, run.conversation_id)
        before = [visible(each, may_see) for each in turns if each.started_at < run.started_at]
        return [each for each in before if each.outcome != "small_talk" and not each.concern][-MOST_EARLIER:]

    def send(self, run_id: str, note: str = "", with_earlier: bool = False) -> InboxItem:
        run = self._holder.get(self._viewer, run_id)
        if run is None or run.owner not in self._viewer.owners:
            raise InputError("You have no such run. Only whoever asked a question can send it to HR.")
        if run.outcome == "running":
            raise InputError("This question is still being answered. Send it once that has ended.")
        note = self._settings.hide_keys(checked_text(note, "note", longest=4000))
        if (sent := self.item(run_id)) and note and note != sent.note:
            advice = "Ask a new question." if sent.replies else "Withdraw it, and send it again with the new note."
            raise InputError(f"This question has been sent to HR already. {advice}")
        earlier = self.earlier(run) if with_earlier else []
        is_unsaved = self._holder is not self._desk.store
        if is_unsaved and not sent:
            conversation = new_id()
            for each in (*earlier, run):
                copy = Run.model_validate(each.model_dump(include=SENT_FIELDS) | {"conversation_id": conversation})
                copy.id = run.id if each is run else new_id()  # the asker's page finds the reply by it
                copy.sources = [source for source in copy.sources if source.cited or source.suggested]
                self._desk.store.add(self._viewer, copy)
                each.id = copy.id
        mails = self._mails(self._settings.hr_mailboxes, "An employee has a question for HR", f"inbox?item={run.id}")
        self._store.add(self._viewer, run.id, note, [each.id for each in earlier], is_unsaved, mails)
        self._desk.postman.deliver()
        return self._named(run.id)

    def with_replies(self, run: Run) -> Run:
        """An unsaved run knows nothing of its saved copy."""
        if self._holder is self._desk.store or not (item := self.item(run.id)):
            return run
        return run.model_copy(update={"sent_to_hr": True, "replies": item.replies, "new_replies": item.new_replies})

    def mark_seen(self, shown: Run | InboxItem) -> None:
        self._store.mark_seen(self._viewer, shown.id if isinstance(shown, Run) else shown.run_id, shown.new_replies)

    def open(self, item_id: str) -> tuple[InboxItem, list[Run]]:
        """Return it with the conversation that was sent, which ends with the question itself."""
        self._viewer.require_hr()
        item = self._named(item_id)
        runs = (self._desk.store.get(self._viewer, run_id) for run_id in (*item.earlier, item.run_id))
        if not (conversation := [run for run in runs if run]):
            raise InputError(NO_SUCH_ITEM)
        return item, conversation

    def reply(self, item_id: str, text: str) -> None:
        self._viewer.require_hr()
        if not (text := self._settings.hide_keys(checked_text(text, "reply", MAX_DRAFT_CHARS))):
            raise InputError("The reply is empty. Write what you would like to tell them.")
        item = self._named(item_id)
        asker = [item.owner] if "@" in item.owner and UNTIL not in item.owner else []
        link = f"?chat={item.conversation_id}&reply={item.run_id}"
        self._store.reply(self._viewer, item, text, self._mails(asker, "HR has replied to your question", link))
        self._desk.postman.deliver()

    def mail_trouble(self) -> str:
        """Why any mail is not going out. Empty if all is well."""
        self._viewer.require_hr()
        if not self._settings.smtp_url:
            return ""
        if not self._settings.hr_mailboxes:
            return "HR gets no mail, as it has no address. Set POLICYDESK_HR_EMAILS, or put one in the HR contact."
        return self._desk.postman.trouble()

    def retry_mail(self) -> None:
        self._viewer.require_hr()
        self._desk.postman.deliver()

    def mail_to_hr(self, subject: str, body: str) -> None:
        self._viewer.require_hr()
        if not (self._settings.smtp_url and (mailboxes := self._settings.hr_mailboxes)):
            raise SettingsError("Mail needs POLICYDESK_SMTP_URL, and HR's addresses in POLICYDESK_HR_EMAILS.")
        self._desk.store.outbox.add(Mail(each, subject, body) for each in mailboxes)
        self._desk.postman.deliver()

    def _named(self, item_or_run_id: str) -> InboxItem:
        if not (item := self.item(item_or_run_id)):
            raise InputError(NO_SUCH_ITEM)
        return item

    def _mails(self, recipients: list[str], subject: str, path: str) -> list[Mail]:
        """A link, and never a word of the question, the note or the reply, nor who asked."""
        desk = f"{self._settings.company_name} Policy Desk".strip()
        body = f"{subject}. Open it in {desk}:\n\n{self._settings.public_url}/{path}\n\nDo not reply to this mail.\n"
        return [Mail(each, subject, body) for each in recipients] if self._settings.smtp_url else []
