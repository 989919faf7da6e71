"""A real SMTP server on loopback."""

from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.support.servers import free_port


class MailServer:
    """`mails` holds what it took. It refuses the addresses in `refused`, and can be stopped and started again."""

    def __init__(self, **options):
        self.port, self.mails, self.refused = free_port(), [], set()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self._options = options

    def __enter__(self):
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, **self._options)
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "450 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    @property
    def recipients(self):
        return [mail["To"] for mail in self.mails]
