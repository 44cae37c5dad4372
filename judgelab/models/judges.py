"""A judge under test: whatever answers a batch of requests."""

from collections.abc import Sequence
from math import exp
from pathlib import Path
from typing import Any, Protocol

from judgelab.chat import Chat
from judgelab.errors import InputError
from judgelab.models.replay.by_request import RequestRecording
from judgelab.models.replay.formats import Reply
from judgelab.models.replay.recordings import open_recording

JUDGES = ("smollm3", "smollm2", "olmo")  # the bundled recordings, largest model first

Request = dict[str, Any]
Sampled = tuple[Request, int]  # a request, and its sample number


class NotRecorded(InputError):
    pass


class Subject(Protocol):
    name: str

    def replies(self, asked: Sequence[Sampled]) -> list[Reply]: ...


class Recorded:
    """Reads a recording directly. Thousands of calls through a client would take seconds."""

    def __init__(self, name: str | Path) -> None:
        recording = open_recording(name)
        if not isinstance(recording, RequestRecording):
            raise InputError(f"{name} holds no probes. Name one of: {', '.join(JUDGES)}.")
        self._recording, self.name = recording, recording.header.name
        self.model = recording.header.model

    def replies(self, asked: Sequence[Sampled]) -> list[Reply]:
        found = [self._recording.get(request, sample) for request, sample in asked]
        if missing := found.count(None):
            raise NotRecorded(
                f"The recording '{self.name}' lacks {missing} of these {len(found)} replies. "
                "data/README.md lists what was recorded for each judge."
            )
        return [reply for reply in found if reply]


def make_request(chat: Chat, temperature: float, max_tokens: int) -> Request:
    return {"messages": chat.messages, "temperature": temperature, "max_tokens": max_tokens}


def subject(judge: str | Path | Subject) -> Subject:
    return Recorded(judge) if isinstance(judge, str | Path) else judge


def likeliest_replies(judge: str | Subject, chats: Sequence[Chat], max_tokens: int) -> list[Reply]:
    """One reply to each chat, at temperature 0."""
    return subject(judge).replies([(make_request(chat, 0, max_tokens), 0) for chat in chats])


def rivals(reply: Reply) -> list[tuple[str, float]]:
    """Return the likeliest first tokens of an answer, with their log-probabilities."""
    reading = reply.read(one_word=True)
    # After thinking, the first token is the thinking's and not the answer's.
    starts_with_answer = reading.answer == reply.content != "" and not reading.thinking
    return reply.logprobs[0][2] if reply.logprobs and starts_with_answer else []


def chance(reply: Reply, word: str, rival: str) -> float | None:
    """The probability of `word` as the first token, as a share of that of the two words."""
    likeliest = rivals(reply)
    wanted, other = (
        sum(exp(logprob) for token, logprob in likeliest if token.strip().lower() == spelt.lower())
        for spelt in (word, rival)
    )
    return wanted / (wanted + other) if wanted + other else None
