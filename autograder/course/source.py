"""A lesson's source notebook, which alone says what is graded and for how many points."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader import utils
from nbgrader.nbgraderformat import MetadataValidator

from autograder.lessons import Lesson
from autograder.submissions.submission import METADATA_KEY
from judgelab.errors import InputError
from judgelab.files import read_text, write_whole

ANSWER_HERE = "YOUR ANSWER HERE"
_CLOSING = re.compile(r"^## (What to remember|Interview questions|Sources)\b", re.MULTILINE)


def grade_id(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def test_id(task: str) -> str:
    return f"check_{task}"


def title(name: str) -> str:
    """What a student reads. A heading of the name itself would take its score box's HTML id."""
    return re.sub(r"^question_(\d+)$", r"Written question \1", name)


class Source:
    def __init__(self, path: Path, lesson: Lesson) -> None:
        self.path, self.lesson = path, lesson
        text = read_text(path)
        try:
            self.notebook = nbformat.reads(text, as_version=4)
            MetadataValidator().validate_nb(self.notebook)
        except Exception as error:  # nbformat passes on the errors of its JSON and schema readers
            cause = str(error).splitlines()[0][:200]
            raise InputError(f"{path} is not nbgrader source ({cause}). Mend it.") from None
        self._tests = {test_id(task.name): task.name for task in lesson.tasks}
        for cell in self.notebook.cells:
            is_test = utils.is_grade(cell) and not utils.is_solution(cell)
            if is_test and grade_id(cell) not in self._tests:
                raise InputError(
                    f"{path}: the test cell {grade_id(cell)!r} is not one of the lesson's checks. "
                    "Make it a manually graded answer, or move it to an assignment of its own."
                )

    @property
    def points(self) -> dict[str, float]:
        """The points of each cell that carries a mark, by its id."""
        marked = (c for c in self.notebook.cells if utils.is_grade(c) or utils.is_task(c))
        return {grade_id(cell): float(cell.metadata.nbgrader.points) for cell in marked}

    @property
    def tasks(self) -> dict[str, float]:
        """The points of each task that has not been dropped."""
        return {self._tests[name]: n for name, n in self.points.items() if name in self._tests}

    def save(self) -> None:
        write_whole(self.path, nbformat.writes(self.notebook) + "\n")

    def set_points(self, name: str, points: float) -> None:
        """Change a task's or a question's points in every place that states them."""
        cell = self._marked_cell(name)
        cell.metadata.nbgrader.points = points
        if name in self.tasks:
            cell.source = f'check("{name}", points={points:g})'
            cell.metadata.setdefault(METADATA_KEY, {})["points"] = points
        self._reword_heading(name, f"{points:g} point{'s' * (points != 1)}")

    def reconcile_points(self) -> list[str]:
        """A test cell states its points twice. Follow the one that was edited, and say so."""
        notes = []
        for task in (task for task in self.lesson.tasks if task.name in self.tasks):
            cell, in_toolbar = self._marked_cell(task.name), self.tasks[task.name]
            stated = re.search(r"points *= *(\d*\.?\d+)", cell.source)
            in_line = float(stated[1]) if stated else task.points
            before = cell.metadata.get(METADATA_KEY, {}).get("points", task.points)
            if not in_toolbar == in_line == before:
                points = in_line if in_toolbar == before else in_toolbar
                self.set_points(task.name, points)
                notes.append(f"{self.path}: {task.name} is now worth {points:g} throughout.")
        return notes

    def drop(self, name: str) -> None:
        """Remove a question. A task's code is given instead, because later cells call it."""
        marked = self._marked_cell(name)
        if name not in self.tasks:
            gone = [marked, *self._headings(name)]
        else:
            notes = ((cell, cell.metadata.get(METADATA_KEY, {})) for cell in self.notebook.cells)
            gone = [marked, *(cell for cell, note in notes if note.get("task") == name)]
            self._reword_heading(name, "given to you and not graded")
            for cell in (cell for cell in self.notebook.cells if grade_id(cell) == name):
                cell.source = re.sub(r"\n *### (BEGIN|END) SOLUTION", "", cell.source)
                del cell.metadata["nbgrader"]
        self.notebook.cells = [cell for cell in self.notebook.cells if cell not in gone]

    def ask(self, question: str, points: float) -> str:
        """Add a written question above the closing sections, and return its name."""
        ids = set(map(grade_id, self.notebook.cells))
        name = next(f"question_{n}" for n in range(1, len(ids) + 2) if f"question_{n}" not in ids)
        flags = {"grade": True, "solution": True, "locked": False, "task": False}
        marking = {"schema_version": 3, "grade_id": name, "points": points, **flags}
        at = self._split_off_closing()
        self.notebook.cells[at:at] = [
            new_markdown_cell(f"### {title(name)}\n\n*In your own words, 0 points*\n\n{question}"),
            new_markdown_cell(ANSWER_HERE, metadata={"nbgrader": marking}),
        ]
        self.set_points(name, points)
        return name

    def question(self, name: str) -> str:
        """The text of a question that `ask` added."""
        return "".join(cell.source.split("\n\n", 2)[-1] for cell in self._headings(name))

    def _split_off_closing(self) -> int:
        """Make the closing sections begin a cell, and return its place."""
        cells = self.notebook.cells
        for at, cell in enumerate(cells):
            if cell.cell_type == "markdown" and (closing := _CLOSING.search(cell.source)):
                if not (above := cell.source[: closing.start()].rstrip()):
                    return at
                cell.source = cell.source[closing.start() :]
                cells.insert(at, new_markdown_cell(above))
                return at + 1
        return len(cells)

    def _marked_cell(self, name: str) -> NotebookNode:
        wanted = test_id(name) if name in self.tasks else name
        if wanted not in self.points:
            names = ", ".join(self._tests.get(known, known) for known in self.points)
            raise InputError(f"{self.lesson.name} grades nothing called {name!r}. It has: {names}.")
        cell: NotebookNode = next(c for c in self.notebook.cells if grade_id(c) == wanted)
        return cell

    def _headings(self, name: str) -> list[NotebookNode]:
        heading = re.compile(rf"### ((Task \d+: )?`{re.escape(name)}`|{re.escape(title(name))}\n)")
        return [cell for cell in self.notebook.cells if heading.match(cell.source)]

    def _reword_heading(self, name: str, worth: str) -> None:
        for cell in self._headings(name):
            cell.source = re.sub(r"[\d.]+ points?\*", f"{worth}*", cell.source, count=1)
