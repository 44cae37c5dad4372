"""Replies keyed on the texts that the model must have been shown, whatever the wording."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from judgelab.chat import Chat
from judgelab.datasets import sources
from judgelab.datasets.sources import Problem
from judgelab.errors import InputError
from judgelab.models.replay.formats import (
    FIX,
    STEPS,
    Line,
    PassageHeader,
    PassageReply,
    Step,
    parse_reply,
    question_hash,
)
from judgelab.models.replay.matching import TextIndex, normalise
from judgelab.models.replay.wire import Miss

Chain = list[PassageReply]  # one problem's solution, verdict and second try, as far as recorded

_PASSAGES = ("the question", "its recorded solution", "the judge's whole reply")
_SECOND_TRY = "The messages hold the second try, and nothing was recorded after that."
# A reply as short as "<answer>wrong</answer>" also turns up in people's instructions, and so does
# one that only echoes its prompt. Outside an assistant turn, either counts only if the named step
# needs it, or in a one-message prompt.
_SHORT = 30
_CLAIMED = re.compile(r"\{claimed\}|nonumber|[\d.,/-]+")


class PassageRecording:
    def __init__(
        self,
        path: Path,
        header: PassageHeader,
        lines: Iterable[Line],
        open_rest: Callable[[], "PassageRecording"] | None = None,
    ) -> None:
        """`open_rest` gives more replies. It is called once a question is not among the lines."""
        self.path, self.header, self._open_rest = path, header, open_rest
        self._chains: dict[str, Chain] = {}  # by the question's hash
        for line in lines:
            reply = parse_reply(path, line, PassageReply)
            chain = self._chains.setdefault(reply.question_sha256, [])
            if STEPS.index(reply.step) != len(chain):
                raise InputError(
                    f"{path}, line {line[0]}: this {reply.step} reply is repeated, "
                    f"or the reply before it is missing. {FIX}"
                )
            chain.append(reply)
        self._hashes = {(c[0].set, c[0].index): key for key, c in self._chains.items()}
        self.sets = {name for name, _ in self._hashes}
        self._questions: TextIndex[str] = TextIndex()  # each with its hash
        self._has_gsm8k = False
        prompts = "".join(normalise(setup.prompt) for setup in header.steps.values())
        self._instructions = _CLAIMED.sub("", prompts)
        self._learn(sources.practice(), "practice")

    @property
    def has_first_answers_only(self) -> bool:
        return {len(chain) for chain in self._chains.values()} == {1}

    def recorded(self, problems: Iterable[Problem], source: str) -> list[Problem]:
        """The problems that have replies. From now on their questions are recognised."""
        kept = []
        for problem in problems:
            key = question_hash(problem.question)
            chain = self._chain(key)
            if self._hashes.get((source, problem.index), key) != key:
                raise InputError(
                    f"{source} problem {problem.index} is not the one that {self.path} recorded. "
                    "Use the set whole, unedited and in its own order."
                )
            if chain:
                self._questions.add(normalise(problem.question), key)
                kept.append(problem)
        return kept

    def chain(self, problem: Problem) -> Chain:
        return self._chain(question_hash(problem.question))

    def _chain(self, key: str) -> Chain:
        if (open_rest := self._open_rest) and key not in self._chains:
            rest = open_rest()
            self._chains = rest._chains | self._chains
            self._hashes = rest._hashes | self._hashes
            self.header.claimed = rest.header.claimed | self.header.claimed
            self._open_rest = None  # last, so that no other thread takes the rest as read too soon
        return self._chains.get(key, [])

    def transcript(self, problem: Problem, claimed: str) -> Chat:
        """The chat as the models saw it. `claimed` is the first solution's number."""
        chat = Chat().system(self.header.system)
        for reply in self.chain(problem):
            told = self.header.claimed.get(f"{reply.set} {reply.index}", claimed)
            prompt = self.header.steps[reply.step].user_turn(problem.question, told)
            chat = chat.user(prompt).assistant(reply.content)
        return chat

    def find(
        self, turns: Sequence[tuple[str, str]], step: Step | None, *, bundled_only: bool
    ) -> PassageReply:
        normalised = [(role, normalise(text)) for role, text in turns]
        wants_gsm8k = not bundled_only and not self._has_gsm8k and "gsm8k" in self.sets
        if wants_gsm8k:
            self._learn_gsm8k(sources.GSM8K.at_hand())
        try:
            return self._find(normalised, step)
        except Miss as miss:
            # A practice question before a strange turn may be a few-shot example.
            may_be_gsm8k = miss.code in ("unknown_question", "unknown_turn")
            if self._has_gsm8k or not (wants_gsm8k and may_be_gsm8k):
                raise
        self._learn_gsm8k(sources.GSM8K.quickly())
        return self._find(normalised, step)

    def _learn_gsm8k(self, problems: Sequence[Problem]) -> None:
        self._learn(problems, "gsm8k")
        self._has_gsm8k = bool(problems)

    def _learn(self, problems: Iterable[Problem], source: str) -> None:
        """Recognise these questions from now on, without reading the rest."""
        to_check = []
        for problem in problems:
            if self._open_rest and (source, problem.index) not in self._hashes:
                self._questions.add(normalise(problem.question), question_hash(problem.question))
            else:
                to_check.append(problem)
        self.recorded(to_check, source)

    def _is_echo(self, reply: str) -> bool:
        return bool(self._instructions) and _CLAIMED.sub("", reply) in self._instructions

    def _find(self, turns: list[tuple[str, str]], step: Step | None) -> PassageReply:
        prompt = "".join(text for _, text in turns)
        found = self._questions.last_in(prompt)
        if found is None or not (chain := self._chain(found[1])):
            raise Miss(
                "unknown_question",
                "The messages hold no recorded question. Send one whole and unchanged from "
                "load_problems(recorded=True).",
                live_would_answer=True,
            )
        question = found[0]
        replies = [normalise(reply.content) for reply in chain]
        asked_at = next((at for at, (_, text) in enumerate(turns) if question in text), 0)
        said = [text for role, text in turns[asked_at + 1 :] if role == "assistant"]

        shown: list[str] = []
        for next_step, reply in zip(STEPS[1:], replies, strict=False):
            if len(reply) >= _SHORT and not self._is_echo(reply):
                haystack = prompt
            elif step:
                haystack = prompt if STEPS.index(step) >= STEPS.index(next_step) else ""
            else:
                haystack = "" if said else "".join(t for role, t in turns if role != "system")
            if reply not in said and not _stands_alone(reply, haystack, [question, *shown]):
                break
            shown.append(reply)
        recognised = (
            f"Recognised {chain[0].set} problem {chain[0].index}: "
            f"{', '.join(_PASSAGES[: len(shown) + 1])}."
        )

        # A second try that only repeats earlier text cannot be told from it, so it is let by.
        second_try = replies[2] if len(replies) > 2 else ""
        is_new = not any(second_try in earlier for earlier in [question, *replies[:2]])
        is_new = is_new and not self._is_echo(second_try)
        if shown and is_new and len(second_try) >= _SHORT and second_try in prompt:
            raise Miss("second_try", f"{recognised} {_SECOND_TRY}")
        strange = _first_strange(said, shown)
        if strange is not None:
            code, why = _explain(strange, replies, shown)
            raise Miss(code, f"{recognised} {why}")
        if step and step != STEPS[len(shown)]:
            raise Miss("wrong_step", f"{recognised} {_explain_step(step, len(shown))}")
        if len(shown) == len(chain):
            why = " The judge did not flag this solution." if len(shown) == 2 else ""
            step = STEPS[len(shown)]
            raise Miss("not_recorded", f"{recognised} No {step} reply was recorded.{why}")
        return chain[len(shown)]


def _stands_alone(passage: str, prompt: str, earlier: list[str]) -> bool:
    """Is the passage there in its own right, and not only as part of an earlier one?"""
    if not passage or passage not in prompt:
        return False
    for text in sorted(earlier, key=len, reverse=True):
        if passage in text:
            prompt = prompt.replace(text, "\0", 1)
    return passage in prompt


def _first_strange(said: list[str], shown: list[str]) -> str | None:
    unused = list(shown)
    for turn in said:
        if turn not in unused:
            return turn
        unused.remove(turn)
    return None


def _explain(turn: str, replies: list[str], shown: list[str]) -> tuple[str, str]:
    if turn in replies[2:]:
        return "second_try", _SECOND_TRY
    if turn in shown:
        return "repeated_turn", "One assistant turn appears twice. Send each reply once."
    if turn in replies:
        return "missing_passage", "The judge's reply is there, but the solution is missing."
    if turn and any(turn in reply for reply in replies):
        return "unknown_turn", "An assistant turn is only part of a recorded reply. Send it whole."
    return "unknown_turn", (
        "An assistant turn is not what the model replied. Send each reply whole and unchanged."
    )


def _explain_step(step: Step, shown: int) -> str:
    needed = STEPS.index(step)
    if shown < needed:
        return f"The {step} step must also be shown {_PASSAGES[shown + 1]}."
    return f"The {step} step must not be shown {_PASSAGES[needed + 1]}."
