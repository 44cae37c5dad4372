"""Stock nbgrader agrees with our marks, and its formgrader and exchange work on our course."""

import getpass
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import product
from pathlib import Path

import httpx2
import pytest
from classroom import FILE, LESSON, course, folder, gradebook, hand_in, nbgrader, points, slip, work
from nbgrader.api import get_alembic_version

from autograder.lessons import LESSONS

pytestmark = pytest.mark.usefixtures("classroom")


def every_mark(root):
    with gradebook(root) as book:
        return {
            (submission.student_id, grade.name): (grade.score, grade.max_score)
            for assignment in book.assignments
            for submission in assignment.submissions
            for grade in submission.notebooks[0].grades
        }


@pytest.mark.parametrize(
    "lessons",
    [LESSONS[3:4], pytest.param(LESSONS, marks=pytest.mark.sweep)],
    ids=["one", "every"],
)
def test_every_tasks_mark_equals_stock_autogrades(lessons):
    course("new", "--lessons", ",".join(lesson.name for lesson in lessons))
    files = {}
    for lesson in lessons:
        course("points", lesson.name, lesson.tasks[1].name, 7)
        course("points", lesson.name, lesson.tasks[2].name, 0.5)
        slips = {task.name: task.source_with(task.mistakes[-1]) for task in lesson.tasks[1:]}
        files[f"right/{lesson.name}.ipynb"] = work(lesson.name)
        files[f"partly/{lesson.name}.ipynb"] = work(lesson.name, **slips)
        files[f"blank/{lesson.name}.ipynb"] = work(lesson.name, solved=False)
    course("collect", folder("in", files))
    shutil.copytree("class", "stock")
    course("grade")
    for lesson in lessons:
        nbgrader("autograde", lesson.name, cwd="stock")

    ours = every_mark("class")
    assert ours == every_mark("stock")
    cells = {f"check_{task.name}" for lesson in lessons for task in lesson.tasks}
    cells |= {"investigation" for lesson in lessons if lesson.name == "16_investigate"}
    assert set(ours) == set(product(("right", "partly", "blank"), cells))
    assert any(0 < score < out_of == 7 for score, out_of in ours.values())


def test_the_exchange_carries_work_in_and_feedback_out(monkeypatch):
    exchange = f"--Exchange.root={Path('exchange').resolve()}"
    student = (exchange, f"--Exchange.cache={Path('cache').resolve()}", "--course=class", LESSON)
    for name in ("exchange", "home"):
        Path(name).mkdir()
    hand_in(by_email=work())

    nbgrader("release_assignment", exchange, LESSON)
    nbgrader("fetch_assignment", *student, cwd="home")
    Path("home", LESSON, FILE).write_text(work(mcnemar_p=slip("mcnemar_p", "one-sided")))
    nbgrader("submit", *student, cwd="home")
    nbgrader("collect", exchange, LESSON)
    assert 7 <= points()[getpass.getuser()] < 10
    nbgrader("release_feedback", exchange, LESSON)
    nbgrader("fetch_feedback", *student, cwd="home")

    [page] = Path("home", LESSON).glob("feedback/*/*.html")
    assert "one side only" in page.read_text("utf-8")


@pytest.fixture
def formgrader():
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "jupyter_server", f"--port={port}", "--allow-root"]
    command += ["--ip=127.0.0.1", "--IdentityProvider.token=test", "--port-retries=0"]
    environment = os.environ | {"HOME": str(Path.cwd())}
    address = f"http://127.0.0.1:{port}/formgrader"
    with (
        subprocess.Popen(command, cwd="class", env=environment) as server,
        httpx2.Client(
            base_url=address, params={"token": "test"}, timeout=120, trust_env=False
        ) as web,
    ):
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield web
        finally:
            server.terminate()


def test_a_written_answer_is_marked_in_formgrader(formgrader):
    course("ask", "04", "Why a paired test?", "--points", 2)
    hand_in(ada=work(question_1="The same problems are marked twice."))
    assert points() == {"ada": 10}

    [handed] = formgrader.get(f"/api/submissions/{LESSON}").json()
    assert (handed["autograded"], handed["needs_manual_grade"]) == (True, True)
    [notebook] = formgrader.get(f"/api/submitted_notebooks/{LESSON}/{LESSON}").json()
    page = formgrader.get(f"/submissions/{notebook['id']}/").text
    assert "marked twice." in page
    assert "cases pass" in page
    asked = {"submission_id": notebook["id"], "token": "test"}
    grades = formgrader.get("/api/grades", params=asked).json()
    [written] = [grade["id"] for grade in grades if grade["name"] == "question_1"]
    given = json.dumps({"manual_score": 1.5})
    assert formgrader.put(f"/api/grade/{written}", content=given).is_success
    assert points() == {"ada": 11.5}


@pytest.mark.sweep
def test_a_new_gradebook_has_the_schema_version_that_nbgrader_would_give_it(classroom, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with closing(sqlite3.connect("class/gradebook.db")) as book:
        assert book.execute("SELECT * FROM alembic_version").fetchall() == [
            (get_alembic_version(),)
        ]
