"""Lesson 08: many judges, many contestants and many tests."""

import math
from collections import Counter
from itertools import combinations
from statistics import correlation, fmean
from typing import Any

__all__ = ["bradley_terry", "effective_judges", "holm", "majority_vote", "peer_score"]


def majority_vote(votes: list[Any]) -> Any:
    """Return the vote that was cast most often, such as True, False, "A" or 2.

    None is an unreadable vote, and is not counted. Return None when no vote is left,
    or when two or more tie for first place.
    """
    ranked = Counter(vote for vote in votes if vote is not None).most_common(2)
    if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
        return None
    return ranked[0][0]


def effective_judges(errors: list[list[bool]]) -> float | None:
    """Return how many independent judges this panel of k is worth.

    `errors[j][i]` says whether judge j erred on case i, and k is 2 or more. For every pair of
    judges, take the `correlation` of their lists. Let r be the mean, or 0 if the mean is negative.

        k / (1 + (k - 1) * r)

    Return None if a judge always errs or never does: its correlations are undefined.
    """
    if any(len(set(row)) == 1 for row in errors):
        return None
    r = max(0, fmean(correlation(one, other) for one, other in combinations(errors, 2)))
    return len(errors) / (1 + (len(errors) - 1) * r)


def bradley_terry(games: list[tuple[str, str]]) -> dict[str, float]:
    """Return each player's strength, such that i beats j with chance s[i] / (s[i] + s[j]).

    Each game is (winner, loser). Start all strengths at 1, and repeat this 200 times:

        new s[i] = i's wins / the sum, over i's games, of 1 / (s[i] + s[i's opponent])

    Scale the result so that the strengths add up to 1. The games link all the players, and no
    player or group of players always wins or always loses.
    """
    wins = Counter(winner for winner, _ in games)
    strength = dict.fromkeys(wins, 1.0)
    for _ in range(200):
        load = dict.fromkeys(wins, 0.0)
        for winner, loser in games:
            for player in (winner, loser):
                load[player] += 1 / (strength[winner] + strength[loser])
        strength = {player: wins[player] / load[player] for player in wins}
    total = sum(strength.values())
    return {player: value / total for player, value in strength.items()}


def holm(p_values: list[float]) -> list[float]:
    """Return Holm's adjusted p-values, in the order in which they were given.

    With m tests, go from the smallest p-value to the largest. Multiply the first by m, the
    next by m - 1, and so on down to 1. If a result is below the largest so far, use that
    instead. Cap each at 1.

    >>> holm([0.04, 0.01])
    [0.04, 0.02]
    """
    m = len(p_values)
    adjusted = list(p_values)
    largest = 0.0
    for rank, at in enumerate(sorted(range(m), key=lambda at: p_values[at])):
        largest = max(largest, (m - rank) * p_values[at])
        adjusted[at] = min(1.0, largest)
    return adjusted


def peer_score(source: list[str], target: list[str]) -> float:
    """Return how much one model's answers help to predict another's. No truth is needed.

    `source[i]` and `target[i]` are their answers, s and t, to question i. For that question:

        prior     = the share of all questions on which the target says t
        posterior = that share among only the questions on which the source says s

    Return the mean, over the questions, of log(posterior) - log(prior), with the natural log.
    """
    pairs = list(zip(source, target, strict=True))
    together, sources, targets = Counter(pairs), Counter(source), Counter(target)
    return fmean(
        math.log(together[s, t] / sources[s]) - math.log(targets[t] / len(pairs)) for s, t in pairs
    )
