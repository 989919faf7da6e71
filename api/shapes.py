"""What is sent and what comes back. These make the OpenAPI description."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from agent.language.dates import FIRST_DAY, LAST_DAY
from agent.records import (
    Claim,
    Concern,
    Conflict,
    HrReply,
    Mode,
    Outcome,
    PlanTask,
    Rating,
    Source,
    Step,
    Verdict,
    new_id,
)

MOST_LISTED = 100
MAX_BODY_BYTES = 128 * 1024  # the longest draft fits, even if every character is escaped
CONVERSATION_ID = r"^[A-Za-z0-9_.:-]{1,100}$"


class Sent(BaseModel, extra="forbid"):
    """A misspelt field is refused, not ignored."""


class AskBody(Sent):
    question: str = Field(examples=["How many days of annual leave do I get?"])
    conversation_id: str = Field(
        default_factory=new_id,
        pattern=CONVERSATION_ID,
        description="The same id goes on with a conversation. Use one for each person or thread.",
    )
    office: str = Field("", max_length=200, description="Leaves out the documents for other offices or groups.")
    as_of: date | None = Field(None, ge=FIRST_DAY, le=LAST_DAY, description="Answers with the rules of this day.")
    mode: Mode = Field("react", description="`plan` writes a report.")
    web_query: str = Field("", description="Searches the web for these words. Send only what the person has agreed to.")
    wait: bool = Field(True, description="With false, the reply is a 202 at once, and the run can be followed.")


class RatingBody(Sent):
    rating: Rating | None
    comment: str = ""


class SearchBody(Sent):
    query: str = Field(examples=["sick leave"])
    top: int = Field(10, ge=1, le=MOST_LISTED)


class DraftBody(Sent):
    text: str = Field(examples=["You get 20 days of annual leave a year."])


class ToHrBody(Sent):
    note: str = ""
    with_earlier: bool = Field(False, description="Also sends the questions before it, except an account of harm.")


class RefusalShape(BaseModel):
    detail: str


class RunShape(BaseModel):
    """More fields may come."""

    id: str
    run_id: str
    conversation_id: str
    question: str
    outcome: Outcome
    answer: str
    error: str
    ms: float
    model_calls: int
    steps: list[Step]
    sources: list[Source]
    claims: list[Claim]
    plan: list[PlanTask]
    conflicts: list[Conflict]
    withheld: bool = Field(description="The answer drew on a document that has since become HR-only.")
    concern: Concern | None
    approved: str | None
    approved_question: str = Field(description="Show it above an approved answer, which was written for it.")
    rating: Rating | None
    replies: list[HrReply]


class RunLine(BaseModel):
    id: str
    question: str
    outcome: Outcome
    model: str
    started_at: datetime
    rating: Rating | None
    ms: float


class RunList(BaseModel):
    total: int
    runs: list[RunLine]


class FoundPassage(BaseModel):
    file: str
    heading: str
    text: str
    page: int
    sheet: str
    score: float


class SearchShape(BaseModel):
    passages: list[FoundPassage]


class DraftShape(BaseModel):
    verdict: Verdict = Field(description="That of the worst claim.")
    quote: str
    claims: list[Claim]
    sources: list[Source]
    skipped: list[str] = Field(description="The parts of the text that were not checked.")
    corrected: str = Field(description="Always empty. It is kept for programs that read it.")
    notes: list[str]


class SentToHr(BaseModel):
    id: str
    run_id: str
    question: str
    note: str
    status: Literal["open", "answered"]
    sent_at: datetime
    replies: list[HrReply]
