"""The viewer's routes, and what every request passes on its way to one."""

import json
import logging
import mimetypes
from collections.abc import Awaitable, Callable, Iterable
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import InvalidInputError, LimitError, NotFoundError, ScratchpadError
from scratchpad.server.hosts import HostGuard
from scratchpad.web import actions, documents, editing, lists, searching
from scratchpad.web.access import Access
from scratchpad.web.live import Streams
from scratchpad.web.templating import assets_route, render
from scratchpad.web.visit import Handler, Visit
from scratchpad.web.windows import Plans
from scratchpad.web.wording import Wording

logger = logging.getLogger(__name__)

_PAGES: dict[str, Handler] = {
    "/": lists.home,
    "/spaces/*": lists.space,
    "/pads": lists.pads,
    "/workspaces": lists.workspaces,
    "/logs": lists.logs,
    "/logs/*": lists.log,
    "/activity": lists.activity,
    "/search": searching.search,
    "/pads/*": documents.pad,
    "/windows/*": documents.window,
    "/history/*": documents.history,
    "/edit/*": editing.editor,
    "/new": editing.blank,
}
_CHANGES: dict[str, Handler] = {
    "/new": editing.create,
    "/edit/*": editing.save,
    "/rename/*": actions.rename,
    "/delete/*": actions.delete,
    "/restore/*": actions.restore,
    "/break-claim/*": actions.break_claim,
    "/set-status/*": actions.set_status,
    "/move-space/*": actions.move_space,
    "/delete-log/*": actions.delete_log,
    "/restore-log/*": actions.restore_log,
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; object-src 'none'; frame-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_STATUS = {
    "invalid_input": 400,
    "forbidden": 403,
    "not_found": 404,
    "version_gone": 404,
    "conflict": 409,
    "limit": 413,
}
_SIGN_IN_BYTES = 4096


def create_app(pads: Scratchpad, access: Access, *, bound: str, allowed: Iterable[str] = ()) -> Starlette:
    # Windows takes types from its registry, where scripts are often plain text.
    mimetypes.add_type("text/javascript", ".js")
    streams = Streams(access)

    def health(request: Request) -> Response:
        pads.feed.cursor_now()
        return JSONResponse({"status": "ok"})

    app = Starlette(
        routes=[
            *(
                Route(path.replace("*", "{place:path}"), _signed_in(handler), methods=[method])
                for method, table in (("GET", _PAGES), ("POST", _CHANGES))
                for path, handler in table.items()
            ),
            Route("/sign-in", _sign_in, methods=["POST"]),
            Route("/sign-out", _signed_in(_sign_out), methods=["POST"]),
            Route("/events", streams.respond),
            Route("/health", health),
            Mount(assets_route(), StaticFiles(packages=[("scratchpad.web", "static")])),
            Route("/{rest:path}", _signed_in(_no_such_page)),
        ],
        middleware=[
            Middleware(_with_headers),
            Middleware(HostGuard, bound=bound, allowed=allowed, exempt_paths=["/health"], same_origin=True),
        ],
        exception_handlers={ScratchpadError: _failure},
    )
    app.state.access, app.state.streams, app.state.plans = access, streams, Plans()
    # A malformed setting is refused now, not at a request.
    app.middleware_stack = app.build_middleware_stack()
    return app


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                is_asset = scope["path"].startswith(f"{assets_route()}/") and message["status"] < 400
                caching = "max-age=31536000, immutable" if is_asset else "no-store"
                MutableHeaders(scope=message).update({**_HEADERS, "Cache-Control": caching})
            await send(message)

        await app(scope, receive, sending)

    return wrapped


def _signed_in(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        access: Access = request.app.state.access
        is_change = request.method == "POST"
        if not is_change and (onward := _admitted_by_token(request)):
            return onward
        if not (admitted := await run_in_threadpool(access.check, request)):
            if is_change:
                return _signed_out(request)
            # A form that asks for a key is an ordinary page.
            return render(
                request, "sign_in.html", 200 if access.with_keys else 401, with_keys=access.with_keys
            )
        session, pads = admitted
        form = await _form(request, pads.caller.limits.request_bytes) if is_change else {}
        if form.get("user", pads.caller.tenant) != pads.caller.tenant:  # Another user has signed in since.
            return _signed_out(request)
        return await run_in_threadpool(lambda: _answer(handler, Visit(request, session, pads, form)))

    return endpoint


def _admitted_by_token(request: Request) -> Response | None:
    """If the URL holds the owner's token: a session, and the way to the same page without it."""
    if not (token := request.query_params.get("token")):
        return None
    query = request.url.remove_query_params("token").query
    path = "/" + quote(request.scope["path"].lstrip("/"))
    onward = RedirectResponse(path + f"?{query}" * bool(query), 303)
    return onward if request.app.state.access.admit_owner(token, request, onward) else None


def _signed_out(request: Request) -> Response:
    advice = Wording(request)("You are signed out. Sign in again in another tab, then retry.")
    return JSONResponse({"error": advice}, 401)


def _answer(handler: Handler, visit: Visit) -> Response:
    try:
        return handler(visit)
    except ScratchpadError as error:
        if visit.request.method == "POST":  # Even of the store: it tells whether the change was saved.
            return _refusal(error)
        if error.code not in _STATUS:
            raise
        return visit.page("error.html", _STATUS[error.code], error=error)


def _refusal(error: ScratchpadError) -> Response:
    return JSONResponse({"error": str(error)}, _STATUS.get(error.code, 503))


def _failure(request: Request, error: Exception) -> Response:
    """For an error outside a handler, where the visitor may be a stranger, or one that no page can show."""
    assert isinstance(error, ScratchpadError)
    is_change = request.method == "POST"
    if is_change and error.code in _STATUS:
        return _refusal(error)
    # A store's own message may say where it is, which is not for whoever asks.
    logger.warning("%s", error)
    if is_change:
        advice = Wording(request)("The store is not answering. Nothing was changed. Retry in a moment.")
        return JSONResponse({"error": advice}, 503)
    return render(request, "unavailable.html", _STATUS.get(error.code, 503))


async def _form(request: Request, most_bytes: int) -> dict[str, str]:
    """Forms come as JSON, which keeps text exact and which no other site may send unasked."""
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise InvalidInputError("The request is not JSON. Use the viewer's own pages, with JavaScript on.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise LimitError(f"The request is over the limit of {most_bytes:,} bytes. Send less text.")
    try:
        form = json.loads(body)
    except (ValueError, RecursionError):
        form = None
    if not isinstance(form, dict) or not all(isinstance(value, str) for value in form.values()):
        raise InvalidInputError("The request is not a JSON object of strings. Reload the page and try again.")
    return form


async def _sign_in(request: Request) -> Response:
    form, response = await _form(request, _SIGN_IN_BYTES), JSONResponse({"reload": True})
    if await run_in_threadpool(request.app.state.access.admit_user, form.get("key", ""), request, response):
        return response
    return JSONResponse({"error": Wording(request)("That key is wrong, or has been revoked.")}, 401)


def _sign_out(visit: Visit) -> Response:
    visit.request.app.state.access.end(visit.request, response := JSONResponse({"reload": True}))
    return response


def _no_such_page(visit: Visit) -> Response:
    raise NotFoundError(visit.wording("There is no page at this address."))
