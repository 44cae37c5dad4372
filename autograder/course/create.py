"""Make a course, or add lessons to one."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path

from autograder.course.folder import SETTINGS, CourseSettings, open_course
from autograder.course.gradebook import open_gradebook
from autograder.course.release import release
from autograder.lessons import Lesson
from judgelab.errors import InputError
from judgelab.files import bundled, write_whole
from judgelab.pages import render

_NBGRADERS_OWN = ("nbgrader_config.py", "gradebook.db", "source", "release")


def create(root: Path, lessons: Sequence[Lesson]) -> list[Lesson]:
    """Return the lessons that were added. One that is there already is left as it is."""
    if not (root / SETTINGS).exists():
        if taken := [name for name in _NBGRADERS_OWN if (root / name).exists()]:
            raise InputError(f"{root} already holds {taken[0]}. Name a new folder.")
        CourseSettings(seed=secrets.token_hex(16)).save(root / SETTINGS)
    with open_course(root) as course:
        if not (root / "nbgrader_config.py").exists():
            course_id = re.sub(r"[^\w-]+", "-", root.resolve().name)
            config = render("nbgrader_config.py.txt", "autograder", course_id=course_id)
            write_whole(root / "nbgrader_config.py", config)
        added = [lesson for lesson in lessons if lesson not in course.lessons]
        for lesson in added:
            solution = bundled("solutions") / course.source(lesson).name
            write_whole(course.source(lesson), solution.read_bytes())
        with open_gradebook(course) as book:
            for lesson in course.lessons:
                release(course, book, lesson)
    return added
