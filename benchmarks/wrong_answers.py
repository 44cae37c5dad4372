"""Do wrong answers lose marks? Grade every mutant of every reference answer.

Of those that differ from the reference on some valid input, 95% must lose marks. Each that keeps
full marks must be explained in surviving_mutants.toml.
"""

import os
import sys
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from mutating import Mutant, mutants

from autograder.isolation.pool import Pool
from autograder.lessons import TASKS, Lesson, lesson_of, prerequisites
from autograder.submissions.submission import Submission, setup_cells
from autograder.tasks import Task

TARGET = 0.95
HERE = Path(__file__).parent


def listed(kind: str) -> set[tuple[str, str]]:
    reasons = tomllib.loads((HERE / "surviving_mutants.toml").read_text(encoding="utf-8"))[kind]
    entries = (entry for tasks in reasons.values() for entry in tasks.items())
    return {(task, change) for task, changes in entries for change in changes}


Job = tuple[Task, Mutant]


def all_mutants() -> list[Job]:
    return [(task, mutant) for task in TASKS.values() for mutant in mutants(task.source)]


def survivors(jobs: Sequence[Job]) -> Iterator[tuple[str, str]]:
    """Grade as a course does, and yield (task, change) for each mutant with full marks."""

    def keeps_marks(job: Job) -> tuple[Job, bool]:
        task, mutant = job
        earlier = [other.source for other in prerequisites(task)]
        cells = [*setup_cells(lesson_of(task)), *earlier, mutant.source]
        [result] = pool.grade(Submission(Lesson("", (task,)), cells))
        return job, result.share == 1

    with Pool(HERE, seed="0", jobs=os.cpu_count() or 1) as pool:
        yield from ((t.name, m.change) for (t, m), kept in pool.map(keeps_marks, jobs) if kept)


def main() -> None:
    jobs = all_mutants()
    kept, equivalent = set(survivors(jobs)), listed("equivalent")
    explained = equivalent | listed("allowed")
    for title, entries in {"survives": kept - explained, "is stale": explained - kept}.items():
        for task, change in sorted(entries):
            print(f"{title}: {task}: {change}")
    different, caught = len(jobs) - len(kept & equivalent), len(jobs) - len(kept)
    print(f"{len(jobs)} mutants of {len(TASKS)} tasks, {len(kept & equivalent)} equivalent.")
    print(f"Of the other {different}, {caught} lose marks: {caught / different:.1%}.")
    if caught / different < TARGET or kept != explained:
        sys.exit(f"Under {TARGET:.0%} lose marks, or the survivors are not the listed ones.")


if __name__ == "__main__":
    main()
