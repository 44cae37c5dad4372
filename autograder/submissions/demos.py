"""Pick the lines of our demos that a learner's answers depend on, such as `MODEL = ...`.

Grading skips the demos, which are slow. In the notebook an answer can use their names.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator, Sequence

from autograder.submissions import names
from autograder.submissions.parsing import parse


def needed(
    own: Sequence[ast.stmt], demos: Sequence[str], tasks: Iterable[str], also: Iterable[str] = ()
) -> list[str]:
    """Return each demo, cut down to what the tasks and the names `also` need: mostly nothing."""
    wanted = _closure({*tasks, *also}, own)
    definitions = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    defined = [names.binds(statement) for statement in own if isinstance(statement, definitions)]
    if not wanted.difference(vars(builtins), tasks, *defined):
        return [""] * len(demos)
    cells = [list(_unguarded(parse(demo, "<demo>")[0])) for demo in demos]
    wanted = _closure(wanted, [*own, *(statement for cell in cells for statement in cell)])
    return ["\n".join(ast.unparse(s) for s in cell if names.changes(s) & wanted) for cell in cells]


def _closure(wanted: set[str], statements: Sequence[ast.stmt]) -> set[str]:
    """These names, and all that it takes to make them."""
    waiting = {statement: names.changes(statement) for statement in statements}
    while due := [statement for statement, changed in waiting.items() if changed & wanted]:
        for statement in due:
            wanted = wanted | names.reads(statement)
            del waiting[statement]
    return wanted


def _unguarded(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """`ready` is always false in grading, so take the statements out from under it."""
    for statement in statements:
        match statement:
            case ast.If(test=ast.Call(func=ast.Name(id="ready")), body=body):
                yield from body
            case _:
                yield statement
