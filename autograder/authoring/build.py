"""Generate `solutions/` and `exercises/` from `lessons/` and the reference functions.

Run it with `make notebooks`. docs/lessons.md describes how a lesson is written.
"""

import copy
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader import preprocessors

from autograder.lessons import LESSONS, Lesson, find_task
from autograder.submissions.submission import METADATA_KEY
from autograder.tasks import Task
from judgelab.files import bundled

ROOT = bundled("data").parent
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
DIFFICULTY = {1: "easy", 2: "medium", 3: "hard"}

KERNEL_CHECK = """\
# Make sure that this notebook runs on a Python that has the course installed.
import sys

try:
    import autograder
except ImportError as error:
    raise SystemExit(
        f"judgelab is not installed in this Python ({sys.executable}): {error}.\\n"
        "Start with `make lab`, or choose the kernel in the course's .venv folder.\\n"
        "Or install it here: %pip install <the course's folder or git+URL>"
    ) from None"""


def solution_notebook(lesson: Lesson) -> NotebookNode:
    cells: list[NotebookNode] = []
    for cell in jupytext.read(ROOT / "lessons" / f"{lesson.name}.md", fmt="md:myst").cells:
        if "task" in cell.metadata:
            cells += _task_cells(find_task(cell.metadata["task"]), lesson, cell.source)
        elif cell.cell_type == "markdown":
            cells.append(new_markdown_cell(cell.source))
        elif "setup" in cell.metadata.get("tags", []):
            cells += [_code(KERNEL_CHECK, "demo"), _code(cell.source, "setup")]
        else:
            cells.append(_code(cell.source, "demo"))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # not random, so that a rebuild changes only what changed
    notebook: NotebookNode = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    return notebook


def _code(source: str, role: str, **nbgrader: Any) -> NotebookNode:
    metadata: dict[str, Any] = {METADATA_KEY: {"role": role}}
    if nbgrader:
        flags = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        metadata["nbgrader"] = {"schema_version": 3} | flags | nbgrader
    cell: NotebookNode = new_code_cell(source, metadata=metadata)
    return cell


def _task_cells(task: Task, lesson: Lesson, text: str) -> list[NotebookNode]:
    """`text` is the task's brief, then its hints as a numbered list under "Hints:"."""
    brief, listed = text.split("\nHints:\n")
    hints = [" ".join(hint.split()) for hint in re.split(r"(?m)^\d\. ", listed)[1:]]
    heading = (
        f"### Task {lesson.tasks.index(task) + 1}: `{task.name}`\n\n"
        f"*{DIFFICULTY[task.difficulty].capitalize()}, "
        f"about {task.minutes} minute{'s' * (task.minutes != 1)}, "
        f"{task.points} point{'s' * (task.points != 1)}*"
    )
    head, quotes, body = task.source.rpartition('"""\n')
    answer = f"{head}{quotes}    ### BEGIN SOLUTION\n{body}    ### END SOLUTION"
    test = f'check("{task.name}", points={task.points})'
    folds = [_fold(f"Hint {number}", hint) for number, hint in enumerate(hints, 1)]
    folds.append(_fold("Solution", f'Run `autograder.solution("{task.name}")` in a new cell.'))
    note = {"role": "hints", "task": task.name, "hints": hints}
    return [
        new_markdown_cell(f"{heading}\n\n{brief.strip()}"),
        _code(answer, "answer", grade_id=task.name, solution=True),
        _code(
            test, "test", grade_id=f"check_{task.name}", grade=True, locked=True, points=task.points
        ),
        new_markdown_cell("\n\n".join(folds), metadata={METADATA_KEY: note}),
    ]


def _fold(title: str, text: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{text}\n\n</details>"


def exercise_notebook(solution: NotebookNode) -> NotebookNode:
    notebook = copy.deepcopy(solution)
    for step in ("LockCells", "ClearSolutions", "ClearOutput", "ComputeChecksums"):
        notebook, _ = getattr(preprocessors, step)().preprocess(notebook, {})
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL})
    return notebook


def script(notebook: NotebookNode) -> str:
    """The `.py` twin. A script cannot fold its hints, so it names the command that shows them."""
    cells = []
    for cell in notebook.cells:
        note = cell.metadata.get(METADATA_KEY, {})
        if note.get("role") == "hints":
            cells.append(new_markdown_cell(f"For a hint, run `autograder hint {note['task']}`."))
        else:
            cells.append(nbformat.from_dict({**cell, "metadata": {}}))
    plain = {"jupytext": {"notebook_metadata_filter": "-all", "main_language": "python"}}
    return str(jupytext.writes(new_notebook(cells=cells, metadata=plain), fmt="py:percent"))


def execute(notebook: NotebookNode, problems: str) -> NotebookNode:
    """Run a copy of the notebook on the recording, with this Python as its kernel."""
    notebook = copy.deepcopy(notebook)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {"JUDGELAB_PROBLEMS": problems, "JUDGELAB_MODEL": "", "PATH": path}
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, environment):
        resources = {"metadata": {"path": folder}}
        NotebookClient(notebook, timeout=300, record_timing=False, resources=resources).execute()
    for cell in notebook.cells:
        _join_printing(cell.get("outputs", []))
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL})
    return notebook


def _join_printing(outputs: list[NotebookNode]) -> None:
    """Neighbours only: nbclient's `coalesce_streams` would lift a caption above earlier plots."""
    for at in reversed(range(1, len(outputs))):
        if outputs[at].output_type == "stream" and outputs[at - 1].get("name") == outputs[at].name:
            outputs[at - 1].text += outputs.pop(at).text


def main(names: list[str]) -> None:
    for lesson in LESSONS:
        if names and lesson.name not in names:
            continue
        # Committed outputs show practice problems, because GSM8K's text is not ours.
        solution = execute(solution_notebook(lesson), problems="practice")
        forms = {"solutions": solution, "exercises": exercise_notebook(solution)}
        for folder, notebook in forms.items():
            path = ROOT / folder / f"{lesson.name}.ipynb"
            nbformat.write(notebook, path)
            path.with_suffix(".py").write_text(script(notebook), encoding="utf-8")
        print(f"Built {lesson.name}")


if __name__ == "__main__":
    main(sys.argv[1:])
