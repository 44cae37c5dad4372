"""Join the checks' results with marks given by hand and with lateness, and record them."""

import secrets
from dataclasses import dataclass, field
from typing import Any, Literal

from markupsafe import Markup

from autograder.course.cell_marks import by_cell
from autograder.course.deadlines import ChosenAttempt
from autograder.course.folder import Course
from autograder.course.gradebook import Book, BookEntry
from autograder.course.ledger import Ledger
from autograder.course.placing import SECRET, TIMESTAMP
from autograder.course.release import release
from autograder.course.running import Results, StoredResult
from autograder.course.source import test_id, title
from autograder.course.submitted import choices, exchange_notes
from autograder.lessons import Lesson
from judgelab.files import write_whole
from judgelab.pages import render


@dataclass
class Mark:
    student: str
    lesson: str
    choice: ChosenAttempt
    max_points: float
    status: Literal["graded", "refused", "ungraded"] = "ungraded"
    points: float | None = None  # before any penalty. None is not a zero: there is no mark
    old_points: float | None = None
    penalty: float = 0
    scores: dict[str, float | None] = field(default_factory=dict)  # None: not marked yet
    summary: str = "It has not been graded since it changed. Run `autograder course grade`."
    notes: list[str] = field(default_factory=list)

    @property
    def final(self) -> float | None:
        return None if self.points is None else round(self.points - self.penalty, 2)

    @property
    def unmarked(self) -> list[str]:
        return [name for name, points in self.scores.items() if points is None]

    @property
    def message(self) -> str:
        return " ".join([self.summary, *self.notes])

    def as_json(self) -> dict[str, Any]:
        keys = ("student", "lesson", "status", "points", "max_points", "message")
        return {key: getattr(self, key) for key in keys}


class Assignment:
    """One lesson of a course, with the attempt that counts for each student."""

    def __init__(self, course: Course, book: Book, ledger: Ledger, lesson: Lesson) -> None:
        self.course, self.book, self.lesson = course, book, lesson
        self.strays = ledger.strays(lesson.name)
        self.source = release(course, book, lesson)
        self.results = Results(course, self.source)
        self.choices = choices(course, book, ledger, lesson)
        self._points = self.source.points
        self._tasks = {test_id(name): name for name in self.source.tasks}

    def settle(self) -> list[Mark]:
        """Bring the gradebook and the feedback pages up to date with the stored results."""
        entries = self.book.entries(self.lesson)
        marks, graded, replaced = [], {}, []
        for student, choice in self.choices.items():
            mark = Mark(student, self.lesson.name, choice, round(sum(self._points.values()), 2))
            marks.append(mark)
            entry = entries.get(student)
            mark.old_points = entry.points if entry else None
            mark.notes = list(choice.notes)
            if (result := self.results.current(choice.attempt)) is None:
                continue
            if result.refusal:
                mark.status, mark.summary = "refused", result.refusal
            else:
                entry = graded[student] = entry or BookEntry()
                self._score(mark, result, entry)
                replaced += [choice.attempt] * result.replaces_another
            self._write_page(mark, result, entry or BookEntry())
        self.book.record(self.lesson, graded)
        for attempt in replaced:
            self.results.acknowledge(attempt)
        return marks

    def _score(self, mark: Mark, result: StoredResult, entry: BookEntry) -> None:
        checked = by_cell(result.tasks, result.cells)
        for cell, out_of in self._points.items():
            score, name = entry.scores[cell], self._tasks.get(cell, cell)
            unanswered = 0.0 if cell in result.unanswered else None
            auto = checked[cell].points(out_of) if cell in checked else unanswered
            if score.manual is None:
                score.needs_review = auto is None
            elif score.auto != auto or score.manual > out_of or result.replaces_another:
                score.needs_review = True
            if score.manual is not None and score.needs_review:
                mark.notes.append(f"{name} keeps its mark by hand. Review it in formgrader.")
            score.auto = auto
            mark.scores[name] = score.points

        mark.status, mark.points = "graded", entry.points
        policy = self.course.policy(self.lesson)
        mark.penalty = mark.choice.penalty(policy, mark.points, mark.max_points)
        entry.time, entry.extension = mark.choice.attempt.time, mark.choice.extension
        entry.penalty = mark.penalty or None
        failed = [
            why for cell, one in checked.items() if (why := one.shortfall(self._points[cell]))
        ]
        mark.summary = "; ".join(failed) + "." if failed else "Every check passes."
        if mark.choice.late:
            mark.notes.append(
                mark.choice.lateness + f" Penalty: {mark.penalty:g}." * bool(mark.penalty)
            )

    def _write_page(self, mark: Mark, result: StoredResult, entry: BookEntry) -> None:
        checked = by_cell(result.tasks, result.cells)
        items = [
            {
                "name": self._tasks.get(cell) or title(cell),
                "question": self.source.question(cell) if cell not in checked else "",
                "out_of": out_of,
                "score": entry.scores[cell],
                "checks": cell in checked and Markup(checked[cell].as_html(out_of)),
                "comment": entry.comments.get(self._tasks.get(cell, cell), ""),
            }
            for cell, out_of in ({} if result.refusal else self._points).items()
        ]
        attempt = mark.choice.attempt
        folder = self.course.folder("feedback", mark.student, mark.lesson)
        write_whole(
            folder / f"{mark.lesson}.html",
            render("feedback.html", "autograder", mark=mark, items=items),
        )
        # `nbgrader release_feedback` stops at a page that lacks either file.
        stand_ins = {TIMESTAMP: "unknown", SECRET: secrets.token_hex(16)}
        for name, text in exchange_notes(attempt).items():
            if text or not (folder / name).exists():
                write_whole(folder / name, text or stand_ins[name])
