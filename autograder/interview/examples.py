"""Concrete inputs and results for a task, taken from its own cases."""

import inspect
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from autograder.engine.checking import check_as_written, reference_namespace
from autograder.engine.marks import CaseResult
from autograder.engine.virtual_time import awaiting
from autograder.tasks import Case, Function, Mistake, Probe, Task
from judgelab.errors import InputError


@dataclass(frozen=True)
class Example:
    case: str
    call: str
    expected: str


class _Noting(Probe):
    def __init__(self, name: str, function: Function) -> None:
        super().__init__(name, function)
        self.seen: list[tuple[str, str]] = []

    def __call__(self, *args: Any, **labels: Any) -> Any:
        try:
            return super().__call__(*args, **labels)
        finally:
            self.seen.append((self.call, self.expected))


def _calls(task: Task, case: Case) -> list[tuple[str, str]]:
    is_async = inspect.iscoroutinefunction(task.reference)
    probe = _Noting(task.name, awaiting(task.reference) if is_async else task.reference)
    case.test(probe)
    return probe.seen


def examples(task: Task) -> list[Example]:
    """One for each case, but for those whose results change with the seed."""
    found = []
    for case, again in zip(task.cases(Random(0)), task.cases(Random(1)), strict=False):
        calls, others = _calls(task, case), _calls(task, again)
        if calls and [result for _, result in calls] == [result for _, result in others]:
            found.append(Example(case.name, *calls[0]))
    return found


def symptom(task: Task, mistake: Mistake) -> CaseResult:
    """Return the first case that shows the mistake."""
    with suppress(ValueError, IndexError):
        namespace = reference_namespace(task, task.source_with(mistake))
        return check_as_written(task, namespace, "0").failures[0]
    raise InputError(
        f"No case of {task.name} shows its mistake {mistake.name!r}. Run `autograder pack verify`."
    )
