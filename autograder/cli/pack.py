"""The `autograder pack` commands. nbgrader is a slow extra, so each imports late."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from autograder.lessons import choose_lessons
from autograder.packs import load_pack
from judgelab.display import say
from judgelab.errors import InputError, exit_on_bad_input

app = typer.Typer(help="Write lessons of your own: new, build, verify.", no_args_is_help=True)

Root = Annotated[Path, typer.Argument(metavar="DIR", help="The pack's folder.")]
Lessons = Annotated[str, typer.Option(metavar="01,02", help="Default: all of the pack's.")]


@app.callback()
def need_nbgrader() -> None:
    with exit_on_bad_input():
        if not find_spec("nbgrader"):
            raise InputError(
                'Writing a pack needs nbgrader. Install judgelab with its extra "lab".'
            )


@app.command()
def new(root: Root) -> None:
    """Start a pack, with one small lesson that works."""
    from autograder.authoring.starter import start_pack

    with exit_on_bad_input():
        lesson = start_pack(root)
    say(f"Your first lesson is in {lesson}. Edit it, then run: autograder pack build {root}")


@app.command()
def build(root: Root, lessons: Lessons = "") -> None:
    """Write the pack's solutions/, and the exercises/ that students get."""
    from autograder.authoring.build import build_pack

    with exit_on_bad_input():
        pack = load_pack(root)
        for lesson in build_pack(pack, choose_lessons(lessons, pack)):
            say(f"Built {lesson.name}", flush=True)
    if not pack.is_built_in:
        say(f"Students get {root / 'exercises'}, and nothing else.")


@app.command()
def verify(root: Root, lessons: Lessons = "") -> None:
    """Prove the checks: blank earns nothing, solved earns all, and wrong answers lose marks."""
    from autograder.authoring.verify import summary, verify_pack

    proofs = []
    with exit_on_bad_input():
        pack = load_pack(root)
        for proof in verify_pack(pack, choose_lessons(lessons, pack)):
            proofs.append(proof)
            say(str(proof), flush=True)
    say(summary(proofs))
    raise typer.Exit(1 if any(proof.faults for proof in proofs) else 0)
