"""A long-lived process that grades one submission for each line of its input. See pool.py.

It runs no submission itself. Each gets a fresh worker, forked from here where that is safe.
"""

import gc
import json
import multiprocessing
import os
import sys
from pathlib import Path

import psutil

from autograder.engine.checking import check_as_written, reference_namespace
from autograder.isolation.runner import grade
from autograder.isolation.sandbox import WRITABLE
from autograder.lessons import Lesson, find_task, lesson_of
from autograder.submissions.submission import Submission, setup_cells

READY = b"ready\n"


def _warm_up(lesson: Lesson) -> None:
    """Load once, here, what every worker would otherwise load for itself."""
    exec("\n".join(setup_cells(lesson)), {})
    for task in lesson.tasks:
        check_as_written(task, reference_namespace(task, task.source))
    gc.freeze()  # or a worker's first collection would copy every page


def _traces() -> object:
    """What a submission could leave behind in the sandbox for the next one."""
    return psutil.pids(), [sorted(Path(folder).rglob("*")) for folder in WRITABLE]


def main(in_sandbox: bool) -> None:
    can_fork = sys.platform == "linux" and hasattr(os, "fork")  # on macOS it is not safe
    context = multiprocessing.get_context("fork") if can_fork else None
    warm: set[Lesson] = set()
    clean = in_sandbox and _traces()
    sys.stdout.buffer.write(READY)
    sys.stdout.buffer.flush()
    for line in sys.stdin.buffer:
        job = json.loads(line)
        lesson = Lesson("", tuple(map(find_task, job["tasks"])))
        for cold in set(map(lesson_of, lesson.tasks)) - warm:
            _warm_up(cold)
            warm.add(cold)
            clean = in_sandbox and _traces()
        submission = Submission(lesson, job["cells"], job["demos"])
        marks = grade(submission, seed=job["seed"], context=context)
        results = [result.model_dump() for result in marks.results]
        soiled = in_sandbox and _traces() != clean
        print(json.dumps({"results": results, "soiled": soiled}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1] == "sandbox")
