"""Lesson 04: did reflection help, was it luck, and was it worth its cost?"""

from math import comb

from judgelab.outcome import Outcome

__all__ = ["break_even_accuracy", "fixed_and_broken", "mcnemar_p", "rescore", "tokens_per_gain"]


def rescore(outcomes: list[Outcome]) -> tuple[list[bool], list[bool]]:
    """Mark every problem twice, and return the two lists (before, after).

    `before[i]` says whether outcome i's `.first` equals its `.gold`, and `after[i]`
    whether its `.final` does. Every outcome is marked, in order, retried or not.
    """
    before = [outcome.first == outcome.gold for outcome in outcomes]
    after = [outcome.final == outcome.gold for outcome in outcomes]
    return before, after


def fixed_and_broken(before: list[bool], after: list[bool]) -> tuple[int, int]:
    """Return the counts (fixed, broken).

    An answer was fixed if it was wrong before and is right after,
    and broken if it was right before and is wrong after.
    """
    pairs = list(zip(before, after, strict=True))
    return pairs.count((False, True)), pairs.count((True, False))


def mcnemar_p(fixed: int, broken: int) -> float:
    """Return the two-sided p-value of the exact McNemar test.

    With n = fixed + broken, and k the smaller of the two:

        p = 2 * (comb(n, 0) + comb(n, 1) + ... + comb(n, k)) / 2**n,  but at most 1

    >>> mcnemar_p(5, 0)
    0.0625
    """
    changed = fixed + broken
    tail = sum(comb(changed, k) for k in range(min(fixed, broken) + 1))
    return float(min(1, 2 * tail / 2**changed))


def tokens_per_gain(tokens: dict[str, int], fixed: int, broken: int) -> float | None:
    """Return the extra tokens spent for each right answer gained.

    `tokens` holds the total of each step, under "generate", "judge" and "reflect".
    The extra tokens are those of judging and reflecting. The gain is fixed - broken.
    Return None when the gain is zero or less: nothing was bought.
    """
    gain = fixed - broken
    if gain <= 0:
        return None
    return (tokens["judge"] + tokens["reflect"]) / gain


def break_even_accuracy(
    catch_rate: float, false_alarm_rate: float, fix_rate: float, break_rate: float
) -> float | None:
    """Return the first-try accuracy `a` at which reflection fixes as much as it breaks.

        share of answers fixed  = (1 - a) * catch_rate * fix_rate
        share of answers broken = a * false_alarm_rate * break_rate

    `fix_rate` is the share of caught answers that the retry puts right, and `break_rate`
    the share of false alarms that it makes wrong. Return None when both shares are 0
    whatever `a` is, because there is then no single break-even point.
    """
    repair = catch_rate * fix_rate
    damage = false_alarm_rate * break_rate
    if repair + damage == 0:
        return None
    return repair / (repair + damage)
