"""Run an HR team's own questions, and compare the answers with the facts that they expect."""

from agent.evaluation.marks import Mark, Tally, mark_each
from agent.evaluation.questions import MAX_MEGABYTES, SAMPLE_QUESTIONS, Case, read_cases

__all__ = ["MAX_MEGABYTES", "SAMPLE_QUESTIONS", "Case", "Mark", "Tally", "mark_each", "read_cases"]
