"""Runs as files: Markdown logs out and in, JSON and CSV, reports, and a reply for an email."""

from agent.insights.exports.answers import DOCX_TYPE, as_reply, renumbered, report_docx, report_markdown, report_name
from agent.insights.exports.formats import FORMATS, ExportFormat, csv_lines, export_runs
from agent.insights.exports.log import read_log
from agent.insights.exports.names import action_name, answer_heading, with_action_names
from agent.language.sentences import with_tables
from agent.reports.report import BOLD, ReportBlock, blocks
