"""Delay and faults to order, so that a client's patience and retries can be tested."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from random import Random

from judgelab.errors import InputError

KINDS = ("429", "500", "drop")


@dataclass
class Faults:
    """The delay, the failures and the queue that a served recording is to show."""

    delay: float = 0  # seconds that each reply takes
    share: float = 0  # of the calls, from 0 to 1, that meet a fault
    kinds: tuple[str, ...] = KINDS
    seed: int = 0
    capacity: int | None = None  # calls served at once; the others queue
    _tries: Counter[bytes] = field(default_factory=Counter, init=False, repr=False)

    def __post_init__(self) -> None:
        if not 0 <= self.share <= 1:
            raise InputError(f"The share of faults is {self.share:g}. Give 0 to 1, such as 0.3.")
        if not 0 <= self.delay <= 3600:
            raise InputError(f"The delay is {self.delay:g}. Give 0 to 3,600 seconds.")
        if not self.kinds or set(self.kinds) - set(KINDS):
            raise InputError(f"The kinds of fault are {', '.join(KINDS)}. Give one or more.")

    def draw(self, request: bytes) -> str | None:
        """It depends on the seed, the request and how often that was sent: not on the order."""
        if not self.share:
            return None
        digest = hashlib.sha256(request).digest()
        self._tries[digest] += 1
        rng = Random(f"{self.seed} {digest.hex()} {self._tries[digest]}")
        return rng.choice(self.kinds) if rng.random() < self.share else None
