"""Lesson 17."""

from fractions import Fraction
from math import log
from random import Random
from typing import Any

from autograder.tasks import Case, Domain, Mistake, Task, returns, solved
from judgelab.methods import sampling

from . import inputs

_WORDS = (" so", " then", " and", " 12", " but")


def _numbers(*values: int | None) -> list[Fraction | None]:
    return [None if value is None else Fraction(value) for value in values]


def _token_chances(rng: Random) -> list[Case]:
    def drawn() -> tuple[Any, ...]:
        logprobs = {word: -rng.randint(5, 400) / 100 for word in _WORDS}
        return solved(sampling.token_chances, logprobs, rng.randint(4, 18) / 10)

    two = {" so": log(0.2), " then": log(0.8)}
    return [
        returns(
            "a temperature of 1",
            "A chance is the token's weight as a share of all the weights.",
            ({" so": log(0.1), " then": log(0.3)}, 1.0, {" so": 0.25, " then": 0.75}),
            (two, 1.0, {" so": 0.2, " then": 0.8}),
            slips=[({" so": 0.1, " then": 0.3}, "Those are the weights. Divide by their sum.")],
            within=1e-9,
        ),
        returns(
            "cooler and warmer",
            "Each log-probability is divided by the temperature, before `exp`.",
            (two, 0.5, {" so": 1 / 17, " then": 16 / 17}),
            (two, 2.0, {" so": 1 / 3, " then": 2 / 3}),
            slips=[
                (
                    {" so": 1 / 3, " then": 2 / 3},
                    "That multiplies by the temperature. A low one should favour the leader.",
                ),
                (
                    {" so": 0.2, " then": 0.8},
                    "The temperature had no effect. Outside `exp`, it cancels in the division.",
                ),
            ],
            within=1e-9,
        ),
        returns("random tokens", "", drawn(), drawn(), drawn(), within=1e-9),
        returns(
            "a token far behind",
            "exp() of a large number overflows. Subtract the highest log-probability from each, "
            "and not the lowest.",
            ({" so": -30.0, " then": -0.1}, 0.01, {" so": 0.0, " then": 1.0}),
            within=1e-9,
        ),
        returns(
            "a temperature near 0",
            "Near 0, exp() gives 0.0 for every token, unless the highest log-probability is "
            "first subtracted from each. That leaves the shares as they were.",
            ({" so": -3.0, " then": -1.0}, 0.001, {" so": 0.0, " then": 1.0}),
            slips=[
                (
                    {" so": 0.5, " then": 0.5},
                    "Both weights became 0.0, and what you added made them equal. Subtract the "
                    "highest log-probability from each, before you divide by the temperature.",
                )
            ],
            within=1e-9,
        ),
        returns(
            "a tie near 0",
            "Equally likely tokens keep equal chances, however low the temperature is.",
            ({" so": -2.0, " then": -2.0}, 0.001, {" so": 0.5, " then": 0.5}),
            slips=[
                (
                    {" so": 1.0, " then": 0.0},
                    "That gives all to one of two equals. Subtract the highest log-probability "
                    "from each, and you need no special rule for a low temperature.",
                )
            ],
            within=1e-9,
        ),
    ]


def _nucleus(rng: Random) -> list[Case]:
    def drawn() -> tuple[Any, ...]:
        chances = dict(zip(_WORDS, rng.sample([0.4, 0.25, 0.2, 0.1, 0.05], 5), strict=True))
        return solved(sampling.nucleus, chances, rng.choice([0.5, 0.6, 0.7, 0.8, 0.9]))

    three = {"a": 0.6, "b": 0.3, "c": 0.1}
    return [
        returns(
            "cutting the tail",
            "The token that takes the sum to `top_p` is kept, and the kept are rescaled.",
            (three, 0.8, {"a": 2 / 3, "b": 1 / 3}),
            (three, 0.1, {"a": 1.0}),
            slips=[
                ({"a": 0.6, "b": 0.3}, "The right tokens, but their chances must add up to 1."),
                ({"a": 1.0}, "That stops one token early: 0.6 has not yet reached 0.8."),
                ({"a": 0.75, "b": 0.375}, "Divide by the kept tokens' sum, and not by `top_p`."),
                (
                    {"a": 2 / 3, "b": 1 / 3, "c": 0.0},
                    "The right chances. Leave a dropped token out of the result.",
                ),
            ],
        ),
        returns(
            "tokens in any order",
            "The likeliest token is taken first, wherever it stands.",
            ({"a": 0.1, "b": 0.3, "c": 0.6}, 0.8, {"c": 2 / 3, "b": 1 / 3}),
        ),
        returns(
            "a sum of just top_p",
            "A sum that equals `top_p` is enough.",
            ({"a": 0.5, "b": 0.375, "c": 0.125}, 0.5, {"a": 1.0}),
        ),
        returns(
            "equal chances",
            "Of equals, the one that comes first in `chances` is taken first.",
            ({"b": 0.2, "c": 0.2, "a": 0.2, "d": 0.4}, 0.5, {"d": 2 / 3, "b": 1 / 3}),
        ),
        returns(
            "a top_p of 1",
            "Every token is kept, even if rounding leaves their sum just short of 1.",
            ({"a": 0.7, "b": 0.2, "c": 0.1}, 1.0, {"a": 0.7, "b": 0.2, "c": 0.1}),
        ),
        returns("random tokens", "", drawn(), drawn(), drawn()),
    ]


def _commonest_answer(rng: Random) -> list[Case]:
    def drawn() -> tuple[Any, ...]:
        winner, second, third = rng.sample(range(1, 99), 3)
        answers = _numbers(*rng.sample([winner] * 4 + [second] * 2 + [third], 7))
        return answers, Fraction(winner)

    return [
        returns(
            "a clear winner",
            "The result is the number with the most votes.",
            (_numbers(9, 12, 12), Fraction(12)),
            (_numbers(5), Fraction(5)),
            slips=[
                (2, "That is the count of its votes. Return the number itself."),
                ((Fraction(12), 2), "That is the number with its count. Return the number alone."),
            ],
        ),
        returns(
            "fewer than half",
            "The commonest number wins, even with fewer than half of the votes.",
            (_numbers(9, 4, 6, 4, 1), Fraction(4)),
        ),
        returns(
            "samples with no number",
            "None has no vote, however often it comes.",
            (_numbers(None, None, None, 3, 8, 8), Fraction(8)),
        ),
        returns("an answer of 0", "0 is a number, and it votes.", (_numbers(5, 0, 0), Fraction(0))),
        returns(
            "a tie",
            "Of equally common numbers, the one that appears first in the list wins.",
            (_numbers(5, 7, 3, 3, 7, 5), Fraction(5)),
            (_numbers(1, 6, 2, 2, 6), Fraction(6)),
        ),
        returns("random answers", "", drawn(), drawn(), drawn()),
        returns(
            "nobody votes",
            "With no numbers there is no winner, and the result is None.",
            (_numbers(None, None), None),
            ([], None),
            guard=True,
        ),
    ]


def _pass_at_k(rng: Random) -> list[Case]:
    def drawn() -> tuple[Any, ...]:
        return solved(sampling.pass_at_k, rng.randint(12, 30), rng.randint(1, 5), rng.randint(2, 6))

    return [
        returns(
            "two of five samples",
            "The result is the share of the choices of k samples that hold a right one.",
            (5, 2, 2, 0.7),
            (4, 1, 3, 0.75),
            slips=[
                (0.3, "That is the chance that all k are wrong. You want the rest."),
                (0.64, "That may pick the same sample twice. Count choices of k different ones."),
                (0.1, "That is the chance that all k are right. One right sample is enough."),
                (0.9, "That counts the choices of right samples. Count those of wrong ones."),
            ],
            within=1e-9,
        ),
        returns(
            "one sample",
            "pass@1 is the share of the samples that are right.",
            (8, 3, 1, 0.375),
            within=1e-9,
        ),
        returns(
            "certain either way",
            "With fewer than k wrong samples the result is 1, and with no right one it is 0.",
            (8, 6, 3, 1.0),
            (8, 0, 8, 0.0),
            (8, 1, 8, 1.0),
            within=1e-9,
        ),
        returns("random counts", "", drawn(), drawn(), drawn(), within=1e-9),
        returns(
            "many samples",
            "n may be 2000, where the counts are too large for floats. Divide them as integers.",
            (2000, 1, 1000, 0.5),
            within=1e-9,
        ),
    ]


def _best_of_n(rng: Random) -> list[Case]:
    def drawn() -> tuple[Any, ...]:
        scores = [n / 100 for n in rng.sample(range(1, 100), 6)]
        return solved(sampling.best_of_n, _numbers(*rng.sample(range(10, 99), 6)), scores)

    return [
        returns(
            "the highest score",
            "The result is the index of the sample with the highest score.",
            (_numbers(12, 9, 12), [0.3, 0.8, 0.6], 1),
            (_numbers(4, 4, 7), [0.3, 0.5, 0.6], 2),
            slips=[
                (9, "That is the sample's number. Return its index."),
                (0.8, "That is the score. Return the sample's index."),
            ],
        ),
        returns(
            "a sample with no number",
            "A sample with no number is passed over, and the others keep their indices.",
            (_numbers(None, 5, 6), [0.9, 0.2, 0.4], 2),
            slips=[(1, "That is its place among those left. Return its index in the whole list.")],
        ),
        returns(
            "a sample with no score",
            "A sample whose score is None is passed over.",
            (_numbers(4, 5, 6), [None, 0.2, 0.4], 2),
        ),
        returns(
            "zeros",
            "An answer of 0 is a number, and a score of 0 is a score. Only None is passed over.",
            (_numbers(4, 0), [0.2, 0.7], 1),
            (_numbers(4, 5), [None, 0.0], 1),
            slips=[(0, "The answer 0 was passed over. Test with `is not None`, as 0 is falsy.")],
        ),
        returns(
            "the best score, twice",
            "The result is a usable sample, even if one that was passed over has the same score.",
            (_numbers(None, 5, 6), [0.4, 0.2, 0.4], 2),
            slips=[(0, "Sample 0 has no number. A search for the best score finds it first.")],
        ),
        returns(
            "equal scores",
            "Of equal scores, the first wins.",
            (_numbers(4, 5, 6, 3), [0.1, 0.7, 0.7, 0.7], 1),
            (_numbers(4, 5), [0.7, 0.7], 0),
        ),
        returns("random samples", "", drawn(), drawn(), drawn()),
        returns(
            "nothing to pick",
            "When no sample has both a number and a score, the result is None.",
            (_numbers(None, 5), [0.9, None], None),
            ([], [], None),
            guard=True,
        ),
    ]


TASKS = (
    Task(
        sampling.token_chances,
        points=2,
        minutes=4,
        difficulty=2,
        cases=_token_chances,
        domain=Domain(inputs.token_chances),
        mistakes=[
            Mistake("multiplies", ") / temperature", ") * temperature", "That multiplies"),
            Mistake("divides outside exp", " / temperature)", ") / temperature", "cancels"),
            Mistake("underflows", "(value - highest)", "value", "Near 0"),
            Mistake("subtracts the lowest", "max(logprobs", "min(logprobs", "not the lowest"),
            Mistake(
                "turns greedy when it underflows",
                "exp((value - highest) / temperature)",
                "exp(value / temperature) or token == max(logprobs, key=logprobs.get)",
                "two equals",
            ),
        ],
    ),
    Task(
        sampling.nucleus,
        points=2,
        minutes=5,
        difficulty=2,
        cases=_nucleus,
        domain=Domain(inputs.nucleus),
        mistakes=[
            Mistake("does not rescale", "chance / total", "chance", "must add up to 1"),
            Mistake("rescales by top_p", "chance / total", "chance / top_p", "not by `top_p`"),
            Mistake("wants more than top_p", "total >= top_p", "total > top_p", "is enough"),
            Mistake("does not sort", "-chances[token]", "0", "wherever it stands"),
        ],
    ),
    Task(
        sampling.commonest_answer,
        points=2,
        minutes=3,
        difficulty=1,
        cases=_commonest_answer,
        domain=Domain(inputs.commonest_answer),
        mistakes=[
            Mistake("lets None vote", " if answer is not None", "", "no vote"),
            Mistake("drops zeros", "if answer is not None", "if answer", "0 is a number"),
            Mistake("returns the count", "[0][0]", "[0][1]", "count of its votes"),
        ],
    ),
    Task(
        sampling.pass_at_k,
        points=2,
        minutes=5,
        difficulty=2,
        cases=_pass_at_k,
        domain=Domain(inputs.pass_at_k),
        mistakes=[
            Mistake("gives the rest", "1 - comb", "comb", "all k are wrong"),
            Mistake(
                "draws with replacement",
                "comb(n - right, k) / comb(n, k)",
                "(1 - right / n) ** k",
                "same sample twice",
            ),
            Mistake("counts right ones", "n - right, k", "right, k", "those of wrong ones"),
        ],
    ),
    Task(
        sampling.best_of_n,
        points=2,
        minutes=4,
        difficulty=1,
        cases=_best_of_n,
        domain=Domain(inputs.best_of_n),
        mistakes=[
            Mistake("picks one with no number", "answer is not None and ", "", "no number"),
            Mistake("drops a score of 0", "score is not None", "score", "a score of 0"),
            Mistake(
                "takes the last of equals", "max(usable,", "max(reversed(usable),", "first wins"
            ),
        ],
    ),
)
