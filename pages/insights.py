"""Insights: what people ask, and what HR should fix."""

from ui import tab
from ui.insights.answers import show_eval_list, show_rated_down, show_weekly_check
from ui.insights.documents import show_conflicts, show_gaps, show_stale
from ui.insights.figures import show_use, show_week
from ui.insights.parts import show_tabs

session = tab.session()
tabs = {
    "This week": lambda: show_week(session, tab.shelf(session)),
    "Weekly check": lambda: show_weekly_check(session),
    "Use": lambda: show_use(session),
    "Gaps": lambda: show_gaps(session, tab.shelf(session)),
    "Rated down": lambda: show_rated_down(session),
    "Stale answers": lambda: show_stale(session, tab.shelf(session)),
    "Conflicts": lambda: show_conflicts(session, tab.shelf(session)),
    "Test list": lambda: show_eval_list(session, tab.shelf(session)),
}
with session.insights.giving_way():
    show_tabs("Insights", "tab", tabs)
# Last, so that the open tab does not wait for it.
session.insights.find_conflicts(tab.shelf(session))
