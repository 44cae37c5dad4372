"""Lesson 18."""

from math import log
from random import Random
from typing import Any

from autograder.tasks import Case, Domain, Mistake, Task, returns, solved
from judgelab.methods import retrieval

from . import inputs

T, F = True, False
_IN_ONE_OF_TWO, _IN_BOTH = log(2), log(1.2)  # the weights of a word, with two passages
_WORDS = ("ferry", "tram", "lake", "moth", "bell", "pier", "mill", "hut", "the")


def _passages(rng: Random) -> list[str]:
    return [" ".join(rng.choices(_WORDS, k=rng.randint(2, 6))) for _ in range(4)]


def _errors(**counts: int) -> dict[str, int]:
    return {"retrieval": 0, "both": 0, "distraction": 0, "generation": 0} | counts


def _word_weights(rng: Random) -> list[Case]:
    def weights(red: float, other: float) -> dict[str, float]:
        return {"red": red, "ferry": other, "tram": other}

    two = weights(_IN_BOTH, _IN_ONE_OF_TWO)
    return [
        returns(
            "a common word and two rare ones",
            "Each word of any passage has the weight log(1 + (N - n + 0.5) / (n + 0.5)).",
            (["red ferry", "red tram"], two),
            (["ferry"], {"ferry": log(4 / 3)}),
            slips=[
                (weights(log(0.2), 0), "The `1 +` is missing, so a common word counts against."),
                (weights(0, log(2)), "That is log(N / n). BM25 has the docstring's formula."),
            ],
        ),
        returns(
            "a word twice in one passage",
            "n counts the passages that have the word, however often each has it.",
            (["red ferry ferry", "red red tram"], two),
        ),
        returns(
            "capitals and punctuation",
            "The words are those that `words` gives: in lower case, and without punctuation.",
            (["Red ferry.", "RED, tram!"], two),
        ),
        returns(
            "a word inside another",
            'A passage has a word only if it is one of its words: "tram" is not in "trams".',
            (["tram", "trams"], {"tram": _IN_ONE_OF_TWO, "trams": _IN_ONE_OF_TWO}),
        ),
        returns(
            "random passages",
            "",
            *(solved(retrieval.word_weights, _passages(rng)) for _ in range(3)),
        ),
    ]


def _bm25_scores(rng: Random) -> list[Case]:
    def drawn() -> tuple[Any, ...]:
        return solved(retrieval.bm25_scores, " ".join(rng.sample(_WORDS, 4)), _passages(rng))

    # Equally long in letters too, so that a length in letters costs only the cases on length.
    two, rare, common = ["red boat", "red tram"], _IN_ONE_OF_TWO, _IN_BOTH

    def added(weight: float, count: int, relative_length: float) -> float:
        return weight * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * relative_length))

    return [
        returns(
            "passages of one length",
            "A passage of the mean length scores the sum of the weights of the words it shares.",
            ("red tram", two, [common, common + rare]),
            ("boat", two, [rare, 0.0]),
            slips=[
                ([common + rare, common], "Keep the scores in the order of the passages."),
                ([1, 2], "That counts the shared words. Each adds its own weight."),
            ],
        ),
        returns(
            "a long passage and a short one",
            "A longer passage scores less. Its length is in words, and so is the mean length.",
            solved(retrieval.bm25_scores, "red", ["red", "red tram to the pier"]),
            slips=[
                (
                    [added(common, 1, letters / 11.5) for letters in (3, 20)],
                    "Those lengths are in letters. Use `len(words(passage))`.",
                )
            ],
        ),
        returns(
            "a word twice in a passage",
            "`count` and `length` both include a passage's repeats.",
            ("boat", ["boat boat", "blue tram"], [added(rare, 2, 1), 0.0]),
            slips=[
                ([added(rare, 2, 1 / 1.5), 0.0], "`length` counts every word, and not a set."),
            ],
        ),
        returns(
            "a word twice in the question",
            "A word counts once, however often the question has it.",
            ("tram tram", two, [0.0, rare]),
        ),
        returns(
            "capitals, punctuation and parts of words",
            "The question and the passages both count as the whole words that `words` gives.",
            ("Tram?", ["Red trams.", "Red, TRAM."], [0.0, rare]),
        ),
        returns(
            "a word and a longer one that holds it",
            '`count` is of words, and not of letters: "tram trams" has the word "tram" once.',
            ("tram", ["blue boats", "tram trams"], [0.0, rare]),
        ),
        returns(
            "a word that no passage has",
            "A word that is in no passage has no weight, and adds nothing.",
            ("which tram", two, [0.0, rare]),
            ("why", two, [0.0, 0.0]),
        ),
        returns("random passages", "", drawn(), drawn(), drawn()),
    ]


def _top_passages(rng: Random) -> list[Case]:
    def drawn() -> tuple[Any, ...]:
        scores = [n / 10 for n in rng.sample(range(1, 100), 8)]
        return solved(retrieval.top_passages, scores, rng.randint(2, 6))

    return [
        returns(
            "the best two",
            "The result is the indices of the highest scores, and only `k` of them.",
            ([0.4, 2.5, 0.1, 3.0], 2, [3, 1]),
            slips=[
                ([2, 0], "Those are the lowest. The highest score comes first."),
                ([1, 3], "The right two, in the wrong order. The highest comes first."),
                ([3.0, 2.5], "Return the indices, and not the scores."),
            ],
        ),
        returns(
            "equal scores",
            "Of equals, the lower index comes first, even at a score of 0.",
            ([1.0, 2.0, 1.0, 2.0], 3, [1, 3, 0]),
            ([0.0, 0.0, 1.0], 2, [2, 0]),
        ),
        returns(
            "scores that differ by a rounding error",
            "Scores are compared after rounding to 6 decimals, no more and no fewer.",
            ([0.3, 0.1 + 0.2], 1, [0]),
            ([1.0, 1.0000003, 1.000002], 3, [2, 0, 1]),
        ),
        returns(
            "none, and too many",
            "A `k` of 0 gives no index, and one that is too large gives each index once.",
            ([0.3, 0.6], 5, [1, 0]),
            ([0.3, 0.6], 0, []),
        ),
        returns("random scores", "", drawn(), drawn()),
    ]


def _recall_at_k(rng: Random) -> list[Case]:
    def drawn() -> tuple[Any, ...]:
        rankings = [rng.sample(range(6), 5) for _ in range(5)]
        sources = [set(rng.sample(range(6), rng.randint(1, 3))) for _ in rankings]
        return solved(retrieval.recall_at_k, rankings, sources, rng.randint(2, 4))

    return [
        returns(
            "one source for each question",
            "A source is found only if it is among the first `k` of its question's ranking.",
            ([[4, 7, 2], [5, 1, 8], [3, 6, 9], [0, 2, 4]], [{4}, {1}, {9}, {2}], 2, 0.75),
            ([[4, 7, 2]], [{7}], 1, 0.0),
            slips=[
                (0.375, "That divides by `k`. Divide by the number of the question's sources."),
                (3, "That is a sum. Take the mean over the questions."),
            ],
        ),
        returns(
            "a question with several sources",
            "A question scores the share of its sources that were found, so one of two is a half.",
            ([[5, 1, 8]], [{5, 8}], 2, 0.5),
            ([[5, 1, 8]], [{1, 5, 6}], 3, 2 / 3),
        ),
        returns(
            "questions with more sources and fewer",
            "Every question weighs the same, however many sources it has.",
            ([[1, 2], [3, 4]], [{1}, {3, 5, 6, 7}], 2, 0.625),
            slips=[(0.75, "Divide by all of a question's sources, even if it has more than `k`.")],
        ),
        returns(
            "a short ranking",
            "A ranking that is shorter than `k` counts as it is, even an empty one.",
            ([[2], []], [{2}, {0}], 5, 0.5),
        ),
        returns("random rankings", "", drawn(), drawn(), drawn()),
    ]


def _split_errors(rng: Random) -> list[Case]:
    def one_of_each_and(*more: tuple[bool, ...]) -> tuple[Any, ...]:
        """No count is 0, so that a missing key costs only the case on that."""
        rows = [*more, (F, F, T), (F, F, F), (F, T, T), (F, T, F)]
        return solved(retrieval.split_errors, *map(list, zip(*rows, strict=True)))

    def drawn() -> tuple[Any, ...]:
        rows = [(F, rng.random() < 0.5, rng.random() < 0.5) for _ in range(9)]
        return one_of_each_and(*rows)

    def swapped(one: str, other: str) -> tuple[dict[str, int], str]:
        counts = _errors(retrieval=1, both=1, distraction=1, generation=1) | {other: 2}
        return counts, f'"{one}" and "{other}" are swapped.'

    return [
        returns(
            "a source that was missed",
            'An error is "retrieval" if the source was missed, and alone it gives a right answer.',
            one_of_each_and((F, F, T)),
            slips=[swapped("retrieval", "generation"), swapped("retrieval", "both")],
        ),
        returns(
            "a source that would not have helped",
            'An error is "both" if the source was missed, and the model is wrong even with it.',
            one_of_each_and((F, F, F)),
        ),
        returns(
            "a source that is enough when alone",
            'An error is "distraction" if the source was found, and alone it gives a right answer.',
            one_of_each_and((F, T, T)),
            slips=[swapped("distraction", "generation")],
        ),
        returns(
            "right answers",
            "A right answer is no error, even if its source was missed.",
            one_of_each_and((T, T, T), (T, T, F), (T, F, T), (T, F, F)),
        ),
        returns("random answers", "", drawn(), drawn(), drawn()),
        returns(
            "parts with no errors",
            "The result always has all four keys, even where a count is 0.",
            ([F], [T], [F], _errors(generation=1)),
            ([], [], [], _errors()),
            slips=[({"generation": 1}, "The count is right. Add the other three keys, with 0.")],
        ),
    ]


def _relevance_rates(rng: Random) -> list[Case]:
    def drawn() -> tuple[Any, ...]:
        verdicts = [{at: rng.random() < 0.5 for at in rng.sample(range(5), 3)} for _ in range(5)]
        return solved(retrieval.relevance_rates, verdicts, [{rng.choice([*v])} for v in verdicts])

    return [
        returns(
            "one question",
            "Precision is a share of the accepted passages, and recall a share of the sources.",
            ([{1: T, 2: T, 3: T, 4: F, 5: F}], [{1, 4}], (1 / 3, 0.5)),
            slips=[((0.5, 1 / 3), "The two are swapped. Precision comes first.")],
        ),
        returns(
            "several questions",
            "All passages count together, each against its own question's sources.",
            ([{1: T}, {1: T, 2: T, 3: T}, {2: F, 3: F}], [{1}, {2}, {2, 3}], (0.5, 0.5)),
        ),
        returns(
            "unreadable verdicts",
            "Only True accepts a passage. A source whose verdict is None was still judged.",
            ([{1: T, 2: None, 3: None}], [{1, 2}], (1.0, 0.5)),
            slips=[((1.0, 1.0), "Source 2 was left out. It was judged, and was not accepted.")],
        ),
        returns(
            "a source that the judge never saw",
            "A source that was not judged counts nowhere: the retriever missed it, not the judge.",
            ([{1: T, 2: F}, {3: F}], [{1}, {9}], (1.0, 1.0)),
        ),
        returns("random verdicts", "", drawn(), drawn(), drawn()),
        returns(
            "nothing to divide by",
            "A rate whose denominator is 0 is None, and the other rate still has its value.",
            ([{1: F}], [{1}], (None, 0.0)),
            ([{1: T}], [{2}], (0.0, None)),
            guard=True,
        ),
    ]


TASKS = (
    Task(
        retrieval.word_weights,
        points=2,
        minutes=4,
        difficulty=1,
        cases=_word_weights,
        domain=Domain(inputs.word_weights),
        mistakes=[
            Mistake("leaves out the one", "log(1 + (len", "log((len", "is missing"),
            Mistake("counts repeats", "set(words(passage))", "words(passage)", "however often"),
            Mistake("splits at spaces", "words(passage)", "passage.split()", "in lower case"),
        ],
    ),
    Task(
        retrieval.bm25_scores,
        points=3,
        minutes=10,
        difficulty=2,
        cases=_bm25_scores,
        domain=Domain(inputs.bm25_scores),
        mistakes=[
            Mistake("weighs all words alike", "weights[w] * n", "n", "its own weight"),
            Mistake("ignores the length", "len(passage) / mean_length", "1", "longer passage"),
            Mistake("ignores repeats", "passage.count(word)", "1", "a passage's repeats"),
            Mistake(
                "counts a question's repeats",
                "weights[w] * n",
                "words(question).count(w) * weights[w] * n",
                "counts once",
            ),
            Mistake("splits at spaces", "words(question)", "question.split()", "whole words"),
            Mistake(
                "counts parts of words", "passage.count(", "str(passage).count(", "not of letters"
            ),
            Mistake("looks up every word", " if word in passage}", "}", "in no passage"),
        ],
    ),
    Task(
        retrieval.top_passages,
        points=1,
        minutes=2,
        difficulty=1,
        cases=_top_passages,
        domain=Domain(inputs.top_passages),
        mistakes=[
            Mistake("takes the lowest", "-round(", "round(", "the lowest"),
            Mistake("does not round", "-round(scores[at], 6)", "-scores[at]", "6 decimals"),
            Mistake(
                "reverses the ties",
                "-round(scores[at], 6))",
                "round(scores[at], 6))[::-1]",
                "lower index",
            ),
        ],
    ),
    Task(
        retrieval.recall_at_k,
        points=2,
        minutes=3,
        difficulty=1,
        cases=_recall_at_k,
        domain=Domain(inputs.recall_at_k),
        mistakes=[
            Mistake("gives precision", "/ len(needed)", "/ k", "divides by `k`"),
            Mistake(
                "caps the sources at k", "/ len(needed)", "/ min(k, len(needed))", "more than `k`"
            ),
            Mistake("ignores k", "ranking[:k]", "ranking", "first `k`"),
            Mistake(
                "is content with one source",
                "len(needed.intersection(ranking[:k])) / len(needed)",
                "bool(needed.intersection(ranking[:k]))",
                "one of two",
            ),
        ],
    ),
    Task(
        retrieval.split_errors,
        points=2,
        minutes=3,
        difficulty=1,
        cases=_split_errors,
        domain=Domain(inputs.split_errors),
        mistakes=[
            Mistake(
                "swaps the parts", "(was_found, can_answer)", "(can_answer, was_found)", "swapped"
            ),
            Mistake(
                "blames the retriever for every miss",
                "(was_found, can_answer)",
                "(was_found, can_answer or not was_found)",
                "alone it gives",
            ),
            Mistake("counts right answers", "if not is_right", "", "no error"),
        ],
    ),
    Task(
        retrieval.relevance_rates,
        points=2,
        minutes=4,
        difficulty=2,
        cases=_relevance_rates,
        domain=Domain(inputs.relevance_rates),
        mistakes=[
            Mistake(
                "swaps the rates",
                "(passage in needed, verdict is True)",
                "(verdict is True, passage in needed)",
                "swapped",
            ),
            Mistake("accepts None", "verdict is True", "verdict is not False", "Only True"),
            Mistake(
                "blames the judge for a miss",
                "said.items()",
                "(dict.fromkeys(needed) | said).items()",
                "counts nowhere",
            ),
            Mistake("calls no rate 0", "of_accepted else None", "of_accepted else 0.0", "is None"),
        ],
    ),
)
