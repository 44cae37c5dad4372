"""What a round asks. The same minutes, format and seed give the same round."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Literal

from autograder.interview import imports
from autograder.lessons import BUILT_IN, Lesson, find_task, lesson_of, tasks_with
from autograder.packs import MANIFEST, Pack, load_pack
from autograder.tasks import Mistake, Task
from judgelab.errors import InputError
from judgelab.stored import Stored

Style = Literal["build", "debug", "open"]

MINUTES_A_FAULT = 4
WRITE_UP_MINUTES = 45
SKILLS = {
    "Calling a model": ("llm_generator", "llm_judge", "self_reflection"),
    "Reading replies": ("extract_answer", "parse_verdict"),
    "Pipeline logic": ("should_retry", "choose_answer", "run_pipeline"),
    "Measuring": ("confusion_matrix", "agreement", "flag_rates", "fixed_and_broken"),
}

# The tasks that every such round has, then the endings that the seed chooses from. A task never
# needs one that its round lacks, so that the folder need not give any answer away.
_FIRST_HALF = "llm_generator extract_answer llm_judge parse_verdict"
_PLANS = {
    (30, "build"): ("llm_judge parse_verdict", ["flag_rates", "confusion_matrix agreement"]),
    (60, "build"): (
        _FIRST_HALF,
        [
            "should_retry self_reflection flag_rates",
            "self_reflection confusion_matrix fixed_and_broken",
            "self_reflection choose_answer fixed_and_broken",
        ],
    ),
    (30, "debug"): (_FIRST_HALF, ["flag_rates", "confusion_matrix", "agreement"]),
    (60, "debug"): (
        f"{_FIRST_HALF} should_retry self_reflection choose_answer run_pipeline",
        ["flag_rates fixed_and_broken", "confusion_matrix fixed_and_broken"],
    ),
    (180, "open"): ("run_pipeline", [""]),
}


@dataclass(frozen=True)
class RubricRow:
    name: str
    weak: str
    strong: str


# For the 180-minute round. Each is marked 0 (weak), 1 or 2 (strong).
RUBRIC = (
    RubricRow(
        "Reads the replies",
        "Trusts the parser, and quotes no reply.",
        "Read real replies, found where a parser or the judge fails, and shows a case.",
    ),
    RubricRow(
        "Measures the judge",
        "Gives one figure for agreement.",
        "Gives the catch rate and the false alarm rate with their counts, counts unreadable "
        "verdicts apart, and compares with a judge that always says the same.",
    ),
    RubricRow(
        "Measures the gain",
        "Gives two accuracies.",
        "Counts fixed and broken answers, and uses a paired test or an interval.",
    ),
    RubricRow(
        "Counts the cost",
        "Does not mention it.",
        "Gives the extra tokens for each answer gained, and weighs them against another use.",
    ),
    RubricRow(
        "Knows the limits",
        "Says that reflection works.",
        "Notices that a larger model judges and retries, so that the gain may be its own. Says "
        "what would change with a stronger generator, and names the next experiment.",
    ),
    RubricRow(
        "Writes for a reader",
        "A diary of what was tried, or figures that the code does not print.",
        "Opens with a recommendation. Every figure comes from code that runs.",
    ),
)


class Round(Stored):
    format: Literal["judgelab-interview"] = "judgelab-interview"
    version: Literal[1] = 1
    minutes: int
    style: Style
    seed: str
    task_names: list[str]
    faults: dict[str, str] = {}  # the name of the mistake planted in each task
    lessons: list[str] = []  # those that were asked for; none for the standard rounds
    pack: str = ""  # the folder of the pack that they are from

    @cached_property
    def opened_pack(self) -> Pack:
        if self.pack and not Path(self.pack, MANIFEST).is_file():
            raise InputError(f"The round's pack is no longer in {self.pack}. Give --pack DIR.")
        return load_pack(self.pack) if self.pack else BUILT_IN

    @property
    def tasks(self) -> list[Task]:
        return [find_task(name, self.opened_pack) for name in self.task_names]

    @property
    def coding_minutes(self) -> int:
        return 165 if self.style == "open" else self.minutes * 2 // 3

    def minutes_for(self, task: Task) -> int:
        return MINUTES_A_FAULT if self.style == "debug" else task.minutes

    def fault(self, task: Task) -> Mistake | None:
        return next((one for one in task.mistakes if one.name == self.faults.get(task.name)), None)


def skill_of(task: Task) -> str:
    """A task outside the pipeline counts under its lesson's topic."""
    topic = lesson_of(task).name.split("_", 1)[1].replace("_", " ").capitalize()
    return next((skill for skill, names in SKILLS.items() if task.name in names), topic)


def plan(minutes: int, style: str, seed: str, lessons: Sequence[Lesson] = ()) -> Round:
    if minutes not in (30, 60, 180):
        raise InputError(f"There is no round of {minutes} minutes. Give 30, 60 or 180.")
    if style not in ("build", "debug"):
        raise InputError(f"There is no format called {style!r}. Give build or debug.")
    if (minutes, style) == (180, "debug"):
        raise InputError("The 180-minute round is one open task. Debug for 30 or 60 minutes.")
    kind: Style = "open" if minutes == 180 else "debug" if style == "debug" else "build"
    rng = Random(seed)
    round_ = Round(minutes=minutes, style=kind, seed=seed, task_names=[])
    if lessons:
        for pack in {lesson.pack for lesson in lessons} - {BUILT_IN}:
            pack.require_answers()
            round_.pack = str(pack.root)
        round_.lessons = [lesson.name for lesson in lessons]
        round_.task_names = _drawn(round_, lessons, rng)
    else:
        opening, endings = _PLANS[minutes, kind]
        round_.task_names = f"{opening} {rng.choice(endings)}".split()
    if kind == "debug":
        round_.faults = {task.name: rng.choice(plantable(task)).name for task in round_.tasks}
    return round_


def _drawn(round_: Round, lessons: Sequence[Lesson], rng: Random) -> list[str]:
    """Return as many of the lessons' tasks as fit the time, each with the tasks that it calls."""
    if round_.style == "open":
        raise InputError("The 180-minute round is one open task. Leave out --lessons and --pack.")
    known = tasks_with(round_.opened_pack)
    offered = [task for lesson in lessons for task in lesson.tasks]
    chosen: set[Task] = set()
    for task in rng.sample(offered, len(offered)):
        more = chosen | {known[needed.name] for needed in imports.with_needs(task)}
        fits = sum(map(round_.minutes_for, more)) <= round_.coding_minutes
        can_be_spoiled = round_.style != "debug" or all(map(plantable, more))
        if fits and can_be_spoiled and all(map(imports.stands_alone, more)):
            chosen = more
    if not chosen:
        raise InputError("No task of those lessons fits a round of this length. Add a lesson.")
    return [name for name, task in known.items() if task in chosen]


def plantable(task: Task) -> list[Mistake]:
    """Leave out the mistakes that no one would write, or that the docstring beside them shouts."""
    giveaways = ("if True", "if False", "pass", "b>")
    subtle = [mistake for mistake in task.mistakes if mistake.new not in giveaways]
    return subtle or list(task.mistakes)
