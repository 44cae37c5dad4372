"""The scoring page's routes. Only the page itself may use them, because they can spend a key."""

import json
import secrets
from collections.abc import Callable
from typing import Any, Protocol

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from judgelab.errors import InputError
from judgelab.models.replay.wire import Json
from judgelab.pages import render
from judgelab.scoring.cases import MAX_CHARACTERS
from judgelab.server.bodies import read_body

TOKEN_HEADER = "x-judgelab-token"


class Bench(Protocol):
    def opening(self) -> Json: ...
    def score(self, form: Json) -> Json: ...
    def reweigh(self, form: Json) -> Json: ...


def _json(body: Any, status: int = 200) -> Response:
    # Not JSONResponse, which fails on half an emoji.
    return Response(json.dumps(body), status, media_type="application/json")


def page_routes(bench: Bench) -> list[Route]:
    # Another site can post to loopback, but it cannot read our page, and so cannot learn this.
    token = secrets.token_urlsafe()

    async def page(_: Request) -> Response:
        nonce = secrets.token_urlsafe()
        opening = bench.opening() | {"token": token, "limit": MAX_CHARACTERS}
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; "
            "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        headers = {"content-security-policy": policy, "cache-control": "no-store"}
        return HTMLResponse(render("score.html", opening=opening, nonce=nonce), headers=headers)

    def route(path: str, act: Callable[[Json], Json]) -> Route:
        async def respond(request: Request) -> Response:
            given = request.headers.get(TOKEN_HEADER, "")
            if not secrets.compare_digest(given.encode(), token.encode()):
                return _json({"error": "The server has restarted. Reload the page."}, 403)
            try:
                form = _form(await read_body(request))
                return _json(await run_in_threadpool(act, form))
            except HTTPException as error:
                return _json({"error": error.detail}, error.status_code)
            except (InputError, OSError) as error:
                return _json({"error": str(error)}, 400)

        return Route(path, respond, methods=["POST"])

    return [Route("/", page), route("/score", bench.score), route("/reweigh", bench.reweigh)]


def _form(body: bytes) -> Json:
    try:
        form = json.loads(body)
    except (ValueError, RecursionError):
        form = None
    if not isinstance(form, dict):
        raise InputError("The body is not a JSON object.")
    return form
