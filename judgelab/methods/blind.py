"""Lesson 12: measure what a name does to a score, and fix a score before the name is known."""

import hashlib
from itertools import product
from statistics import fmean

__all__ = ["commitment", "crack", "paired_shifts", "sign_flip_test", "verified_scores"]


def paired_shifts(
    anonymous: dict[str, float | None], named: dict[str, float | None]
) -> list[float]:
    """Return the named score minus the anonymous one for each question, in `anonymous`'s order.

    Each dict maps a question to its score, or to None if the reply was unreadable. Leave out a
    question that lacks a score in either.
    """
    pairs = [(before, named.get(question)) for question, before in anonymous.items()]
    return [after - before for before, after in pairs if before is not None and after is not None]


def sign_flip_test(shifts: list[float]) -> float:
    """Return the exact, two-sided p-value for "the name makes no difference".

    If it made none, each shift could as well have had the other sign. Try all 2**n ways to keep
    or flip the signs of the n shifts. Return the share of them whose sum is at least as far from
    0 as the real sum. For rounding, a distance may fall short by 1e-9. n is from 1 to 12.
    """
    real = abs(sum(shifts))
    sums = map(sum, product(*[(shift, -shift) for shift in shifts]))
    return fmean(abs(total) >= real - 1e-9 for total in sums)


def commitment(judge: str, score: int, salt: str) -> str:
    """Return the SHA-256 of the text "judge|score|salt" in UTF-8, as lower-case hex digits.

    >>> commitment("ada", 4, "pepper") == hashlib.sha256(b"ada|4|pepper").hexdigest()
    True
    """
    return hashlib.sha256(f"{judge}|{score}|{salt}".encode()).hexdigest()


def crack(sealed: str, judge: str, salts: list[str]) -> tuple[int, str] | None:
    """Return the (score, salt) behind this judge's commitment `sealed`, or None if not found.

    Search the scores from 0 to 10, ends included, with each of `salts`, which may hold "".
    """
    for score, salt in product(range(11), salts):
        if commitment(judge, score, salt) == sealed:
            return score, salt
    return None


def verified_scores(sealed: dict[str, str], reveals: list[tuple[str, int, str]]) -> dict[str, int]:
    """Return the score of each judge who revealed what they had committed to.

    `sealed` maps a judge to their commitment. Each reveal is (judge, score, salt). It counts only
    if its commitment equals the one that this same judge made. Ignore any other reveal.
    """
    return {
        judge: score
        for judge, score, salt in reveals
        if commitment(judge, score, salt) == sealed.get(judge)
    }
