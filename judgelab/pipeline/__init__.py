"""`judgelab run` and `record`: generate, judge and reflect over a set of problems."""

from judgelab.pipeline.experiment import run_all, summarise, tokens_by_step
from judgelab.pipeline.report import write_report
from judgelab.pipeline.summary import FinishedProblem, Summary

__all__ = ["FinishedProblem", "Summary", "run_all", "summarise", "tokens_by_step", "write_report"]
