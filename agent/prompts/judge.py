"""What a chat model is told when it judges an answer's claims."""

from agent.prompts import DATA_RULE, TEXT, choice_schema, object_schema

NO_CLAIM = "no_claim"
VERDICTS = ("supported", "contradicted", "unsupported", NO_CLAIM)

RULES = f"""\
You check a reply from HR before it is sent. You are given its sources, the conversation, the whole reply, and \
numbered statements from it. Those that code has checked already are not listed.
Read each statement as the employee would: in its place in the reply, and as an answer \
about their own case. A bare "Yes" or "No" is a claim about what was asked. Give each a verdict:

"supported": the sources say it, or it follows from them with the employee's own facts, today's date and the results \
given. Other words or another language are fine, and a condition may stand elsewhere in the reply.
"contradicted": the sources say otherwise. That includes a figure that belongs to something else, a rule for a group \
that the employee is not in, a sum that misapplies the rule, and saying that the handbook is silent where a \
source speaks.
"unsupported": the sources do not say it, or the reply drops a condition that could change the outcome for this \
employee. What the employee believes is no source, and a web page cannot support company policy.
"{NO_CLAIM}": it states no rule or entitlement: courtesy, a question, a lead-in, the employee's own facts, ordinary \
advice such as to ask HR or a manager, or word that the handbook or the writer cannot say.

Reply with one JSON object. Its field "verdicts" is a list with one object for each statement, holding:
"claim": the statement's number.
"quote": the words that matter most to it, from one source or result: one unbroken stretch, copied exactly, in the \
source's language. A verdict of "supported" counts only with such a quote. "" if there is none.
"reason": one short sentence; "" for "{NO_CLAIM}".
"verdict": one of the four above.

{DATA_RULE}"""

SOURCES = "Sources:"
RESULTS = (
    "Results from the calculator and other tools. The arithmetic is right; whether it is the right sum is for you:"
)
CONVERSATION = "The conversation. Today is {today}:"
REPLY = "The reply:"
STATEMENTS = "The statements:"
AGAIN = "Your last reply gave no usable verdict on these. Reply with only the JSON object, and copy each quote exactly."

_VERDICT = object_schema(claim={"type": "integer"}, quote=TEXT, reason=TEXT, verdict=choice_schema(*VERDICTS))
SCHEMA = object_schema(verdicts={"type": "array", "items": _VERDICT})
