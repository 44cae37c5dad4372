"""What users stored with the released commit still opens, and keeps its marks."""

import ast
import compileall
import json
import re
import subprocess
from pathlib import Path

import helpers
import pytest
from classroom import FILE, LESSON, course, folder, gradebook, slip, table, work
from conftest import ROOT
from helpers import answer_cell, save
from scripted_endpoint import figures, judgelab, problem_file, run
from warm_python import run_warm

from autograder.interview import rounds
from autograder.lessons import LESSONS, TASKS

pytestmark = pytest.mark.usefixtures("warm_grading")

RELEASED = "61133ab"
# The released checks pass it, and today's do not.
RESCORE_BY_FLOATS = """
def rescore(outcomes):
    def is_right(answer, gold):
        return answer is not None and float(answer) == float(gold)
    before = [is_right(one.first, one.gold) for one in outcomes]
    return before, [is_right(one.final, one.gold) for one in outcomes]
"""


@pytest.fixture(scope="session")
def old(tmp_path_factory):
    """The released commit's files."""
    archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy lacks the project's history")
    root = tmp_path_factory.mktemp("released")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=root, check=True)
    (root / "rfc3987_syntax.py").write_text("raise ImportError")  # see warm_python.py
    compileall.compile_dir(root, rx=re.compile("tests|benchmarks|solutions|exercises"), quiet=1)
    return root


def python(root, *arguments):
    imports = "openai.resources.chat" + " autograder.cli autograder.course.desk" * (root != ROOT)
    done = run_warm(imports, *arguments, PYTHONPATH=str(root), JUDGELAB_PROBLEMS="practice")
    assert done.returncode in (0, 1), done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout


def autograder(root, *arguments):
    """Return what the command of the released commit, or today's, printed."""
    if root != ROOT:
        return python(root, "-m", "autograder", *arguments)
    result = helpers.autograder(*arguments, status=None)
    assert result.exit_code in (0, 1), result.output
    return result.stdout


def test_the_old_solutions_get_full_marks(old):
    graded = json.loads(autograder(ROOT, "check", "--json", *old.glob("solutions/*.ipynb")))
    assert len(graded) == 13
    assert all(lesson["points"] == lesson["max_points"] for lesson in graded)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(one.name, marks=[pytest.mark.sweep] * (one.name != "03_reflect"))
        for one in LESSONS[:13]
    ],
)
def test_an_old_solution_runs(old, name):
    printed = python(ROOT, old / "solutions" / f"{name}.py")
    assert printed.count(" cases pass") == printed.count(", all ") >= 4
    assert "Please " not in printed


def test_a_half_done_working_copy_keeps_its_marks_through_an_update(old):
    autograder(old, "init", "my-work")
    notebook = json.loads(Path("my-work", FILE).read_bytes())
    answer_cell(notebook, "rescore")["source"] = TASKS["rescore"].source
    answer_cell(notebook, "mcnemar_p")["source"] = slip("mcnemar_p", "no cap")
    save(notebook, Path("my-work", FILE))

    def marked_by(code):
        """Return the report without the advice and the count of cases, which may improve."""
        report = json.loads(autograder(code, "check", "--json", Path("my-work", FILE)))
        for task in report["tasks"]:
            task["message"] = re.sub(
                r"^.*(?=mcnemar_p\()|(?<=all )\d+(?= cases)", "", task["message"]
            )
        return report

    before = marked_by(old)
    assert 1 < before["points"] < 4
    assert marked_by(ROOT) == before
    assert "kept your cells" in autograder(ROOT, "init", "my-work")
    assert marked_by(ROOT) == before


def old_course(old, *commands):
    """Run these course commands of the released commit in one process."""
    code = """
import json, sys
from autograder.cli import app
for name, *arguments in json.loads(sys.argv[1]):
    assert not app(["course", name, "class", *arguments], standalone_mode=False)
"""
    return python(old, "-c", code, json.dumps([command.split() for command in commands]))


def test_an_old_course_keeps_its_marks_and_can_still_be_changed(old):
    old_course(old, "new --lessons 04")
    source = Path("class/source", LESSON, FILE)
    source.write_text(source.read_text("utf-8").replace("Mark every problem", "Mark each problem"))
    old_course(old, "ask 04 Why?", "due 04 2020-01-01 --penalty 10")
    folder("in", {f"ada/{FILE}": work(), f"bo/{FILE}": work(mcnemar_p=slip("mcnemar_p", "no cap"))})
    old_course(old, "collect in --at 2020-01-02", "grade --jobs 1", "export --out before")

    assert "Changed marks" not in course("grade").stdout + course("export").stdout
    rows = zip(table("before/marks.csv"), table("class/export/marks.csv"), strict=True)
    assert all(was.items() <= now.items() for was, now in rows)
    assert [row["penalty"] for row in table("before/marks.csv")] == ["1.1", "1.1"]
    assert "is out of 13" in course("points", "04", "question_1", 3).stdout
    assert "In your own words, 3 points" in Path("class/release", LESSON, FILE).read_text("utf-8")


def test_each_mark_of_an_old_course_that_a_mended_rule_changes_is_listed(old):
    old_course(old, "new --lessons 01,04")
    right, blank, other = work(), work(solved=False), work("01_generate")
    folder("first", {"ada_1_10_a.ipynb": right, "bo_2_11_a.ipynb": blank, "cy_3_12_a.ipynb": right})
    folder("next", {"ada_1_20_a.ipynb": blank, "bo_2_21_a.ipynb": other, "cy_3_22_a.ipynb": other})
    folder("again", {"bo_2_30_a.ipynb": right})
    folder("mail", {f"di/{FILE}": right})
    folder("first", {"ed_5_13_a.ipynb": work(rescore=RESCORE_BY_FLOATS)})
    dates = ["2020-02-01 --penalty 10", "2020-02-02 --student di", "2020-02-07"]
    collecting = ["collect first", "collect mail --at 2020-02-05"]
    old_course(old, *(f"due 04 {date}" for date in dates), *collecting, "grade --jobs 1")
    with gradebook() as book:
        grade = book.find_grade("check_rescore", LESSON, LESSON, "bo_2")
        grade.manual_score, grade.needs_manual_grade = 0, False
        book.db.commit()
    old_course(old, "collect next", "collect again", "grade --jobs 1", "export --out before")

    def finals(path):
        return [row["final"] for row in table(path) if row["lesson"] == LESSON]

    assert finals("before/marks.csv") == ["0", "9", "10", "7", "10"]
    said = course("grade").stdout
    assert said.partition("Changed marks (3):\n")[2].splitlines() == [
        f"  ada_1, {LESSON}: 0 -> 10 / 10: attempt 1 counts, not 2.",
        f"  bo_2, {LESSON}: 9 -> no mark. rescore has a mark by hand that may be for other work. "
        "In formgrader, change or clear that mark, or press Resolve.",
        f"  di, {LESSON}: 7 -> 10 / 10, penalty 3 -> 0: it counts as on time.",
    ]
    course("export")
    assert finals("class/export/marks.csv") == ["10", "", "10", "10", "10"]
    assert f"ed_5, {LESSON}: 10 points, where the checks now give 9." in said
    assert f"ed_5, {LESSON}: 10 -> 9." in course("grade", "--allow-lower").stdout


@pytest.mark.parametrize("options", [("--format", "debug"), ("--lessons", "11")])
def test_an_old_round_keeps_its_marks(old, options):
    autograder(old, "interview", "new", "r", "--seed", 1, *options)
    first = rounds.Round.load(Path("r/interviewer/round.json")).tasks[-1]
    with Path("r/candidate/round.py").open("a", encoding="utf-8") as file:
        file.write(f"\n# %%\n{first.source}")
    before, after = (
        json.loads(autograder(at, "interview", "grade", "r", "--json")) for at in (old, ROOT)
    )
    assert after["skills"] == before["skills"]
    assert 0 < after["points"] < after["max_points"]


def test_a_seed_gives_the_round_that_it_gave(old):
    code = """
from autograder.interview.rounds import plan
from autograder.lessons import LESSONS
for lessons in [[], *([lesson] for lesson in LESSONS[:13])]:
    for style in ("build", "debug"):
        made = plan(60, style, "1", lessons)
        print([made.task_names, list(made.faults.items())])
"""
    now, then = (map(ast.literal_eval, python(at, "-c", code).splitlines()) for at in (ROOT, old))
    pairs = list(zip(now, then, strict=True))
    assert pairs
    for (tasks, faults), (old_tasks, old_faults) in pairs:
        assert tasks == old_tasks
        assert set(faults) <= set(old_faults)  # some functions are now left right


def test_a_replayed_transcript_shows_the_prompts_that_the_models_really_saw(old, gsm8k):
    code = """
from judgelab import load_problems
from judgelab.methods.experiment import run_all
for source, name in [("gsm8k", "default"), ("practice", "default"), ("practice", "self")]:
    for result in run_all(load_problems(source, recorded=True, limit=150, recording=name), name):
        print(ascii(result.outcome.chat.turns[3]))
"""
    outgrown = " 150 of its 1,319 have recorded replies."
    then = python(old, "-c", code).replace(outgrown, "")
    assert python(ROOT, "-c", code).splitlines() == then.splitlines() != []


def test_an_old_live_run_is_recorded_and_gains_a_baseline_for_its_price_alone(old, live):
    problems = ("--problems", problem_file(6))
    then = json.loads(python(old, "-m", "judgelab", "run", *problems, "--out", "out", "--json"))
    assert judgelab("record", "out", "ours.jsonl").exit_code == 0
    replayed = run(*problems, "--recording", "ours.jsonl")
    assert (figures(replayed), replayed["baseline"]) == (figures(then), None)
    assert run(*problems, "--baseline", "big")["spent"]["calls"] == 6
