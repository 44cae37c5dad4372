"""What a submission can reach, with bubblewrap and without. Every target here is our own."""

import os
import socket
from pathlib import Path

import psutil
import pytest

from autograder.isolation import pool
from autograder.isolation.pool import Pool, Ungradable
from autograder.isolation.sandbox import find_sandbox
from autograder.lessons import TASKS, Lesson
from autograder.submissions.submission import Submission

LESSON = Lesson("one task", (TASKS["accuracy"],))


def outcome(graders, code):
    """What happened when the code ran inside the task."""
    body = "".join(f"    {line}\n" for line in code.splitlines())
    source = f"import os, socket, subprocess\ndef accuracy(*_):\n{body}    raise Warning('done')"
    return graders.grade(Submission(LESSON, [source]))[0].message


@pytest.fixture
def private():
    Path("course").mkdir()
    Path("course/answers.txt").write_text("private")
    return Path("course").resolve()


@pytest.fixture
def sandboxed(private, monkeypatch):
    # Even a course inside a folder that Python must see stays hidden.
    monkeypatch.setenv("PYTHONPATH", str(private.parent))
    if why := find_sandbox(private).why_not:
        pytest.skip(why)
    with Pool(private, "seed") as graders:
        yield graders


@pytest.fixture
def unsandboxed(private, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("SOME_VENDOR_TOKEN", "sk-private")
    with Pool(private, "seed") as graders:
        yield graders


def reaches(graders, private):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        tries = {
            "network": f"socket.create_connection({ours.getsockname()}, 2)",
            "course": f"open({str(private / 'answers.txt')!r})",
            "writing": f"open({str(private.parent / 'left.txt')!r}, 'w')",
            "scratch": "open('notes.txt', 'w')",
        }
        return {name for name, code in tries.items() if "Warning: done" in outcome(graders, code)}


def test_the_sandbox_has_no_network_and_no_course_and_keeps_nothing(sandboxed, private):
    assert reaches(sandboxed, private) == {"scratch"}
    assert "Warning: done" in outcome(sandboxed, "open('/tmp/left', 'w')")
    assert "FileNotFoundError" in outcome(sandboxed, "open('/tmp/left')")


def test_without_bubblewrap_it_says_so_once_and_keeps_its_limits(capsys, unsandboxed, private):
    assert reaches(unsandboxed, private) == {"network", "course", "writing", "scratch"}
    assert capsys.readouterr().err.count("No sandbox: bubblewrap is not installed") == 1

    seen = "assert 'sk-private' not in str(os.environ) + open('/proc/self/environ').read()"
    assert "Warning: done" in outcome(unsandboxed, seen)
    assert "File too large" in outcome(unsandboxed, "open('big', 'wb').write(bytes(60_000_000))")
    marker = f"600.{os.getpid()}"
    sleepers = (
        f"[p.wait() for p in [subprocess.Popen(['/bin/sleep', '{marker}']) for _ in [0] * 30]]"
    )
    assert "stopped at 16 processes" in outcome(unsandboxed, sleepers)
    running = [p.info["cmdline"] or [] for p in psutil.process_iter(["cmdline"])]
    assert not [line for line in running if marker in line]


def test_a_submission_that_outlasts_its_time_is_refused_and_the_next_is_graded(
    unsandboxed, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(pool, "SUBMISSION_SECONDS", 0.5)
        with pytest.raises(Ungradable, match="ran for over"):
            outcome(unsandboxed, "import time; time.sleep(600)")
    assert "Warning: done" in outcome(unsandboxed, "pass")
