"""Run the reference pipeline over a set of problems, and sum up what happened."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import openai

from judgelab.answers import extract_answer
from judgelab.chat import Chat
from judgelab.datasets.sources import Problem
from judgelab.errors import InputError
from judgelab.methods.judge import confusion_matrix
from judgelab.methods.reflect import run_pipeline
from judgelab.methods.rescore import mcnemar_p, rescore, tokens_per_gain
from judgelab.models.choice import recording_to_replay
from judgelab.models.client import Call, connect
from judgelab.models.live.replies import error_message
from judgelab.models.replay.formats import FIX, STEPS
from judgelab.models.replay.recordings import open_pipeline_recording
from judgelab.models.settings import default_recording, model_name
from judgelab.numerals import format_number
from judgelab.pipeline.summary import FailedProblem, FinishedProblem, Summary

_LIVE_FIX = "Check JUDGELAB_MODEL, OPENAI_BASE_URL and OPENAI_API_KEY."
_CAUSES_KEPT = 5
_EXACT_UP_TO = 1000  # changed answers; beyond that, whole-number binomials take too long


def run_all(
    problems: Iterable[Problem], recording: str | Path | None = None
) -> Iterator[FinishedProblem]:
    """Yield each problem's outcome, with the calls that it took."""
    calls: list[Call] = []
    recording = recording_to_replay(recording, default_recording())
    client = connect(recording, log=calls)
    replayed = open_pipeline_recording(recording) if recording else None
    for problem in problems:
        calls.clear()
        if replayed:
            replayed.recorded([problem], "")  # this process may not have loaded it
        try:
            outcome = run_pipeline(client, model_name(), problem)
        except openai.APIError as error:
            fix, cause = FIX if recording else _LIVE_FIX, error_message(error)
            raise InputError(f"Problem {problem.index} got no reply: {cause}\n{fix}") from None
        if replayed and replayed.header.system:  # show the prompts that the replies answer
            claimed = format_number(outcome.first) or "no number"
            turns = replayed.transcript(problem, claimed).messages[: len(outcome.chat)]
            outcome = replace(outcome, chat=Chat(turns))
        # A call that failed and was sent again has no model, and is not a step.
        yield FinishedProblem(problem, outcome, [call for call in calls if call.model])


def tokens_by_step(results: Iterable[FinishedProblem]) -> dict[str, int]:
    """The tokens read and written at each step, over all the results."""
    tokens: dict[str, int] = dict.fromkeys(STEPS, 0)
    for result in results:
        for step, call in zip(STEPS, result.calls, strict=False):
            tokens[step] += call.tokens
    return tokens


class RunCounter:
    """Counts results as they stream by, and keeps none."""

    def __init__(self) -> None:
        self._changes: Counter[tuple[bool, bool]] = Counter()
        self._confusion = Counter(confusion_matrix([], []))
        self._tokens = Counter(tokens_by_step([]))
        self._oddities: Counter[str] = Counter()
        self._models: dict[str, str] = {}
        self._causes: Counter[str] = Counter()
        self._failed = 0

    def add(self, result: FinishedProblem | FailedProblem) -> None:
        if isinstance(result, FailedProblem):
            self._failed += 1
            if result.cause in self._causes or len(self._causes) < _CAUSES_KEPT:
                self._causes[result.cause] += 1
            return
        outcome, calls = result.outcome, result.calls
        [before], [after] = rescore([outcome])
        self._changes[before, after] += 1
        self._confusion.update(confusion_matrix([before], [outcome.verdict]))
        self._tokens.update(tokens_by_step([result]))
        self._models.update({step: call.model for step, call in zip(STEPS, calls, strict=False)})
        self._oddities.update(
            no_number=outcome.verdict is False and extract_answer(outcome.chat.reply) is None,
            cut_off=sum(call.finish_reason == "length" for call in calls),
            empty=sum(not call.reply.strip() for call in calls),
            refused=sum(bool(c.refusal) or c.finish_reason == "content_filter" for c in calls),
        )

    def summary(self, source: str, recording: str | None) -> Summary:
        changes, confusion = self._changes, self._confusion
        fixed, broken = changes[False, True], changes[True, False]
        right, wrong = changes[True, True] + broken, changes[False, False] + fixed
        return Summary(
            problems=source,
            n=right + wrong,
            recording=recording,
            models=self._models,
            right_before=right,
            right_after=changes[True, True] + fixed,
            flagged=confusion["caught"] + confusion["false_alarm"],
            unreadable=confusion["unreadable"],
            fixed=fixed,
            broken=broken,
            p_value=_p_value(fixed, broken),
            confusion=dict(confusion),
            catch_rate=confusion["caught"] / wrong if wrong else None,
            false_alarm_rate=confusion["false_alarm"] / right if right else None,
            second_tries_without_number=int(self._oddities["no_number"]),
            cut_off_replies=self._oddities["cut_off"],
            tokens=dict(self._tokens),
            tokens_per_gain=tokens_per_gain(self._tokens, fixed, broken),
            empty_replies=self._oddities["empty"],
            refusals=self._oddities["refused"],
            failed=self._failed,
            failures=dict(self._causes),
        )


def _p_value(fixed: int, broken: int) -> float:
    if fixed + broken <= _EXACT_UP_TO:
        return mcnemar_p(fixed, broken)
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(fixed, broken), fixed + broken, 0.5)))


def summarise(results: Sequence[FinishedProblem], source: str, recording: str | None) -> Summary:
    tally = RunCounter()
    for result in results:
        tally.add(result)
    return tally.summary(source, recording)
