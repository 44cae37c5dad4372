"""Plain-text calls of OpenAI's Responses API, turned into chat completions and back."""

import time
import uuid
from typing import Any

import httpx2

from judgelab.models.replay.formats import Reply
from judgelab.models.replay.wire import Json, Miss, json_response

ID_PREFIX = "resp_unkept_"  # no server holds such a response, so none can continue from it
_IN_A_CHAT = {
    "model": "model",
    "temperature": "temperature",
    "top_p": "top_p",
    "user": "user",
    "max_output_tokens": "max_tokens",
}
_CUT_SHORT = {"length": "max_output_tokens", "content_filter": "content_filter"}


def as_chat_request(request: Json) -> Json:
    """Return the same call as a chat completion, or raise Miss if it is more than plain text.

    >>> as_chat_request({"model": "m", "input": "Hello"})
    {'model': 'm', 'messages': [{'role': 'user', 'content': 'Hello'}]}
    """
    chat: Json = {}
    for option, value in request.items():
        match option, value:
            case _ if option in _IN_A_CHAT:
                chat[_IN_A_CHAT[option]] = value
            case "reasoning", {"effort": effort, **others} if not others:
                chat["reasoning_effort"] = effort
            case ("input" | "instructions" | "metadata", _) | (_, None | False | []):
                pass
            case "text", {"format": {"type": "text"}, **others} if not others:
                pass
            case _:
                raise Miss(
                    "unrecorded_option",
                    f"The mock's responses are plain text, so `{option}` cannot be honoured. "
                    "Leave it out.",
                    live_would_answer=True,
                )
    given, instructions = request.get("input"), request.get("instructions")
    items = given if isinstance(given, list) else [{"role": "user", "content": given}]
    opening = [{"role": "system", "content": instructions}] if instructions else []
    return chat | {"messages": [_message(item) for item in (*opening, *items)]}


def _message(item: Any) -> Json:
    match item:
        case {"role": str(role), "content": str(text)}:
            return {"role": "system" if role == "developer" else role, "content": text}
        case {"role": role, "content": list(parts)} if all(map(_is_text, parts)):
            return _message({"role": role, "content": "".join(part["text"] for part in parts)})
    raise Miss(
        "invalid_messages",
        "`input` must be a text, or a list of dicts, each with a role and a text content. "
        "From a Chat, pass chat.messages.",
    )


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)


def as_response(request: Json, model: str, reply: Reply) -> httpx2.Response:
    """Return the reply in the shape that `client.responses.create` reads."""
    reason = _CUT_SHORT.get(reply.finish_reason)
    status, unique = "incomplete" if reason else "completed", uuid.uuid4().hex
    text = {"type": "output_text", "text": reply.content, "annotations": []}
    refusal = {"type": "refusal", "refusal": reply.refusal}
    message = {"id": f"msg_{unique}", "type": "message", "role": "assistant", "status": status}
    usage = {
        "input_tokens": reply.prompt_tokens,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": reply.completion_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": reply.prompt_tokens + reply.completion_tokens,
    }
    echoed = ("instructions", "max_output_tokens", "metadata", "temperature", "top_p")
    body = {name: request.get(name) for name in echoed} | {
        "id": ID_PREFIX + unique,
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
        "status": status,
        "incomplete_details": reason and {"reason": reason},
        "output": [message | {"content": [refusal if reply.refusal else text]}],
        "parallel_tool_calls": False,
        "tool_choice": "none",
        "tools": [],
        "usage": usage,
    }
    return json_response(200, body)
