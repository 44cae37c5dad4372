"""Load a pack: a folder of lessons. The built-in course is one. docs/packs.md has the layout."""

import hashlib
import keyword
import re
import sys
import tomllib
import traceback
from collections import Counter
from dataclasses import dataclass, field
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Literal
from unittest.mock import patch

from pydantic import BaseModel, Field, ValidationError

from autograder.tasks import Task
from judgelab.errors import InputError
from judgelab.files import bundled, read_text

MANIFEST = "pack.toml"
VERSION = 1
GIVEN = "given.py"
BUILT_IN_NAME = "judgelab"
BUILT_IN_ROOT = bundled("data").parent.resolve()
_LESSON_NAME = re.compile(r"[0-9]+_[a-z0-9_]+")


class Manifest(BaseModel, extra="forbid", frozen=True):
    format: Literal["judgelab-pack"]
    version: int
    name: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    replaces: list[str] = []  # built-in task names to which this pack gives a meaning of its own
    handout: bool = False  # the students' copy, which has no answers and no private cases


@dataclass(frozen=True)
class Lesson:
    name: str
    tasks: tuple[Task, ...]
    pack: "Pack" = field(default_factory=lambda: LOADED[BUILT_IN_NAME], compare=False, repr=False)

    @property
    def folder(self) -> Path:
        return self.pack.root / "lessons" / self.name

    def exercise(self, suffix: str = ".ipynb") -> Path:
        return self.pack.root / "exercises" / f"{self.name}{suffix}"

    def solution(self, suffix: str = ".ipynb") -> Path:
        return self.pack.root / "solutions" / f"{self.name}{suffix}"


@dataclass(eq=False)
class Pack:
    root: Path
    manifest: Manifest
    code_hash: str  # of its Python files, as they were loaded
    lessons: tuple[Lesson, ...] = ()

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def package(self) -> str:
        """The name by which its modules are imported, and the name of its hand-out's folder."""
        return package_of(self.name)

    @property
    def is_built_in(self) -> bool:
        return self.name == BUILT_IN_NAME

    @property
    def tasks(self) -> dict[str, Task]:
        return {task.name: task for lesson in self.lessons for task in lesson.tasks}

    @property
    def handout(self) -> Path:
        """The folder that lets students run `check`, as it was last built."""
        return self.root if self.manifest.handout else self.root / "exercises" / self.package

    def parts(self) -> list[Path]:
        """Return the files and folders that grading reads."""
        exercises = [lesson.exercise() for lesson in self.lessons]
        paths = [*(self.root / name for name in (MANIFEST, GIVEN, "lessons", "data")), *exercises]
        return [path for path in paths if path.exists()]

    def files(self) -> dict[str, Path]:
        """Return every file that grading reads, by its path within the pack."""
        return files_within(self.root, *self.parts())

    def require_answers(self) -> None:
        if self.manifest.handout:
            raise InputError(
                f"{self.root} is the students' hand-out, which has no answers. "
                "Give the folder that `autograder pack new` made."
            )

    def require_built(self) -> None:
        for lesson in (lesson for lesson in self.lessons if not lesson.exercise().is_file()):
            raise InputError(
                f"{lesson.name} is not built. Run `autograder pack build {self.root}`."
            )


LOADED: dict[str, Pack] = {}  # by name: a process has one pack of each name at a time
LESSON_OF: dict[Task, Lesson] = {}


def package_of(name: str) -> str:
    return f"{name}_pack"


def files_within(root: Path, *parts: Path) -> dict[str, Path]:
    """Return the files at or below `parts`, by their paths from `root`, but for hidden ones."""
    paths = (path for part in parts for path in (part, *sorted(part.rglob("*"))) if path.is_file())
    named = {path.relative_to(root).as_posix(): path for path in paths}
    return {
        name: path for name, path in named.items() if not re.search(r"(^|/)(\.|__pycache__)", name)
    }


def hash_of(files: dict[str, Path]) -> str:
    hashes = [(name, hashlib.sha256(path.read_bytes()).digest()) for name, path in files.items()]
    return hashlib.sha256(repr(hashes).encode()).hexdigest()


def load_pack(folder: str | Path) -> Pack:
    """Return the pack in this folder. Its code is run, and run again once it has been edited."""
    root = Path(folder).expanduser().resolve()
    manifest = read_manifest(root)
    if manifest.name == BUILT_IN_NAME and root != BUILT_IN_ROOT:
        raise InputError(
            f"{root / MANIFEST}: {BUILT_IN_NAME!r} names the built-in pack. Rename it."
        )
    code = files_within(root, root / GIVEN, *sorted(root.glob("lessons/**/*.py")))
    pack = Pack(root, manifest, hash_of(code))
    old = LOADED.get(pack.name)
    unchanged = old and (old.root, old.manifest, old.code_hash) == (root, manifest, pack.code_hash)
    if old and (unchanged or pack.is_built_in):
        return old

    _make_importable(pack)
    folders = sorted(path for path in root.glob("lessons/[!._]*") if path.is_dir())
    pack.lessons = tuple(Lesson(path.name, _tasks(pack, path), pack) for path in folders)
    if not pack.lessons:
        raise InputError(f"{root} has no lessons. Add a folder such as lessons/01_votes.")
    names = Counter(task.name for lesson in pack.lessons for task in lesson.tasks)
    if twice := [name for name, count in names.items() if count > 1]:
        raise InputError(f"{root}: two tasks are called {twice[0]}. Rename one.")
    LESSON_OF.update({task: lesson for lesson in pack.lessons for task in lesson.tasks})
    LOADED[pack.name] = pack
    return pack


def read_manifest(root: Path) -> Manifest:
    path = root / MANIFEST
    if not path.is_file():
        inside = next(root.glob(f"*/{MANIFEST}"), None)
        fix = f"Give {inside.parent}." if inside else "Start one with `autograder pack new DIR`."
        raise InputError(f"{root} is not a pack: it has no {MANIFEST}. {fix}")
    try:
        fields = tomllib.loads(read_text(path))
        if fields.get("version", VERSION) != VERSION:
            raise InputError(
                f"{path} has version {fields['version']!r}, but this judgelab reads version "
                f"{VERSION}. Upgrade judgelab."
            )
        return Manifest.model_validate(fields)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML ({error}). Mend it.") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}, `{first['loc'][0]}`: {first['msg']}. Mend it.") from None


def _make_importable(pack: Pack) -> None:
    LOADED.pop(pack.name, None)
    for name in [name for name in sys.modules if name.partition(".")[0] == pack.package]:
        del sys.modules[name]
    package = module_from_spec(ModuleSpec(pack.package, None, is_package=True))
    vars(package).update(__path__=[str(pack.root)], DATA=pack.root / "data")
    sys.modules[pack.package] = package
    invalidate_caches()


def _tasks(pack: Pack, folder: Path) -> tuple[Task, ...]:
    checks = folder / "checks.py"
    if not _LESSON_NAME.fullmatch(folder.name):
        raise InputError(f"{folder}: name a lesson by a number and lower-case words, as 01_votes.")
    if not checks.is_file():
        raise InputError(f"{folder} has no checks.py. Add one, or move the folder out of lessons/.")
    try:
        # Cached bytecode would hide an edit made within the same second.
        with patch.object(
            sys, "dont_write_bytecode", sys.dont_write_bytecode or not pack.is_built_in
        ):
            tasks = getattr(
                import_module(f"{pack.package}.lessons.{folder.name}.checks"), "TASKS", ()
            )
    except Exception as error:  # it is the author's own Python
        raise InputError(explain_error(error, pack)) from None
    if not (isinstance(tasks, list | tuple) and tasks and all(isinstance(t, Task) for t in tasks)):
        raise InputError(f"{checks} needs TASKS, a list of one or more Task objects.")
    for task in tasks:
        name = getattr(task.reference, "__name__", "")
        if not name.isidentifier() or keyword.iskeyword(name):
            raise InputError(f"{checks}: a Task begins with its answer, a function made by `def`.")
        if task.difficulty not in (1, 2, 3) or not 0 < task.points <= 10_000:
            raise InputError(
                f"{checks}: give {name} points above 0, and a difficulty of 1, 2 or 3."
            )
        if task.has_answer and not task.reference.__doc__ and not sys.flags.optimize:
            raise InputError(
                f"{checks}: {name} needs a docstring, which is what students are told."
            )
    return tuple(tasks)


def explain_error(error: Exception, pack: Pack) -> str:
    """Name an error in a pack's own code, and its place there, without our stack."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(pack.root)]
    place = f"{own[-1].filename}, line {own[-1].lineno}" if own else str(pack.root)
    fix = ""
    if isinstance(error, SyntaxError):
        place = f"{error.filename}, line {error.lineno}"
    elif isinstance(error, ModuleNotFoundError) and any(pack.root.rglob(f"{error.name}.py")):
        home = pack.package if f"{error.name}.py" == GIVEN else ""
        fix = f". Write `from {home}.{error.name} import ...`."
    return f"{place}: {type(error).__name__}: {error}{fix}"
