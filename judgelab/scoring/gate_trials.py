"""How often does the gate err? A scripted system and a scripted, noisy judge can tell."""

from collections import Counter
from random import Random
from statistics import fmean

from judgelab.scoring.cases import EvaluationCase
from judgelab.scoring.comparing import MARGIN, compare_runs
from judgelab.scoring.prompt import decide, pooled
from judgelab.scoring.records import JudgeSettings, Record, Run
from judgelab.scoring.rubric import TOP, make_rubric

_RUBRIC = make_rubric([{"name": "quality", "description": "Scripted.", "floor": 5}])
_JUDGE = JudgeSettings(
    model="scripted", endpoint="", temperature=1, max_tokens=None, samples=3, prompt_version=0
)
_VERDICTS = [decide({"quality": score}, _RUBRIC) for score in range(TOP + 1)]
CASE_SPREAD, SYSTEM_NOISE, JUDGE_NOISE = 1.0, 0.5, 1.0  # standard deviations, in points


def scripted_runs(dice: Random, cases: int, drop: float) -> tuple[Run, Run]:
    """Cases average 8. Each response is new, and each of 3 samples is a noisy whole number."""
    ease = [dice.gauss(8, CASE_SPREAD) for _ in range(cases)]

    def record(version: str, number: int, quality: float) -> Record:
        scores = (round(dice.gauss(quality, JUDGE_NOISE)) for _ in range(_JUDGE.samples))
        samples = [_VERDICTS[min(TOP, max(0, score))] for score in scores]
        return Record(
            case=EvaluationCase(id=str(number), request="scripted", response=version),
            app_version=version,
            judge_model=_JUDGE.model,
            rubric_version=_RUBRIC.version,
            time="",
            result=pooled(samples, _RUBRIC),
            samples=samples,
            review="not needed",
        )

    def run(version: str, loss: float) -> Run:
        qualities = [dice.gauss(mean - loss, SYSTEM_NOISE) for mean in ease]
        records = [record(version, *numbered) for numbered in enumerate(qualities)]
        return Run(judge=_JUDGE, rubric=_RUBRIC, records=records)

    return run("baseline", 0), run("candidate", drop)


def gate_outcomes(
    drop: float, cases: int = 50, runs: int = 100, margin: float = MARGIN, seed: int = 0
) -> dict[str, float]:
    """The share of runs with each of the gate's decisions, and in which a plain assert fails."""
    dice, seen = Random(seed), Counter[str]()
    for _ in range(runs):
        old, new = scripted_runs(dice, cases, drop)
        seen[compare_runs(old, new, margin).decision] += 1
        before, after = ([record.samples[0] for record in run.records] for run in (old, new))
        means = [fmean(sample.score or 0 for sample in side) for side in (before, after)]
        seen["assert on the mean"] += means[1] < means[0]
        flips = (was.passed and not now.passed for was, now in zip(before, after, strict=True))
        seen["assert on each case"] += any(flips)
    names = ("pass", "undecided", "fail", "assert on the mean", "assert on each case")
    return {name: seen[name] / runs for name in names}
