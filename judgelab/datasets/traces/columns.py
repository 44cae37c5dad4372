"""Which column of a file plays which role, and how to reach a nested field."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from judgelab.errors import InputError

# For each role, its usual names in ranks. The first rank that a file has decides, and two names
# of one rank are ambiguous.
USUAL_NAMES = {
    "id": (
        "id, case id, test id",
        "trace id, sample id, example id, question id, request id, run id, uuid",
        "conversation id, chat id, thread id, ticket id, session id",
    ),
    "messages": (
        "messages",
        "conversation, conversations, chat, dialogue, dialog, transcript, turns, contents",
        "trace, traj, trajectory",
    ),
    "system": ("system, system prompt",),
    "input": (
        "request",
        "input, inputs, user input, input text, instruction, attributes.input.value",
        "question, query, user query, user message, user prompt, customer message",
        "prompt",
    ),
    "output": (
        "response",
        "output, outputs, actual output, model output, output text, attributes.output.value",
        "completion, reply, generation, prediction, model response, assistant response, "
        "bot response, agent response, ai response, llm response, assistant message, "
        "agent reply, bot reply, model answer, generated answer",
        "answer",
    ),
    "evidence": (
        "evidence",
        "retrieved contexts, retrieved context, retrieval context",
        "context, contexts, passages, documents",
    ),
    "expected": (
        "expected, expected behaviour, expected behavior",
        "reference, reference answer, reference output, expected output, expected answer, "
        "expected response, ground truth, gold answer, ideal, target",
    ),
    "label": ("label", "human label, gold label, pass/fail"),
    "group": ("group, group id",),
    "split": ("split",),
}
ROLES = tuple(USUAL_NAMES)
_MAX_LISTED = 12


@lru_cache(maxsize=4096)
def bare(name: object) -> str:
    """So that `Trace ID`, `trace_id` and `traceId` are one name."""
    return re.sub(r"[\s_-]+", "", str(name)).casefold()


def unpacked(cell: Any) -> Any:
    """Return the list or the object that a cell holds as JSON text, or else the cell."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def cell_at(record: Any, name: str) -> Any:
    """Return the cell that a name leads to, through any dots in it. Raise KeyError if none.

    >>> cell_at({"output.value": '{"choices": [{"text": "Hi"}]}'}, "output.value.choices.0.text")
    'Hi'
    """
    record = unpacked(record)
    steps = name.split(".")
    for count in range(len(steps), 0, -1):  # a flattened export has dots in its own names
        with suppress(LookupError):
            cell = _child(record, ".".join(steps[:count]))
            return cell_at(cell, ".".join(steps[count:])) if steps[count:] else cell
    raise KeyError(name)


def _child(record: Any, key: str) -> Any:
    if isinstance(record, list) and re.fullmatch(r"-?[0-9]{1,9}", key):
        return record[int(key)]
    if not isinstance(record, dict):
        raise KeyError(key)
    return record[key if key in record else [own for own in record if bare(own) == bare(key)][0]]  # noqa: RUF015


def usual_names() -> list[str]:
    return [name for ranks in USUAL_NAMES.values() for rank in ranks for name in rank.split(", ")]


def require_roles(named: Iterable[str], roles: Sequence[str]) -> None:
    if unknown := [role for role in named if role not in roles]:
        raise InputError(
            f"{unknown[0]!r} is not a role. Write --column ROLE=NAME, where NAME is your column "
            f"and ROLE is one of {', '.join(roles)}."
        )


def choose(
    source: str, found: Iterable[Sequence[str]], named: Mapping[str, str], more: Sequence[str]
) -> dict[str, str]:
    """Return the column for each role that has one. `found` has each row's names, without repeats.

    A column that is `named` for one role takes no other. The `more` roles go by their own names.
    """
    taken, shapes = {bare(name) for name in named.values()}, list(found)
    chosen = {role: name for role, name in named.items() if name}
    for role, ranks in (USUAL_NAMES | {role: (role,) for role in more}).items():
        for rank in ranks:
            usual = set(map(bare, rank.split(", "))) - taken
            matches = [[name for name in shape if bare(name) in usual] for shape in shapes]
            spellings = {bare(name): name for names in matches for name in names}
            rivals = max(list(spellings.values()), *matches, key=len)
            if role in named or role in chosen or not rivals:
                continue
            if len(rivals) > 1:
                raise InputError(
                    f"{source}: two columns could be the {role}: {rivals[0].strip()!r} and "
                    f"{rivals[1].strip()!r}. Rename one, or choose with --column {role}=NAME."
                )
            chosen[role] = rivals[0]
    # `evaluate`'s own pair of names is whole, whatever else the file has.
    if [bare(chosen.get(role)) for role in ("input", "output")] == ["request", "response"]:
        chosen = {r: name for r, name in chosen.items() if r != "messages" or r in named}
    if "messages" not in chosen and "system" not in named:  # it may be the name of what answered
        chosen.pop("system", None)
    return chosen


def listed(names: Iterable[str]) -> str:
    """Return the names as one short line that cannot steer a terminal."""
    shown = ["".join(filter(str.isprintable, name.strip()))[:60] for name in names]
    more = len(shown) - _MAX_LISTED
    return ", ".join(shown[:_MAX_LISTED]) + f" and {more:,} more" * (more > 0)
