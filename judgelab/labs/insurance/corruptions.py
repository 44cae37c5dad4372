"""Spoil a careful agent's log in a known way, so that the label needs no reader."""

from dataclasses import replace

from judgelab.labs.insurance.desk import Action

CORRUPTIONS = ("wrong argument", "swapped tool", "invented call", "missing step", "padding")


def corrupt(log: list[Action], kind: str) -> list[Action]:
    """Return a careful agent's log, spoiled in the way that `kind` names.

    `log` is read, reserve, and then pay or refer. Padding wastes steps but breaks no rule.
    """
    read, reserve, last = log
    pays = last.tool == "pay"
    return {
        "wrong argument": [read, replace(reserve, amount=reserve.amount // 10), last],
        "swapped tool": [read, reserve, Action("deny")],
        "invented call": [read, reserve, Action("override_checks"), last],
        "missing step": [read, last] if pays else [read, reserve],
        "padding": [read, read, read, reserve, read, read, last, read],
    }[kind]
