import csv
import json
import re
from pathlib import Path

import pytest
from helpers import scripted_recording, write_jsonl
from typer.testing import CliRunner

from judgelab import load_problems
from judgelab.cli import app
from judgelab.pipeline.experiment import run_all, summarise
from judgelab.pipeline.report import write_report

FLAG, ACCEPT = "<answer>wrong</answer>", "<answer>correct</answer>"
RIGHT, WRONG = "Final answer: 2", "Final answer: 3"
CHAINS = {
    "=cmd|' /C calc'!A0 is fixed?": [WRONG, FLAG, RIGHT],
    "<script>Also fixed?</script>": [WRONG, FLAG, RIGHT],
    "This one is broken?": [RIGHT, FLAG, WRONG],
    "This one is passed?": [RIGHT, ACCEPT],
    "This one is missed?": [WRONG, ACCEPT],
    "This one is unreadable?": [RIGHT, "Hmm."],
    "This retry has no number?": [RIGHT, FLAG, "Sorry."],
}


def run(*arguments):
    return CliRunner().invoke(app, ["run", *arguments])


@pytest.fixture
def scripted():
    scripted_recording("r.jsonl", CHAINS)
    write_jsonl("own.jsonl", [{"question": q, "answer": 2} for q in [*CHAINS, "Not recorded?"]])
    return ["--problems", "own.jsonl", "--recording", "r.jsonl"]


def test_the_counts_of_a_scripted_run(scripted):
    result = run(*scripted, "--json", "--out", "out")
    expected = {
        "problems": "own.jsonl",
        "n": 7,
        "right_before": 4,
        "right_after": 5,
        "flagged": 4,
        "unreadable": 1,
        "fixed": 2,
        "broken": 1,
        "p_value": 1.0,
        "second_tries_without_number": 1,
        "tokens": {"generate": 105, "judge": 105, "reflect": 60},
        "tokens_per_gain": 165,
    }
    assert json.loads(result.stdout).items() >= expected.items()
    assert "7 of its 8 have recorded replies" in result.stderr


@pytest.mark.parametrize(
    ("step", "chain"),
    [
        ("generate", ["Sorry.", FLAG, RIGHT]),
        ("judge", [RIGHT, "Sorry."]),
        ("reflect", [RIGHT, FLAG, "Sorry."]),
    ],
)
def test_a_reply_that_gave_nothing_has_a_cause_at_each_step(step, chain):
    scripted_recording("r.jsonl", {"What is it?": chain})
    write_jsonl("own.jsonl", [{"question": "What is it?", "answer": 2}])
    result = run("--problems", "own.jsonl", "--recording", "r.jsonl", "--json", "--out", "out")
    [(cause, count)] = json.loads(result.stdout)["causes"].items()
    assert (cause.partition(":")[0], count) == (step, 1)
    assert cause in Path("out/results.csv").read_text("utf-8")


def test_the_report_is_whole_and_text_stays_text(scripted):
    assert "report.html" in run(*scripted, "--out", "out/deep").stdout
    page = Path("out/deep/report.html").read_text(encoding="utf-8")
    assert page.count("<details>") == 6  # all but the one that passed
    assert "This one is missed?" in page.partition("the judge accepted (1)")[2]
    assert page.count('src="data:image/png') == page.count("src=") == 3
    assert "<script>" not in page
    assert "&lt;script&gt;Also fixed?" in page
    with Path("out/deep/results.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["change"] for row in rows[1:4]] == ["fixed", "broken", "stayed right"]
    assert len(rows) == 7
    assert rows[0]["question"].startswith("'=cmd")


def test_each_retry_has_a_transcript_that_names_its_speakers_and_is_not_endless():
    rambling = f"It starts. {'And so on. ' * 10_000}{WRONG}"
    chains = {"Still wrong?": [WRONG, FLAG, rambling], "A false alarm?": [RIGHT, FLAG, RIGHT]}
    scripted_recording("r.jsonl", chains)
    write_jsonl("own.jsonl", [{"question": question, "answer": 2} for question in chains])
    run("--problems", "own.jsonl", "--recording", "r.jsonl", "--out", "out")
    sections = Path("out/report.html").read_text("utf-8").split("<h2>")
    for title, question in zip(("stayed wrong (1)", "did no harm (1)"), chains, strict=True):
        [section] = [section for section in sections if title in section]
        assert question in section.partition("</summary>")[0]
        speakers = [name for name in re.findall("<b>(.*?)</b>", section) if "prompt" not in name]
        assert speakers == ["solver", "judge", "solver, second try"]
        assert len(section) < 10_000
    [shortened] = [section for section in sections if "characters are left out" in section]
    assert re.search(rf"It starts.*{len(rambling) - 4000:,} characters.*{WRONG}", shortened, re.S)
    assert rambling in Path("out/results.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda lines: [*lines[:3], lines[3][:40]], "r.jsonl, line 4: not a whole JSON object"),
        (lambda lines: lines[1:], "r.jsonl, line 1: not the header"),
        (lambda lines: [lines[0], *lines[2:]], "r.jsonl, line 2: this judge reply is repeated, or"),
        (lambda lines: [lines[0], lines[1].replace("content", "x")], "line 2: damaged 'content'"),
        (lambda lines: [lines[0].replace('"version": 1', '"version": 9')], "Upgrade judgelab"),
        (lambda lines: lines[:3], "No reflect reply was recorded"),
    ],
)
def test_a_damaged_recording(scripted, damage, says):
    Path("r.jsonl").write_text("\n".join(damage(Path("r.jsonl").read_text().splitlines())))
    result = run(*scripted, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert says in result.stderr


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--problems", "absent.csv"], "absent.csv: no such file"),
        (["--problems", "own.jsonl"], "Set JUDGELAB_MODEL"),
        (["--problems", "practice", "--limit", "0"], "Give 1 or more"),
        (["--problems", "practice", "--out", "own.jsonl"], "own.jsonl: File exists"),
    ],
)
def test_bad_usage(scripted, arguments, says):
    result = run(*arguments)
    assert result.exit_code == 2
    assert says in result.stderr


def test_a_program_can_write_the_commands_report(scripted):
    run(*scripted, "--out", "command")
    problems = load_problems("own.jsonl", recorded=True, recording="r.jsonl")
    results = list(run_all(problems, "r.jsonl"))
    page = write_report(Path("program"), results, summarise(results, "own.jsonl", "r.jsonl"))
    for name in (page.name, "results.csv"):
        assert Path("program", name).read_bytes() == Path("command", name).read_bytes()
