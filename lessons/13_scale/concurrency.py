"""Lesson 13's async tasks. Their calls are scripted, and their clock is virtual."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random
from statistics import mean
from typing import Any

import httpx2
import openai

from autograder.tasks import Case, Failure, Probe, same


class _Server:
    """Answers item n with 10 * n, after that item's seconds."""

    def __init__(self, seconds: Sequence[float]) -> None:
        self.seconds = seconds
        self.asked: list[int] = []
        self.in_flight = self.most = 0
        self.ended = 0.0

    async def __call__(self, item: int) -> int:
        self.asked.append(item)
        self.in_flight += 1
        self.most = max(self.most, self.in_flight)
        await asyncio.sleep(self.seconds[item])
        self.in_flight -= 1
        self.ended = asyncio.get_running_loop().time()
        return 10 * item

    def run(self, probe: Probe, limit: int, expecting: str) -> Any:
        items = list(range(len(self.seconds)))
        shown = f"<gives 10 * item, after {list(self.seconds)} seconds>, {items}, {limit}"
        got = probe(self, items, limit, expecting=expecting, shown=shown)
        if items and not self.asked:
            raise Failure("no call ran", "A coroutine runs only once it is awaited.")
        return got


def map_bounded_cases(rng: Random) -> list[Case]:
    drawn = [rng.randint(1, 9) for _ in range(rng.randint(9, 12))]

    def in_order(probe: Probe) -> None:
        for seconds in ([3, 2, 1], drawn, []):
            server, expected = _Server(seconds), [10 * n for n in range(len(seconds))]
            got = server.run(probe, 3, repr(expected))
            if not same(expected, got):
                shuffled = isinstance(got, list) and sorted(got, key=repr) == sorted(
                    expected, key=repr
                )
                why = "These are in the order in which they finished. Keep the items' order."
                raise Failure(repr(got), why if shuffled else "")
            if len(server.asked) > len(seconds):
                raise Failure(f"{len(server.asked)} calls", "Call the function once for each item.")

    def in_flight(probe: Probe) -> None:
        for seconds, limit in (([1] * 6, 2), (drawn, 4), ([1, 1], 1)):
            server = _Server(seconds)
            server.run(probe, limit, f"{limit} in flight at the busiest moment")
            if server.most > limit:
                why = "Too many ran at once. Share one semaphore, and hold it while you await."
                raise Failure(f"{server.most} in flight", why)
            if server.most < limit:
                raise Failure(f"{server.most} in flight")

    def no_idle_slot(probe: Probe) -> None:
        server = _Server([4, 1, 1, 1, 1])
        server.run(probe, 2, "all done after 4 seconds")
        if server.ended > 4.5:
            raise Failure(f"done after {server.ended:g} seconds")

    def errors_come_out(probe: Probe) -> None:
        async def fail(item: int) -> None:
            raise LookupError(item)

        try:
            got = probe(fail, [1, 2], 2, expecting="a LookupError", shown="<raises>, [1, 2], 2")
        except* LookupError:
            pass
        else:
            raise Failure(f"it returned {got!r}")

    return [
        Case("the results, in order", "Return a list with each item's result.", in_order),
        Case(
            "exactly `limit` in flight",
            "Too few ran at once. `await` in a loop runs them in turn: start them all together.",
            in_flight,
        ),
        Case(
            "a slow call holds up no other",
            "A batch waits for its slowest call. Start the next item as soon as any slot is free.",
            no_idle_slot,
        ),
        Case(
            "an error comes out",
            "The error was swallowed, so a failure would pass for a result. Let it out.",
            errors_come_out,
            guard=True,
        ),
    ]


_REQUEST = httpx2.Request("POST", "http://scripted.invalid/v1/chat/completions")
_STATUSES: dict[int, type[openai.APIStatusError]] = {
    400: openai.BadRequestError,
    401: openai.AuthenticationError,
    429: openai.RateLimitError,
    500: openai.InternalServerError,
}


def _error(kind: int | str) -> Exception:
    if isinstance(kind, str):
        return openai.APIConnectionError(request=_REQUEST) if kind == "dropped" else KeyError(kind)
    return _STATUSES[kind]("Scripted.", response=httpx2.Response(kind, request=_REQUEST), body=None)


class _Flaky:
    """Fails in these ways, in turn, and then gives `answer`."""

    def __init__(self, faults: Sequence[int | str], answer: object = "done") -> None:
        self.faults, self.answer = list(faults), answer
        self.times: list[float] = []
        self.errors = list(map(_error, faults))
        self._loop: asyncio.AbstractEventLoop | None = None

    async def __call__(self) -> object:
        self._loop = asyncio.get_running_loop()
        self.times.append(self._loop.time())
        if len(self.times) <= len(self.errors):
            raise self.errors[len(self.times) - 1]
        return self.answer

    @property
    def waits(self) -> list[float]:
        return [later - earlier for earlier, later in pairwise(self.times)]

    @property
    def idle(self) -> float:
        """The time before the first try and after the last."""
        return self.times[0] + self._loop.time() - self.times[-1] if self._loop else 0

    def run(
        self, probe: Probe, retries: int, expecting: str, base: float = 1, cap: float = 60
    ) -> Any:
        """Return the result, or the scripted error that came out."""
        shown = f"<fails with {self.faults}, then gives {self.answer!r}>, {retries}, {base}, {cap}"
        try:
            got = probe(self, retries, base, cap, expecting=expecting, shown=shown)
        except Exception as error:
            if error not in self.errors:
                raise
            got = error
        if not self.times:
            raise Failure("no call ran", "Write `await call()`: it runs only once it is awaited.")
        return got

    def told(self, got: Any) -> str:
        ending = f"raised {type(got).__name__}" if got in self.errors else f"returned {got!r}"
        return f"it {ending} after {len(self.times)} call{'s' * (len(self.times) != 1)}"


def with_backoff_cases(rng: Random) -> list[Case]:
    def ends(*scripts: tuple[list[int | str], int, int]) -> Callable[[Probe], None]:
        """Each script is the faults, the retries allowed, and the calls expected."""

        def test(probe: Probe) -> None:
            for faults, retries, calls in scripts:
                flaky = _Flaky(faults, rng.randrange(1000))
                last = flaky.errors[calls - 1] if calls <= len(faults) else flaky.answer
                ending = (
                    f"raises {type(last).__name__}" if last in flaky.errors else f"returns {last}"
                )
                got = flaky.run(
                    probe, retries, f"it {ending} after {calls} call{'s' * (calls != 1)}"
                )
                if len(flaky.times) != calls or not (got is last or same(last, got)):
                    raise Failure(flaky.told(got))
                if flaky.idle:
                    why = "Wait only between tries: not before the first or after the last."
                    raise Failure(f"it also waited {flaky.idle:.2f} s for nothing", why)

        return test

    def waits(probe: Probe) -> None:
        base = rng.choice([0.125, 0.25])
        tops = [base, 2 * base, 4 * base, 6 * base, 6 * base]
        runs = [_Flaky([429] * 5) for _ in range(60)]
        for flaky in runs:
            got = flaky.run(probe, 9, f"random waits from 0 up to {tops} seconds", base, 6 * base)
            if len(flaky.waits) != len(tops):
                raise Failure(flaky.told(got), "Get the other cases to pass first.")
        columns = list(zip(*(flaky.waits for flaky in runs), strict=True))
        seen = f"waits of {', '.join(f'{min(c):.2f} to {max(c):.2f}' for c in columns)} seconds"
        longest = [max(column) / top for column, top in zip(columns, tops, strict=True)]
        if not any(longest):
            raise Failure(
                "no wait at all", "Nothing waited. Is an `await` missing before the sleep?"
            )
        if any(max(column) - min(column) < 1e-6 for column in columns[:3]):
            raise Failure(seen, "The waits are always the same, so all clients return together.")
        if longest[0] > 1.001:
            raise Failure(seen, "The first wait is too long. It is at most base * 2**0.")
        if max(longest) > 1.001:
            raise Failure(seen, "A wait is above min(cap, base * 2**n). Apply the cap.")
        if min(longest) < 0.7:
            raise Failure(seen, "The waits do not grow enough. Their upper end doubles each time.")
        if sum(wait > 0.9999 * tops[-1] for wait in columns[-1]) > 5:
            raise Failure(seen, "Many waits are exactly the cap. Apply the cap before you draw.")
        # Over 300 uniform draws, a mean this far from a half comes once in a billion runs.
        if (
            abs(mean(w / top for c, top in zip(columns, tops, strict=True) for w in c) - 0.5)
            > 0.105
        ):
            raise Failure(seen)

    return [
        Case(
            "passing faults are retried",
            "Return the result at once. Catch all three kinds of error that the docstring names.",
            ends(([], 3, 1), ([429], 3, 2), ([500, "dropped"], 3, 3)),
        ),
        Case(
            "it gives up after the last retry",
            "There are retries + 1 tries in all. Let the last one's error out.",
            ends(([429, 429], 2, 3), ([429, 429, 500, 429], 2, 3), ([500], 0, 1)),
        ),
        Case(
            "the waits are random, and double up to the cap",
            "Draw each wait evenly from 0 up to min(cap, base * 2**n). Cap first, then draw.",
            waits,
        ),
        Case(
            "other errors are not retried",
            "A bad request, a wrong key or a bug will fail again. Catch only the three kinds.",
            ends(([400], 3, 1), ([429, 401], 3, 2), (["a bug"], 3, 1)),
            guard=True,
        ),
    ]
