"""Lateness, and which of a student's attempts is graded."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from autograder.course.folder import Policy
from autograder.course.ledger import Attempt, oldest_first
from judgelab.errors import InputError


@dataclass(frozen=True)
class ChosenAttempt:
    attempt: Attempt
    late: bool
    days_late: int | None  # None when Canvas says that it was late, but not by how much
    extension: timedelta | None
    notes: list[str]  # what the instructor should know about the other attempts
    untimed: bool = False  # there is a due date, and nothing says whether this met it

    def penalty(self, policy: Policy, points: float, max_points: float) -> float:
        days = (self.days_late or 1) if self.late else 0
        return round(min(points, max_points * days * policy.daily_penalty / 100), 2)

    @property
    def lateness(self) -> str:
        if self.late and self.days_late is None:
            return "Late, says Canvas, which gives no time: counted as 1 day."
        return f"Late by {self.days_late} day{'s' * (self.days_late != 1)}." if self.late else ""


def choose(
    attempts: list[Attempt], policy: Policy, due: datetime | None, granted: timedelta | None
) -> ChosenAttempt:
    """The latest attempt that was on time, else the latest. `granted` is formgrader's extension."""
    student = attempts[0].student
    own_due = policy.extensions.get(student) or (due and due + (granted or timedelta()))

    def days_late(attempt: Attempt) -> int | None:
        if attempt.time and own_due:
            return max(0, math.ceil((attempt.time - own_due) / timedelta(days=1)))
        return None if attempt.sender.marked_late and own_due == due else 0

    def number(attempt: Attempt) -> int:
        return next(at for at, other in enumerate(attempts, 1) if other is attempt)

    ordered = oldest_first(attempts)
    latest = ordered[-1]
    chosen = next((a for a in reversed(ordered) if days_late(a) == 0), latest)
    notes = []
    if 1 <= policy.picked.get(student, 0) <= len(attempts):
        chosen = attempts[policy.picked[student] - 1]
        notes.append(f"Attempt {number(chosen)} of {len(attempts)} counts, as picked.")
    elif chosen is not latest:
        notes.append(
            f"Attempt {number(latest)} was late, so attempt {number(chosen)}, which was on time, "
            "counts. `autograder course pick` changes that."
        )
    elif len(attempts) > 1:
        notes.append(f"Attempt {number(chosen)} of {len(attempts)} counts.")
        undated = not chosen.time and chosen.sender.site != "canvas"
        if undated and own_due and ordered[0].collected < chosen.collected > own_due:
            notes.append("It has no time, and was collected after the due date: it may be late.")
    extension = own_due - due if own_due and due and own_due != due else None
    days = days_late(chosen)
    untimed = bool(own_due) and not chosen.time and chosen.sender.site != "canvas"
    return ChosenAttempt(chosen, days != 0, days, extension, notes, untimed)


def parse_time(text: str) -> datetime:
    """A time with no offset is this machine's, and a date alone means the end of that day."""
    try:
        if len(text.strip()) <= len("2027-01-31"):
            day = date.fromisoformat(text.strip())
            return datetime.combine(day, time(23, 59, 59)).astimezone(UTC)
        return datetime.fromisoformat(text.strip()).astimezone(UTC)
    except ValueError:
        raise InputError(
            f"{text!r} is not a time. Write 2027-01-31, '2027-01-31 17:00' "
            "or '2027-01-31 17:00+01:00'."
        ) from None
