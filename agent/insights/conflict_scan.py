"""Conflicts across all the documents, found before anyone asks."""

from datetime import date

from agent.conflicts import Disagreement, scan
from agent.dates import is_conflict
from agent.desk import Desk
from agent.insights.background import snapshot
from agent.insights.readiness import wait_for
from agent.library.library import Shelf
from rag.progress import Report, Task


def start_scan(desk: Desk, shelf: Shelf) -> Task[list[Disagreement]]:
    """Once for each state of the documents, whoever asks."""

    def work(report: Report) -> list[Disagreement]:
        handbook = desk.library.handbook(shelf)
        wait_for(handbook, report)
        return [found for found in scan(handbook, report) if is_conflict(found, date.today())]

    return desk.background.start("conflicts", snapshot(shelf), work)
