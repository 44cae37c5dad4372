"""One live call, as notebooks and commands both make it. Only the sending differs."""

import threading
from dataclasses import dataclass, field
from functools import cache

import httpx2

from judgelab.display import warn
from judgelab.models.live.replies import LiveReply, objection, read_reply, without
from judgelab.models.live.store import Shelf
from judgelab.models.replay.wire import Json

_SAYING = threading.Lock()


@dataclass
class Exchange:
    shelf: Shelf
    writer: str
    request: Json
    sample: int
    dropped: list[str] = field(default_factory=list)  # settings that the model objects to

    @property
    def body(self) -> Json:
        return without(self.request, self.dropped)

    def recall(self) -> LiveReply | None:
        return self._noted(self.shelf.get(self.request, self.sample))

    def give_way(self, response: httpx2.Response) -> bool:
        """If the model objects to a setting, drop it, and say that `body` is worth sending."""
        if setting := objection(response, self.body):
            self.dropped = [*self.dropped, setting]
        return bool(setting)

    def keep(self, response: httpx2.Response) -> LiveReply | None:
        """Store the reply, if the response holds one."""
        if reply := read_reply(response, self.request):
            reply.dropped = self.dropped
            self.shelf.put(self.writer, self.request, self.sample, reply)
        return self._noted(reply)

    def _noted(self, reply: LiveReply | None) -> LiveReply | None:
        if reply and "temperature" in reply.dropped:
            with _SAYING:
                _say_once(self.shelf, self.request["model"])
        return reply


@cache
def _say_once(_shelf: Shelf, model: str) -> None:
    warn(f"{model} takes no temperature, so none is sent. It samples at its own.")
