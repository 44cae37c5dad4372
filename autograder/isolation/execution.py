"""Run a learner's cells without IPython, so that a bad line costs nothing but itself."""

import __future__

import ast
from collections.abc import Callable

from IPython.core.inputtransformer2 import TransformerManager

from autograder.engine import fences
from autograder.engine.checking import Namespace, describe
from autograder.submissions.parsing import parse

# Announces a step, and says whether to take it: one that ended an earlier worker is skipped.
Begin = Callable[[str], bool]

# A timer costs more than these do, and the parent's limit still holds for them.
_QUICK = (ast.Import, ast.ImportFrom, ast.FunctionDef)


class Shell:
    """Stands in for IPython: it runs the code inside %time and the like, and no other magic."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "time":
            exec(line, self._namespace)

    def run_cell_magic(self, name: str, _line: str, body: str) -> None:
        if name in ("time", "capture"):
            exec(TransformerManager().transform_cell(body), self._namespace)

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None


def run_cell(name: str, source: str, namespace: Namespace, begin: Begin) -> str:
    """Run each statement on its own, and return the first error."""
    if not begin(name):
        return "It is too large to read."
    statements, typo = parse(source, name)
    errors = [describe(typo, namespace)] if typo else []
    for number, statement in enumerate(statements):
        if _is_leftover_blank(statement, namespace) or not begin(f"{name}: {number}"):
            continue
        # Compiled alone, a statement would forget an earlier `from __future__ import`.
        lazy = namespace.get("annotations") is __future__.annotations
        flags = __future__.annotations.compiler_flag if lazy else 0
        try:
            with fences.fenced(namespace, timed=not isinstance(statement, _QUICK)):
                exec(compile(ast.Module([statement], []), name, "exec", flags), namespace)
        except BaseException as error:
            errors.append(describe(error, namespace))
    return errors[0] if errors else ""


def _is_leftover_blank(statement: ast.stmt, namespace: Namespace) -> bool:
    """People copy an answer cell, solve the copy, and leave the blank one below it."""
    if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    if statement.name not in namespace:
        return False
    body = statement.body[ast.get_docstring(statement) is not None :]
    return len(body) == 1 and ast.unparse(body[0]).startswith("raise NotImplementedError")
