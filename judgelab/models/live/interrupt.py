"""Ctrl-C during a live command."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from judgelab.models.live.throttle import Throttle
from judgelab.old_names import renamed_parameters

INTERRUPTED = "of Ctrl-C"


@renamed_parameters(gate="throttle")
@contextmanager
def landing_on_interrupt(throttle: Throttle) -> Iterator[None]:
    """The calls in flight are paid for, so the first Ctrl-C waits for them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def land(*_: object) -> None:
        signal.signal(signal.SIGINT, earlier)
        throttle.stop(INTERRUPTED)
        tqdm.write("Storing the calls in flight. Ctrl-C again gives them up.", sys.stderr)

    earlier = signal.signal(signal.SIGINT, land)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)
