"""Grade what a candidate sent back, and put it on one page by skill."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.engine.marks import TaskResult
from autograder.interview import kit
from autograder.interview.candidate import WORK, WRITE_UP, script
from autograder.interview.create import CANDIDATE, ROUND
from autograder.interview.rounds import RUBRIC, SKILLS, Round, skill_of
from autograder.interview.wording import brief, void_reason
from autograder.isolation.pool import Pool, Ungradable
from autograder.lessons import Lesson, find_task
from autograder.packs import Pack
from autograder.submissions.parsing import parse
from autograder.submissions.submission import (
    SAVE_AGAIN,
    Submission,
    code_of,
    defines,
    parse_cells,
    read_cells,
    tidy,
)
from autograder.tasks import Task
from judgelab.errors import InputError
from judgelab.files import read_text, write_whole
from judgelab.pages import render


@dataclass(frozen=True)
class Scorecard:
    round: Round
    file: Path
    results: list[TaskResult]

    def task_points(self, result: TaskResult) -> float:
        # Faulty code passes most cases before anyone has touched it.
        if self.round.style == "debug":
            return float(result.share == 1)
        return result.points(self.out_of(result))

    def _task(self, result: TaskResult) -> Task:
        return find_task(result.name, self.round.opened_pack)

    def out_of(self, result: TaskResult) -> int:
        return 1 if self.round.style == "debug" else self._task(result).points

    @property
    def points(self) -> float:
        return round(sum(map(self.task_points, self.results)), 2)

    @property
    def max_points(self) -> int:
        return sum(map(self.out_of, self.results))

    @property
    def skills(self) -> list[dict[str, Any]]:
        groups: dict[str, list[TaskResult]] = {skill: [] for skill in SKILLS}
        for result in self.results:
            groups.setdefault(skill_of(self._task(result)), []).append(result)
        return [
            {
                "name": skill,
                "points": round(sum(map(self.task_points, results)), 2),
                "max_points": sum(map(self.out_of, results)),
                "tasks": [result.name for result in results],
            }
            for skill, results in groups.items()
            if results
        ]

    def default_name(self, sent_back: Path | None) -> str:
        """Every candidate's file has the same name, so its folder says more."""
        path = (sent_back or self.file).resolve()
        return path.name if path.is_dir() else path.parent.name if path.stem == WORK else path.stem

    def as_json(self) -> dict[str, Any]:
        tasks = [
            {"name": r.name, "points": self.task_points(r), "max_points": self.out_of(r)}
            | {"message": r.message, "failed_cases": [case.name for case in r.failures]}
            for r in self.results
        ]
        totals = {"points": self.points, "max_points": self.max_points}
        return totals | {"skills": self.skills, "tasks": tasks}

    def as_text(self) -> str:
        lines = [f"{s['name']:<18}{s['points']:g} / {s['max_points']}" for s in self.skills]
        lines += [f"{'In all':<18}{self.points:g} / {self.max_points}", ""]
        for result in (result for result in self.results if result.share < 1):
            failed = "; ".join(case.name for case in result.failures)
            lines.append(
                f"{result.name}: {void_reason(result) if result.void else 'fails: ' + failed}"
            )
        return "\n".join(lines).strip()


def score(root: Path, sent_back: Path | None, pack: Pack | None = None) -> Scorecard:
    """Grade the better of the script and the notebook. `pack` is the round's, if it has moved."""
    if not (root / ROUND).is_file():
        raise InputError(f"{root} holds no {ROUND}. Give the folder that `interview new` made.")
    round_ = Round.load(root / ROUND)
    round_.pack = str(pack.root) if pack else round_.pack
    lesson = Lesson("interview", tuple(round_.tasks), round_.opened_pack)
    given = [cell["source"] for cell in parse_cells("round.py", script(round_).encode())]
    examples = {tidy(source) for source in given if not _defines_or_imports(source)}
    cards = []
    with Pool(root, f"interview {round_.seed}", shown=lesson.pack.parts()) as pool:
        for path, cells in _work(sent_back or root / CANDIDATE, round_, given).items():
            answers = [source for source in cells if tidy(source) not in examples]
            try:
                cards.append(Scorecard(round_, path, pool.grade(Submission(lesson, answers))))
            except Ungradable as refusal:
                raise InputError(f"{path}: {refusal}") from None
    return max(cards, key=lambda card: card.points)


def _defines_or_imports(source: str) -> bool:
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.Import | ast.ImportFrom
    return any(isinstance(statement, kinds) for statement in parse(source, "<round>")[0])


def _work(sent_back: Path, round_: Round, given: list[str]) -> dict[Path, list[str]]:
    """The code cells of each file that has been changed, or else of one that has not."""
    if sent_back.suffix.lower() == ".zip":
        raise InputError(f"{sent_back} is a zip. Unzip it, and give the folder.")
    paths = [sent_back]
    if sent_back.is_dir():
        folder = next((path.parent for path in sorted(sent_back.glob(f"*/{WORK}.*"))), sent_back)
        folder = sent_back if any(sent_back.glob(f"{WORK}.*")) else folder
        paths = [path for path in sorted(folder.glob("*.*")) if path.suffix in (".py", ".ipynb")]
    files = {}
    for path in paths:
        cells = read_cells(path, SAVE_AGAIN)
        if any(defines(code_of(cells), name) for name in round_.task_names):
            code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
            files[path] = [kit.as_judgelab(source) for source in code]
    if not files:
        raise InputError(f"{sent_back} holds none of this round's functions. Give their {WORK}.py.")
    untouched = set(map(tidy, given))
    changed = {p: cells for p, cells in files.items() if not set(map(tidy, cells)) <= untouched}
    return changed or dict([files.popitem()])


def write_scorecard(root: Path, card: Scorecard, name: str) -> Path:
    write_up = card.file.parent / WRITE_UP
    page = render(
        "scorecard.html",
        "autograder",
        card=card,
        name=name,
        rubric=RUBRIC,
        brief=brief,
        void_reason=void_reason,
        write_up=read_text(write_up) if write_up.is_file() else "",
    )
    stem = re.sub(r"[^\w-]+", "_", name)[:60]
    path = root / ROUND.parent / f"scorecard_{stem}.html"
    write_whole(path, page)
    return path
