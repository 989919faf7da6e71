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
    "Concern": "concern",
    "Kept off the web": "web_barred",
    "Model": "model",
    "Step limit": "max_steps",
    "Started": "started_at",
    "Milliseconds": "ms",
    "Conversation": "conversation_id",
    "Rating": "rating",
    "Comment": "comment",
}
CORE_STEP_LABELS = {"Thought": "thought", "Action": "action", "Query": "input", "Observation": "observation"}
STEP_LABELS = CORE_STEP_LABELS | {
    "Summary": "summary",
    "Sent": "sent",
    "Sources found": "matches",
    "Status": "status",
    "Thought by": "by",
    "Milliseconds": "ms",
}
SOURCE_LABELS = {"Kind": "kind", "File": "file", "URL": "url", "Heading": "heading", "Cited": "cited", "Text": "text"}
