"""What a lesson calls: `check`, `ready` and `solution`."""

import sys
from dataclasses import dataclass
from functools import reduce

from autograder.engine import feedback
from autograder.engine.checking import GRADING, attempts, check_as_written
from autograder.engine.marks import TaskResult, better
from autograder.lessons import TASKS, find_task
from judgelab.display import in_notebook, say


@dataclass(frozen=True)
class CheckScore:
    """Draws as feedback. nbgrader reads the `repr`, which must be a plain number."""

    result: TaskResult
    out_of: float

    def __float__(self) -> float:
        return self.result.points(self.out_of)

    def __repr__(self) -> str:
        return repr(float(self))

    def _repr_html_(self) -> str:
        return feedback.as_html(self.result, self.out_of)


def check(name: str, points: float | None = None) -> CheckScore:
    """Check the caller's function of this name, and say what is wrong with it."""
    namespace = sys._getframe(1).f_globals
    out_of = find_task(name).points if points is None else points
    if GRADING in namespace:
        namespace[GRADING][name] = dict(namespace)
        return CheckScore(TaskResult(name=name), out_of)
    score = CheckScore(reduce(better, attempts(find_task(name), namespace)), out_of)
    if not in_notebook():
        say(feedback.as_text(score.result, out_of))
    return score


def ready(*names: str) -> bool:
    """Say whether a demo can run: these tasks pass, and these variables exist."""
    namespace = sys._getframe(1).f_globals
    if GRADING in namespace:
        return False
    tasks = [TASKS[name] for name in names if name in TASKS]
    unfinished = [task.name for task in tasks if check_as_written(task, namespace).share < 1]
    unmade = [name for name in names if name not in namespace]
    if unfinished:
        say(f"Please finish {', '.join(unfinished)} first, then run this cell again.")
    elif unmade:
        say(f"Please run the cell above that makes `{unmade[0]}` first, then this one again.")
    return not unfinished and not unmade


def solution(name: str) -> None:
    """Show the reference answer to a task."""
    source = find_task(name).source
    if in_notebook():
        from IPython.display import Markdown, display

        display(Markdown(f"```python\n{source}```"))
    else:
        say(source)
