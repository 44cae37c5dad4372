"""How long a `check(...)` call takes. The target is under 0.5 s.

Each lesson runs in a new process, with only its set-up and answer cells before the checks,
so the first call pays for everything that is loaded on demand.
"""

import statistics
import subprocess
import sys
import time
from contextlib import redirect_stdout
from io import StringIO
from typing import Any

from autograder.lessons import LESSONS, find_lesson
from autograder.submissions.submission import read_submission
from judgelab.files import bundled

TARGET_SECONDS = 0.5


def measure(name: str) -> bool:
    namespace: dict[str, Any] = {}
    for cell in read_submission(bundled("solutions") / f"{name}.ipynb").cells:
        if not cell.startswith("check("):
            exec(cell, namespace)
    slowest = 0.0
    for task in find_lesson(name).tasks:
        seconds = []
        for _ in range(6):
            start = time.perf_counter()
            with redirect_stdout(StringIO()):
                score = eval(f"check({task.name!r})", namespace)
            score._repr_html_()
            seconds.append(time.perf_counter() - start)
            assert float(score) == task.points
        again = statistics.median(seconds[1:])
        print(f"{task.name:<22}first {seconds[0] * 1000:4.0f} ms, again {again * 1000:4.0f} ms")
        slowest = max(slowest, *seconds)
    return slowest < TARGET_SECONDS


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(not measure(sys.argv[1]))
    failed = [subprocess.call([sys.executable, __file__, lesson.name]) for lesson in LESSONS]
    sys.exit(f"A check took over {TARGET_SECONDS} s." if any(failed) else 0)
