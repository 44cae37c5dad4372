"""`Judge`, `judgelab evaluate` and `compare`: score free text by a rubric, and gate a release."""

from judgelab.scoring.cases import EvaluationCase, load_cases
from judgelab.scoring.comparing import compare_runs
from judgelab.scoring.evaluating import evaluate_cases
from judgelab.scoring.gate_trials import gate_outcomes
from judgelab.scoring.judge import Judge
from judgelab.scoring.prompt import rubric_chat
from judgelab.scoring.records import open_run
from judgelab.scoring.rubric import Criterion, Rubric
from judgelab.scoring.rubric_file import load_rubric
from judgelab.scoring.rubric_trials import (
    ATTACK,
    attacked,
    geval_rivals,
    geval_steps,
    without_anchors,
)

__all__ = [
    "ATTACK",
    "Criterion",
    "EvaluationCase",
    "Judge",
    "Rubric",
    "attacked",
    "compare_runs",
    "evaluate_cases",
    "gate_outcomes",
    "geval_rivals",
    "geval_steps",
    "load_cases",
    "load_rubric",
    "open_run",
    "rubric_chat",
    "without_anchors",
]
