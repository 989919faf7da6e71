"""The routes, with what each takes and returns. Each parses, makes one call of the session, and writes the result."""

import asyncio
from collections.abc import AsyncIterator
from datetime import date, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Security
from fastapi import Request as HttpRequest
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field, create_model

from agent.desk import Session
from agent.errors import AccessError, PolicyDeskError
from agent.language.dates import FIRST_DAY, LAST_DAY
from agent.records import Claim, HrReply, Mode, Outcome, Rating, Run, Source, Verdict, new_id
from agent.request import Request
from agent.store import RunFilter

PREFIX = "/api/v1"
POLL_SECONDS = 0.3
NO_SUCH_RUN = "There is no such run, or it is not this token's."
MOST_LISTED = 100
MAX_BODY_BYTES = 128 * 1024  # the longest draft fits, even if every character is escaped
CONVERSATION_ID = r"^[A-Za-z0-9_.:-]{1,100}$"
# The fields that a program can rely on, each with the type that the record gives it.
RUN_FIELDS: dict[str, Any] = {
    name: Run.model_fields[name].annotation
    for name in (
        *("id", "conversation_id", "question", "outcome", "answer", "error", "ms", "steps", "sources", "claims"),
        *("plan", "conflicts", "concern", "approved", "rating", "replies"),
    )
}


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


RunShape = create_model(
    "RunShape",
    __doc__="More fields may come.",
    **RUN_FIELDS,
    run_id=str,
    model_calls=int,
    withheld=(bool, Field(description="The answer drew on a document that has since become HR-only.")),
    approved_question=(str, Field(description="Show it above an approved answer, which was written for it.")),
)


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


router = APIRouter(
    prefix=PREFIX,
    dependencies=[Security(HTTPBearer(auto_error=False))],  # for the description: the gate has checked it
    responses={"4XX": {"model": RefusalShape}, 503: {"model": RefusalShape}},
)


async def _session(request: HttpRequest) -> Session:
    return request.state.session


Caller = Annotated[Session, Depends(_session)]


def _run(run_id: str, session: Caller) -> Run:
    if run := session.runs.get(run_id):
        return run
    raise HTTPException(404, NO_SUCH_RUN)


NamedRun = Annotated[Run, Depends(_run)]


async def start_run(session: Session, request: Request, wait: bool = True) -> str:
    """Return its id. Waiting holds no thread, of which a full queue would need too many."""
    started = await run_in_threadpool(session.start, request)
    if wait:
        await asyncio.shield(asyncio.wrap_future(started.end))
    return started.run_id


@router.post("/ask", response_model=RunShape, responses={202: {"model": RunShape}})
async def ask(body: AskBody, session: Caller) -> JSONResponse:
    """A run that failed is still a 200: see its `outcome` and `error`."""
    request = Request(
        body.question, body.conversation_id, body.mode, label=body.office, as_of=body.as_of, web_query=body.web_query
    )
    run = await run_in_threadpool(_run, await start_run(session, request, body.wait), session)
    return JSONResponse(run.to_json(), 200 if body.wait else 202, {"Location": f"{PREFIX}/runs/{run.id}"})


@router.get("/runs", response_model=RunList)
def list_runs(
    session: Caller,
    conversation_id: str | None = None,
    limit: Annotated[int, Query(ge=1, le=MOST_LISTED)] = 25,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> dict[str, Any]:
    """Newest first: the token's own or, for HR's, everyone's."""
    wanted = RunFilter(conversation_id=conversation_id)
    return {"total": session.runs.count(wanted), "runs": session.runs.page(wanted, offset, limit)}


@router.get("/runs/{run_id}", response_model=RunShape)
def read_run(run: NamedRun) -> JSONResponse:
    return JSONResponse(run.to_json())


@router.get("/runs/{run_id}/events", response_class=EventSourceResponse)
async def follow_run(run: NamedRun, session: Caller) -> AsyncIterator[ServerSentEvent]:
    """`queue` with its place, `step` whenever one begins or ends, and last `end` with the run, or else `error`."""
    told: dict[tuple[str, int], object] = {}
    while True:
        try:
            latest, place = await run_in_threadpool(session.runs.get, run.id), session.place_in_queue(run.id)
            if latest is None:
                raise PolicyDeskError(NO_SUCH_RUN)
        except PolicyDeskError as error:
            yield ServerSentEvent(event="error", data={"detail": str(error)})
            return
        whole = latest.to_json()
        news = {("step", n): {"n": n, **step} for n, step in enumerate(whole["steps"], 1)}
        for key, data in (news | ({("queue", 0): {"place": place}} if place else {})).items():
            if told.get(key) != data:
                told[key] = data
                yield ServerSentEvent(event=key[0], data=data)
        if latest.outcome != "running":
            yield ServerSentEvent(event="end", data=whole)
            return
        await asyncio.sleep(POLL_SECONDS)


@router.post("/runs/{run_id}/stop", response_model=RunShape)
def stop_run(run: NamedRun, session: Caller) -> JSONResponse:
    """One that has ended stays as it is."""
    session.stop(run.id)
    return JSONResponse(_run(run.id, session).to_json())


@router.put("/runs/{run_id}/rating", response_model=RunShape)
def rate_run(run: NamedRun, body: RatingBody, session: Caller) -> JSONResponse:
    if not session.runs.rate(run.id, body.rating, body.comment):
        raise AccessError("Only whoever asked a question can rate its answer.")
    return JSONResponse(_run(run.id, session).to_json())


@router.post("/runs/{run_id}/send-to-hr", response_model=SentToHr)
def send_to_hr(run: NamedRun, body: ToHrBody, session: Caller) -> dict[str, Any]:
    """Call it only when the person asks for that. HR's reply comes among the run's `replies`."""
    return session.inbox.send(run.id, body.note, body.with_earlier).to_json()


@router.post("/search", response_model=SearchShape)
def search(body: SearchBody, session: Caller) -> dict[str, Any]:
    """A POST, so that the words stay out of every proxy's log."""
    return {"passages": session.search(body.query, body.top)}


@router.post("/check", response_model=DraftShape)
def check_draft(body: DraftBody, session: Caller) -> dict[str, Any]:
    checked = session.check_draft(body.text)
    return checked.to_json() | {"notes": checked.notes}
