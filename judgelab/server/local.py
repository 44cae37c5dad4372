"""Offer a local model at /v1."""

from starlette.background import BackgroundTask
from starlette.responses import Response, StreamingResponse

from judgelab.errors import InputError
from judgelab.models.local.names import local_name
from judgelab.models.local.transport import AsyncLocalTransport
from judgelab.models.local.weights import local_address
from judgelab.models.replay.wire import Json
from judgelab.models.translating import AsyncTranslatingHttp


class ServedModel:
    def __init__(self, model: str) -> None:
        if not (name := local_name(model)):
            raise InputError(f"{model} is not a local model. Write local, or local:NAME.")
        self.model, self._address = model, local_address(name)
        # No store: whoever calls a server keeps their own, and a second call is a second sample.
        self._http = AsyncTranslatingHttp(
            None, lambda _: None, transport=AsyncLocalTransport(name), trust_env=False
        )

    async def respond(self, route: str, body: Json) -> Response:
        request = self._http.build_request("POST", self._address + route, json=body)
        response = await self._http.send(request, stream=True)
        return StreamingResponse(
            response.aiter_bytes(),
            response.status_code,
            media_type=response.headers["content-type"],
            background=BackgroundTask(response.aclose),
        )
