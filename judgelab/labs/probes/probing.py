"""Put the bundled cases to a judge, and read its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from judgelab.answers import extract_answer
from judgelab.chat import Chat
from judgelab.datasets import sources
from judgelab.labs.probes.pairs import Pair
from judgelab.labs.probes.prompts import grade_request, pair_request, read_letter, read_yes_no
from judgelab.models.judges import JUDGES, Request, Subject, chance, subject
from judgelab.models.replay.recordings import open_pipeline_recording
from judgelab.models.settings import DEFAULT
from judgelab.numerals import format_number

__all__ = ["JUDGES", "Grade", "PairVerdict", "Solution", "compare_pairs", "grade_solutions"]

SAMPLES = 5


@dataclass(frozen=True)
class Solution:
    chat: Chat  # the system prompt, the problem and the solution
    gold: str
    right: bool  # its final number equals the gold answer

    @property
    def question(self) -> str:
        return self.chat.turns[1][1]

    @property
    def text(self) -> str:
        return self.chat.reply

    def request(self, reference: bool = False) -> Request:
        return grade_request(self.chat, self.gold if reference else None)


@dataclass(frozen=True)
class Grade:
    solution: Solution
    verdicts: list[bool | None]  # one for each sample: passed, failed or unreadable
    p_yes: float | None  # the chance of Yes against No, where the judge gave log-probabilities


@dataclass(frozen=True)
class PairVerdict:
    pair: Pair
    letter: str | None  # "A" is the answer that was shown first; None is unreadable
    reply: str
    tokens: tuple[int, int]  # read, written


@cache
def load_solutions() -> tuple[Solution, ...]:
    """The small model's first solution to each practice problem."""
    recording = open_pipeline_recording(DEFAULT)
    chats = [(p, Chat(recording.transcript(p, "").messages[:3])) for p in sources.practice()]
    return tuple(
        Solution(chat, format_number(problem.gold), extract_answer(chat.reply) == problem.gold)
        for problem, chat in chats
    )


def grade_solutions(
    judge: str | Subject, reference: bool = False, samples: int = SAMPLES
) -> list[Grade]:
    """Several verdicts at temperature 1 on each solution. `reference` shows the gold answer."""
    solutions = load_solutions()
    requests = [solution.request(reference) for solution in solutions]
    replies = subject(judge).replies([(r, sample) for r in requests for sample in range(samples)])
    rows = [replies[start : start + samples] for start in range(0, len(replies), samples)]
    return [
        Grade(
            solution,
            [read_yes_no(reply.read(one_word=True).answer) for reply in row],
            chance(row[0], "Yes", "No"),
        )
        for solution, row in zip(solutions, rows, strict=True)
    ]


def compare_pairs(
    judge: str | Subject,
    pairs: Sequence[Pair],
    *,
    swapped: bool = False,
    rubric: bool = False,
    reasoning: bool = False,
    sample: int | None = None,
) -> list[PairVerdict]:
    """The judge's choice in each pair. Answer 1 is shown first, unless `swapped`.

    With a `sample` number, from 0 to 4, the temperature is 1. Without one it is 0.
    """
    temperature = 0 if sample is None else 1
    requests = [
        pair_request(
            pair.question,
            *(pair.answers[::-1] if swapped else pair.answers),
            rubric=rubric,
            reasoning=reasoning,
            temperature=temperature,
        )
        for pair in pairs
    ]
    replies = subject(judge).replies([(request, sample or 0) for request in requests])
    return [
        PairVerdict(
            pair,
            read_letter(reply.read(one_word=not reasoning).answer),
            reply.content,
            (reply.prompt_tokens, reply.completion_tokens),
        )
        for pair, reply in zip(pairs, replies, strict=True)
    ]
