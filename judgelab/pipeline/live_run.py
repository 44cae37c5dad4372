"""Run a pipeline over a stream of problems, with a live model for each step."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import takewhile
from types import SimpleNamespace
from typing import Any, cast

from openai import OpenAI

from judgelab.datasets.sources import Problem
from judgelab.models.client import Call
from judgelab.models.live.model import CallFailed, LiveModel
from judgelab.models.live.plan import Plan
from judgelab.models.live.replies import LiveReply
from judgelab.models.live.store import new_writer
from judgelab.models.live.threads import ordered_map
from judgelab.models.live.throttle import Stopped, Throttle
from judgelab.models.replay.formats import STEPS, Step
from judgelab.models.replay.wire import Json
from judgelab.old_names import renamed_parameters
from judgelab.outcome import Outcome
from judgelab.pipeline.summary import FailedProblem, FinishedProblem

Pipeline = Callable[[OpenAI, str, Problem], Outcome]
Ask = Callable[[list[Any]], tuple[Json, LiveReply]]


def solve(
    pipeline: Pipeline, askers: Mapping[Step, Ask], problem: Problem
) -> FinishedProblem | FailedProblem:
    """Run the lesson's own pipeline, on a stand-in client that sends each step to its model."""
    calls: list[Call] = []

    def create(messages: list[Any], **_: object) -> SimpleNamespace:
        request, reply = askers[STEPS[len(calls)]](messages)
        calls.append(Call.of(request, reply))
        message = SimpleNamespace(content=reply.content)
        return SimpleNamespace(choices=[SimpleNamespace(message=message)])

    client = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))
    try:
        return FinishedProblem(problem, pipeline(cast(OpenAI, client), "", problem), calls)
    except CallFailed as failure:
        return FailedProblem(problem, f"{STEPS[len(calls)]}: {failure}")


@renamed_parameters(gate="throttle")
def run_live(
    pipeline: Pipeline, plan: Plan, problems: Iterable[Problem], throttle: Throttle
) -> Iterator[FinishedProblem | FailedProblem]:
    """Yield results in the problems' order, leaving out those unfinished when the run stops."""
    writer = new_writer()
    with ExitStack() as clients:
        models = {
            target: clients.enter_context(closing(LiveModel(target, plan, throttle, writer)))
            for target in dict.fromkeys(plan.targets.values())
        }
        askers = {step: models[target].ask for step, target in plan.targets.items()}

        def attempt(problem: Problem) -> FinishedProblem | FailedProblem | None:
            try:
                return solve(pipeline, askers, problem)
            except Stopped:
                return None
            except OSError as error:  # a reply that cannot be stored would be paid for twice
                throttle.stop("the store cannot be written", error)
                return None

        wanted = takewhile(lambda _: not throttle.reason, problems)
        yield from filter(None, ordered_map(attempt, wanted, throttle.limits.concurrency))
