"""Real `openai` clients that answer from a recording, a script or a live model."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
import openai

from judgelab.errors import InputError
from judgelab.models.choice import recording_to_replay
from judgelab.models.live.http import AsyncHttp, Http, Memory
from judgelab.models.live.replies import LiveReply, read_reply
from judgelab.models.replay.endpoint import Endpoint, Replay, Scripted
from judgelab.models.replay.formats import Step
from judgelab.models.settings import DEFAULT, default_recording


@dataclass(frozen=True)
class Call:
    """One request and its response. A streamed or failed call has no model, reply or tokens."""

    request: dict[str, Any]
    model: str = ""
    reply: str = ""
    finish_reason: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    refusal: str | None = None

    @classmethod
    def of(cls, request: dict[str, Any], reply: LiveReply) -> "Call":
        tokens = (reply.prompt_tokens, reply.completion_tokens)
        return cls(request, reply.model, reply.content, reply.finish_reason, *tokens, reply.refusal)

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def connect(
    recording: str | Path | None = None,
    *,
    step: Step | None = None,
    log: list[Call] | None = None,
    bundled_only: bool = False,
) -> openai.OpenAI:
    """Return a client that replays a recording, or is live when JUDGELAB_MODEL is set.

    Live replies are stored, and a request that the store holds is not sent again.

    recording: always replay this one, given by name or path.
    step: always replay, and accept only "generate", "judge" or "reflect" requests.
    log: a list that gets a `Call` for each chat completion.
    bundled_only: always replay, and never fetch GSM8K to recognise a question.
    """
    return _client(_endpoint(recording, step, bundled_only), log)


def connect_async(
    recording: str | Path | None = None,
    *,
    step: Step | None = None,
    log: list[Call] | None = None,
    bundled_only: bool = False,
) -> openai.AsyncOpenAI:
    """The twin of `connect` for `await client.chat.completions.create(...)`."""
    endpoint = _endpoint(recording, step, bundled_only)
    credentials = _credentials(endpoint)
    http = AsyncHttp(None if endpoint else Memory(), partial(_log, log), **_http_options(endpoint))
    return openai.AsyncOpenAI(http_client=http, **credentials)


def connect_scripted(replies: Iterable[str], *, log: list[Call] | None = None) -> openai.OpenAI:
    """Return a client whose scripted model gives these replies, one for each call."""
    return _client(Scripted(replies), log)


def _endpoint(recording: str | Path | None, step: Step | None, bundled_only: bool) -> Replay | None:
    only_replays = DEFAULT if step or bundled_only else None
    replays = recording_to_replay(recording or only_replays, default_recording())
    return Replay(recording, step, bundled_only) if replays else None


def _client(endpoint: Endpoint | None, log: list[Call] | None) -> openai.OpenAI:
    credentials = _credentials(endpoint)
    http = Http(None if endpoint else Memory(), partial(_log, log), **_http_options(endpoint))
    return openai.OpenAI(http_client=http, **credentials)


def _http_options(endpoint: Endpoint | None) -> dict[str, Any]:
    # Without trust_env=False, a proxy in the environment could take the call.
    return {"transport": httpx2.MockTransport(endpoint), "trust_env": False} if endpoint else {}


def _credentials(endpoint: Endpoint | None) -> dict[str, Any]:
    if endpoint:
        return {"api_key": "none", "base_url": "http://replay.invalid/v1", "max_retries": 0}
    if os.environ.get("OPENAI_API_KEY"):
        return {}
    if os.environ.get("OPENAI_BASE_URL"):
        return {"api_key": "none"}  # local servers need no key, but the client wants one
    raise InputError(
        "JUDGELAB_MODEL is set, but there is no endpoint. Set OPENAI_API_KEY, or OPENAI_BASE_URL "
        "for a local server, or unset JUDGELAB_MODEL to replay."
    )


def _log(log: list[Call] | None, response: httpx2.Response) -> None:
    if log is None or not response.request.url.path.endswith("/chat/completions"):
        return
    request = json.loads(response.request.content)
    reply = None if request.get("stream") else read_reply(response, request)
    log.append(Call.of(request, reply) if reply else Call(request))
