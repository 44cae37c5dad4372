"""Load a set of problems: all of it, or those that a recording can answer."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from judgelab.datasets import sources
from judgelab.datasets.sources import Problem
from judgelab.display import counted
from judgelab.errors import InputError
from judgelab.models.choice import recording_to_replay
from judgelab.models.local.names import local_name
from judgelab.models.replay.recordings import open_pipeline_recording
from judgelab.models.settings import default_recording, live_model

__all__ = ["Problem", "Problems", "lesson_problems", "load_problems"]

IN_A_LESSON, ON_A_LOCAL_MODEL = 150, 10


class Problems(list[Problem]):
    """A list of problems that knows its source: "gsm8k", "practice" or a path."""

    def __init__(self, problems: Iterable[Problem], source: str) -> None:
        super().__init__(problems)
        self.source = source


class ProblemFile:
    """A user's file, of any size. It is checked once, and then read as it is used."""

    def __init__(self, source: str, limit: int | None) -> None:
        self.source, self._limit = source, limit
        self._size = sum(1 for _ in self)

    def __iter__(self) -> Iterator[Problem]:
        return islice(sources.stream_file(Path(self.source).expanduser()), self._limit)

    def __len__(self) -> int:
        return self._size


def stream_problems(source: str | None, limit: int | None) -> Problems | ProblemFile:
    """Like `load_problems`, but a file is not held in memory."""
    source = source or os.environ.get("JUDGELAB_PROBLEMS")
    if not source or source.lower() in ("gsm8k", "practice") or (limit is not None and limit < 1):
        return load_problems(source, limit=limit)
    problems = ProblemFile(source, limit)
    print(f"Found {counted(len(problems), 'problem')} in {source}.")
    return problems


def load_problems(
    source: str | Path | None = None,
    *,
    recorded: bool = False,
    limit: int | None = None,
    recording: str | Path | None = None,
) -> Problems:
    """Load "gsm8k", "practice" or a JSONL, CSV or Parquet file, and print what was loaded.

    With no source, take the one that JUDGELAB_PROBLEMS names, else GSM8K if it can be had
    within a few seconds, else the practice set.

    `recorded=True` keeps the problems that `recording` has replies for. With a live model and
    no recording named, it keeps them all. `limit` then keeps the first so many.
    """
    if limit is not None and limit < 1:
        raise InputError(f"The limit is {limit}. Give 1 or more.")
    source = source or os.environ.get("JUDGELAB_PROBLEMS")
    note = ""
    if not source:
        source = "gsm8k" if sources.GSM8K.quickly() else "practice"
        if source == "practice":
            note = " GSM8K could not be loaded in time. JUDGELAB_PROBLEMS=gsm8k waits for it."

    if isinstance(source, str) and source.lower() == "gsm8k":
        name, title, everything = "gsm8k", "the GSM8K test split", sources.GSM8K.patiently()
    elif isinstance(source, str) and source.lower() == "practice":
        name, title, everything = "practice", "the practice set", sources.practice()
    else:
        name = title = str(source)
        everything = sources.from_file(Path(source).expanduser())

    kept = list(everything)
    if recorded and (replayed := recording_to_replay(recording, default_recording())):
        replies = open_pipeline_recording(replayed)
        # One at a time, so that a lesson stops before the part of a recording that is read late.
        found = (problem for problem in everything if replies.recorded([problem], name))
        kept = list(islice(found, limit))
        if not kept:
            raise InputError(
                f"None of the {len(everything):,} problems in {title} has recorded replies. "
                "Set JUDGELAB_MODEL to ask a live model, or use gsm8k or practice."
            )
        if len(kept) not in (limit, len(everything)):
            note = f" {len(kept):,} of its {len(everything):,} have recorded replies.{note}"
    problems = Problems(kept[:limit], name)
    print(f"Loaded {counted(len(problems), 'problem')} from {title}.{note}")
    return problems


def lesson_problems(limit: int | None = None) -> Problems:
    """Load the problems of lessons 01 to 04: the first 150, or 10 for a slow local model."""
    is_few = limit is None and local_name(live_model()) is not None
    usual = ON_A_LOCAL_MODEL if is_few else IN_A_LESSON
    problems = load_problems(recorded=True, limit=usual if limit is None else limit)
    if is_few:
        print(
            "That is few, because a local model can take a minute over each reply. The figures "
            "will be rough. For more, write lesson_problems(limit=40)."
        )
    return problems
