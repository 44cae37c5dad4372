"""A course's folder: where things are, its settings, and who may write to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import AwareDatetime, BaseModel, Field

from autograder.lessons import LESSONS, Lesson, find_lesson
from judgelab.display import warn
from judgelab.errors import InputError
from judgelab.stored import Stored

SETTINGS = "course.json"


class Policy(BaseModel):
    """What nbgrader's gradebook has no place for. The due date itself is in the gradebook."""

    daily_penalty: float = Field(default=0, ge=0, le=100)  # percent of the lesson's points
    extensions: dict[str, AwareDatetime] = {}  # a student's own due date
    picked: dict[str, int] = {}  # the attempt to grade, whatever its time
    released: str = ""  # the hash of the source notebook that release/ was made from


class CourseSettings(Stored):
    format: Literal["judgelab-course"] = "judgelab-course"
    version: Literal[1] = 1
    seed: str = Field(min_length=1)
    lessons: dict[str, Policy] = {}


@dataclass(frozen=True)
class Course:
    root: Path
    settings: CourseSettings

    @property
    def lessons(self) -> list[Lesson]:
        return [lesson for lesson in LESSONS if self.source(lesson).is_file()]

    def lesson(self, name: str) -> Lesson:
        lesson = find_lesson(name)
        if lesson not in self.lessons:
            raise InputError(
                f"{lesson.name} is not in this course. "
                f"Add it with `autograder course new {self.root} --lessons {lesson.name[:2]}`."
            )
        return lesson

    def policy(self, lesson: Lesson) -> Policy:
        return self.settings.lessons.setdefault(lesson.name, Policy())

    def save(self) -> None:
        self.settings.save(self.root / SETTINGS)

    def source(self, lesson: Lesson) -> Path:
        return self.root / "source" / lesson.name / f"{lesson.name}.ipynb"

    def release(self, lesson: Lesson) -> Path:
        return self.root / "release" / lesson.name / f"{lesson.name}.ipynb"

    def folder(self, stage: str, student: str, lesson: str) -> Path:
        """`stage` is attempts, submitted, results, autograded or feedback."""
        return self.root / stage / student / lesson


@contextmanager
def open_course(root: Path) -> Iterator[Course]:
    """One command at a time has a course open. Another waits for its turn."""
    if not (root / SETTINGS).is_file():
        raise InputError(f"{root} is not a course. Make one with `autograder course new {root}`.")
    lock = FileLock(root / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        warn(f"Another command is at work on {root}. Waiting for it to finish.")
        lock.acquire()
    try:
        yield Course(root, CourseSettings.load(root / SETTINGS))
    finally:
        lock.release()
