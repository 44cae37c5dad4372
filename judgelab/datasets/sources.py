"""Where problems come from: GSM8K, the practice set or a user's file."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

from judgelab.datasets import gsm8k
from judgelab.datasets.gold import read_gold
from judgelab.errors import InputError
from judgelab.files import bundled, require_file
from judgelab.tables import Row, is_blank, stream_table


@dataclass(frozen=True)
class Problem:
    """A word problem with its worked answer and its gold number."""

    index: int  # its place in its set, from 0
    question: str
    answer: str  # in GSM8K's format: any worked steps, then "#### <number>"
    gold: Fraction


def _problem(index: int, row: Row) -> Problem:
    for column, cell in row.cells.items():
        if is_blank(cell):
            raise InputError(f"{row.where}: the {column} is empty. Fill it in or delete the row.")
    question, answer = row.cells["question"], str(row.cells["answer"]).strip()
    if not isinstance(question, str):
        raise InputError(f"{row.where}: the question is not text. Write it as one string.")
    if question.strip(" :").casefold() in ("total", "grand total", "sum", "average"):
        raise InputError(f"{row.where}: this is a row of totals, not a problem. Delete the row.")
    try:
        gold = read_gold(answer, decimal_comma_possible=row.separator == ";")
    except ValueError as error:
        raise InputError(f"{row.where}: {error}") from None
    return Problem(index, question.strip(), answer if "####" in answer else f"#### {gold}", gold)


def _problems(rows: Iterable[Row]) -> tuple[Problem, ...]:
    return tuple(_problem(index, row) for index, row in enumerate(rows))


def from_file(path: Path) -> tuple[Problem, ...]:
    require_file(path)
    return tuple(stream_file(path))


def stream_file(path: Path) -> Iterator[Problem]:
    index = -1
    for index, row in enumerate(stream_table(path, ("question", "answer"))):
        yield _problem(index, row)
    if index < 0:
        raise InputError(f"{path} holds no problems. Add rows with a question and an answer.")


@cache
def practice() -> tuple[Problem, ...]:
    return from_file(bundled("data") / "practice.jsonl")


class _Gsm8k:
    """The GSM8K test split, fetched at most once in a process."""

    def __init__(self) -> None:
        self._loaded: dict[str, tuple[Problem, ...]] = {}  # by JUDGELAB_GSM8K, "" for the hub
        self._gave_up = False

    def at_hand(self) -> tuple[Problem, ...]:
        """What can be had without the network, which may be nothing."""
        path = os.environ.get("JUDGELAB_GSM8K", "")
        if path and path not in self._loaded:
            try:
                self._loaded[path] = from_file(Path(path).expanduser())
            except InputError as error:
                raise InputError(f"{error} (JUDGELAB_GSM8K names this file.)") from None
        return self._loaded.get(path, ())

    def quickly(self) -> tuple[Problem, ...]:
        """What can be had within a few seconds, which may be nothing."""
        if not self.at_hand() and not self._gave_up:
            rows = gsm8k.fetch_quickly()
            self._gave_up = rows is None
            self._keep(rows or [])
        return self.at_hand()

    def patiently(self) -> tuple[Problem, ...]:
        if not self.at_hand():
            self._keep(gsm8k.fetch())
        return self.at_hand()

    def _keep(self, rows: gsm8k.Rows) -> None:
        self._loaded[""] = _problems(Row(f"GSM8K, row {n}", row) for n, row in enumerate(rows, 1))


GSM8K = _Gsm8k()
