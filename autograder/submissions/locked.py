"""An instructor's own test cells and read-only cells, which replace a student's copies of them."""

from dataclasses import dataclass
from typing import Any

Cell = dict[str, Any]


@dataclass(frozen=True)
class LockedCell:
    id: str  # nbgrader's
    source: str
    released: str  # the source less its hidden tests
    is_test: bool


def marking(cell: Cell) -> dict[str, Any]:
    """Return a cell's nbgrader metadata. A student's cell may hold anything there."""
    metadata = cell.get("metadata")
    found = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return found if isinstance(found, dict) else {}


def original_of(cell: Cell, locked: list[LockedCell]) -> LockedCell | None:
    """Return the locked cell that this is a copy of, by its id or else by its text."""
    words = cell["source"].split()
    by_id = (one for one in locked if one.id == marking(cell).get("grade_id"))
    by_text = (one for one in locked if words and one.released.split() == words)
    return next(by_id, None) or next(by_text, None)
