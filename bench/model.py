"""How often the configured chat model is right in the loop, beside quote mode and beside one plain prompt."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median

from agent.desk import Desk, open_session
from agent.errors import ModelError, SettingsError
from agent.insights.evaluation import SAMPLE_QUESTIONS, Grade, Mark, mark_each, read_cases
from agent.llm import ChatModel, chat_model
from agent.llm.json_reply import objects_in, without_thinking
from agent.records import AnswerPart, Message, Run
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from bench.report import Figure

DECLINING = "not covered"
PLAIN = (
    "{passages}\n\n{conversation}\n\nAnswer the last question from the handbook passages above, briefly, "
    f'as JSON with the one field "answer". If they do not answer it, say "{DECLINING}".'
)
SCHEMA = {
    "type": "object",
    "properties": {"answer": {"type": "string"}},
    "required": ["answer"],
    "additionalProperties": False,
}


def measure(home: Path, documents: Path | None, questions: Path | None, record: Path | None) -> Iterator[Figure]:
    """Nothing goes to the web or into the history. Each answer is printed on standard error, to be read."""
    settings = load_settings().changed(home=home, docs=documents, database_url="", web=False)
    if not (model := chat_model(settings)):
        raise SettingsError("No chat model is configured. Set POLICYDESK_MODEL, as docs/models.md says.")
    questions = questions or SAMPLE_QUESTIONS
    cases = read_cases(questions.name, questions.read_bytes())
    session = open_session(Desk(settings.changed(questions_a_minute=sys.maxsize)), LOCAL_USER)
    quoted = [_shown("quotes", mark) for mark in mark_each(session.choosing("quotes").ask, cases)]
    looped = [_shown("loop", mark) for mark in mark_each(session.ask, cases)]
    if record:  # a follow-up's run does not hold the replies to the questions before it
        record.write_text("".join(_recording(mark) for mark in looped if not mark.case.history), encoding="utf-8")
    plain = [_shown("plain", _asked_plainly(model, mark)) for mark in looped]
    yield from figures(looped, quoted, plain)


def figures(looped: Sequence[Mark], quoted: Sequence[Mark], plain: Sequence[Mark]) -> Iterator[Figure]:
    def compared(name: str, answerable: bool, grade: Grade, want: str) -> Figure:
        own, quotes, plainly = (
            [mark.grade for mark in marks if bool(mark.case.facts) == answerable] for marks in (looped, quoted, plain)
        )
        baseline = f"quote mode {quotes.count(grade)}, plain prompt {plainly.count(grade)}"
        return Figure(name, own.count(grade), f"of {len(own)}", want, baseline)

    yield compared("Answerable, and right", True, "right", "80%, and no fewer than either")
    yield compared("Answerable, but declined", True, "declined", "1 at most")
    yield compared("Unanswerable, and declined", False, "right", "80%")
    right = [mark.run for mark in looped if mark.case.facts and mark.grade == "right"]
    own_words = sum(any(part.role == "draft" for part in run.parts) for run in right)
    yield Figure("Right, in the model's own words", own_words, f"of {len(right)}", "half")
    yield Figure("Model calls a question", mean(mark.run.model_calls for mark in looped), "", "3.5 at most")
    loop, plainly = (median(mark.run.ms for mark in marks) / 1000 for marks in (looped, plain))
    yield Figure("Time a question, median", loop, "s", baseline=f"plain prompt {plainly:.3g} s")


def _asked_plainly(model: ChatModel, looped: Mark) -> Mark:
    """With the passages that the loop showed it. It gets credit for the fact even if it also says "not covered"."""
    case, sent = looped.case, "".join(message.content for call in looped.run.calls for message in call.messages)
    seen = [source for source in looped.run.sources if source.text in sent] or looped.run.sources
    prompt = PLAIN.format(
        passages="\n\n".join(f"{source.heading}\n{source.text}" for source in seen),
        conversation="\n".join(f"Question: {question}" for question in (*case.history, case.question)),
    )
    try:
        completion = model.complete([Message(role="user", content=prompt)], SCHEMA)
    except ModelError as error:
        return Mark(case, Run(question=case.question, outcome="failed", error=str(error)))
    reply = without_thinking(completion.text)
    answer = next((str(each.get("answer")) for _, each in objects_in(reply) if isinstance(each, dict)), reply)
    run = Run(question=case.question, outcome="answered", answer=answer, ms=sum(call.ms for call in completion.calls))
    run.parts = [AnswerPart(kind="conclusion", text=answer)]
    if DECLINING in answer.lower() and not (case.facts and Mark(case, run).grade == "right"):
        run.outcome = "not_covered"
    return Mark(case, run)


def _shown(way: str, mark: Mark) -> Mark:
    question, answer = (" ".join(text.split()) for text in (mark.case.question, mark.run.answer or mark.run.error))
    print(f"{way}, {mark.grade}: {question}\n    {answer}", file=sys.stderr, flush=True)
    return mark


def _recording(mark: Mark) -> str:
    case, replies = mark.case, [call.reply for call in mark.run.calls]
    row = {
        "question": case.question,
        "expected": case.facts,
        "sources": [each.heading for each in mark.run.sources],
        "replies": replies,
    }
    return json.dumps(row, ensure_ascii=False) + "\n"
