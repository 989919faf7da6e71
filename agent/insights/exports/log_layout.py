"""The headings and labels of the Markdown run log, for its writer and its reader."""

TITLE = "# ReAct Agent Log"
FINAL_ANSWER_HEADING = "=== Final Answer ==="
FALLBACK_HEADING = "=== Fallback Answer ==="

GENERATED = "Generated"
RUN_ID = "Run ID"

# Label -> field, in the order written. Older logs have only the question and the four core labels of a step.
RUN_LABELS = {
    RUN_ID: "id",
    "User Query": "question",
    "Outcome": "outcome",
    "Error": "error",
    "Forced": "forced",
    "Unverified draft": "draft",
    "Applies to": "label",
    "As of": "as_of",
    "Concern": "concern",
    "Kept off the web": "web_barred",
    "Model": "model",
    "Mode": "mode",
    "Step limit": "max_steps",
    "Started": "started_at",
    "Milliseconds": "ms",
    "Conversation": "conversation_id",
    "Approved answer": "approved",
    "Approved on": "approved_on",
    "Approved question": "approved_question",
    "Rating": "rating",
    "Comment": "comment",
}
CORE_STEP_LABELS = {"Thought": "thought", "Action": "action", "Query": "input", "Observation": "observation"}
STEP_LABELS = CORE_STEP_LABELS | {
    "Kind": "kind",
    "Task": "task",
    "Draft before": "before",
    "Summary": "summary",
    "Sent": "sent",
    "Sources found": "matches",
    "Status": "status",
    "Thought by": "by",
    "Milliseconds": "ms",
}
SOURCE_LABELS = {
    "Kind": "kind",
    "File": "file",
    "URL": "url",
    "Page": "page",
    "Sheet": "sheet",
    "Scanned": "ocr",
    "Applies to": "label",
    "Heading": "heading",
    "Effective": "effective",
    "Expires": "expires",
    "Standing": "standing",
    "Cited": "cited",
    "Suggested": "suggested",
    "Excerpt": "is_excerpt",
    "Text": "text",
    "Marked": "marked",
}
CLAIM_LABELS = {
    "Text": "text",
    "Verdict": "verdict",
    "Reason": "reason",
    "Source": "source",
    "Quote": "quote",
    "Working": "working",
    "Correction": "correction",
}
TASK_LABELS = {"Task": "task", "Status": "status", "Note": "note", "Result": "answer"}
CONFLICT_LABELS = {"Sources": "sources", "Note": "note"}
# What follows the answer, each under a heading such as "## Claim [1]": name -> (the run's field, its labels).
PARTS = {
    "Source": ("sources", SOURCE_LABELS),
    "Claim": ("claims", CLAIM_LABELS),
    "Task": ("plan", TASK_LABELS),
    "Conflict": ("conflicts", CONFLICT_LABELS),
    "Reply": ("replies", {"At": "at", "Text": "text"}),
}
