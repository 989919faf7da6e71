"""Each route parses, makes one call of the session, and writes out what came of it."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Security
from fastapi import Request as HttpRequest
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent

from agent.desk import Session
from agent.errors import AccessError, PolicyDeskError
from agent.records import Run
from agent.request import Request
from agent.store import RunFilter
from api import shapes

PREFIX = "/api/v1"
POLL_SECONDS = 0.3
NO_SUCH_RUN = "There is no such run, or it is not this token's."

router = APIRouter(
    prefix=PREFIX,
    dependencies=[Security(HTTPBearer(auto_error=False))],  # for the description: the gate has checked it
    responses={"4XX": {"model": shapes.RefusalShape}, 503: {"model": shapes.RefusalShape}},
)


async def _session(request: HttpRequest) -> Session:
    return request.state.session


Caller = Annotated[Session, Depends(_session)]


def _run(run_id: str, session: Caller) -> Run:
    if run := session.runs.get(run_id):
        return run
    raise HTTPException(404, NO_SUCH_RUN)


NamedRun = Annotated[Run, Depends(_run)]


def _written(run: Run) -> JSONResponse:
    return JSONResponse(run.to_json())


@router.post("/ask", response_model=shapes.RunShape, responses={202: {"model": shapes.RunShape}})
async def ask(body: shapes.AskBody, session: Caller) -> JSONResponse:
    """A run that failed is still a 200: see its `outcome` and `error`."""
    request = Request(
        body.question, body.conversation_id, body.mode, label=body.office, as_of=body.as_of, web_query=body.web_query
    )
    started = await run_in_threadpool(session.start, request)
    if body.wait:  # without holding a thread, of which a full queue would need too many
        await asyncio.shield(asyncio.wrap_future(started.end))
    run = await run_in_threadpool(_run, started.run_id, session)
    return JSONResponse(run.to_json(), 200 if body.wait else 202, {"Location": f"{PREFIX}/runs/{run.id}"})


@router.get("/runs", response_model=shapes.RunList)
def list_runs(
    session: Caller,
    conversation_id: str | None = None,
    limit: Annotated[int, Query(ge=1, le=shapes.MOST_LISTED)] = 25,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> dict[str, Any]:
    """Newest first: the token's own or, for HR's, everyone's."""
    wanted = RunFilter(conversation_id=conversation_id)
    return {"total": session.runs.count(wanted), "runs": session.runs.page(wanted, offset, limit)}


@router.get("/runs/{run_id}", response_model=shapes.RunShape)
def read_run(run: NamedRun) -> JSONResponse:
    return _written(run)


@router.get("/runs/{run_id}/events", response_class=EventSourceResponse)
async def follow_run(run: NamedRun, session: Caller) -> AsyncIterator[ServerSentEvent]:
    """`queue` with its place, `step` whenever one begins or ends, and last `end` with the run, or else `error`."""
    told: dict[tuple[str, int], object] = {}
    while True:
        try:
            latest, place = await run_in_threadpool(session.follow, run.id)
        except PolicyDeskError as error:
            yield ServerSentEvent(event="error", data={"detail": str(error)})
            return
        if latest is None:
            yield ServerSentEvent(event="error", data={"detail": NO_SUCH_RUN})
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


@router.post("/runs/{run_id}/stop", response_model=shapes.RunShape)
def stop_run(run: NamedRun, session: Caller) -> JSONResponse:
    """One that has ended stays as it is."""
    session.stop(run.id)
    return _written(_run(run.id, session))


@router.put("/runs/{run_id}/rating", response_model=shapes.RunShape)
def rate_run(run: NamedRun, body: shapes.RatingBody, session: Caller) -> JSONResponse:
    if not session.runs.rate(run.id, body.rating, body.comment):
        raise AccessError("Only whoever asked a question can rate its answer.")
    return _written(_run(run.id, session))


@router.post("/runs/{run_id}/send-to-hr", response_model=shapes.SentToHr)
def send_to_hr(run: NamedRun, body: shapes.ToHrBody, session: Caller) -> dict[str, Any]:
    """Call it only when the person asks for that. HR's reply comes among the run's `replies`."""
    return session.inbox.send(run.id, body.note, body.with_earlier).to_json()


@router.post("/search", response_model=shapes.SearchShape)
def search(body: shapes.SearchBody, session: Caller) -> dict[str, Any]:
    """A POST, so that the words stay out of every proxy's log."""
    return {"passages": session.search(body.query, body.top)}


@router.post("/check", response_model=shapes.DraftShape)
def check_draft(body: shapes.DraftBody, session: Caller) -> dict[str, Any]:
    checked = session.check_draft(body.text)
    return checked.to_json() | {"notes": checked.notes}
