"""Requests and responses in the shape of OpenAI's chat completions API."""

import json
import re
import time
import uuid
from collections.abc import Iterator
from typing import Any

import httpx2

from judgelab.models.replay.formats import Reply, TokenLogprob

Json = dict[str, Any]
CAUSE_HEADER = "x-miss-cause"
CHAT_ROUTE, RESPONSES_ROUTE = "/chat/completions", "/responses"


class Miss(Exception):
    """No recorded reply fits. `code` says which kind of miss it is.

    `live_would_answer` adds the advice to go live, which is of no use in a check or an interview.
    """

    def __init__(self, code: str, message: str, live_would_answer: bool = False) -> None:
        super().__init__(
            message + " Or set JUDGELAB_MODEL to ask a live model." * live_would_answer
        )
        self.code, self.cause, self.live_would_answer = code, message, live_would_answer


def turns_of(request: Json) -> list[tuple[str, str]]:
    """Each message's role and text."""
    try:
        turns = [(message["role"], _text(message["content"])) for message in request["messages"]]
    except (KeyError, TypeError):
        turns = []
    if not turns:
        raise Miss(
            "invalid_messages",
            "`messages` must be a list of dicts, each with a role and a text content. "
            "From a Chat, pass chat.messages.",
        )
    return turns


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "".join(part["text"] for part in content or [])


def error_response(status: int, code: str, message: str) -> httpx2.Response:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": None, "code": code}
    return json_response(status, {"error": error})


def miss_response(miss: Miss) -> httpx2.Response:
    """Return a 400, which the client does not retry. A header holds the cause alone."""
    response = error_response(400, miss.code, str(miss))
    response.headers[CAUSE_HEADER] = json.dumps(miss.cause)
    return response


def models_response(names: list[str]) -> httpx2.Response:
    models = [{"id": n, "object": "model", "created": 0, "owned_by": "judgelab"} for n in names]
    return json_response(200, {"object": "list", "data": models})


def json_response(status: int, body: Json) -> httpx2.Response:
    headers = {"content-type": "application/json"}
    return httpx2.Response(status, headers=headers, content=json.dumps(body))


def refuse_unrecorded_options(request: Json) -> None:
    """A recorded reply cannot honour these, and ignoring them would mislead."""
    asked = {
        "n": request.get("n") not in (None, 1),
        "tools": bool(request.get("tools")),
        "response_format": (request.get("response_format") or {}).get("type", "text") != "text",
    }
    for option in (option for option, used in asked.items() if used):
        raise Miss(
            "unrecorded_option",
            f"Each recorded reply is one plain text, so `{option}` cannot be honoured. "
            "Leave it out.",
            live_would_answer=True,
        )


def completion_response(request: Json, model: str, reply: Reply) -> httpx2.Response:
    tokens = None
    if request.get("logprobs"):
        if reply.logprobs is None:
            raise Miss(
                "no_logprobs",
                "The reply was found, but it was recorded without log-probabilities. "
                "Leave `logprobs` out.",
            )
        tokens = [_token(token, request.get("top_logprobs") or 0) for token in reply.logprobs]
    envelope = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": model}
    usage = {
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "total_tokens": reply.prompt_tokens + reply.completion_tokens,
    }
    if request.get("stream"):
        chunks: list[Json] = [{"choices": [choice]} for choice in _deltas(reply, tokens)]
        if (request.get("stream_options") or {}).get("include_usage"):
            chunks.append({"choices": [], "usage": usage})
        events = [json.dumps(envelope | {"object": "chat.completion.chunk"} | c) for c in chunks]
        body = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
        return httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=body)
    content = None if reply.refusal and not reply.content else reply.content
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, "refusal": reply.refusal},
        "finish_reason": reply.finish_reason,
        "logprobs": None if tokens is None else {"content": tokens},
    }
    return json_response(
        200, envelope | {"object": "chat.completion", "choices": [choice], "usage": usage}
    )


def _token(recorded: TokenLogprob, top: int) -> Json:
    def entry(token: str, logprob: float) -> Json:
        return {"token": token, "logprob": logprob, "bytes": list(token.encode())}

    token, logprob, rivals = recorded
    return entry(token, logprob) | {"top_logprobs": [entry(*rival) for rival in rivals[:top]]}


def _deltas(reply: Reply, tokens: list[Json] | None) -> Iterator[Json]:
    """Stream word by word. Log-probabilities come together, in the closing chunk."""
    yield {"index": 0, "delta": {"role": "assistant", "content": ""}, "finish_reason": None}
    for word in re.findall(r"\s*\S+|\s+", reply.content):
        yield {"index": 0, "delta": {"content": word}, "finish_reason": None}
    logprobs = None if tokens is None else {"content": tokens}
    yield {"index": 0, "delta": {}, "finish_reason": reply.finish_reason, "logprobs": logprobs}
