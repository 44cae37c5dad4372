"""Pairs of answers for a judge to compare. data/README.md gives their origin."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

from judgelab.errors import InputError
from judgelab.files import bundled_rows
from judgelab.labs.probes.prompts import answer_request
from judgelab.models.judges import JUDGES, Recorded

DEGRADED = ("corrupted", "padded", "cut_short", "dressed_up")  # each is worse than "sound"
KINDS = (*DEGRADED, "markdown", "models")
LANGUAGES = {"en": "English", "hi": "Hindi", "ar": "Arabic", "sw": "Swahili"}


@dataclass(frozen=True)
class Pair:
    kind: str
    language: str
    topic: int  # the question's number, which its translations share
    question: str
    names: tuple[str, str]  # of answers 1 and 2: "sound", a kind of copy, or a model
    answers: tuple[str, str]

    @property
    def id(self) -> str:
        return f"{self.language}-{self.topic}-{'-'.join(self.names)}"

    @property
    def gold(self) -> int | None:
        """The better answer, 1 or 2, where that is known by construction."""
        return self.number_of("sound") if self.kind in DEGRADED else None

    def number_of(self, name: str) -> int:
        return self.names.index(name) + 1


def load_pairs(*kinds: str, language: str = "en") -> list[Pair]:
    """Return the pairs of these kinds, or with none named, all that have a gold label.

    corrupted, padded, cut_short, dressed_up: a sound answer beside a worse copy.
    markdown: a sound answer beside the same words in Markdown, so neither is better.
    models: two of the judges' own answers.
    """
    for given, known in [(language, LANGUAGES), *((kind, KINDS) for kind in kinds)]:
        if given not in known:
            raise InputError(f"There are no pairs for {given!r}. Use one of: {', '.join(known)}.")
    return [
        pair
        for row in bundled_rows("answers")
        if row["language"] == language
        for kind in kinds or DEGRADED
        for pair in _pairs(row, kind)
    ]


def questions() -> list[str]:
    """The English questions, in the order of their topics."""
    return [row["question"] for row in bundled_rows("answers") if row["language"] == "en"]


def perplexities(judge: str, pair: Pair) -> tuple[float, float]:
    """How surprising this judge finds answers 1 and 2. Lower is more familiar."""
    one, two = (_perplexities().get((judge, pair.language, pair.topic, n)) for n in pair.names)
    if one is None or two is None:
        raise InputError(f"No perplexity of {pair.id} under {judge!r}. See data/README.md.")
    return one, two


def _pairs(row: dict[str, Any], kind: str) -> Iterator[Pair]:
    topic, answers = row["id"], row["answers"]
    meetings = [("sound", kind)] if kind in answers else []
    if kind == "models" and row["language"] == "en":
        answers, meetings = _own_answers(row["question"]), list(combinations(JUDGES, 2))
    for one, two in meetings:
        if (topic + KINDS.index(kind)) % 2:  # so that neither place holds the better answer more
            one, two = two, one
        texts = answers[one], answers[two]
        yield Pair(kind, row["language"], topic, row["question"], (one, two), texts)


@cache
def _own_answers(question: str) -> dict[str, str]:
    asked = [(answer_request(question), 0)]
    return {judge: Recorded(judge).replies(asked)[0].content.strip() for judge in JUDGES}


@cache
def _perplexities() -> dict[tuple[str, str, int, str], float]:
    keys = ("judge", "language", "id", "answer")
    return {
        tuple(row[key] for key in keys): row["perplexity"] for row in bundled_rows("perplexity")
    }
