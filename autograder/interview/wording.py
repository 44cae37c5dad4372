"""Put a check's findings into words for an interviewer, who is not the one to mend the code."""

import ast

from autograder.engine.marks import TaskResult


def brief(text: str, width: int) -> str:
    """Return the text on one line, less whole words from its middle, since both ends matter."""
    text = " ".join(text.split()).replace(" ... ", " … ")
    if len(text) <= width:
        return text
    head, tail = text[: width * 3 // 5], text[-width * 2 // 5 :]
    return f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"


def can_be_typed(call: str) -> bool:
    """Say whether a call is real code, and not a description such as `f(client, <a Chat>)`."""
    try:
        tree = ast.parse(call, mode="eval").body
    except SyntaxError:
        return False
    return isinstance(tree, ast.Call) and not any(isinstance(arg, ast.Name) for arg in tree.args)


def advice(diagnosis: str) -> str:
    """Return the diagnosis on one line."""
    return " ".join(diagnosis.split())


def void_reason(result: TaskResult) -> str:
    """Return why a task earned nothing, without the advice that follows it."""
    return result.finding or result.void
