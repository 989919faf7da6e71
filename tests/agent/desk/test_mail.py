import time
from datetime import timedelta

import pytest
from aiosmtpd.smtp import AuthResult

from agent.desk import Desk
from agent.settings import load_settings
from agent.store import inbox_store
from tests.support.certificates import self_signed
from tests.support.desks import at
from tests.support.mail_server import MailServer
from tests.support.waiting import until


def inbox_at(url, wait=True, hr_emails="hr@example.com"):
    return at(Desk(load_settings(smtp_url=url, hr_emails=hr_emails), wait=wait)).inbox


class Refusing(MailServer):
    reply, tries = "550 5.1.1 No such user: gone@example.com", 0

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address != "gone@example.com":
            return await super().handle_RCPT(server, session, envelope, address, options)
        self.tries += 1
        return self.reply


def test_a_mail_that_is_refused_for_good_is_sent_once_and_reported_for_a_week(monkeypatch):
    with Refusing() as server:
        inbox = inbox_at(server.url, hr_emails="gone@example.com, hr@example.com")
        inbox.mail_to_hr("Hello", "A link.")
        inbox.retry_mail()
        assert (server.tries, server.recipients) == (1, ["hr@example.com"])
        assert "will not be tried again" in (trouble := inbox.mail_trouble()) and "gone@" not in trouble
        monkeypatch.setattr(inbox_store, "REFUSED_KEPT", timedelta())
        inbox.retry_mail()
    assert (server.tries, inbox.mail_trouble()) == (1, "")


def test_a_relay_on_this_computer_may_sign_its_own_certificate(tmp_path, monkeypatch):
    with MailServer(tls_context=self_signed(tmp_path)[0], require_starttls=True) as server:
        (inbox := inbox_at(server.url)).mail_to_hr("Hello", "A link.")
        assert len(server.mails) == 1
        monkeypatch.setattr("agent.desk.mail.is_loopback", lambda host: False)
        inbox.mail_to_hr("Hello", "A link.")
    assert len(server.mails) == 1 and "not trusted" in inbox.mail_trouble()


@pytest.mark.parametrize("reply", ["550 5.7.30 Basic authentication is not supported", "535 5.7.139 It is disabled"])
def test_a_refused_sign_in_is_explained_and_not_repeated_until_a_restart(monkeypatch, reply):
    monkeypatch.setattr(inbox_store, "FIRST_PAUSE", timedelta())
    monkeypatch.setattr("agent.desk.mail.ROUND_SECONDS", 0.02)
    tries, allowed = set(), []

    def check(server, session, *_):
        tries.add(session)
        return AuthResult(success=bool(allowed), handled=False, message=None if allowed else reply)

    with MailServer(authenticator=check, auth_require_tls=False) as server:
        url = f"smtp://desk%40example.com:secret@127.0.0.1:{server.port}"
        (inbox := inbox_at(url, wait=False)).mail_to_hr("Hello", "A link.")
        assert "Microsoft 365" in until(inbox.mail_trouble) and "relay" in inbox.mail_trouble()
        time.sleep(0.6)  # time for many more rounds
        assert len(tries) <= 2  # the round at the start may meet the mail, as well as the mail's own
        allowed.append(True)
        inbox_at(url).retry_mail()
    assert [mail["From"] for mail in server.mails] == ["desk@example.com"]


def test_a_mail_from_another_than_the_mailbox_waits_for_the_setting():
    with Refusing() as server:
        server.reply = "550 5.7.60 SMTP; Client does not have permissions to send as this sender"
        (inbox := inbox_at(server.url, hr_emails="gone@example.com")).mail_to_hr("Hello", "A link.")
        inbox.retry_mail()
    assert server.tries == 2 and "POLICYDESK_MAIL_FROM" in inbox.mail_trouble()


def test_a_relay_that_refuses_this_computer_does_not_blame_the_address():
    with Refusing() as server:
        server.reply = "554 5.7.1 Relay access denied"
        (inbox := inbox_at(server.url, hr_emails="gone@example.com")).mail_to_hr("Hello", "A link.")
    assert "does not let this computer send" in inbox.mail_trouble()
