"""What a replayed call costs. The target is under 3 ms, and no more at ten times the size.

The peer is the same `openai` client with a scripted reply, which looks nothing up. The larger
recording is the bundled one plus nine renumbered copies, made here and thrown away.
"""

import json
import statistics
import sys
import tempfile
import time
from fractions import Fraction
from itertools import repeat
from pathlib import Path

from judgelab import Problem, connect, load_problems
from judgelab.models.client import connect_scripted
from judgelab.models.replay.formats import question_hash
from judgelab.models.replay.recordings import bundled_recordings, open_pipeline_recording
from judgelab.pipeline.experiment import run_all

TARGET_MS = 3
NOISE = 1.1  # the most that the larger recording may cost, relative to the bundled one


def enlarge(path: Path, problems: list[Problem]) -> None:
    first = bundled_recordings()["default"]
    header, *lines = first.read_bytes().splitlines()
    lines += first.with_suffix(".rest.jsonl").read_bytes().splitlines()[1:]
    replies = [json.loads(line) for line in lines]
    known = {question_hash(problem.question): problem.question for problem in problems}
    rows = list(replies)
    copies: dict[str, Problem] = {}
    for copy in range(1, 10):
        for reply in replies:
            # A copy opens as its original does, which is the hard case for the index.
            original = known.get(reply["question_sha256"], reply["question_sha256"])
            question = f"{original[:-1]} in round {copy}?"
            copies[question] = Problem(len(copies), question, "#### 0", Fraction(0))
            rows.append(reply | {"set": f"copy {copy}", "question_sha256": question_hash(question)})
    path.write_text("\n".join([header.decode(), *map(json.dumps, rows)]), encoding="utf-8")
    open_pipeline_recording(path).recorded([*problems, *copies.values()], "copies")


def main() -> None:
    problems = list(load_problems("practice"))
    if (default := load_problems(recorded=True)).source == "gsm8k":
        problems += default
    requests = [call.request for result in run_all(problems, "default") for call in result.calls]
    with tempfile.TemporaryDirectory() as folder:
        larger = Path(folder, "larger.jsonl")
        enlarge(larger, problems)
        clients = {
            "scripted, no look-up": connect_scripted(repeat("Final answer: 7")),
            "bundled recording": connect("default"),
            "ten times the size": connect(larger),
        }
    milliseconds: dict[str, list[float]] = {name: [] for name in clients}
    for request in requests * 3:
        for name, client in clients.items():  # in turn, so that drift hits all alike
            start = time.perf_counter()
            client.chat.completions.create(**request)
            milliseconds[name].append((time.perf_counter() - start) * 1000)

    peer, bundled, tenfold = medians = list(map(statistics.median, milliseconds.values()))
    print(f"Median of {3 * len(requests):,} calls:")
    for name, median in zip(clients, medians, strict=True):
        print(f"{name:<22}{median:.2f} ms, {median / peer:.2f} times the peer")
    if max(bundled, tenfold) >= TARGET_MS or tenfold > bundled * NOISE:
        sys.exit("The target was missed.")


if __name__ == "__main__":
    main()
