"""Make every small change to a function's body: one operator, constant, statement or argument."""

import ast
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

_OPERATORS: dict[type[ast.AST], list[type[Any]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "ceil": "floor"}
_TIDYING = ("strip", "lower", "replace")
_WRAPPING = ("abs", "sorted", "float", "int", "bool")


@dataclass(frozen=True)
class Mutant:
    change: str  # such as "a + b -> a - b", and "#2" after it for the second of its kind
    source: str


def mutants(source: str) -> list[Mutant]:
    """Return each mutant of the function in `source`, once."""
    function = ast.parse(source).body[0]
    assert isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
    found: dict[str, Mutant] = {ast.unparse(function): Mutant("", "")}
    seen: list[str] = []
    for parent, node in [pair for s in function.body[1:] for pair in _walk(function, s)]:
        for new in _variants(node):
            shown = parent if isinstance(node, ast.Constant | ast.Name) else node
            before = _head(shown)
            _put(parent, node, new)
            after, changed = _head(new if shown is node else parent), ast.unparse(function)
            _put(parent, new, node)
            if changed not in found:
                seen.append(change := f"{before} -> {after}")
                number = f" #{seen.count(change)}" if seen.count(change) > 1 else ""
                found[changed] = Mutant(change + number, changed)
    return list(found.values())[1:]


def _head(node: ast.AST) -> str:
    return ast.unparse(node).split("\n")[0]


def _walk(parent: ast.AST, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    if _is_prose(node):
        return
    yield parent, node
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        children = list(node.body)  # not its annotations
    for child in children:
        yield from _walk(node, child)


def _is_prose(node: ast.AST) -> bool:
    """The wording of a prompt is the learner's own, so another wording is not a wrong answer."""
    return isinstance(node, ast.Constant | ast.JoinedStr) and len(ast.unparse(node).split()) > 10


def _put(parent: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for field, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, field, new)
        elif isinstance(value, list):
            value[:] = [new if item is old else item for item in value]


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    twin = copy(node)
    vars(twin).update(fields)
    return twin


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.stmt):
        yield ast.Pass()
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (_with(node, op=op()) for op in _OPERATORS.get(type(node.op), []))
    match node:
        case ast.Constant(value=value):
            yield from (ast.Constant(other) for other in _other_values(value))
        case ast.Compare(ops=ops):
            for at, old in enumerate(ops):
                for op in _OPERATORS[type(old)]:
                    yield _with(node, ops=[*ops[:at], op(), *ops[at + 1 :]])
        case ast.BoolOp(values=values):
            yield from values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.Pow(), left=left, right=right):
            yield _with(node, left=right, right=left)
        case ast.IfExp(body=body, orelse=orelse):
            yield from (body, orelse)
        case ast.Return(value=ast.Tuple(elts=[one, other]) as pair):
            yield _with(node, value=_with(pair, elts=[other, one]))
        case ast.Call():
            yield from _other_calls(node)


def _other_values(value: object) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1]
    if isinstance(value, float):
        return [value * 1.1 if value else 1.0]
    if isinstance(value, str):
        return [value + "x"]
    return [0]


def _other_calls(call: ast.Call) -> Iterator[ast.AST]:
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
    if len(call.args) > 1 and name not in ("min", "max"):
        yield _with(call, args=[call.args[1], call.args[0], *call.args[2:]])
    if name in _OPPOSITES:
        field = "id" if isinstance(call.func, ast.Name) else "attr"
        yield _with(call, func=_with(call.func, **{field: _OPPOSITES[name]}))
    if name in _TIDYING and isinstance(call.func, ast.Attribute):
        yield call.func.value
    if name in _WRAPPING:
        yield call.args[0]
