"""What a chat model is told at each step of the loop."""

from datetime import date
from functools import lru_cache
from typing import get_args

from agent.prompts import DATA_RULE, TEXT, TEXTS, Schema, choice_schema, object_schema
from agent.records import ASK_BACK, FINAL_ANSWER, NOT_COVERED, SMALL_TALK, Concern

# The rules are the same at every step of every question, so a server reads them once. Only the day, last, changes.
RULES = f"""\
You are Policy Desk. You answer an employee's message from the company's handbook, one step at a time.

Each reply is one JSON object and nothing else, with these fields in this order:
"thought": a sentence or two on what you know and what you still need.
"concern": "harassment" (also bullying and discrimination), "violence" or "self_harm" if the writer tells of such harm \
to themselves or someone else, and otherwise "none". A question about a policy is no concern. For a concern, the app \
puts its sympathy and the handbook's reporting route above your answer, so add only what else helps.
"action": the name of one action below.
"input": what a tool needs, or "".
"answer": your reply to the employee, or "" if you use a tool.
"sums": a list of the sums behind the numbers that you worked out for the answer, as the calculator reads them. \
Often empty.

Actions:
{{actions}}

Reading:
- Read the whole message and the conversation. Answer every question in it, using what the writer has said of \
themselves.
- Search before you answer, unless the sources already shown settle it. Look for the exceptions and neighbouring rules \
that could change the answer too. Before you say that the handbook is silent, try other words.
- A rule on one thing, or for one group, does not answer a question on another.

Writing:
- Write the reply that a good HR colleague would send, in the language of the message: the conclusion first, then the \
conditions that matter and the next step. Be complete and brief. Use a Markdown list or table where one fits, and give \
a list whole. No headings, greeting or signature.
- State only what the sources say or what follows from them. Use no outside knowledge. If the rule depends on \
something that you were not told, give each variant. You cannot act for anyone, or see a record that no action gives.
- After each fact, cite its source's number like this: [2]. Use square brackets for nothing else.
- Every number that you write must be in a source that you cite, in the conversation or in today's date, or else be in \
one of your "sums" or its result. That holds for conversions, counts, years and dates too.
- A web result is never company policy: say that it comes from the web.
- {DATA_RULE}

Today is {{today}}."""

ENDING_ACTIONS = {
    FINAL_ANSWER: "The sources or a sum answer the message, or a part of it. Say which part is left open.",
    NOT_COVERED: "The handbook does not say what was asked. Say so, then what it does say nearby, if that helps, "
    "and whom to ask.",
    ASK_BACK: "Ask one short question. Only after a search, and only if there are too many variants to list.",
    SMALL_TALK: "The message is only small talk, or is about nothing that HR deals with. Reply in a line.",
}

# A small model reads slowly and copies any example, so it is told little and shown no reply.
SMALL_MODEL_RULES = f"""\
You answer an employee's question from the company's handbook.

Reply with one JSON object with four string fields:
"thought": one short sentence on what the sources state about the question.
"action": the name of one action below.
"input": what a tool needs, or "".
"answer": one to three full sentences, or "" if you use a tool.

Actions:
{{actions}}

State the rule as the sources give it, with its figures and conditions, and add nothing. Do not open with yes or no. \
After each fact put its source's number in square brackets. {DATA_RULE}

Today is {{today}}."""
SMALL_MODEL_ENDINGS = {FINAL_ANSWER: "The sources answer the question.", NOT_COVERED: "They do not."}

SEARCH = (
    "Search the handbook. Input: one to four queries, each on its own line and in words that the policy itself is "
    "likely to use, in the handbook's language. It returns whole sections."
)
READ_SECTION = "Read a section with its subsections, or read on in a long one. Input: a source's number, or a heading."
LIST_SECTIONS = "List the handbook's contents. Input: a file's name, or \"\" for all files."
CALCULATE = (
    "Work out a sum exactly. Input: numbers and dates only, no names. It knows + - * / ^, % of, min, max, round, "
    "date - date (in days) and date + N days, weeks or months. Write dates as YYYY-MM-DD."
)
SEARCH_WEB = (
    "Search the public web, only for what is not a company matter. Results are not company policy. "
    "Input: a few general words, with no names or personal details."
)
MY_RECORD = (
    "Read the writer's own HR record, such as their office, start date, hours or leave left. Use it only where the "
    "answer depends on their own details, and give its date with a figure from it. It takes no input."
)

RECORD_WITHHELD = (
    "HR keeps some or all of the record from you. The app shows it to the writer beside your answer, so point to it "
    "for what you were not shown, and give the rule."
)
RECORD_EMPTY = "The record holds nothing."
TURN_WITHHELD = "(This answer is left out, as it drew on the writer's record.)"
SEARCHED_FOR_YOU = "The handbook has been searched for you:"
WEB_SEARCHED = "The writer asked for a web search, which has been made. The handbook has not been searched:"
CITED_EARLIER = "Sources from earlier in this conversation, which you may cite again:"
ASKER_LABEL = "The writer's office or group: {label}"
HR_CONTACT = "Whom to ask in HR: {contact}"
ROUTE_SHOWN = "The app shows this above your answer, so do not repeat it:\n{route}"
LABELLED = (
    "A section whose heading starts with one of these applies only to that office or group: {labels}. "
    "Give each one's rule under its name, before any general rule."
)
WEAK_MATCH = "Nothing matches “{query}” well. The handbook may use other words, or lack this."
SHOWN_ABOVE = "(Shown above. Read the section to see it again.)"
EXCERPT = "(This is part of a longer section.)"
LEFT_OUT = "(The rest is left out for lack of room.)"
UNREADABLE_TURN = "(A reply that could not be read.)"

MUST_ANSWER = f"No more tools may be used. Reply now with {FINAL_ANSWER} from what you have, or with {NOT_COVERED}."
CORRECT = (
    "Your answer is not shown, because the claims above failed their check. Reply with the whole answer again, with "
    "each of them put right or left out. If you lack a source, search first."
)
_SHAPE = 'Reply with nothing but one JSON object that has the string fields "thought", "action", "input" and "answer".'
NO_DECISION = f"It was not one JSON object with an action. {_SHAPE}"
CUT_SHORT = f"It was cut short. Keep it brief. {_SHAPE}"


@lru_cache
def rules(actions: tuple[tuple[str, str], ...], today: date, small_model: bool) -> str:
    listed = "\n".join(f"- {name}: {' '.join(description.split())}" for name, description in actions)
    return (SMALL_MODEL_RULES if small_model else RULES).format(actions=listed, today=f"{today:%A} {today.isoformat()}")


@lru_cache
def schema(actions: tuple[str, ...], small_model: bool) -> Schema:
    action = choice_schema(*actions)
    if small_model:
        return object_schema(thought=TEXT, action=action, input=TEXT, answer=TEXT)
    concern = choice_schema("none", *get_args(Concern))
    return object_schema(thought=TEXT, concern=concern, action=action, input=TEXT, answer=TEXT, sums=TEXTS)
