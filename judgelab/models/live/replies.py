"""What OpenAI-compatible servers really send back, and what they object to."""

from typing import Any

import httpx2
import openai

from judgelab.models.replay.formats import Reply
from judgelab.models.replay.wire import Json


class LiveReply(Reply):
    model: str  # the one that answered, which may be a dated version of the one asked for
    dropped: list[str] = []  # the request's settings that the model would not take


def read_reply(response: httpx2.Response, request: Json) -> LiveReply | None:
    """None when there is no completion: some proxies send an error or a page with status 200."""
    if not response.is_success:
        return None
    try:
        body = response.json()
        choice, usage = body["choices"][0], body.get("usage") or {}
        content = choice["message"].get("content") or ""  # None after a refusal or a filter
        if choice.get("finish_reason") == "error":
            return None
        return LiveReply(
            model=body.get("model") or request["model"],
            content=content if isinstance(content, str) else _joined(content),
            refusal=choice["message"].get("refusal"),
            finish_reason=choice.get("finish_reason") or "",
            prompt_tokens=usage.get("prompt_tokens") or 0,
            completion_tokens=usage.get("completion_tokens") or 0,
            logprobs=_logprobs((choice.get("logprobs") or {}).get("content")),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _joined(parts: list[Json]) -> str:
    return "".join(part.get("text", "") for part in parts)


def _logprobs(tokens: list[Json] | None) -> Any:
    def rivals(token: Json) -> list[tuple[str, float]]:
        return [(rival["token"], rival["logprob"]) for rival in token.get("top_logprobs") or ()]

    return tokens and [(token["token"], token["logprob"], rivals(token)) for token in tokens]


def objection(response: httpx2.Response, request: Json) -> str | None:
    """The setting that a model does not take at all. Reasoning models refuse both of these."""
    said = response.text.lower() if response.status_code in (400, 422) else ""
    if any(words in said for words in ("unsupported", "not support", "deprecated")):
        return next((s for s in ("max_tokens", "temperature") if s in request and s in said), None)
    return None


def without(request: Json, settings: list[str]) -> Json:
    """The request for a model that objects to these settings."""
    kept = {name: value for name, value in request.items() if name not in settings}
    if "max_tokens" in settings and "max_tokens" in request:
        kept["max_completion_tokens"] = request["max_tokens"]
    return kept


def error_message(error: openai.APIError) -> str:
    """The server's own words, without the JSON around them."""
    said = error.body.get("message") if isinstance(error.body, dict) else None
    return " ".join(str(said or error.message).split())[:400]
