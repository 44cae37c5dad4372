"""Lesson 06: hold a judge against labels, and correct its figures with them."""

import math
from statistics import fmean, variance

__all__ = [
    "best_threshold",
    "cohens_kappa",
    "coverage",
    "error_rates",
    "ppi_interval",
    "rogan_gladen",
]


def error_rates(labels: list[bool], passes: list[bool]) -> tuple[float | None, float | None]:
    """Return (false pass rate, false fail rate).

    `labels[i]` says whether answer i really is good, and `passes[i]` whether the judge passed it.

        false pass rate = bad answers that were passed / all bad answers
        false fail rate = good answers that were failed / all good answers

    A rate whose denominator is 0 is None.
    """
    on_bad = [passed for good, passed in zip(labels, passes, strict=True) if not good]
    on_good = [passed for good, passed in zip(labels, passes, strict=True) if good]
    false_pass = on_bad.count(True) / len(on_bad) if on_bad else None
    false_fail = on_good.count(False) / len(on_good) if on_good else None
    return false_pass, false_fail


def cohens_kappa(labels: list[bool], passes: list[bool]) -> float | None:
    """Return how far the judge's agreement with the labels rises above chance.

    With a the share of True in `labels`, and b the share of True in `passes`:

        observed = the share of cases in which the two agree
        chance   = a * b + (1 - a) * (1 - b)
        kappa    = (observed - chance) / (1 - chance)

    It may be negative. Return None when chance is 1. The lists are not empty.
    """
    observed = fmean(good == passed for good, passed in zip(labels, passes, strict=True))
    a, b = fmean(labels), fmean(passes)
    chance = a * b + (1 - a) * (1 - b)
    if chance == 1:
        return None
    return (observed - chance) / (1 - chance)


def best_threshold(labels: list[bool], scores: list[float]) -> float:
    """Return the threshold at which false pass rate + false fail rate is smallest.

    An answer passes when its score is at least the threshold. Try each of `scores` as the
    threshold. If several are equally good, return any of those. `labels` holds both kinds.
    """

    def badness(threshold: float) -> float:
        rates = error_rates(labels, [score >= threshold for score in scores])
        return sum(rate or 0 for rate in rates)

    return min(sorted(scores), key=badness)


def rogan_gladen(pass_rate: float, false_pass: float, false_fail: float) -> float | None:
    """Return the true share of good answers, from the share that a faulty judge passed.

    If that true share is t, the judge passes:

        pass_rate = t * (1 - false_fail) + (1 - t) * false_pass

    Solve for t. Noise can push it past 0 or 1: return 0 or 1 then. Return None when
    false_pass + false_fail is 1 or more, because that judge is no better than a coin.
    """
    if false_pass + false_fail >= 1:
        return None
    share = (pass_rate - false_pass) / (1 - false_pass - false_fail)
    return min(1.0, max(0.0, share))


def ppi_interval(
    labels: list[bool], passes: list[bool], unlabelled: list[bool]
) -> tuple[float, float]:
    """Return (low, high), a 95% prediction-powered interval for the share of good answers.

    `labels` and `passes` are the truth and the judge's verdicts on a few answers. `unlabelled`
    is its verdicts on many others. Count True as 1. Each error is label - verdict: 1, 0 or -1.

        estimate = mean(unlabelled) + mean(errors)
        half     = 1.96 * sqrt(variance(unlabelled) / len(unlabelled)
                               + variance(errors) / len(errors))

    Return estimate - half and estimate + half, even where they pass 0 or 1. The variances are
    those of `statistics.variance`. Each list has two or more entries.
    """
    errors = [good - passed for good, passed in zip(labels, passes, strict=True)]
    estimate = fmean(unlabelled) + fmean(errors)
    half = 1.96 * math.sqrt(variance(unlabelled) / len(unlabelled) + variance(errors) / len(errors))
    return estimate - half, estimate + half


def coverage(intervals: list[tuple[float, float] | None], truth: float) -> float:
    """Return the share of these (low, high) intervals that hold `truth`, ends included.

    None stands for a run that gave no interval: it is a miss. The list is not empty.
    """
    held = sum(ends is not None and ends[0] <= truth <= ends[1] for ends in intervals)
    return held / len(intervals)
