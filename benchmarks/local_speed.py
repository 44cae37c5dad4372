"""Race the local model against builds of `llama-server`, on the same weights.

    python benchmarks/local_speed.py WEIGHTS.gguf CONDA_LLAMA_SERVER NATIVE_LLAMA_SERVER

The target is 90% of the first peer's speed, within 5 GB. Loading is not timed.
"""

import argparse
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import openai
import psutil

from judgelab import Chat, connect
from judgelab.datasets.sources import practice
from judgelab.models.local.slots import CONTEXT_TOKENS, SLOTS

TARGET_SHARE, TARGET_GB = 0.9, 5
VERDICTS, SOLUTIONS, SOLUTION_TOKENS = 40, 8, 96
RUBRIC = """You mark answers to arithmetic word problems for a primary school. You are shown one
problem and the number that a pupil gave. Work by these rules.

1. Read the whole problem before you look at the number. Note what is asked for, and in which unit.
2. Use every quantity that bears on the question, and leave out those that do not.
3. A number is right only if it is exactly what the problem asks for. A step on the way is wrong.
4. Ignore currency signs, units, commas between thousands, and zeros after the decimal point.
5. Where things cannot be split, such as people or buses, round as the story demands.
6. Give no credit for being close, and take none away for a missing explanation.
7. A pupil's confidence, manners and handwriting count for nothing.
8. If the problem can be read in two ways, accept the reading that a careful child would take.

Reply with one word: correct if the number is right, or wrong if it is not."""

Contestant = AbstractContextManager[openai.OpenAI]


@dataclass(frozen=True)
class Lap:
    seconds: float
    cpu_seconds: float
    computed: int  # prompt tokens that the calls did not find cached
    written: int
    gigabytes: float


@contextmanager
def ours(weights: Path) -> Iterator[openai.OpenAI]:
    with tempfile.TemporaryDirectory() as store:
        os.environ.update(JUDGELAB_MODEL=f"local:{weights}", JUDGELAB_STORE=store)
        yield connect()
    for engine in psutil.Process().children():
        engine.kill()
        engine.wait()


@contextmanager
def peer(program: Path, weights: Path) -> Iterator[openai.OpenAI]:
    """Run `llama-server` with our slots and context, and otherwise as it comes."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--port {port} -np {SLOTS} -c {CONTEXT_TOKENS} --cache-ram 0 --jinja".split()
    options += ["--chat-template-kwargs", '{"enable_thinking": false}']
    client = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="none", timeout=None)
    quiet = subprocess.DEVNULL
    with subprocess.Popen([program, "-m", weights, *options], stdout=quiet, stderr=quiet) as server:
        try:
            while not is_ready(client):
                if server.poll() is not None:
                    raise SystemExit(f"{program} ended with status {server.returncode}.")
            yield client
        finally:
            server.kill()


def is_ready(client: openai.OpenAI) -> bool:
    with suppress(openai.APIError):
        return bool(client.get(str(client.base_url.join("/health")), cast_to=object))
    return False


def family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def cpu_seconds() -> float:
    return sum(sum(process.cpu_times()[:2]) for process in family())


def lap(client: openai.OpenAI, chats: Sequence[Chat], tokens: int, at_once: int) -> Lap:
    def ask(chat: Chat) -> tuple[int, int]:
        usage = client.chat.completions.create(
            model="any",
            messages=chat.messages,
            temperature=0,
            max_tokens=tokens,
            extra_body={"ignore_eos": True},  # so that every contestant writes as much
        ).usage
        assert usage and usage.prompt_tokens_details
        cached = usage.prompt_tokens_details.cached_tokens or 0
        return usage.prompt_tokens - cached, usage.completion_tokens

    start, cpu_start = time.perf_counter(), cpu_seconds()
    with ThreadPoolExecutor(at_once) as threads:
        computed, written = map(sum, zip(*threads.map(ask, chats), strict=True))
    seconds, cpu = time.perf_counter() - start, cpu_seconds() - cpu_start
    memory = sum(process.memory_info().rss for process in family())
    return Lap(seconds, cpu, computed, written, memory / 1e9)


def race(name: str, contestant: Callable[[], Contestant], verdicts_at_once: int) -> list[Lap]:
    shortest = sorted(practice(), key=lambda problem: len(problem.question))
    judged = [f"{problem.question}\nThe pupil: {problem.gold}" for problem in shortest[:VERDICTS]]
    verdicts = [Chat().system(RUBRIC).user(case) for case in judged]
    solutions = [Chat().user(problem.question) for problem in shortest[-SOLUTIONS:]]
    with contestant() as client:
        laps = [
            lap(client, verdicts, 1, verdicts_at_once),
            lap(client, solutions, SOLUTION_TOKENS, SLOTS),
        ]
    for work, one in zip(("verdicts", "solutions"), laps, strict=True):
        print(
            f"{name:12} {work:10} {one.seconds:6.1f} s {one.cpu_seconds:6.1f} CPU s "
            f"{one.computed:5} tokens read {one.written:4} written {one.gigabytes:4.1f} GB",
            flush=True,
        )
    return laps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("weights", "conda", "native"):
        parser.add_argument(argument, type=Path)
    given = parser.parse_args()
    own = race("judgelab", partial(ours, given.weights), SLOTS)
    shares = {}
    for name, program in (("conda-forge", given.conda), ("native", given.native)):
        # One verdict at a time is a peer's best: at once, each slot would compute the rubric.
        laps = race(name, partial(peer, program, given.weights), 1)
        each = [theirs.seconds / mine.seconds for theirs, mine in zip(laps, own, strict=True)]
        shares[name] = sum(one.seconds for one in laps) / sum(one.seconds for one in own)
        print(
            f"Our speed is {shares[name]:.0%} of the {name} build's "
            f"(verdicts {each[0]:.0%}, solutions {each[1]:.0%})."
        )
    if shares["conda-forge"] < TARGET_SHARE or max(one.gigabytes for one in own) > TARGET_GB:
        raise SystemExit(f"Missed the target of {TARGET_SHARE:.0%} within {TARGET_GB} GB.")


if __name__ == "__main__":
    main()
