"""Is a function the reference answer, but for its names, comments and layout?"""

import ast
from collections.abc import Sequence
from functools import cache

from autograder.submissions.submission import defines
from autograder.tasks import Task

# Two people may well write a short function alike, but hardly a long one, or several.
LONG = 40  # syntax nodes
SEVERAL = 3
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NAME_FIELDS: dict[type, str] = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.FunctionDef: "name",
    ast.AsyncFunctionDef: "name",
}


def copied_tasks(tasks: Sequence[Task], cells: Sequence[str]) -> list[str]:
    """The tasks whose answers are the reference, unless chance would explain that."""
    alike = [task for task in tasks if _is_the_reference(task, cells)]
    any_long = any(_reference(task.source).count("(") >= LONG for task in alike)
    return [task.name for task in alike] if any_long or len(alike) >= SEVERAL else []


def _is_the_reference(task: Task, cells: Sequence[str]) -> bool:
    reference = _reference(task.source)
    for source in reversed([cell for cell in cells if defines(cell, task.name)]):
        try:
            functions = [node for node in ast.parse(source).body if _is(node, task.name)]
            return any(_shape(function) == reference for function in functions[-1:])
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return False


@cache
def _reference(source: str) -> str:
    return _shape(ast.parse(source).body[0])


def _is(node: ast.stmt, name: str) -> bool:
    return isinstance(node, _FUNCTIONS) and node.name == name


def _shape(function: ast.stmt) -> str:
    """The function with its own names numbered in order, and no docstring or annotation."""
    nodes = list(ast.walk(function))
    own = {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.name for node in nodes if isinstance(node, _FUNCTIONS)}
    for node in nodes:
        if isinstance(node, _FUNCTIONS):
            node.body, node.returns = node.body[ast.get_docstring(node) is not None :], None
        elif isinstance(node, ast.arg):
            node.annotation = None
    numbers: dict[str, str] = {}
    for node in ast.walk(function):
        field = _NAME_FIELDS.get(type(node))
        if field and (name := getattr(node, field)) in own:
            setattr(node, field, numbers.setdefault(name, str(len(numbers))))
    return ast.dump(function).replace("Load()", "").replace("Store()", "")
