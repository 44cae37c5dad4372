"""What `judgelab evaluate` does: score every case, and keep a record of each."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from judgelab.errors import InputError
from judgelab.files import require_writable
from judgelab.scoring.cases import BUNDLED, EvaluationCase, cases_path, load_cases
from judgelab.scoring.judge import Judge
from judgelab.scoring.prompt import pooled
from judgelab.scoring.records import (
    FILE,
    Evaluation,
    Record,
    Run,
    open_run,
    typed_reviews,
    write_table,
)
from judgelab.scoring.rubric import Rubric, make_rubric
from judgelab.scoring.rubric_file import load_rubric
from judgelab.scoring.summary import EvaluationSummary

SAMPLES = 3  # the fewest that can confirm a critical drop
TABLE = "evaluation.csv"


def evaluate_cases(
    judge: Judge,
    cases: Sequence[EvaluationCase],
    rubric: Rubric,
    app_version: str,
    samples: int = SAMPLES,
    progress: bool = False,
) -> Run:
    """Score each case `samples` times by the rubric, and return the run with a record of each."""
    time = datetime.now(UTC).isoformat(timespec="seconds")
    records = []
    for case, scored in zip(
        cases, judge.score(cases, rubric, samples, progress=progress), strict=True
    ):
        result = pooled(scored, rubric)
        records.append(
            Record(
                case=case,
                app_version=app_version,
                judge_model=judge.model,
                rubric_version=rubric.version,
                time=time,
                result=result,
                samples=scored,
                review=_review(case, result, scored),
            )
        )
    return Run(judge=judge.settings(samples), rubric=rubric, records=records)


def run(
    judge: Judge,
    source: str,
    rubric_file: Path | None,
    out: Path,
    app_version: str | None = None,
    threshold: float | None = None,
    samples: int = SAMPLES,
) -> EvaluationSummary:
    cases, version = load_cases(source), app_version or Path(source).stem
    if not rubric_file and source not in BUNDLED:
        raise InputError("Your own cases need --rubric FILE. docs/evaluate.md shows one.")
    rubric = load_rubric(rubric_file)
    if threshold is not None:
        rubric = make_rubric(dict(rubric) | {"threshold": threshold}, "The rubric as changed")
    if samples > 1 and not judge.temperature:
        raise InputError("At temperature 0, more samples only repeat the first. Give --samples 1.")
    require_writable(out)
    before = open_run(out) if (out / FILE).exists() else None
    earlier = {record.case.id: record for record in before.records} if before else {}
    if other := {record.app_version for record in earlier.values()} - {version}:
        raise InputError(
            f"{out} holds the evaluation of {other.pop()!r}, and this is {version!r}. "
            "Give another --out, or delete that folder."
        )
    typed = typed_reviews(before, out / TABLE) if before else {}
    if lost := [case.id for case in cases if typed.get(case.id, case.review) != case.review]:
        raise InputError(
            f"{out / TABLE} has a review of {lost[0]!r}, which this run would overwrite. Put each "
            f"review in the `review` column of {cases_path(source)}, or delete the table."
        )

    done = evaluate_cases(judge, cases, rubric, version, samples, progress=True)
    for record in done.records:
        old = earlier.get(record.case.id)
        if old and [s.reply for s in old.samples] == [s.reply for s in record.samples]:
            record.time = old.time
    done.save(out / FILE)
    write_table(done, out / TABLE)
    return EvaluationSummary.of(done, judge.spent)


def _review(
    case: EvaluationCase, result: Evaluation, samples: Sequence[Evaluation]
) -> Literal["pass", "fail", "needed", "not needed"]:
    if case.review is not None:
        return "pass" if case.review else "fail"
    is_split = len({sample.passed for sample in samples} - {None}) > 1
    return "needed" if is_split or result.outcome == "unreadable" else "not needed"
