"""In-process stand-ins for an OpenAI-compatible server."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import httpx2

from judgelab.errors import InputError
from judgelab.models.replay import wire
from judgelab.models.replay.by_request import RequestRecording
from judgelab.models.replay.formats import STEPS, Reply, Step
from judgelab.models.replay.recordings import bundled_recordings, open_recording
from judgelab.models.replay.responses import as_chat_request, as_response
from judgelab.models.replay.wire import CHAT_ROUTE, RESPONSES_ROUTE, Json, Miss
from judgelab.models.settings import DEFAULT, default_recording


class Endpoint(ABC):
    @abstractmethod
    def answer(self, request: Json) -> tuple[str, Reply]:
        """Return the model's name and its reply, or raise Miss."""

    def __call__(self, request: httpx2.Request) -> httpx2.Response:
        if request.url.path == "/v1/models":
            return wire.models_response(list(bundled_recordings()))
        if (route := request.url.path.removeprefix("/v1")) not in (CHAT_ROUTE, RESPONSES_ROUTE):
            message = (
                "The mock answers only client.chat.completions.create(...) "
                "and client.responses.create(...)."
            )
            return wire.error_response(404, "unknown_url", message)
        return self.respond(json.loads(request.content or "{}"), route)

    def respond(self, body: Json, route: str = CHAT_ROUTE) -> httpx2.Response:
        try:
            if route == RESPONSES_ROUTE:
                return as_response(body, *self.answer(as_chat_request(body)))
            return wire.completion_response(body, *self.answer(body))
        except Miss as miss:
            return wire.miss_response(miss)
        except InputError as error:
            return wire.error_response(400, "bad_input", str(error))


class Replay(Endpoint):
    def __init__(self, recording: str | Path | None, step: Step | None, bundled_only: bool) -> None:
        if step not in (None, *STEPS):
            raise InputError(f"Unknown step {step!r}. Use one of: {', '.join(STEPS)}.")
        own = default_recording()
        self._pinned = recording is not None
        self._recording = open_recording(recording or (DEFAULT if bundled_only else own))
        self._step, self._bundled_only = step, bundled_only
        self._samples_used: Counter[tuple[Path, str]] = Counter()

    def answer(self, request: Json) -> tuple[str, Reply]:
        name = str(request.get("model"))
        known = name in bundled_recordings()
        another = known and not self._pinned and name != DEFAULT
        recording = open_recording(name) if another else self._recording
        if isinstance(recording, RequestRecording):
            return recording.header.model, recording.find(request, self._samples_used)

        wire.refuse_unrecorded_options(request)
        try:
            turns = wire.turns_of(request)
            reply = recording.find(turns, self._step, bundled_only=self._bundled_only)
        except Miss as miss:
            if miss.code != "unknown_question" or known or self._pinned:
                raise
            names = ", ".join(bundled_recordings())
            unknown = f"No recording is called {name!r}. The recordings are: {names}."
            raise Miss(miss.code, f"{unknown} {miss.cause}", miss.live_would_answer) from None
        return recording.header.steps[reply.step].model, reply


class Scripted(Endpoint):
    """Gives the replies of a script in order. No model wrote them, so it counts no tokens."""

    def __init__(self, replies: Iterable[str]) -> None:
        self._replies = iter(replies)

    def answer(self, request: Json) -> tuple[str, Reply]:
        wire.turns_of(request)
        content = next(self._replies, None)
        if content is None:
            raise Miss("script_ended", "The scripted model was called more often than expected.")
        reply = Reply(content=content, finish_reason="stop", prompt_tokens=0, completion_tokens=0)
        return "scripted", reply
