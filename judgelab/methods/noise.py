"""Lesson 05: how much of a judge's figure is chance?"""

import math
import random
from itertools import combinations
from statistics import fmean, variance

__all__ = [
    "paired_bootstrap",
    "problems_needed",
    "self_agreement",
    "variance_parts",
    "wilson_interval",
]


def self_agreement(samples: list[list[bool | None]]) -> float:
    """Return the chance that two of a judge's verdicts on the same case agree, from 0 to 1.

    `samples[i]` holds two or more verdicts on case i. For each case, take the share of its
    pairs of verdicts that are equal. Then average over the cases, of which there is at least one.
    An unreadable verdict (None) agrees with nothing, not even with another None.

    >>> self_agreement([[True, True, True, False]])  # 3 of the 6 pairs
    0.5
    """
    shares = []
    for verdicts in samples:
        pairs = list(combinations(verdicts, 2))
        agreed = sum(one is not None and one == other for one, other in pairs)
        shares.append(agreed / len(pairs))
    return fmean(shares)


def wilson_interval(passed: int, n: int) -> tuple[float, float] | None:
    """Return (low, high), the 95% Wilson interval for a rate of `passed` in `n`.

    With p = passed / n and z = 1.96, the interval is centre - half to centre + half:

        centre = (passed + z**2 / 2) / (n + z**2)
        half   = z * sqrt(n * p * (1 - p) + z**2 / 4) / (n + z**2)

    Return None when n is 0: there is no rate.
    """
    if n == 0:
        return None
    z, p = 1.96, passed / n
    centre = (passed + z**2 / 2) / (n + z**2)
    half = z * math.sqrt(n * p * (1 - p) + z**2 / 4) / (n + z**2)
    return centre - half, centre + half


def paired_bootstrap(
    before: list[list[float]], after: list[list[float]], rounds: int, seed: int
) -> tuple[float, float]:
    """Return (low, high), a 95% interval for the mean gain from `before` to `after`.

    `before[i]` and `after[i]` each hold one or more scores for the same problem i. That
    problem's gain is the mean of its `after` scores minus the mean of its `before` scores.

    In each of `rounds` rounds, draw as many problems as there are, with replacement, and take
    the mean of their gains. Return the 2.5th and 97.5th percentiles of those means, by any
    usual rule. The same `seed` must give the same interval.
    """
    gains = [fmean(new) - fmean(old) for old, new in zip(before, after, strict=True)]
    dice = random.Random(seed)
    means = sorted(fmean(dice.choices(gains, k=len(gains))) for _ in range(rounds))
    tail = int(0.025 * rounds)
    return means[tail], means[-1 - tail]


def variance_parts(samples: list[list[float]]) -> tuple[float, float]:
    """Split the variance of one verdict, and return (between cases, within a case).

    `samples[i]` holds k scores for case i. There are two or more cases, and k is 2 or more.

        within  = the mean, over the cases, of the variance of a case's scores
        between = the variance of the cases' means, minus within / k, but at least 0

    Both variances divide by the count less one, as `statistics.variance` does.
    """
    within = fmean(variance(scores) for scores in samples)
    between = variance([fmean(scores) for scores in samples]) - within / len(samples[0])
    return max(0.0, between), within


def problems_needed(gain: float, spread: float) -> int:
    """Return how many problems it takes to see a true gain four times in five.

    `spread` is the standard deviation of one problem's gain. The mean gain of n problems has a
    standard error of spread / sqrt(n). Return the smallest whole n at which `gain` is at least
    2.8 standard errors. Both arguments are above 0.

    >>> problems_needed(gain=0.1, spread=0.3)
    71
    """
    return math.ceil((2.8 * spread / gain) ** 2)
