"""Put a check's findings into words for an interviewer, who is not the one to mend the code."""

import ast
import re

from autograder.engine.marks import TaskResult


def brief(text: str, width: int) -> str:
    """On one line. A long text loses whole words from its middle, because both ends matter."""
    if len(text) > width:
        text = text.partition("\nat line ")[0]  # an error says more than its place
    text = " ".join(text.split()).replace(" ... ", " … ")
    if len(text) <= width:
        return text
    head, tail = text[: width * 3 // 5], text[-width * 2 // 5 :]
    return f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"


def can_be_typed(call: str) -> bool:
    """False for a call whose arguments are only described, such as `f(client, <a Chat>)`."""
    try:
        tree = ast.parse(call, mode="eval").body
    except SyntaxError:
        return False
    return isinstance(tree, ast.Call) and not any(isinstance(arg, ast.Name) for arg in tree.args)


def advice(diagnosis: str) -> str:
    """Less the sentences about settings that a candidate's folder does not have."""
    return " ".join(part for part in re.split(r"(?<=\.) ", diagnosis) if "JUDGELAB" not in part)


def void_reason(result: TaskResult) -> str:
    """What happened, without the advice that follows it."""
    if result.void.startswith("Its cell could not be run"):
        return result.void
    return result.void.split(". ")[0].removesuffix(".") + "."
