"""Hand waiting mail to the mail server, again and again until it takes it or refuses it for good."""

import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from functools import partial
from urllib.parse import unquote, urlsplit

from agent.desk.timer import Timer
from agent.loopback import is_loopback
from agent.settings import Settings
from agent.store.inbox_store import Mail, Outbox
from rag.certificates import distrust, trusted_context

ROUND_SECONDS = 10
NO_PASSWORDS = (
    "Microsoft 365 does not take mail with a password here. In POLICYDESK_SMTP_URL, name a relay instead: "
    "your company's own, or Microsoft's, like smtp://example-com.mail.protection.outlook.com:25."
)
NOT_THE_MAILBOX = "The mailbox may not send as that sender. Set POLICYDESK_MAIL_FROM to the mailbox's own address."
# Microsoft 365's enhanced status codes for a fault of the settings, which it may give at any stage.
MICROSOFT = {"5.7.30": NO_PASSWORDS, "5.7.139": NO_PASSWORDS, "5.7.60": NOT_THE_MAILBOX, "5.2.252": NOT_THE_MAILBOX}
MAY_NOT_RELAY = ("5.7.0", "5.7.1", "5.7.64")
ONE_MAILS_FAULT = (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, ValueError)


class Postman:
    def __init__(self, outbox: Outbox, settings: Settings, in_background: bool) -> None:
        """In the app nobody waits for a mail server. A command tries all that is waiting, before it ends."""
        self._outbox, self._settings, self._in_background = outbox, settings, in_background
        # Repeating a refused password could lock the account, so that waits for a new mail or a restart.
        self._is_shut_out = False
        has_timer = in_background and settings.smtp_url
        self._timer = Timer("Sending mail", self._round, ROUND_SECONDS, at_once=True) if has_timer else None

    def deliver(self) -> None:
        self._is_shut_out = False
        if self._timer:
            self._timer.wake()
        elif self._settings.smtp_url:
            self._round()

    def trouble(self) -> str:
        """Say which mail has not gone out, and why. Empty if all has."""
        said = []
        if errors := self._outbox.errors():
            waiting = f"{len(errors)} mails are" if len(errors) > 1 else "A mail is"
            said.append(f"{waiting} waiting, and will be tried again. {errors[0]}")
        if errors := self._outbox.errors(for_good=True):
            refused = f"{len(errors)} mails were" if len(errors) > 1 else "A mail was"
            said.append(f"{refused} not delivered, and will not be tried again. {errors[0]}")
        return " ".join(said)

    def _round(self) -> None:
        if self._is_shut_out:
            return
        for mail in self._outbox.take(only_due=self._in_background):
            try:
                _send(mail, self._settings)
            except (OSError, ValueError) as error:  # smtplib's own errors are OSErrors
                code, status = _reply(error)
                is_refusal = isinstance(error, ONE_MAILS_FAULT) and not isinstance(error, ssl.SSLError)
                is_permanent, is_this_mails = 500 <= code < 600, is_refusal and status not in MICROSOFT
                self._outbox.failed(mail, _cause(error, code, status), is_permanent and is_this_mails)
                if not is_this_mails:  # the server refuses the settings or is away, as it would be for every mail
                    self._is_shut_out = is_permanent
                    return
            else:
                self._outbox.sent(mail)


def _send(mail: Mail, settings: Settings) -> None:
    url = urlsplit(settings.smtp_url)
    host, user = url.hostname or "", unquote(url.username or "")
    sender = settings.mail_from or (user if "@" in user else f"policydesk@{urlsplit(settings.public_url).hostname}")
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, mail.recipient, " ".join(mail.subject.split())
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(mail.id, "policydesk.invalid")
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(mail.body, cte="7bit" if mail.body.isascii() else "quoted-printable")
    # On this computer nothing crosses a network, and a relay usually has a self-signed certificate.
    trust = _unverified_context() if is_loopback(host) else trusted_context()
    connect = partial(smtplib.SMTP_SSL, context=trust) if url.scheme == "smtps" else smtplib.SMTP
    with closing(connect(host, url.port or 0, timeout=20)) as server:
        server.ehlo_or_helo_if_needed()
        # A password never crosses a network in the clear: without STARTTLS on offer, this fails.
        if url.scheme == "smtp" and (server.has_extn("starttls") or (url.password and not is_loopback(host))):
            server.starttls(context=trust)
        if user:
            server.login(user, unquote(url.password or ""))
        server.send_message(message, to_addrs=[mail.recipient])
        with suppress(OSError):  # it has been taken, and must not be sent twice
            server.quit()


def _unverified_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _reply(error: Exception) -> tuple[int, str]:
    """Return the server's reply code and enhanced status code, or 0 and nothing if it did not reply."""
    words: bytes | str
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        [(code, words)] = error.recipients.values()
    elif isinstance(error, smtplib.SMTPResponseException):
        code, words = error.smtp_code, error.smtp_error
    else:
        return 0, ""
    return code, (words.decode(errors="replace") if isinstance(words, bytes) else words).partition(" ")[0]


def _cause(error: Exception, code: int, status: str) -> str:
    """Without the server's own words, which may repeat an address."""
    if status in MICROSOFT:
        return MICROSOFT[status]
    if why := distrust(error):
        return f"The mail server {why}"
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "The mail server refused the name or password in POLICYDESK_SMTP_URL."
    if isinstance(error, smtplib.SMTPSenderRefused):
        return f"The mail server refused the sender (code {code}). Check POLICYDESK_MAIL_FROM."
    if isinstance(error, smtplib.SMTPRecipientsRefused) and status in MAY_NOT_RELAY:
        return f"The mail server does not let this computer send to that address (code {status}). Ask whoever runs it."
    if isinstance(error, smtplib.SMTPRecipientsRefused | ValueError) and not isinstance(error, ssl.SSLError):
        return "The mail server refused the recipient's address."
    if isinstance(error, smtplib.SMTPResponseException):
        return f"The mail server refused it (code {code})."
    return f"The mail server could not be used: {str(error).rstrip('.')}. Check POLICYDESK_SMTP_URL."
