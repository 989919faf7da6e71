"""What a run keeps. These records are stored as JSON, so a new field needs a default and none is ever renamed."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from functools import partial
from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from rag.documents import Passage, as_lines, as_markdown

Outcome = Literal[
    "running", "answered", "not_covered", "needs_detail", "small_talk", "unverified", "failed", "interrupted"
]
Concern = Literal["harassment", "violence", "self_harm"]
Verdict = Literal["supported", "contradicted", "unsupported", "unchecked"]
Mode = Literal["react", "plan"]
Rating = Literal["up", "down"]
Standing = Literal["in_force", "earlier", "coming"]

SEARCH_HANDBOOK = "search_context"
SEARCH_OTHER_DATES = "search_other_dates"
READ_SECTION = "read_section"
LIST_SECTIONS = "list_sections"
FIND_ROUTE = "find_route"
SEARCH_WEB = "web_search"
CALCULATE = "calculate"
MY_RECORD = "my_record"
FINAL_ANSWER = "final_answer"
NOT_COVERED = "not_covered"
ASK_BACK = "ask_user"
SMALL_TALK = "small_talk"
CHECK_CLAIMS = "check_claims"
MATCH_APPROVED = "match_approved"
MAKE_PLAN = "make_plan"
CHANGE_PLAN = "change_plan"
KEEP_PLAN = "keep_plan"
BUILT_IN_TOOLS = (SEARCH_HANDBOOK, READ_SECTION, LIST_SECTIONS, SEARCH_WEB, CALCULATE, MY_RECORD)
# The actions that end a run, each with its outcome.
ENDINGS: dict[str, Outcome] = {
    FINAL_ANSWER: "answered",
    NOT_COVERED: "not_covered",
    ASK_BACK: "needs_detail",
    SMALL_TALK: "small_talk",
}

_NOT_PUBLIC: dict[str, Any] = {
    **dict.fromkeys(("owner", "office", "office_column", "overruled_label", "record_columns", "rests_on"), True),
    **dict.fromkeys(("parts", "interpretation", "forming", "new_replies", "broken_calls"), True),
    "steps": {"__all__": {"calls"}},
    "offers": {"__all__": {"rests_on"}},
}
HIDDEN_OFFICE = "(their office)"
CITATION = re.compile(r"\[(\d{1,3})\]")


def cited_numbers(text: str) -> tuple[int, ...]:
    """Each once, in the order first cited."""
    return tuple(dict.fromkeys(map(int, CITATION.findall(text))))


def new_id() -> str:
    return uuid4().hex


def now() -> datetime:
    return datetime.now(UTC)


class Source(BaseModel):
    """The run's own copy of a section, a web result or the asker's record, so that it outlives the document."""

    n: int = 0  # given by the loop, from 1, in the order first seen
    kind: Literal["handbook", "web", "record"] = "handbook"
    file: str = ""
    url: str = ""
    heading: str = ""  # a heading path ("Leave > Sick leave") or a web page's title
    text: str  # one block a line, with tables in Markdown
    cited: bool = False
    suggested: bool = False  # worth reading, though the answer does not cite it
    is_excerpt: bool = False  # its section is longer than this
    marked: list[str] = []  # the sentences that bear most on the question
    page: int = 0  # of a PDF
    sheet: str = ""
    ocr: bool = False  # read from a scan
    label: str = ""  # whom the document applies to; it also leads the heading
    document_id: str = ""
    effective: date | None = None
    expires: date | None = None  # its last day in force
    standing: Standing = "in_force"  # on the run's day. Only a note on an earlier or a coming rule cites another

    @property
    def plain(self) -> str:
        """Its text as passages have it, with each row of a table as a line that makes sense alone."""
        return as_lines(self.text)

    def mark(self, *sentences: str) -> None:
        """Add these to its marked sentences, each once."""
        self.marked = list(dict.fromkeys([*self.marked, *filter(None, sentences)]))

    @property
    def location(self) -> str:
        """Where in its file the passage stands, for the formats that can say."""
        return f"page {self.page}" if self.page else f"sheet {self.sheet}" if self.sheet else ""

    @property
    def place(self) -> str:
        return self.url if self.kind == "web" else self.file


class Match(BaseModel):
    """How one source matched one search."""

    n: int = 0
    score: float = 0.0
    signals: dict[str, float] = {}  # each signal's part in the score
    cosine: float | None = None  # with the query, if it was searched by meaning
    words: list[str] = []  # as the passage spells them, for marking


class Input(BaseModel):
    """A figure that a calculation started from."""

    figure: str
    source: int | None = None  # None: it came from the question, or is the day that was answered for
    quote: str = ""
    is_today: bool = False


class Claim(BaseModel):
    """One statement of an answer, and what checking it showed."""

    text: str  # as it stands in the answer, citations included
    verdict: Verdict = "unchecked"
    source: int | None = None  # the source that decided it
    quote: str = ""  # that source's own words, exactly
    reason: str = ""  # why, in a sentence for people and for the model that must correct it
    working: str = ""  # the sums that its figures come from: "15 + 2 = 17"
    # Only stored runs have these two.
    correction: str = ""  # the claim with its wrong figure put right
    inputs: list[Input] = []

    @property
    def failed(self) -> bool:
        return self.verdict in ("contradicted", "unsupported")


def tally(claims: Sequence[Claim]) -> str:
    """Such as "3 claims: 2 supported, 1 contradicted."."""
    if not claims:
        return "There is no claim about policy to check."
    verdicts = [claim.verdict for claim in claims]
    parts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in dict.fromkeys(verdicts))
    return f"{len(claims)} claim{'s' if len(claims) > 1 else ''}: {parts}."


class AnswerPart(BaseModel, frozen=True):
    """One paragraph of an answer. Code finds a part by its kind and role, never by its words."""

    kind: Literal["conclusion", "working", "quote", "note"]
    text: str
    label: str = ""  # the app's own words before it, on the same line
    # draft: a chat model's words, which must be checked; route: where to turn, for an account of harm;
    # aside: the app on itself, which is no part of a reply that HR sends; record: the asker's own row
    role: Literal["", "draft", "route", "by_group", "other_time", "unavailable", "aside", "record"] = ""
    choices: tuple[str, ...] = ()  # of a question back in a stored run: the replies that it offers

    @property
    def written(self) -> str:
        return f"{self.label} {self.text}" if self.label else self.text


def written(parts: Iterable[AnswerPart]) -> str:
    return "\n\n".join(part.written for part in parts)


class Conflict(BaseModel):
    """Two sources in force that disagree on what the answer cites."""

    sources: list[int]
    note: str = ""
    quotes: list[str] = []  # the words that disagree, one for each source


class Message(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str


class ModelCall(BaseModel):
    """One request to a chat model, exactly as sent."""

    messages: list[Message]
    reply: str = ""
    thinking: str = ""  # what the server sent apart from the reply
    input_tokens: int = 0
    output_tokens: int = 0
    ms: float = 0.0


class Step(BaseModel):
    """One Thought, Action and Observation."""

    # Only "react" counts towards the step limit. A "sum" is one that an answer carried.
    kind: Literal["react", "check", "correction", "sum", "plan", "dates", "approved", "route"] = "react"
    task: int | None = None  # in plan mode: the index in Run.plan of the task that it belongs to
    thought: str
    by: Literal["model", "rules"] = "model"  # who wrote the thought
    thinking: str = ""  # what a model that thinks aloud wrote before its thought
    action: str  # empty when the model's reply could not be read
    input: str
    sent: str = ""  # what left this computer, when a tool sent anything
    observation: str = ""  # as the reasoner is told it
    summary: str = ""  # the observation in one line, for people
    # error: the tool's; mistake: the reasoner's; overruled (stored runs only): an ending that was set aside
    status: Literal["acting", "done", "error", "mistake", "overruled"] = "done"
    matches: list[Match] = []
    claims: list[Claim] = []  # of a check
    before: str = ""  # of a correction: the draft that it replaces
    notes: list[str] = []  # such as "the prompt was trimmed"
    calls: list[ModelCall] = []
    started_at: datetime = Field(default_factory=now)
    ms: float = 0.0


class PlanTask(BaseModel):
    """One task of a plan."""

    task: str
    status: Outcome | Literal["pending", "dropped"] = "pending"
    answer: str = ""
    note: str = ""  # why it failed, was dropped or was forced


class Offer(BaseModel):
    """HR's answer to a question that may be the same one."""

    id: str
    question: str
    answer: str
    approved_on: date
    label: str = ""
    rests_on: list[tuple[str, str]] = []  # the file and document id of each clause and section


class HrReply(BaseModel):
    text: str
    at: datetime


class Interpretation(BaseModel, frozen=True):
    """What the classifier made of a message. A chat model is shown the message itself."""

    kind: str = "question"  # a label of the classifier's "message" task
    asked: str = ""  # the message without its greetings, signature or account of harm, if it had any
    suspicion: Concern | None = None  # what it may be an account of
    sure: bool = False  # of that suspicion


class Run(BaseModel):
    """One question, and everything that was done to answer it."""

    id: str = Field(default_factory=new_id)
    conversation_id: str = Field(default_factory=new_id)
    owner: str = ""
    repeats: str = ""  # the id of the run whose question this asks again
    question: str
    model: str = "quotes"  # as POLICYDESK_MODEL spells it
    mode: Mode = "react"
    max_steps: int = 5
    label: str = ""  # only documents for this group, or for everyone, were searched
    office: str = ""  # the asker's, where no document was for it
    office_column: str = ""  # of the asker's record, if their office came from there
    overruled_label: str | None = None  # the one chosen, even if empty, where the asker's own words gave another
    as_of: date | None = None  # the day that it was answered for, if one was chosen
    started_at: datetime = Field(default_factory=now)
    outcome: Outcome = "running"
    answer: str = ""
    parts: list[AnswerPart] = []  # of the answer; a report has none, and an imported or older run may have none
    error: str = ""
    forced: str = ""  # why the answer was forced, if it was
    interpretation: Interpretation = Interpretation()
    concern: Concern | None = None  # what the question is an account of, if it is one
    web_barred: bool = False  # this or an earlier turn is, or may be, such an account, or read the asker's record
    record_columns: list[str] = []  # of the asker's record: those that a chat model's words here may repeat
    steps: list[Step] = []
    forming: Step | None = None  # the step that a model is still writing
    sources: list[Source] = []
    plan: list[PlanTask] = []
    claims: list[Claim] = []
    conflicts: list[Conflict] = []
    withheld: bool = False  # the answer drew on a document that this reader may not see; set on reading
    draft: str = ""  # of an unverified run: what the model wrote, which is not the answer
    broken_calls: list[ModelCall] = []  # requests that gave no step
    ms: float = 0.0
    rating: Rating | None = None
    comment: str = ""
    approved: str | None = None  # the id of the approved answer that was given
    approved_on: date | None = None
    approved_question: str = ""  # HR's own. Its "Yes" may be a "No" to the question as it was asked
    rests_on: list[tuple[str, str]] = []  # the approved answer's documents, cited or not, as in an Offer
    offers: list[Offer] = []
    sent_to_hr: bool = False
    replies: list[HrReply] = []
    new_replies: int = 0  # the last ones, which the asker has not seen

    @property
    def calls(self) -> list[ModelCall]:
        return [call for step in self.steps for call in step.calls] + self.broken_calls

    @property
    def asked(self) -> str:
        """The question without an e-mail's greetings and signature."""
        return self.interpretation.asked or self.question

    @property
    def label_chosen(self) -> str:
        return self.label if self.overruled_label is None else self.overruled_label

    @property
    def model_calls(self) -> int:
        return len(self.calls)

    @property
    def corrections(self) -> int:
        return sum(step.kind == "correction" for step in self.steps)

    @property
    def is_quoted(self) -> bool:
        """Whether the answer is the handbook's own words, as it can also be with a small chat model."""
        own_words = any(part.role == "draft" for part in self.parts)
        return self.model == "quotes" or (not own_words and any(part.kind == "quote" for part in self.parts))

    @property
    def has_record(self) -> bool:
        """Whether it may hold something of the asker's record."""
        return bool(self.record_columns) or any(source.kind == "record" for source in self.sources)

    @property
    def is_personal(self) -> bool:
        """An account of harm, a look at one's record, or what follows. Insights counts these, without their words."""
        return bool(self.concern or self.web_barred)

    @property
    def reveals_record_office(self) -> bool:
        """Whether the office in the asker's record may have picked its documents or its approved answer."""
        return bool(self.office_column and (self.label_chosen or self.approved))

    def without_record_office(self) -> "Run":
        """Return a copy that does not name the office in the asker's record. Its sources stay as they are."""
        if not self.office_column:
            return self
        name = re.compile(rf"(?<![A-Za-z]){re.escape(self.label_chosen or self.office)}(?![A-Za-z])")
        hide = partial(name.sub, HIDDEN_OFFICE)
        parts = [part.model_copy(update={"text": hide(part.text), "label": hide(part.label)}) for part in self.parts]
        claims = [claim.model_copy(update={"text": hide(claim.text)}) for claim in self.claims]
        no_office = {"label": "", "office": "", "overruled_label": None, "office_column": ""}
        return self.model_copy(update=no_office | {"answer": hide(self.answer), "parts": parts, "claims": claims})

    @property
    def cited_sources(self) -> list[Source]:
        return [source for source in self.sources if source.cited]

    def source(self, n: int) -> Source | None:
        return next((source for source in self.sources if source.n == n), None)

    def settle_plan(self) -> None:
        """A task cannot outlive its run: one that was under way ends as the run did."""
        for task in self.plan:
            if task.status == "running":
                task.status = self.outcome

    def to_json(self) -> dict[str, Any]:
        """The public shape that `--json` prints and exports hold."""
        shape = self.model_dump(mode="json", exclude=_NOT_PUBLIC)
        for source in shape["sources"]:
            del source["file" if source["kind"] == "web" else "url"]
        return {"id": self.id, "run_id": self.id, **shape, "model_calls": self.model_calls}


def as_source(passage: Passage) -> Source:
    source = Source.model_validate(passage, from_attributes=True)
    source.text = as_markdown(passage.text, passage.rows)
    return source
