"""Hand waiting mail to the mail server, again and again until it takes it."""

import logging
import smtplib
import ssl
import threading
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from functools import partial
from urllib.parse import unquote, urlsplit

from agent.errors import StoreError
from agent.loopback import is_loopback
from agent.settings import Settings
from agent.store.outbox import Mail, Outbox

log = logging.getLogger(__name__)
TIMEOUT_SECONDS = 20
ROUND_SECONDS = 10


class Postman:
    def __init__(self, outbox: Outbox, settings: Settings, in_background: bool) -> None:
        """In the app nobody waits for a mail server. A command tries all that is waiting, before it ends."""
        self._outbox = outbox
        self._settings = settings
        self._in_background = in_background
        self._woken = threading.Event()
        if in_background and settings.smtp_url:
            threading.Thread(target=self._keep_delivering, name="mail", daemon=True).start()

    def deliver(self) -> None:
        if self._in_background:
            self._woken.set()
        elif self._settings.smtp_url:
            self._round()

    def _keep_delivering(self) -> None:
        while True:
            self._woken.clear()
            try:
                self._round()
            except StoreError as error:
                log.error("Waiting mail could not be read, and will be tried again: %s", error)
            self._woken.wait(ROUND_SECONDS)

    def _round(self) -> None:
        for mail in self._outbox.take(only_due=self._in_background):
            try:
                _send(mail, self._settings)
            except (OSError, ValueError) as error:  # smtplib's own errors are OSErrors
                self._outbox.failed(mail, _cause(error))
                if not isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError | ValueError):
                    return  # the server is away, and each further try would wait as long
            else:
                self._outbox.sent(mail)


def _send(mail: Mail, settings: Settings) -> None:
    url = urlsplit(settings.smtp_url)
    host, sender = url.hostname or "", settings.mail_from or f"policydesk@{urlsplit(settings.public_url).hostname}"
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, mail.recipient, " ".join(mail.subject.split())
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(mail.id, "policydesk.invalid")
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(mail.body, cte="7bit" if mail.body.isascii() else "quoted-printable")
    trust = ssl.create_default_context()
    connect = partial(smtplib.SMTP_SSL, context=trust) if url.scheme == "smtps" else smtplib.SMTP
    with closing(connect(host, url.port or 0, timeout=TIMEOUT_SECONDS)) as server:
        server.ehlo_or_helo_if_needed()
        # A password never crosses a network in the clear: without STARTTLS on offer, this fails.
        if url.scheme == "smtp" and (server.has_extn("starttls") or (url.password and not is_loopback(host))):
            server.starttls(context=trust)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        server.send_message(message, to_addrs=[mail.recipient])
        with suppress(OSError):  # it has been taken, and must not be sent twice
            server.quit()


def _cause(error: Exception) -> str:
    """Without the server's own words, which may repeat an address."""
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "The mail server refused the name or password in POLICYDESK_SMTP_URL."
    if isinstance(error, smtplib.SMTPSenderRefused):
        return f"The mail server refused the sender (code {error.smtp_code}). Check POLICYDESK_MAIL_FROM."
    if isinstance(error, smtplib.SMTPRecipientsRefused | ValueError) and not isinstance(error, ssl.SSLError):
        return "The mail server refused the recipient's address."
    if isinstance(error, smtplib.SMTPResponseException):
        return f"The mail server refused it (code {error.smtp_code})."
    return f"The mail server could not be used: {str(error).rstrip('.')}. Check POLICYDESK_SMTP_URL."
