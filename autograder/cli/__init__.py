"""The `autograder` command."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import course, interview
from autograder.learner import progress, workspace
from autograder.lessons import LESSONS, find_lesson, find_task
from autograder.submissions import submission
from judgelab.display import say
from judgelab.errors import exit_on_bad_input

app = typer.Typer(
    help="Check your answers to the judgelab lessons, or run a class or an interview.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.add_typer(course.app, name="course")
app.add_typer(interview.app, name="interview")

Folder = Annotated[
    Path | None,
    typer.Option("--dir", metavar="DIR", help="Your working copy. Default: here, else my-work."),
]


@app.callback()
def main() -> None:
    # jsonschema loads this optional package, which Jupyter brings, for a format that no notebook
    # uses. It would take longer than grading fifty hand-ins.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a working copy of the exercises, or update one and keep your answers."""
    with exit_on_bad_input():
        for note in workspace.init(folder):
            say(note)
    say(f"Your lessons are in {folder}. Begin with {folder / LESSONS[0].exercise().name}.")


@app.command()
def check(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the marks as JSON.")] = False,
    folder: Folder = None,
) -> None:
    """Grade notebooks or scripts. With no file, show your progress and the next task."""
    with exit_on_bad_input():
        if files:
            graded = progress.grade_files(files)
        else:
            graded = progress.grade_workspace(workspace.find_workspace(folder))
    if as_json:
        reports = [marks.as_json() for _, marks in graded]
        print(json.dumps(reports[0] if files and len(files) == 1 else reports, indent=2))
    else:
        say(progress.details(graded) if files else progress.overview(graded))
    raise typer.Exit(0 if all(marks.points == marks.max_points for _, marks in graded) else 1)


@app.command()
def hint(task: str, number: Annotated[int, typer.Argument(min=1)] = 1) -> None:
    """Show one hint for a task. The number after its last hint shows its solution."""
    with exit_on_bad_input():
        found = find_task(task)
    hints = submission.hints(found)
    if number > len(hints):
        say(found.source)
    else:
        following = "Next hint" if number < len(hints) else "The solution"
        say(f"{hints[number - 1]}\n\n{following}: autograder hint {task} {number + 1}")


@app.command()
def reset(lesson: str, folder: Folder = None) -> None:
    """Start a lesson again. Your files are backed up first."""
    with exit_on_bad_input():
        found = find_lesson(lesson)
        for backup in workspace.reset(workspace.find_workspace(folder), found):
            say(f"Saved a backup as {backup}")
    say(f"{found.name} is blank again. If it is open in Jupyter, close it without saving.")
