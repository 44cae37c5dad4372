"""What a provider's error means, whatever its shape and status. docs/live.md lists them."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import httpx2

from judgelab.files import encodable

Meaning = Literal["bad key", "no credit", "no access", "no model", "filtered", "cut off", "other"]

_BAD_GATEWAY = 502
_BY_STATUS: dict[int, Meaning] = {
    401: "bad key",
    402: "no credit",
    403: "no access",
    404: "no model",
}
_BY_CODE: dict[str, Meaning] = {
    "insufficient_quota": "no credit",
    "model_not_found": "no model",
    "content_filter": "filtered",
    "content_policy_violation": "filtered",
}
# These come as a plain 400. The phrases are narrow, because an error may quote the prompt.
_BY_WORDS: dict[Meaning, str] = {
    "bad key": r"pass a valid api key|api key (not valid|expired)|incorrect api key",
    "no credit": r"credit balance is too low|reached your specified (workspace )?api usage limit",
    "filtered": r"flagged as potentially violating|blocked by content filtering",
    "cut off": r"output limit was reached|tokens': integer below minimum",
}


@dataclass(frozen=True)
class ProviderError:
    message: str  # the server's own words, without the JSON around them
    meaning: Meaning


def body_of(response: httpx2.Response) -> Any:
    """Return the response's JSON, or None. Bytes that are not UTF-8 spoil only their letter."""
    try:
        return json.loads(response.content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def read_error(response: httpx2.Response) -> ProviderError:
    """Return what a response that holds no completion says, and what that means."""
    error, status = _error_in(body_of(response)), response.status_code
    message = encodable(" ".join(str(error.get("message") or response.text).split())[:400])
    meanings = [_BY_CODE.get(str(error.get(field))) for field in ("code", "type")]
    if isinstance(metadata := error.get("metadata"), dict) and "flagged_input" in metadata:
        meanings.append("filtered")  # OpenRouter's moderation, which is a 403
    if status == 400:
        meanings += [m for m, words in _BY_WORDS.items() if re.search(words, message.lower())]
    return ProviderError(message, next(filter(None, meanings), _BY_STATUS.get(status, "other")))


def mend_status(response: httpx2.Response) -> None:
    """Make the response to a chat completion tell the client truly whether to retry."""
    content = response.read()
    # A look at the bytes spares most replies a second parse.
    if response.is_success and (b'"error"' in content or b'"message"' not in content):
        body = body_of(response)
        error = _error_in(body)
        if error or not (isinstance(body, dict) and body.get("choices")):
            code = str(error.get("code"))
            response.status_code = int(code) if re.fullmatch(r"[45]\d\d", code) else _BAD_GATEWAY
    if response.status_code == 429 and read_error(response).meaning == "no credit":
        response.headers["x-should-retry"] = "false"  # it does not come back by waiting


def _error_in(body: Any) -> dict[str, Any]:
    """Gemini wraps its error in a list. A router may put one in a choice."""
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return {}
    error = body.get("error")
    with suppress(LookupError, TypeError, AttributeError):
        choice = body["choices"][0]
        has_failed = choice.get("finish_reason") == "error"
        error = error or choice.get("error") or (has_failed and "the model failed in mid-reply")
    if not error:
        return {} if body.get("choices") else body
    return error if isinstance(error, dict) else {"message": error}
