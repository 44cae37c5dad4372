"""Run a learner's async function on a clock that jumps, so that waits are exact and free."""

import asyncio
import inspect
import selectors
import sys
import threading
import time
from collections.abc import Awaitable
from concurrent.futures import Future
from typing import Any
from unittest.mock import patch

from autograder.engine import fences
from autograder.tasks import Failure, Function


class _Clock(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> list[Any]:
        if timeout is None:
            why = "Everything is waiting, and nothing will wake it. Is a slot never given back?"
            raise Failure("it never finishes", why)
        self.now += timeout
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._clock = _Clock()
        super().__init__(self._clock)
        self.set_exception_handler(lambda *_: None)  # it would write to stderr, at any later time

    def time(self) -> float:
        return self._clock.now


def awaiting(function: Function) -> Function:
    """A plain function that calls `function` and awaits its result.

    It does so in a thread, because a notebook's own loop is running in this one.
    """

    async def call(args: tuple[Any, ...]) -> Any:
        result: Awaitable[Any] = function(*args)
        if not inspect.isawaitable(result):
            raise Failure("nothing to await", "Keep the `async def` that the task gave you.")
        return await result

    def run(*args: Any) -> Any:
        outcome: Future[Any] = Future()
        watcher, real_sleep = sys.getprofile(), time.sleep

        def work() -> None:
            sys.setprofile(watcher)
            try:
                with asyncio.Runner(loop_factory=_Loop) as runner:
                    value = runner.run(call(args))
                outcome.set_result(value)
            except BaseException as error:
                outcome.set_exception(error)

        def sleep(seconds: float) -> None:
            if threading.current_thread() is thread:
                why = "time.sleep stops every other call as well. Use `await asyncio.sleep(...)`."
                raise Failure("a call of time.sleep", why)
            real_sleep(seconds)

        thread = threading.Thread(target=work, daemon=True)
        with patch("time.sleep", sleep):
            thread.start()
            try:
                while not outcome.done():
                    thread.join(0.05)  # briefly, so that the time limit can reach this thread
            finally:
                if not outcome.done() and thread.ident:
                    fences.interrupt(thread.ident)
        return outcome.result()

    return run
