"""Write a run as a CSV table and one self-contained HTML page."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from judgelab.files import write_whole
from judgelab.numerals import format_number
from judgelab.pages import render
from judgelab.pipeline.summary import FailedProblem, FinishedProblem, Summary
from judgelab.tables import CsvDraft, inert

PAGE, TABLE = "report.html", "results.csv"
TRANSCRIPTS = 200  # of each kind
VERDICTS = {True: "accepted", False: "flagged", None: "unreadable"}
_COLUMNS = (
    *("index", "question", "gold", "first", "verdict", "final", "right_before", "right_after"),
    *("change", "tokens", "solution", "review", "second_try", "error", "cause"),
)
_KINDS = ("broken", "fixed", "missed", "unreadable")


class Report:
    """Takes results one at a time. An earlier report stays until `finish` replaces it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._table = folder, CsvDraft(folder / TABLE)
        self._table.add(_COLUMNS)
        self._shown: dict[str, list[FinishedProblem]] = {kind: [] for kind in _KINDS}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._table.close()

    def add(self, result: FinishedProblem | FailedProblem) -> None:
        self._table.add(map(_row(result).get, _COLUMNS))
        if isinstance(result, FinishedProblem):
            kind = "unreadable" if result.outcome.verdict is None else result.change
            kind = "missed" if kind == "stayed wrong" and result.outcome.verdict else kind
            if kind in self._shown and len(self._shown[kind]) < TRANSCRIPTS:
                self._shown[kind].append(result)

    def finish(self, summary: Summary) -> Path:
        from judgelab import plots

        self._table.finish()
        changes = {
            (True, True): summary.right_before - summary.broken,
            (True, False): summary.broken,
            (False, True): summary.fixed,
            (False, False): summary.n - summary.right_before - summary.fixed,
        }
        figures = [
            plots.confusion(summary.confusion),
            plots.counted_changes(Counter(changes)),
            plots.counts(summary.tokens, "Tokens spent at each step"),
        ]
        sections = {
            "Broken answers": (summary.broken, self._shown["broken"]),
            "Fixed answers": (summary.fixed, self._shown["fixed"]),
            "Wrong answers that the judge accepted": (
                summary.confusion["missed"],
                self._shown["missed"],
            ),
            "Unreadable verdicts": (summary.unreadable, self._shown["unreadable"]),
        }
        page = render(PAGE, summary=summary, figures=figures, sections=sections)
        write_whole(self._folder / PAGE, page)
        return self._folder / PAGE


def write_report(folder: Path, results: Sequence[FinishedProblem], summary: Summary) -> Path:
    """Write `results.csv` and `report.html` into the folder, and return the page's path."""
    with Report(folder) as report:
        for result in results:
            report.add(result)
        return report.finish(summary)


def _row(result: FinishedProblem | FailedProblem) -> dict[str, object]:
    problem = result.problem
    asked = {
        "index": problem.index,
        "question": inert(problem.question),
        "gold": format_number(problem.gold),
    }
    if isinstance(result, FailedProblem):
        return asked | {"change": "failed", "error": inert(result.cause)}
    outcome = result.outcome
    solution, review, second_try = [*outcome.chat.replies, ""][:3]
    return asked | {
        "first": format_number(outcome.first),
        "verdict": VERDICTS[outcome.verdict],
        "final": format_number(outcome.final),
        "right_before": outcome.first == outcome.gold,
        "right_after": outcome.final == outcome.gold,
        "change": result.change,
        "tokens": sum(call.tokens for call in result.calls),
        "solution": inert(solution),
        "review": inert(review),
        "second_try": inert(second_try),
        "cause": "; ".join(cause for cause, _ in result.unread),
    }
