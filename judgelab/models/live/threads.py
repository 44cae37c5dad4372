"""Run work on threads that never keep the program from ending."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")

# One slow item holds back the results after it, so each thread may run this far ahead.
_LEAD = 16


def _fulfil(future: Future[Done], work: Callable[[], Done]) -> None:
    try:
        if future.set_running_or_notify_cancel():
            future.set_result(work())
    except BaseException as error:
        future.set_exception(error)


def in_background(work: Callable[[], Done]) -> Future[Done]:
    """Start the work on a thread that the program does not wait for when it ends."""
    future: Future[Done] = Future()
    threading.Thread(target=_fulfil, args=(future, work), daemon=True).start()
    return future


def ordered_map(
    function: Callable[[Item], Done], items: Iterable[Item], threads: int
) -> Iterator[Done]:
    """Map a function over a stream on a fixed number of threads, and keep the order."""
    jobs: SimpleQueue[tuple[Future[Done], Item] | None] = SimpleQueue()

    def work() -> None:
        while job := jobs.get():
            future, item = job
            _fulfil(future, partial(function, item))

    pending: deque[Future[Done]] = deque()
    started = 0
    try:
        for item in items:
            if started < threads:
                threading.Thread(target=work, daemon=True).start()
                started += 1
            pending.append(Future())
            jobs.put((pending[-1], item))
            while pending and (pending[0].done() or len(pending) >= threads * _LEAD):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
        for _ in range(started):
            jobs.put(None)
