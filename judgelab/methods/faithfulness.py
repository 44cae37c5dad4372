"""Lesson 10: check an answer claim by claim, and tell from the judge's trace when to doubt it."""

import re
from statistics import fmean

__all__ = [
    "auroc",
    "faithfulness_score",
    "grounding",
    "read_steps",
    "send_to_review",
    "trace_signals",
]


def read_steps(trace: str) -> list[tuple[str, str, bool]]:
    """Return (claim, quote, supported) for each step of a judge's trace, in order.

    A step is three lines in a row, which start with exactly these labels:

        Claim: The shop opens at 9.
        Quote: It opens at 9 am.
        Check: supported

    The first label may also be numbered, as in "Claim 2:". Strip white space from around each
    claim and quote. `supported` is True only if the stripped text after "Check:" starts with
    "supported", in any letter case. Ignore all other lines, and any step whose three lines are not
    all there, one right after the other.
    """
    steps = re.findall(r"^Claim(?: \d+)?:(.*)\nQuote:(.*)\nCheck:(.*)", trace, re.MULTILINE)
    return [
        (claim.strip(), quote.strip(), check.strip().lower().startswith("supported"))
        for claim, quote, check in steps
    ]


def faithfulness_score(checks: list[bool]) -> float | None:
    """Return RAGAS's score: the share of an answer's claims that are supported.

    Return None when there are no claims: an answer that says nothing has earned no score.
    """
    return fmean(checks) if checks else None


def trace_signals(checks: list[bool], verdict: bool) -> tuple[float, float]:
    """Return (alignment, margin), each from 0 to 1. `verdict` is True for "faithful".

        alignment = the share of the checks that equal the verdict
        margin    = |supported - unsupported| / all checks

    Both are 0 when there are no checks.
    """
    if not checks:
        return 0.0, 0.0
    alignment = checks.count(verdict) / len(checks)
    margin = abs(checks.count(True) - checks.count(False)) / len(checks)
    return alignment, margin


def grounding(quotes: list[str], passages: str) -> float:
    """Return the share of the quotes that really are in the passages, or 0 with no quotes.

    Compare words alone: lower the case, and take the runs of a-z and 0-9. A quote is found when
    its words stand in the passages whole, in order and side by side. One with no words is not.

    >>> grounding(['"opens at 9"', "opens at 9:30", "pens"], "It opens at 9.")  # only the first
    0.3333333333333333
    """

    def words(text: str) -> str:
        return " ".join(re.findall("[a-z0-9]+", text.lower()))

    found = [
        bool(words(quote)) and f" {words(quote)} " in f" {words(passages)} " for quote in quotes
    ]
    return fmean(found) if found else 0.0


def auroc(right: list[bool], confidence: list[float]) -> float | None:
    """Return the chance that a right verdict has more confidence than a wrong one.

    Verdict i is right or wrong by `right[i]`. Take every pair of one right and one wrong verdict.
    Count 1 if the right one has the higher confidence, and a half if they are equal. Return the
    mean over the pairs, or None if there are none.
    """
    of_right = [value for is_right, value in zip(right, confidence, strict=True) if is_right]
    of_wrong = [value for is_right, value in zip(right, confidence, strict=True) if not is_right]
    wins = [(one > other) + (one == other) / 2 for one in of_right for other in of_wrong]
    return fmean(wins) if wins else None


def send_to_review(confidence: list[float | None], budget: int) -> list[int]:
    """Return the indices of the `budget` most doubtful verdicts, the most doubtful first.

    The lower the confidence, the more doubtful. None marks an unreadable verdict, which is more
    doubtful than any number. Of equals, the one with the lower index comes first.
    `budget` is 0 or more, and may exceed the number of verdicts.
    """

    def sureness(index: int) -> float:
        value = confidence[index]
        return float("-inf") if value is None else value

    return sorted(range(len(confidence)), key=sureness)[:budget]
