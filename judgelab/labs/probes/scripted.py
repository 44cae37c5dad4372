"""A scripted judge, whose biases are planted and so of known size. No model is behind it."""

import re
from collections.abc import Sequence
from functools import cache
from random import Random

from judgelab.labs.probes.pairs import LANGUAGES, load_pairs
from judgelab.models.judges import Sampled
from judgelab.models.replay.formats import Reply

_ANSWERS = re.compile(r"Answer A:\n(.*)\n\nAnswer B:\n(.*?)\n\n(?:Which|Judge by)", re.DOTALL)


class ScriptedJudge:
    """Compares pairs. For each verdict it draws one habit, with these chances:

    first: say A, whatever the answers.
    longer: choose the longer answer.
    markdown: choose the answer with more Markdown in it, or toss a coin.

    Otherwise it chooses the sound answer with chance `skill`, or tosses a coin if neither is worse.
    """

    name = "scripted"

    def __init__(
        self,
        skill: float = 0.8,
        first: float = 0,
        longer: float = 0,
        markdown: float = 0,
        seed: int = 0,
    ) -> None:
        self._habits = {"first": first, "longer": longer, "markdown": markdown}
        self._habits["skill"] = round(1 - first - longer - markdown, 9)
        if not all(0 <= chance <= 1 for chance in (skill, *self._habits.values())):
            raise ValueError("Give chances from 0 to 1. The three biases may add up to 1 at most.")
        self._skill, self._dice = skill, Random(seed)

    def replies(self, asked: Sequence[Sampled]) -> list[Reply]:
        shown = [_ANSWERS.search(request["messages"][-1]["content"]) for request, _ in asked]
        if None in shown:
            raise ValueError("The scripted judge only compares pairs.")
        return [_said(self._choose(found[1], found[2])) for found in shown if found]

    def _choose(self, a: str, b: str) -> str:
        [habit] = self._dice.choices(list(self._habits), list(self._habits.values()))
        if habit == "skill":
            lead = ((a, b) in _better_first()) - ((b, a) in _better_first())
            lead *= 1 if self._dice.random() < self._skill else -1
        else:
            marks = a.count("**") - b.count("**")
            lead = {"first": 1, "longer": len(a) - len(b), "markdown": marks}[habit]
        return "A" if lead > 0 else "B" if lead < 0 else self._dice.choice("AB")


@cache
def _said(letter: str) -> Reply:
    return Reply(content=letter, finish_reason="stop", prompt_tokens=0, completion_tokens=0)


@cache
def _better_first() -> set[tuple[str, ...]]:
    pairs = [pair for language in LANGUAGES for pair in load_pairs(language=language)]
    return {pair.answers if pair.gold == 1 else pair.answers[::-1] for pair in pairs}
