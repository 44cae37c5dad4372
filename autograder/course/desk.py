"""An open course, ready for a command: locked, with its gradebook and its ledger."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.course.collect import adopt
from autograder.course.edits import other_assignments
from autograder.course.folder import Course, open_course
from autograder.course.gradebook import Book, open_gradebook
from autograder.course.ledger import Ledger
from autograder.course.marking import Assignment, Mark
from autograder.course.running import run_stale
from judgelab.display import warn


@dataclass(frozen=True)
class CourseDesk:
    course: Course
    book: Book
    ledger: Ledger

    def assignments(self) -> list[Assignment]:
        return [Assignment(self.course, self.book, self.ledger, it) for it in self.course.lessons]

    def grade(self, jobs: int) -> tuple[list[Mark], int]:
        """Return every mark, and how many hand-ins had to be run."""
        assignments = self.assignments()
        work = [(one.results, c.attempt) for one in assignments for c in one.choices.values()]
        ran = run_stale(self.course, work, jobs)
        return [mark for assignment in assignments for mark in assignment.settle()], ran


@contextmanager
def open_desk(root: Path) -> Iterator[CourseDesk]:
    with open_course(root) as course, open_gradebook(course) as book:
        for warning in other_assignments(course):
            warn(warning)
        ledger = Ledger(course)
        adopt(course, ledger)
        yield CourseDesk(course, book, ledger)
