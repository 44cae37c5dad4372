"""What a task needs around it, so that a round can draw on any lesson."""

import ast
import builtins
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import packages_distributions

from autograder.interview import kit
from autograder.lessons import lesson_of, tasks_with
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


def _tasks_near(task: Task) -> dict[str, Task]:
    return tasks_with(lesson_of(task).pack)


def with_needs(task: Task) -> list[Task]:
    """Return the tasks that it calls, and then itself."""
    known = _tasks_near(task)
    called = sorted(names.reads(ast.parse(task.source)) & known.keys() - {task.name})
    return list(dict.fromkeys([*(t for name in called for t in with_needs(known[name])), task]))


def stands_alone(task: Task) -> bool:
    """Say whether a candidate's folder can hold all that the task uses, and still no answer."""
    used = names.reads(ast.parse(task.source))
    only_imports = not used.difference(vars(builtins), _tasks_near(task), _imports(task))
    return only_imports and kit.can_carry("\n".join(import_lines([task])))


def _given(tasks: Iterable[Task]) -> set[tuple[str, str]]:
    return {
        pair
        for task in tasks
        for name, pair in _imports(task).items()
        if name not in _tasks_near(task)
    }


def import_lines(tasks: Iterable[Task]) -> list[str]:
    return sorted((line for _, line in _given(tasks)), key=lambda line: (line[0] == "f", line))


def packages(tasks: Iterable[Task]) -> list[str]:
    """Return what pip must install besides openai."""
    tops = {module.split(".")[0] for module, _ in _given(tasks)}
    others = tops - sys.stdlib_module_names - {"judgelab", "openai"}
    return sorted(packages_distributions().get(top, [top])[0] for top in others)
