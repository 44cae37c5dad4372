"""Run a task's cases on a learner's function."""

import difflib
import inspect
import json
import os
import re
import traceback
from collections.abc import Iterator, Sequence
from functools import wraps
from random import Random
from typing import Any

import openai

from autograder.engine import fences
from autograder.engine.marks import NOT_STARTED, CaseResult, Cause, TaskResult
from autograder.engine.virtual_time import awaiting
from autograder.lessons import TASKS, prerequisites, tasks_with
from autograder.packs import LESSON_OF
from autograder.tasks import Case, Failure, Function, Probe, Task
from judgelab.models.live.replies import error_message
from judgelab.models.replay.wire import CAUSE_HEADER

Namespace = dict[str, Any]

# The worker puts this name in a submission's namespace, and runs the checks itself, afterwards.
# It maps each task to what the namespace held when its test cell was reached.
GRADING = "__autograder_is_grading__"

_STOPPED = f"It was stopped after {fences.SECONDS} seconds"
# For each cause: what was found, and the advice.
_VOIDS: dict[Cause, tuple[str, str]] = {
    "borrowed": (
        "This uses the library's own answer to the task, so it earns nothing.",
        "Write your own.",
    ),
    "constant": ("This returns the same value whatever the input, so it earns nothing yet.", ""),
    "no return": ("This always returns None, so it earns nothing yet.", "Is a `return` missing?"),
    "slow": (f"{_STOPPED}.", "Look for a loop that never ends, or for a step that is slow."),
    "slept": (
        f"{_STOPPED}, while it waited in `sleep`.",
        "A check calls it many times, and the recorded model needs no pause: remove the wait.",
    ),
}
BORROWED, CONSTANT, NO_RETURN, OUT_OF_TIME, SLEPT = (" ".join(v).strip() for v in _VOIDS.values())
_FIELD_LIMIT = 600


def default_seed() -> str:
    return os.environ.get("AUTOGRADER_SEED", "0")


def attempts(
    task: Task,
    namespace: Namespace,
    seed: str | None = None,
    earlier: Sequence[Task] | None = None,
) -> Iterator[TaskResult]:
    """Check the task with its prerequisites' references in their place, then as written.

    The better result counts, so that one slip costs marks once.
    """
    # Of two library functions with one name, take the one that the task's own reference calls.
    references = {
        other.name: task.reference.__globals__.get(other.name, other.reference)
        for other in (prerequisites(task) if earlier is None else earlier)
        if other.has_answer
    }
    written = {name: namespace[name] for name in references if name in namespace}
    used: list[Function] = []
    namespace.update({name: _noting(function, used) for name, function in references.items()})
    try:
        result = check_as_written(task, namespace, seed)
    finally:
        for name in references:
            namespace.pop(name, None)
        namespace.update(written)
    yield result
    if used and written and result.share < 1 and not result.void:
        yield check_as_written(task, namespace, seed)


def _noting(function: Function, used: list[Function]) -> Function:
    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        used[:] = [function]
        return function(*args, **kwargs)

    return call


def check_as_written(task: Task, namespace: Namespace, seed: str | None = None) -> TaskResult:
    function = namespace.get(task.name)
    missing = not callable(function)
    if callable(function) and inspect.iscoroutinefunction(task.reference):
        function = awaiting(function)
    rng = Random(f"{seed or default_seed()} {task.name}")
    public = task.cases(rng)
    cases = [*public, *task.private_cases(rng)]
    results: list[CaseResult] = []
    returned: list[str] = []
    for case in cases:
        guarded = fences.forbidding(
            [task.reference, *task.library_twins], function if callable(function) else _blank
        )
        probe = Probe(task.name, guarded)
        result, error = _run_case(case, probe, namespace, returned)
        result.private = len(results) >= len(public)
        results.append(result)
        if isinstance(error, NotImplementedError) and len(results) == 1:
            hint = _why_not_started(task, namespace, missing)
            result.got = result.diagnosis = ""
            return TaskResult(name=task.name, cases=[result]).voided("blank", NOT_STARTED + hint)
        if isinstance(error, fences.CalledReference):
            return _void(task, "borrowed", [])
        if isinstance(error, fences.OutOfTime):
            result.diagnosis = ""
            return _void(task, "slept" if re.search(r"\bsleep\(", result.got) else "slow", [result])

    if len(returned) > 1 and len(set(returned)) == 1 and any(r.passed for r in results):
        return _void(task, "no return" if returned[0] == "None" else "constant", results)
    if returned and set(returned) == {"None"}:
        results[0].diagnosis = "It always returns None. Is a `return` missing?"
    if not any(r.passed and not case.guard for case, r in zip(cases, results, strict=True)):
        for result in (result for result in results if result.passed):
            result.passed, result.diagnosis = False, "This counts once another case passes."
    return TaskResult(name=task.name, cases=results, withheld_cases=task.withheld_cases)


def _void(task: Task, cause: Cause, cases: list[CaseResult]) -> TaskResult:
    return TaskResult(name=task.name, cases=cases).voided(cause, *_VOIDS[cause])


def _why_not_started(task: Task, namespace: Namespace, missing: bool) -> str:
    name, lesson = task.name, LESSON_OF.get(task)
    tasks = {name, *(tasks_with(lesson.pack) if lesson else TASKS)}
    own = {
        key.lower(): key
        for key, value in namespace.items()
        if inspect.isfunction(value) and value.__globals__ is namespace and key not in tasks
    }
    if near := difflib.get_close_matches(name, own, n=1, cutoff=0.8):
        return f": there is a function called `{own[near[0]]}`, but the check calls `{name}`."
    return f": no function called {name} is defined. Run its cell." if missing else ""


def reference_namespace(task: Task, source: str) -> Namespace:
    """Define our own variant of a task, among the names that its reference can see."""
    namespace = dict(task.reference.__globals__)
    exec(source, namespace)
    return namespace


def _blank(*_: object) -> None:
    raise NotImplementedError


def _run_case(
    case: Case, probe: Probe, namespace: Namespace, returned: list[str]
) -> tuple[CaseResult, BaseException | None]:
    printed = fences.Printed()
    try:
        with fences.fenced(namespace) as printed:
            try:
                case.test(probe)
            finally:
                returned.extend(map(repr, probe.returned))
        return CaseResult(name=case.name, passed=True), None
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        failure = (
            error
            if isinstance(error, Failure)
            else _explain(error, namespace, probe, case.diagnosis)
        )
        fields = {
            "call": probe.call,
            "expected": failure.expected or probe.expected,
            "got": failure.got,
            "printed": printed.getvalue().strip(),
            "diagnosis": failure.diagnosis or case.diagnosis,
        }
        shortened: dict[str, Any] = {name: shorten(text) for name, text in fields.items()}
        return CaseResult(name=case.name, passed=False, **shortened), error


def shorten(text: str) -> str:
    text = text.encode(errors="replace").decode()  # a lone surrogate cannot be sent as JSON
    return text if len(text) <= _FIELD_LIMIT else f"{text[: _FIELD_LIMIT - 100]} ... {text[-95:]}"


def _explain(error: BaseException, namespace: Namespace, probe: Probe, diagnosis: str) -> Failure:
    got = describe(error, namespace)
    if isinstance(error, fences.AskedForInput):
        return Failure(got, "Nobody can type during a check. Use the function's arguments.")
    if isinstance(error, SystemExit):
        return Failure(got, "exit() ends the whole program. Use `return` to leave a function.")
    if isinstance(error, NotImplementedError):
        return Failure(got, "This input reaches `raise NotImplementedError()`. Delete that line.")
    if isinstance(error, NameError):
        return Failure(got, "That name is not defined. Check its spelling, or import it.")
    if isinstance(error, openai.APIStatusError) and CAUSE_HEADER in error.response.headers:
        return Failure(got, json.loads(error.response.headers[CAUSE_HEADER]))
    if isinstance(error, openai.APIError):
        return Failure(got, error_message(error))
    if isinstance(error, TypeError) and str(error).startswith(f"{probe.name}()"):
        return Failure(got, "Keep the parameters that the task gave you.")
    if isinstance(error, TypeError) and "NoneType" in str(error):
        return Failure(got, f"A None was used as a value. Test for it first. {diagnosis}")
    if isinstance(error, ZeroDivisionError):
        return Failure(got, f"Something was divided by 0. {diagnosis}")
    return Failure(got)


def describe(error: BaseException, namespace: Namespace) -> str:
    """Name the error and the learner's own line, without our stack."""
    if isinstance(error, SyntaxError):
        line = (error.text or "").strip()
        return f"{type(error).__name__}: {error.msg}\nat line {error.lineno}: {line}"
    if isinstance(error, fences.OutOfTime):
        what = "still running"
    elif isinstance(error, fences.AskedForInput):
        what = "a call of input()"
    elif isinstance(error, openai.APIError):
        what = "the mock refused the request"
    else:
        what = f"{type(error).__name__}: {error}".removesuffix(": ")
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_globals is namespace]
    if not own:
        return what
    place = traceback.StackSummary.extract(iter(own[-1:]))[0]
    return f"{what}\nat line {place.lineno}: {place.line}"
