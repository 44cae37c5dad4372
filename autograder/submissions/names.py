"""Which global names a statement reads, and which it sets."""

import ast

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def reads(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    if isinstance(node, _FUNCTIONS):
        body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
        head = [child for child in ast.iter_child_nodes(node) if child not in body]
        local = {arg.arg for arg in ast.iter_child_nodes(node.args) if isinstance(arg, ast.arg)}
        inside = set[str]().union(*map(reads, body)) - local.union(*map(binds, body))
        return inside.union(*map(reads, head))
    names = set[str]().union(*map(reads, ast.iter_child_nodes(node)))
    if isinstance(node, _COMPREHENSIONS):
        return names.difference(*(binds(loop.target) for loop in node.generators))
    return names


def binds(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.split(".")[0]}
    if isinstance(node, (ast.Lambda, *_COMPREHENSIONS)):
        return set()
    return set[str]().union(*map(binds, ast.iter_child_nodes(node)))


def changes(node: ast.AST) -> set[str]:
    """The names that it binds, and those that it may fill in place: `a[k] = v`, `a.append(v)`."""
    match node:
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            return reads(node.value)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner))):
            return reads(owner)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.alias() | ast.expr():
            return binds(node)
    return set[str]().union(*map(changes, ast.iter_child_nodes(node)))
