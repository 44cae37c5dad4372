"""Stop a command whose first replies are all unreadable, before it pays for the rest."""

import threading

from judgelab.errors import InputError
from judgelab.models.live.throttle import Throttle

UNREADABLE_AT_FIRST = 12
_CHARACTERS_SHOWN = 300


class FirstReplies:
    def __init__(self, throttle: Throttle) -> None:
        self._throttle, self._lock = throttle, threading.Lock()
        self._unreadable, self._has_read_one = 0, False

    def note(self, cause: str, reply: str) -> None:
        """Take in one result. `cause` says why it is unreadable, and is empty if it is not."""
        with self._lock:
            self._has_read_one |= not cause
            self._unreadable += bool(cause)
            # Stored replies alone never stop it, or a file with a bad start could not be finished.
            counted = min(self._unreadable, self._throttle.spent.calls)
            if self._has_read_one or counted < UNREADABLE_AT_FIRST:
                return
            shown = repr(reply[:_CHARACTERS_SHOWN]) + "..." * (len(reply) > _CHARACTERS_SHOWN)
            error = InputError(
                f"Stopped early, because the first {self._unreadable} results were all "
                f"unreadable: {cause}.\nThat reply was: {shown}"
            )
            self._throttle.stop("nothing was readable", error)
