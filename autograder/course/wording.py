"""What `collect` and `grade` tell the instructor."""

from collections import Counter
from collections.abc import Iterable, Sequence

from autograder.course.collect import Collected
from autograder.course.deadlines import ChosenAttempt
from autograder.course.marking import Assignment, Mark


def listed(title: str, lines: Sequence[str]) -> list[str]:
    return [f"\n{title} ({len(lines)}):", *(f"  {line}" for line in lines)] if lines else []


def lateness_unknown(choices: Iterable[ChosenAttempt]) -> list[str]:
    counts = Counter(choice.attempt.lesson for choice in choices if choice.untimed)
    return [
        f"\nWarning: {lesson} has a due date, but {n} hand-in{' has' if n == 1 else 's have'} no "
        "time, so no lateness is counted there. Moodle's zips and plain folders give none. "
        "Collect the late ones again with --at TIME, or take the penalty off on the site."
        for lesson, n in counts.items()
    ]


def astray(assignments: Iterable[Assignment]) -> list[str]:
    lines = [
        f"{student}, {assignment.lesson.name}: {stray}"
        for assignment in assignments
        for student, stray in assignment.strays.items()
    ]
    return listed("Sent something, but no answer to the lesson", lines)


def after_collecting(collected: Collected, assignments: Sequence[Assignment]) -> str:
    arrived = {(attempt.student, attempt.lesson) for attempt in collected.new}
    counts = Counter(lesson for _, lesson in arrived)
    lines = [
        f"{lesson}: new work from {n} student{'s' * (n != 1)}." for lesson, n in counts.items()
    ]
    lines = sorted(lines) or ["Nothing new."]
    if collected.seen_before:
        lines.append(f"Files collected before: {collected.seen_before}.")
    remarks = [
        f"{student}, {assignment.lesson.name}: {remark}"
        for assignment in assignments
        for student, choice in assignment.choices.items()
        if (student, assignment.lesson.name) in arrived
        and (remark := " ".join([*choice.notes, choice.lateness]).strip())
    ]
    unplaced = [f"{path}: {why}" for path, why in collected.unplaced]
    lines += [*listed("To note", remarks), *listed("Not placed", unplaced)]
    due = {stray.lesson for stray in collected.strays}
    lines += astray(one for one in assignments if one.lesson.name in due)
    touched = (one for one in assignments if one.lesson.name in counts)
    return "\n".join(lines + lateness_unknown(c for one in touched for c in one.choices.values()))


def after_grading(marks: Sequence[Mark], ran: int) -> str:
    if not marks:
        return "There is nothing to grade. Run `autograder course collect` first."
    lines = [f"Hand-ins run: {ran}. Unchanged since the last time: {len(marks) - ran}."]
    for lesson in dict.fromkeys(mark.lesson for mark in marks):
        own = [mark for mark in marks if mark.lesson == lesson]
        points = [mark.points for mark in own if mark.points is not None]
        mean = f", mean {sum(points) / len(points):.1f} / {own[0].max_points:g}" if points else ""
        lines.append(f"{lesson}: {len(points)} graded{mean}; {len(own) - len(points)} refused.")
    if waiting := sum(bool(mark.unmarked) for mark in marks):
        lines.append(f"Hand-ins with a written answer to mark in formgrader: {waiting}.")

    def who(mark: Mark) -> str:
        return f"{mark.student}, {mark.lesson}"

    changed = [
        f"{who(mark)}: {mark.old_points:g} -> {mark.points:g} / {mark.max_points:g}"
        for mark in marks
        if mark.points is not None and mark.old_points not in (None, mark.points)
    ]
    refused = [f"{who(mark)}: {mark.message}" for mark in marks if mark.status == "refused"]
    noted = [f"{who(m)}: {' '.join(m.notes)}" for m in marks if m.notes and m.status == "graded"]
    sections = {"Changed marks": changed, "To note": noted, "Refused, with no mark": refused}
    lines += [line for item in sections.items() for line in listed(*item)]
    return "\n".join(lines + lateness_unknown(mark.choice for mark in marks))
