"""Keep a learner's loop, `input()`, `exit()` or printing from reaching beyond one step."""

import ctypes
import io
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from types import FrameType
from typing import Any, NoReturn
from unittest.mock import patch

from autograder.tasks import Function

SECONDS = 5
_IMPORT_WEIGHT = 0.1  # a first `import scipy` can take longer than the whole limit
_PRINTED_CHARACTERS = 2000


# These are not Exceptions, so that a learner's `except Exception` lets them through.
class OutOfTime(BaseException):
    pass


class AskedForInput(BaseException):
    pass


class CalledReference(BaseException):
    pass


class Printed(io.StringIO):
    """Keeps the start of what is written."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, _PRINTED_CHARACTERS - self.tell())])
        return len(text)


def _no_input(*_args: object, **_kwargs: object) -> NoReturn:
    raise AskedForInput


@contextmanager
def fenced(namespace: dict[str, Any], timed: bool = True) -> Iterator[Printed]:
    """Run learner code with a time limit, no keyboard, and its printing kept aside."""
    # In a notebook, `exit` is IPython's own, which would shut the kernel down.
    exits = {name: namespace[name] for name in ("exit", "quit") if name in namespace}
    ipythons = [name for name, value in exits.items() if "Autocall" in type(value).__name__]
    printed = Printed()
    namespace.update(dict.fromkeys(ipythons, sys.exit))
    try:
        with (
            redirect_stdout(printed),
            redirect_stderr(printed),
            warnings.catch_warnings(action="ignore"),
            patch("builtins.input", _no_input),
            patch("getpass.getpass", _no_input),
            patch("sys.stdin", io.StringIO()),
            _time_limit() if timed else nullcontext(),
        ):
            yield printed
    finally:
        namespace.update({name: exits[name] for name in ipythons})


def interrupt(thread: int) -> None:
    """Raise OutOfTime in a thread. Unlike SIGALRM, this works on Windows and in any thread."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(OutOfTime))


def _is_importing(thread: int) -> bool:
    frames = traceback.walk_stack(sys._current_frames().get(thread))
    return any(frame.f_code.co_name == "_find_and_load" for frame, _ in frames)


@contextmanager
def _time_limit() -> Iterator[None]:
    thread = threading.get_ident()
    finished = threading.Event()

    def watch() -> None:
        used, tick = 0.0, SECONDS / 10
        while not finished.wait(tick):
            used += tick * (_IMPORT_WEIGHT if _is_importing(thread) else 1)
            if used >= SECONDS:
                interrupt(thread)  # again at each tick: a bare `except:` may swallow the first

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def forbidding(references: Sequence[Function], function: Function) -> Function:
    """Wrap `function`, so that its first call raises CalledReference if it reaches a reference.

    Only the first call of each case is watched, because watching is slow.
    """
    codes = {id(reference.__code__) for reference in references}
    watched = False

    def call(*args: Any) -> Any:
        nonlocal watched
        if watched:
            return function(*args)
        watched = True
        reached: list[FrameType] = []

        def watch(frame: FrameType, event: str, _: object) -> None:
            if event == "call" and id(frame.f_code) in codes:
                reached.append(frame)

        earlier = sys.getprofile()
        sys.setprofile(watch)
        try:
            return function(*args)
        finally:
            sys.setprofile(earlier)
            if reached:
                raise CalledReference

    return call
