"""Runs as files: Markdown logs out and in, JSON and CSV, reports, and a reply for an email."""

from agent.insights.exports.formats import FORMATS, ExportFormat, export_person, export_runs
from agent.insights.exports.log import read_log
from agent.insights.exports.names import action_name, answer_heading, with_action_names
from agent.insights.exports.reply import as_reply
from agent.insights.exports.report import DOCX_TYPE, renumbered, report_docx, report_markdown, report_name
from agent.insights.exports.spreadsheet import csv_lines
from agent.language.sentences import with_tables
from agent.reports.blocks import BOLD, ReportBlock, blocks
