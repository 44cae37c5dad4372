"""What a Gradescope zip's `run_autograder` runs. It needs no nbgrader."""

import json
import sys
from pathlib import Path
from typing import Any

from autograder.engine import feedback
from autograder.isolation.runner import WorkerLimits, grade
from autograder.lessons import Lesson, find_lesson
from autograder.submissions.submission import SAVE_AGAIN, Submission, may_hold_code, read_submission
from judgelab.errors import InputError
from judgelab.files import write_whole

LIMITS = WorkerLimits(memory_mb=300)  # Gradescope's containers are small


def results(handed_in: Path, lesson: Lesson, points: dict[str, float], seed: str) -> dict[str, Any]:
    """Of several files for the lesson, such as a notebook and its twin, the best counts."""
    submissions, faults = _read(handed_in, lesson)
    if not submissions:
        said = faults or [f"There is no notebook or script of {lesson.name}."]
        return {"score": 0, "output": "\n".join(["NOT GRADED. Please hand it in again.", *said])}
    graded = [_tests(submission, points, seed) for submission in submissions]
    scores = [round(sum(test["score"] for test in tests), 2) for tests in graded]
    return {"score": max(scores), "tests": graded[scores.index(max(scores))]}


def _tests(submission: Submission, points: dict[str, float], seed: str) -> list[dict[str, Any]]:
    return [
        {
            "name": result.name,
            "score": result.points(points[result.name]),
            "max_score": points[result.name],
            "output": feedback.as_text(result, points[result.name]),
            "visibility": "visible",
        }
        for result in grade(submission, LIMITS, seed).results
        if result.name in points
    ]


def _read(folder: Path, lesson: Lesson) -> tuple[list[Submission], list[str]]:
    submissions, faults = [], []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if not may_hold_code(name) or any(part[0] == "." for part in name.split("/")):
            continue
        try:
            submission = read_submission(path, SAVE_AGAIN)
        except InputError as error:
            faults.append(str(error).replace(str(path), name))
            continue
        if submission.lesson == lesson:
            submissions.append(submission)
        else:
            faults.append(f"{name} answers {submission.lesson.name}, not {lesson.name}.")
    return submissions, faults


if __name__ == "__main__":
    root = Path(sys.argv[1])
    settings = json.loads((root / "source" / "lesson.json").read_bytes())
    lesson = find_lesson(settings["lesson"])
    outcome = results(root / "submission", lesson, settings["points"], settings["seed"])
    write_whole(root / "results" / "results.json", json.dumps(outcome, indent=1))
