"""The scripts in tools/, on a scripted endpoint."""

import json
import subprocess
import sys
from pathlib import Path

from conftest import ROOT
from scripted_endpoint import completion, error, problem_file, run

from judgelab.labs.probes import bylines
from judgelab.models.replay.recordings import bundled_recordings


def begin(name):
    header = bundled_recordings()[name].read_bytes().partition(b"\n")[0]
    Path("new.jsonl").write_bytes(header + b"\n")


def tool(live, name, *arguments):
    command = [sys.executable, ROOT / "tools" / name, "new.jsonl", *arguments]
    return subprocess.run([*command, "--base-url", live.url], capture_output=True, text=True)


def test_a_pipeline_is_recorded_one_model_at_a_time_and_replays(live, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a paid key")
    begin("default")
    problems = problem_file(6)
    for steps in (["generate"], ["judge", "reflect"]):
        assert tool(live, "record.py", problems, *steps).returncode == 0
    assert len(live.requests) == 6 + 6 + 2
    assert live.keys == {"Bearer none"}
    summary = run("--problems", problems, "--recording", "new.jsonl")
    assert (summary["right_before"], summary["flagged"], summary["right_after"]) == (3, 2, 4)


def test_probes_are_recorded_as_they_were_asked_and_a_refusal_loses_nothing(live):
    begin("blind")
    live.override = lambda _: error(401, "Who?") if len(live.requests) > 20 else completion("4")
    stopped = tool(live, "record_probes.py", "blind")
    assert (stopped.returncode, "HTTP 401: Who?" in stopped.stderr) == (2, True)
    kept = len(Path("new.jsonl").read_bytes().splitlines()) - 1

    live.requests.clear()
    live.override = lambda _: completion("4")
    assert tool(live, "record_probes.py", "blind").returncode == 0
    replies = list(map(json.loads, Path("new.jsonl").read_bytes().splitlines()[1:]))
    assert kept > 0
    assert len(replies) == kept + len(live.requests) == 3 * len(bylines.load_entries())
    assert all("id_slot" in request and request["logprobs"] for request in live.requests)
    assert set(replies[0]["request"]) == {"messages", "temperature", "max_tokens"}
