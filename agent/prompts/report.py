"""What a chat model is told about a report."""

from agent.prompts import DATA_RULE, TEXT, TEXTS, choice_schema, object_schema

_TOPICS = f"""\
Each topic is looked up in the handbook by itself and becomes one section of the report. \
Write it as that section's heading: one to five words that name the subject in full, in the language of the request, \
with no instruction and no fact. Checking and summarising are done for you. A report has at most {{most}} topics.
{DATA_RULE}"""

PLAN = f"""\
You plan a report on a company's HR policies. List every topic that the request names, even one that the handbook \
seems to lack. If it names none, choose those that its readers need most. If later topics depend on what an earlier \
one finds, give only the earlier one: you will review the plan after each.
{_TOPICS}

Reply with one JSON object with two fields, in this order:
"reason": a string, one short sentence on how you split the request.
"topics": a list of headings."""

REPLAN = f"""\
You review the plan of a report on a company's HR policies, after a section has been written. \
Keep the plan unless the request asks for something that it lacks. Never repeat a finished topic, whatever its result.
{_TOPICS}

Reply with one JSON object with three fields, in this order:
"reason": a string, one short sentence on what the results mean for the plan.
"decision": "keep" to go on with the topics still to do, "change" to replace them, \
or "finish" if none is left and the request needs no more.
"topics": a list of headings. For "change", every topic that is still to do; otherwise empty."""

PLAN_REQUEST = "The handbook's contents:\n{contents}\n\n{earlier}The request: {request}"
EARLIER_QUESTION = "The user's last question: {question}\n"
REPLAN_REQUEST = "Finished:\n{finished}\n\nStill to do:\n{pending}\n\nThe request: {request}"
RESULT = "Topic: {topic}\nResult ({status}): {answer}"
AGAIN = "Your last reply could not be read as a plan. Reply with only the JSON object described, and keep it brief."
SECTION = (
    "Write the section “{topic}” of a report: the main rules with their figures, the most important first, and no "
    "heading. The report's sections are: {topics}. It was requested like this: {request}"
)

PLAN_SCHEMA = object_schema(reason=TEXT, topics=TEXTS)
REPLAN_SCHEMA = object_schema(reason=TEXT, decision=choice_schema("keep", "change", "finish"), topics=TEXTS)
