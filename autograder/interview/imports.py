"""What a task needs around it, so that a round can draw on any lesson."""

import ast
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import packages_distributions

from autograder.lessons import TASKS, lesson_of
from autograder.submissions import names
from autograder.submissions.submission import setup_cells
from autograder.tasks import Task


@cache
def _imports(task: Task) -> dict[str, tuple[str, str]]:
    """For each name that its lesson imports and the task uses: the module, and a line for it."""
    used = names.reads(ast.parse(task.source))
    lines: dict[str, tuple[str, str]] = {}
    for node in ast.walk(ast.parse("\n".join(setup_cells(lesson_of(task))))):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            module = getattr(node, "module", None)
            line = f"from {module} " * bool(module) + f"import {ast.unparse(alias)}"
            lines |= dict.fromkeys(names.binds(alias) & used, (module or alias.name, line))
    return lines


def with_needs(task: Task) -> list[Task]:
    """The tasks that it calls, and then itself."""
    called = sorted(names.reads(ast.parse(task.source)) & TASKS.keys() - {task.name})
    return list(dict.fromkeys([*(t for name in called for t in with_needs(TASKS[name])), task]))


def stands_alone(task: Task) -> bool:
    """False when the candidate would have to be given a module of reference answers."""
    modules = (module for name, (module, _) in _imports(task).items() if name not in TASKS)
    return not any(module.startswith(("judgelab.methods", "autograder")) for module in modules)


def _given(tasks: Iterable[Task]) -> set[tuple[str, str]]:
    return {pair for task in tasks for name, pair in _imports(task).items() if name not in TASKS}


def import_lines(tasks: Iterable[Task]) -> list[str]:
    return sorted((line for _, line in _given(tasks)), key=lambda line: (line[0] == "f", line))


def packages(tasks: Iterable[Task]) -> list[str]:
    """What pip must install besides openai."""
    tops = {module.split(".")[0] for module, _ in _given(tasks)}
    others = tops - sys.stdlib_module_names - {"judgelab", "openai"}
    return sorted(packages_distributions()[top][0] for top in others)
