"""What the local reading model is asked. Fitted weights depend on these exact words."""

ANSWERABLE = (
    '{article}\n\nPlease answer a question about this article. If the question is unanswerable, say "unanswerable". '
    "{question}"
)
DOES_IT_ANSWER = "Does the text answer this question? {question}\n\nText: {text}"  # as the larger judge was trained

# The third option matters: with two, the model guesses where the evidence is silent.
ENTAILED = (
    '{evidence}\n\nBased on the paragraph above can we conclude that "{text}"?'
    "\n\nOPTIONS:\n- Yes\n- It's impossible to say\n- No"
)
ENTAILED_REPLIES = ("Yes", "yes", "It", "No", "no")
BLANK = "___"
FILL_IN = '{evidence}\n\nBased on the paragraph above, fill in the blank: "{text}"\nOPTIONS:\n{options}'

SAME_QUESTION = (
    "First question: {one}\nSecond question: {other}\n\n"
    "Are these two questions asking the same thing?\nOPTIONS:\n- yes\n- no"
)
REPLY_ANSWERS = (
    'HR was asked: "{wording}"\nHR replied: "{answer}"\n\n'
    'Another employee asks: "{question}"\nDoes the reply answer this question too?\nOPTIONS:\n- yes\n- no'
)
ALSO_YES = 'If the answer to "{wording}" is yes, what is the answer to "{question}"?\nOPTIONS:\n- yes\n- no'

# The language model compares a name with the first two lists, and the reader is asked about those nearer a place.
KINDS_OF_PLACE = ("a city", "a country", "a nationality")
OTHER_KINDS = ("a word", "a company policy", "a software product", "a name")
WHAT_IS = 'What is "{name}"?\nOPTIONS:\n- place\n- nationality\n- software\n- ordinary word'
WHAT_IS_REPLIES = ("place", "nationality", "software", "ordinary")
