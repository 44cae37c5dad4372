"""Find the `check(...)` line in a test cell, and tell it from what an instructor has added."""

import ast

from autograder.submissions.parsing import parse


def statements_of(source: str) -> list[ast.stmt]:
    return parse(source, "<test cell>")[0]


def has_typo(source: str) -> bool:
    return parse(source, "<test cell>")[1] is not None


def check_line(source: str, task: str) -> ast.stmt | None:
    """Return the last statement that does nothing but check this task."""
    for statement in reversed(statements_of(source)):
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Name(id="check"), args=[ast.Constant(name), *_])):
                if name == task:
                    return statement
    return None


def stated_points(line: ast.stmt) -> float | None:
    """Return the number that a check's line gives as its points."""
    constants = (node.value for node in ast.walk(line) if isinstance(node, ast.Constant))
    return next((float(value) for value in constants if isinstance(value, int | float)), None)


def without_check(source: str, task: str) -> str:
    """Return the rest of the cell."""
    if (line := check_line(source, task)) is None:
        return source
    lines = source.split("\n")
    before = lines[line.lineno - 1].encode()[: line.col_offset].decode()
    after = lines[(line.end_lineno or line.lineno) - 1].encode()[line.end_col_offset :].decode()
    rest = (before + after.lstrip("; ")).rstrip("; ")
    lines[line.lineno - 1 : line.end_lineno] = [rest] * bool(rest)
    return "\n".join(lines).strip("\n")


def with_check_last(source: str, task: str, points: float) -> str:
    """Return the cell with its check at the end, where nbgrader takes its value as the mark."""
    return f'{without_check(source, task)}\ncheck("{task}", points={points:g})'.lstrip("\n")


def checked_tasks(source: str) -> list[str]:
    """Return the name in each call of `check` with a text, wherever in the cell that stands."""
    calls = (node for statement in statements_of(source) for node in ast.walk(statement))
    return [
        str(call.args[0].value)
        for call in calls
        if isinstance(call, ast.Call) and ast.unparse(call.func) in ("check", "autograder.check")
        if call.args and isinstance(call.args[0], ast.Constant)
    ]
