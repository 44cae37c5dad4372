"""Read verdicts that a user already has."""

import re
from dataclasses import dataclass
from pathlib import Path

from judgelab.errors import InputError
from judgelab.tables import Row, is_blank, read_table

COLUMNS = ("judge", "id", "gold", "original", "swapped")


@dataclass(frozen=True)
class LoggedPair:
    """The verdicts name the winning answer, 1 or 2, whichever place it was shown in."""

    id: str
    gold: int
    original: int | None
    swapped: int | None


def read_log(path: Path) -> dict[str, list[LoggedPair]]:
    """Each judge's entries. Names that differ only in letter case are one judge."""
    spellings: dict[str, str] = {}
    places: dict[tuple[str, str], str] = {}
    log: dict[str, list[LoggedPair]] = {}
    for row in read_table(path, COLUMNS):
        judge, name, gold = _text(row, "judge"), _text(row, "id"), _label(row, "gold")
        if gold is None:
            raise InputError(f"{row.where}: the gold is empty. Write 1 or 2, or delete the row.")
        judge = spellings.setdefault(judge.casefold(), judge)
        if (first := places.setdefault((judge, name), row.where)) != row.where:
            raise InputError(
                f"{row.where}: {judge} already has the id {name!r}, in {first.rpartition(', ')[2]}."
                " Keep one row for each judge and pair."
            )
        entry = LoggedPair(name, gold, _label(row, "original"), _label(row, "swapped"))
        log.setdefault(judge, []).append(entry)
    if not log:
        raise InputError(f"{path} holds no verdicts. Add rows with {', '.join(COLUMNS)}.")
    return log


def _text(row: Row, column: str) -> str:
    if is_blank(row.cells[column]):
        raise InputError(f"{row.where}: the {column} is empty. Fill it in or delete the row.")
    return " ".join(str(row.cells[column]).split())


def _label(row: Row, column: str) -> int | None:
    if is_blank(row.cells[column]):
        return None
    text = str(row.cells[column]).strip()
    # pandas and spreadsheets write 1.0 or 1,00 in a column that has gaps.
    if label := re.fullmatch(r"([12])(?:[.,]0+)?", text):
        return int(label[1])
    fix = "Write 1 or 2" + ("." if column == "gold" else ", or leave an unreadable verdict empty.")
    if text.upper() in ("A", "B"):
        fix = "A letter may name a place or an answer. Write the answer's number, 1 or 2."
    raise InputError(f"{row.where}: unknown label {text[:40]!r} under {column}. {fix}")
