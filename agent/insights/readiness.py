"""The web app does not wait for its models, but work whose result is kept must."""

import time

from agent.handbook import Handbook
from rag.progress import Progress, Report

POLL_SECONDS = 0.3


def wait_for(handbook: Handbook, report: Report) -> None:
    handbook.prepare()
    handbook.models.reader()
    while not (status := handbook.status()).ready:
        report(Progress(status.message, status.fraction))
        time.sleep(POLL_SECONDS)
