"""The API as an ASGI app: the token is checked first, and every refusal is JSON that names its cause."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.security.utils import get_authorization_scheme_param
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from agent.desk import Session, open_session, shared_desk, storable, token_holder
from agent.errors import (
    UNAVAILABLE,
    AccessError,
    InputError,
    PolicyDeskError,
    SettingsError,
    SignInEnded,
    StoreError,
    TooFast,
)
from agent.settings import load_settings, require_extra
from api.chat_apps import chat_apps
from api.routes import MAX_BODY_BYTES, PREFIX, router

STATUSES = ((TooFast, 429), (InputError, 400), (SignInEnded, 401), (AccessError, 403))
FAULTS_NAMED = 5
FOR_TEAMS = "/api/messages"


def build_api(environment: Mapping[str, str]) -> ASGIApp:
    app = FastAPI(
        title="Policy Desk",
        version="1",
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,  # these two pages would load their scripts from another host
        redoc_url=None,
        redirect_slashes=False,
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={PolicyDeskError: _refused, RequestValidationError: _invalid, 413: _too_large},
    )
    app.include_router(router)
    app.router.routes.append(Route(f"{PREFIX}/mcp", _Mcp()))

    @app.post(FOR_TEAMS, include_in_schema=False)
    def from_teams(request: Request, activity: Annotated[dict[str, Any], Body()]) -> Response:
        try:
            if not (teams := chat_apps(environment).get("teams")):
                return JSONResponse({"detail": "Teams is not set up."}, 404)
            teams.receive(get_authorization_scheme_param(request.headers.get("authorization"))[1], activity)
        except (SettingsError, StoreError):
            raise PolicyDeskError(UNAVAILABLE) from None
        return Response()

    def session_for(secret: str) -> Session:
        desk = shared_desk(settings := load_settings(environment))
        return open_session(desk, token_holder(desk, secret), settings)

    async def gate(scope: Scope, receive: Receive, send: Send) -> None:
        """Not a dependency, as FastAPI reads the body before those."""
        if scope["path"] == FOR_TEAMS:  # whose token is Microsoft's, and vouches for part of the body
            return await app(scope, receive, send)
        request = Request(scope)
        scheme, secret = get_authorization_scheme_param(request.headers.get("authorization"))
        try:
            session = await run_in_threadpool(session_for, secret if scheme.lower() == "bearer" else "")
        except PolicyDeskError as error:  # a stranger is not told the server's paths or settings
            refusal = await _refused(request, error if isinstance(error, AccessError) else PolicyDeskError(UNAVAILABLE))
            return await refusal(scope, receive, send)
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:  # Starlette's own refusal names no limit
            return await (await _too_large())(scope, receive, send)
        return await app({**scope, "state": {"session": session}}, receive, send)

    return gate


class _Mcp:
    """An extra, which is loaded for its first request."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await run_in_threadpool(self._load))(scope, receive, send)

    def _load(self) -> ASGIApp:
        require_extra("mcp", "mcp", "This is the address for MCP")
        from api.mcp_server import serve_mcp

        return serve_mcp


async def _refused(request: Request, error: PolicyDeskError) -> JSONResponse:
    status = next((status for kind, status in STATUSES if isinstance(error, kind)), 503)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, TooFast):
        headers["Retry-After"] = str(error.seconds)
    return JSONResponse({"detail": storable(str(error))}, status, headers)


async def _too_large(*_: object) -> JSONResponse:
    return JSONResponse({"detail": f"The body is over the limit of {MAX_BODY_BYTES // 1024} KB."}, 413)


async def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    """Without the value itself, which FastAPI would repeat."""
    if isinstance(error.body, bytes) or any(fault["type"] == "json_invalid" for fault in error.errors()):
        return JSONResponse({"detail": "The body must be JSON, sent with “Content-Type: application/json”."}, 400)
    named = error.errors()[:FAULTS_NAMED]
    faults = (f"{'.'.join(map(str, each['loc'][1:])) or each['loc'][0]}: {each['msg']}." for each in named)
    return JSONResponse({"detail": storable(" ".join(faults))}, 422)
