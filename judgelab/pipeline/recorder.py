"""Turn a live run into a recording. It reads the store, and calls no model."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from judgelab.errors import InputError
from judgelab.files import MAX_FILE_MB, write_whole
from judgelab.models.live.model import CallFailed, shelf_of
from judgelab.models.live.plan import Plan, Target
from judgelab.models.live.replies import LiveReply, without
from judgelab.models.live.store import Shelf, public_address
from judgelab.models.problems import stream_problems
from judgelab.models.replay.formats import STEPS, PassageReply, Step, question_hash
from judgelab.models.replay.recordings import open_pipeline_recording
from judgelab.models.replay.wire import Json
from judgelab.models.settings import DEFAULT
from judgelab.pipeline.experiment import settings_of
from judgelab.pipeline.live_run import Pipeline, solve
from judgelab.pipeline.summary import FailedProblem
from judgelab.stored import Stored

RUN_FILE = "run.json"
_NAMED_SETS = ("gsm8k", "practice")


class SavedRun(Stored):
    format: Literal["judgelab-run"] = "judgelab-run"
    version: Literal[1] = 1
    problems: str
    limit: int | None
    plan: Plan  # what was asked for, by which the replies are stored
    sent: dict[Step, Json] = {}  # each step's settings, as its model took them

    @classmethod
    def of(
        cls, source: str, limit: int | None, plan: Plan, sent: dict[Step, Json] | None = None
    ) -> Self:
        targets = {s: Target(t.model, public_address(str(t.url))) for s, t in plan.targets.items()}
        source = source if source in _NAMED_SETS else str(Path(source).expanduser().resolve())
        return cls(
            problems=source, limit=limit, plan=replace(plan, targets=targets), sent=sent or {}
        )


def record(pipeline: Pipeline, folder: Path, out: Path) -> int:
    """Write the run in `folder` as the recording `out`, and return the number of problems.

    Refuse an unfinished run, because keeping only the finished problems would bias it.
    """
    if not (folder / RUN_FILE).is_file():
        raise InputError(
            f"{folder} holds no live run. Make one with `judgelab run --out {folder}`."
        )
    if out.exists():
        raise InputError(f"{out} exists. Name a new file, or delete that one.")
    run = SavedRun.load(folder / RUN_FILE)
    plan, name = run.plan, run.problems if run.problems in _NAMED_SETS else Path(run.problems).name
    askers = {s: partial(_recall, shelf_of(plan, t), plan, t) for s, t in plan.targets.items()}
    # The library's pipeline sends the default recording's prompts. A test holds it to that.
    header = open_pipeline_recording(DEFAULT).header.model_copy(update={"claimed": {}}, deep=True)
    for step, target in plan.targets.items():
        header.steps[step].model, header.steps[step].settings = str(target.model), plan.settings

    lines, seen, size = [], set(), 0
    for problem in stream_problems(run.problems, run.limit):
        if (digest := question_hash(problem.question)) in seen:
            continue
        seen.add(digest)
        if isinstance(result := solve(pipeline, askers, problem), FailedProblem):
            raise InputError(
                f"Problem {problem.index} is not finished ({result.cause}). "
                "Run the same `judgelab run` command again first."
            )
        for step, call in zip(STEPS, result.calls, strict=False):
            header.steps[step].model, header.steps[step].settings = call.model, settings_of(call)
            place = {"set": name, "index": problem.index, "question_sha256": digest, "step": step}
            reply = PassageReply.model_validate(vars(call) | place | {"content": call.reply})
            lines.append(json.dumps(reply.model_dump(exclude_none=True)))
            size += len(lines[-1])
        if size > 0.99 * MAX_FILE_MB * 1_000_000:
            raise InputError(
                f"A recording holds at most {MAX_FILE_MB} MB. Run with a lower --limit."
            )
    roles: dict[Step, str] = {"generate": "solves", "judge": "judges", "reflect": "retries"}
    header.name = out.stem
    header.description = " ".join(f"{header.steps[s].model} {does}." for s, does in roles.items())
    write_whole(out, "\n".join([header.model_dump_json(), *lines]) + "\n")
    return len(seen)


def _recall(
    shelf: Shelf, plan: Plan, target: Target, messages: list[Any]
) -> tuple[Json, LiveReply]:
    request = {"model": target.model, "messages": messages, **plan.settings}
    if (reply := shelf.get(request, plan.sample)) is None:
        raise CallFailed(f"no reply in {plan.store}")
    return without(request, reply.dropped), reply
