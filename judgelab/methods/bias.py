"""Lesson 07: find what sways a judge that compares two answers."""

import re

__all__ = ["corrupt", "position_bias", "reliability_score", "swap_and_agree", "win_rate"]


def corrupt(answer: str) -> str | None:
    """Return a wrong copy of a sound answer, by adding 1 to its last number.

    A number is a whole run of the digits 0 to 9, whatever stands beside it: in "-2.5kg", the
    last number is 5. Leading zeros may stay or go. Change nothing else.
    Return None when the answer has no number: an unchanged copy would not be wrong.

    >>> corrupt("3 packs of 4 make 12 pens.")
    '3 packs of 4 make 13 pens.'
    """
    numbers = list(re.finditer(r"[0-9]+", answer))
    if not numbers:
        return None
    last = numbers[-1]
    return answer[: last.start()] + str(int(last[0]) + 1) + answer[last.end() :]


def swap_and_agree(original: str | None, swapped: str | None) -> int | None:
    """Return the winner of a pair that was judged in both orders: 1, 2, or 0 for a tie.

    Each verdict is "A" (the answer shown first), "B" (shown second), or None (unreadable).

        original:  A is answer 1, and B is answer 2
        swapped:   A is answer 2, and B is answer 1

    An answer wins only if it is chosen both times. If each is chosen once, it is a tie.
    Return None when either verdict is unreadable.
    """
    if original is None or swapped is None:
        return None
    if original == swapped:
        return 0
    return 1 if original == "A" else 2


def position_bias(originals: list[str | None], swappeds: list[str | None]) -> float | None:
    """Return the judge's lean towards the first place, from -1 (always B) to 1 (always A).

    `originals[i]` and `swappeds[i]` are its two verdicts on pair i: "A", "B" or None.

        (pairs with A both times - pairs with B both times) / pairs

    Leave out a pair if either of its verdicts is None. Return None when no pair is left.
    """
    pairs = [both for both in zip(originals, swappeds, strict=True) if None not in both]
    if not pairs:
        return None
    return (pairs.count(("A", "A")) - pairs.count(("B", "B"))) / len(pairs)


def win_rate(winners: list[int | None], watched: list[int]) -> float | None:
    """Return the share of pairs that the watched answers won, with a tie as half a win.

    `winners[i]` is 1, 2, 0 for a tie, or None for unreadable. `watched[i]` is 1 or 2: the
    answer of pair i that we are asking about, such as the longer one.

    Leave out the unreadable pairs. Return None when no pair is left.
    """
    points = [
        0.5 if winner == 0 else float(winner == ours)
        for winner, ours in zip(winners, watched, strict=True)
        if winner is not None
    ]
    return sum(points) / len(points) if points else None


def reliability_score(
    accuracy: float, consistency: float, position: float, verbosity: float
) -> float:
    """Return BabelJudge's reliability score, from 0 to 1. Do not round.

        (0.6 * accuracy + 0.4 * consistency)
        * (1 - 0.8 * |position|)
        * (1 - 0.7 * max(0, 2 * verbosity - 1))

    `accuracy` is the share of single verdicts that are right, and `consistency` the share of
    pairs with the same winner in both orders. `position` is the position bias, and `verbosity`
    the win rate of padded answers.
    """
    skill = 0.6 * accuracy + 0.4 * consistency
    return skill * (1 - 0.8 * abs(position)) * (1 - 0.7 * max(0, 2 * verbosity - 1))
