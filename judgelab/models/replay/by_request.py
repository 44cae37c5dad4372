"""Replies keyed on the whole request and a sample number, for when wording is what counts."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from judgelab.errors import InputError
from judgelab.models.replay.formats import FIX, Line, RequestHeader, RequestReply, parse_reply
from judgelab.models.replay.wire import Json, Miss, turns_of

# These choose the recording or shape the response. They do not change what the model says.
_NOT_IN_KEY = {"model", "stream", "stream_options", "logprobs", "top_logprobs", "user", "metadata"}


def request_key(request: Json) -> str:
    settings = {
        name: float(value) if type(value) is int else value  # so that 0 and 0.0 agree
        for name, value in request.items()
        if name not in _NOT_IN_KEY and value is not None
    }
    normalised = json.dumps(settings | {"messages": turns_of(request)}, sort_keys=True)
    return hashlib.sha256(normalised.encode()).hexdigest()


class RequestRecording:
    def __init__(self, path: Path, header: RequestHeader, lines: Iterable[Line]) -> None:
        self.path, self.header = path, header
        self._replies: dict[tuple[str, int], RequestReply] = {}
        for line in lines:
            reply = parse_reply(path, line, RequestReply)
            try:
                key = request_key(reply.request), reply.sample
            except Miss:
                raise InputError(f"{path}, line {line[0]}: damaged 'request'. {FIX}") from None
            if key in self._replies:
                raise InputError(f"{path}, line {line[0]}: this sample is repeated. {FIX}")
            self._replies[key] = reply

    def get(self, request: Json, sample: int) -> RequestReply | None:
        return self._replies.get((request_key(request), sample))

    def find(self, request: Json, samples_used: Counter[tuple[Path, str]]) -> RequestReply:
        """`samples_used` belongs to the client, so that each client starts at sample 0."""
        key = request_key(request)
        sample = samples_used[self.path, key]
        if (key, sample) in self._replies:
            # The API's own default temperature is 1.
            samples_used[self.path, key] += request.get("temperature") != 0
            return self._replies[key, sample]
        if sample:
            raise Miss(
                "no_more_samples",
                f"Recognised the request, but all {sample} recorded samples are used. "
                "Call connect() again to start from the first.",
            )
        raise Miss(
            "unknown_request",
            f"The recording '{self.header.name}' has no such request. Its messages and "
            "settings must be exactly the recorded ones.",
        )
