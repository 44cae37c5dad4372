"""Read the cases that a judge is to score."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from judgelab.errors import InputError
from judgelab.files import bundled, encodable
from judgelab.tables import Row, fold, is_blank, read_table

MAX_CHARACTERS = 100_000  # of each text that the judge is shown
BUNDLED = ("support-v1", "support-v2")
_OTHER_NAMES = {
    "expected behaviour": "expected",
    "expected behavior": "expected",
    "case id": "id",
    "test id": "id",
}
DECISIONS = {"pass": True, "passed": True, "fail": False, "failed": False}


class EvaluationCase(BaseModel, frozen=True):
    id: str = ""
    request: str
    response: str
    evidence: str = ""
    expected: str = ""
    kind: str = ""
    label: bool | None = None  # the known right outcome, to measure the judge against
    review: bool | None = None  # a person's decision, which overrides the judge's


def require_size(case: EvaluationCase, where: str) -> EvaluationCase:
    for name in ("request", "response", "evidence", "expected"):
        if len(getattr(case, name)) > MAX_CHARACTERS:
            raise InputError(
                f"{where}: the {name} is over the limit of {MAX_CHARACTERS:,} characters. "
                "Shorten it."
            )
    return case


def cases_path(name: str | Path) -> Path:
    if name in BUNDLED:
        return bundled("data") / "support" / f"{str(name).removeprefix('support-')}.csv"
    return Path(name).expanduser()


def load_cases(name: str | Path) -> list[EvaluationCase]:
    """Read a file, or "support-v1" or "support-v2": two versions of a shop's assistant."""
    path = cases_path(name)
    optional = ("evidence", "expected", "kind", "label", "review")
    places: dict[str, str] = {}
    cases = []
    for row in read_table(path, ("id", "request", "response"), optional, _OTHER_NAMES):
        case = require_size(_case(row), row.where)
        if (first := places.setdefault(case.id, row.where)) != row.where:
            raise InputError(
                f"{row.where}: the id {case.id!r} is also in {first.rpartition(', ')[2]}. "
                "Give each case an id of its own."
            )
        cases.append(case)
    if not cases:
        raise InputError(f"{path} holds no cases. Add rows with an id, a request and a response.")
    return cases


def _case(row: Row) -> EvaluationCase:
    fields: dict[str, Any] = {name: as_text(cell) for name, cell in row.cells.items()}
    for name in ("id", "request"):  # an empty response is a case like any other
        if not fields[name]:
            raise InputError(f"{row.where}: the {name} is empty. Fill it in or delete the row.")
    for name in ("label", "review"):
        if fields[name] and fold(fields[name]) not in DECISIONS:
            raise InputError(
                f"{row.where}: unknown {name} {fields[name][:40]!r}. Write pass, fail or nothing."
            )
        fields[name] = DECISIONS.get(fold(fields[name]))
    return EvaluationCase(**fields)


def as_text(value: Any) -> str:
    """Several passages become paragraphs, and any other structure becomes JSON."""
    if isinstance(value, list | tuple) and all(isinstance(part, str) for part in value):
        value = "\n\n".join(value)
    if is_blank(value):
        return ""
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return encodable(str(value)).replace("\r\n", "\n").strip()
