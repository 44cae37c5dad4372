"""Time a lesson's start, a replayed call and the checks, at HEAD and with a short recording.

The peer is the last commit whose default recording had only GSM8K's first 150 problems.
The target is that the whole recording makes none of the three slower.
"""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from quick_start import clone, run

EARLIER = "90c72c0"
ROUNDS = 15
NOISE = 1.1  # the most that a time may be, relative to the peer's
TIMES = "times.json"

# It runs in each clone, so it uses only what both commits have.
VISIT = f"""
import json, pathlib, statistics, time
from autograder.submissions.submission import read_submission
from judgelab import connect, lesson_problems

def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start

def ask(problem):
    messages = [dict(role="user", content=problem.question)]
    client.chat.completions.create(model="any", messages=messages)

started = time.perf_counter()
problems, client = lesson_problems(), connect()
ask(problems[0])
times = dict(start=time.perf_counter() - started, checks=0)
assert (problems.source, len(problems)) == ("gsm8k", 150), "GSM8K could not be loaded."
times["call"] = statistics.median(timed(lambda: ask(problem)) for problem in problems)
for notebook in sorted(pathlib.Path("solutions").glob("0[1-4]_*.ipynb")):
    names = dict()
    for cell in read_submission(notebook).cells:
        seconds = timed(lambda: exec(cell, names))
        times["checks"] += seconds if cell.startswith("check(") else 0
pathlib.Path("{TIMES}").write_text(json.dumps(times))
"""


def visit(folder: Path) -> dict[str, float]:
    """Return the seconds that each part takes in a new process of this clone."""
    from_here = {"JUDGELAB_GSM8K": os.environ.get("JUDGELAB_GSM8K", "")}
    run([sys.executable, "-c", VISIT], folder, **from_here)
    return dict(json.loads((folder / TIMES).read_bytes()))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        clones = [clone(commit, Path(scratch, commit)) for commit in (EARLIER, "HEAD")]
        # The first round writes the bytecode.
        rounds = [[visit(folder) for folder in clones] for _ in range(ROUNDS + 1)][1:]
    ratios = []
    for part in ("start", "call", "checks"):
        then, now = (statistics.median(pair[side][part] for pair in rounds) for side in (0, 1))
        ratios.append(now / then)
        print(f"{part:<8}{then * 1000:8.2f} ms then, {now * 1000:8.2f} ms now ({now / then:.2f})")
    sys.exit("The target was missed." if max(ratios) > NOISE else 0)


if __name__ == "__main__":
    main()
