"""Give each call one of the engine's slots, so that a shared start of prompts is computed once.

llama.cpp reuses a prompt only within a slot. Left alone, eight calls at once would each compute
the same instructions. So we save the first call's prompt, and load it into the other slots.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import httpx2

from judgelab.models.replay.wire import Json

SLOTS = 8
CONTEXT_TOKENS = 12_288  # for all slots together, though one may take it all
IDLE_SECONDS = 120  # then the engine frees its memory, for the next lesson's notebook

_WORTH_COPYING = 32  # tokens
_SHORT_REPLY = 4  # tokens: too few to gain from being written side by side


def _shared(one: Sequence[int], other: Sequence[int]) -> int:
    """Return the length of the start that two prompts have in common."""
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


class Slots:
    def __init__(self, http: httpx2.Client) -> None:
        self._http = http
        self._prompts: list[list[int]] = [[] for _ in range(SLOTS)]
        self._saved: list[int] = []
        self._reserved: dict[int, int] = {}  # the tokens that each busy slot may come to hold
        self._last_used = time.monotonic()
        self._turn, self._freed = threading.Lock(), threading.Condition()

    @contextmanager
    def ready_for(self, request: Json) -> Iterator[int]:
        """Wait for a slot and for room in the context, load what is known, and yield the slot."""
        prompt, reply_tokens = self._tokens(request), request["max_tokens"]
        with ExitStack() as turn:
            turn.enter_context(self._turn)
            slot = self._reserve(prompt, len(prompt) + reply_tokens)
            try:
                self._load_saved(slot, prompt)
                # A short call keeps the turn, so the next one finds its prompt in a free slot.
                if reply_tokens > _SHORT_REPLY:
                    self._save_for_others(slot, prompt)
                    turn.close()
                yield slot
            finally:
                with self._freed:
                    del self._reserved[slot]
                    self._last_used = time.monotonic()
                    self._freed.notify()

    def _tokens(self, request: Json) -> list[int]:
        """Return the prompt's tokens, or none for a bad request: the call itself will say why."""
        text = self._http.post("/apply-template", json=request).json().get("prompt", "")
        tokenised = self._http.post("/tokenize", json={"content": text, "add_special": True})
        tokens: list[int] = tokenised.json().get("tokens", [])
        return tokens

    def _reserve(self, prompt: list[int], tokens: int) -> int:
        def has_room() -> bool:
            fits = sum(self._reserved.values()) + tokens <= CONTEXT_TOKENS
            return not self._reserved or (fits and len(self._reserved) < SLOTS)

        with self._freed:
            self._freed.wait_for(has_room)
            if not self._reserved and time.monotonic() - self._last_used > IDLE_SECONDS:
                self._prompts = [[] for _ in range(SLOTS)]
            free = (slot for slot in range(SLOTS) if slot not in self._reserved)
            slot = max(free, key=lambda slot: _shared(self._prompts[slot], prompt))
            self._reserved[slot] = tokens
        return slot

    def _load_saved(self, slot: int, prompt: list[int]) -> None:
        if _shared(self._saved, prompt) - _shared(self._prompts[slot], prompt) >= _WORTH_COPYING:
            self._transfer("restore", slot)
        self._prompts[slot] = prompt

    def _save_for_others(self, slot: int, prompt: list[int]) -> None:
        """Save a prompt that may open a batch, or whose start another slot has needed too."""
        covered = _shared(self._saved, prompt)
        may_open_a_batch = len(self._reserved) == 1 and covered < _WORTH_COPYING <= len(prompt)
        others = (other for at, other in enumerate(self._prompts) if at != slot)
        in_common = max(_shared(other, prompt) for other in others)
        if may_open_a_batch or in_common - covered >= _WORTH_COPYING:
            # A busy slot cannot be saved, so the prompt is read first, with no reply.
            reading = {"prompt": prompt[:-1], "n_predict": 0, "id_slot": slot}
            if self._http.post("/completion", json=reading).is_success:
                self._saved = prompt if self._transfer("save", slot) else []

    def _transfer(self, action: str, slot: int) -> bool:
        """Save or restore a slot. If that fails, the engine just computes the prompt."""
        asked = {"filename": "prompt"}
        return self._http.post(f"/slots/{slot}?action={action}", json=asked).is_success
