"""Run an HR team's own questions, and compare the answers with the facts that they expect."""

from agent.insights.evaluation.marks import Mark, listed_questions, mark_each
from agent.insights.evaluation.questions import SAMPLE_QUESTIONS, ListedQuestion, read_cases
