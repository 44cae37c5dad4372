"""A recording that is continued in a second file, which is read only when it is needed."""

import json

import openai
import pytest
from helpers import scripted_recording, write_jsonl

from judgelab import InputError, connect, load_problems
from judgelab.models.replay.recordings import bundled_files, bundled_recordings

EARLY, LATE, UNRECORDED = QUESTIONS = [f"What is {n} + {n} in all?" for n in (1, 2, 3)]
ACCEPTED = "Fine. <answer>correct</answer>"


@pytest.fixture
def recording(tmp_path, monkeypatch):
    """A scripted recording of a set that stands in for GSM8K, with LATE in its second file."""
    rows = [{"question": question, "answer": 1} for question in QUESTIONS]
    monkeypatch.setenv("JUDGELAB_GSM8K", str(write_jsonl(tmp_path / "set.jsonl", rows)))
    chains = {EARLY: ["It is 2.", ACCEPTED], LATE: ["It is 4.", ACCEPTED]}
    path = scripted_recording(tmp_path / "scripted.jsonl", chains, "gsm8k")
    header, *replies = map(json.loads, path.read_bytes().splitlines())
    write_jsonl(tmp_path / "scripted.rest.jsonl", [header, *replies[2:]])
    return write_jsonl(path, [header, *replies[:2]])


def ask(recording, text):
    messages = [{"role": "user", "content": text}]
    reply = connect(recording).chat.completions.create(model="any", messages=messages)
    return reply.choices[0].message.content


def test_the_rest_is_not_read_for_the_first_files_problems(recording):
    recording.with_name("scripted.rest.jsonl").write_text("damaged")
    assert len(load_problems("gsm8k", recorded=True, limit=1, recording=recording)) == 1
    assert ask(recording, EARLY) == "It is 2."
    for _ in range(2):
        with pytest.raises(InputError, match=r"scripted\.rest\.jsonl, line 1"):
            load_problems("gsm8k", recorded=True, recording=recording)


def test_both_files_problems_count_as_recorded(recording, capsys):
    problems = load_problems("gsm8k", recorded=True, recording=recording)
    assert [problem.question for problem in problems] == [EARLY, LATE]
    assert "2 of its 3 have recorded replies" in capsys.readouterr().out


@pytest.mark.parametrize("example", ["", f"Example: {EARLY}\n"])
def test_a_question_of_the_rest_is_answered_with_no_problems_loaded(recording, example):
    assert ask(recording, example + LATE) == "It is 4."
    with pytest.raises(openai.BadRequestError, match="no recorded question"):
        ask(recording, example + UNRECORDED)


def test_an_edited_question_of_the_rest_is_refused(recording, tmp_path, monkeypatch):
    rows = [{"question": question, "answer": 1} for question in (EARLY, UNRECORDED)]
    monkeypatch.setenv("JUDGELAB_GSM8K", str(write_jsonl(tmp_path / "edited.jsonl", rows)))
    with pytest.raises(InputError, match="problem 1 is not the one"):
        load_problems("gsm8k", recorded=True, recording=recording)


def test_the_default_recordings_rest_has_its_set_up_and_is_no_recording_to_choose():
    first = bundled_recordings()["default"]
    [rest] = set(bundled_files()) - set(bundled_recordings().values())
    ours, theirs = (json.loads(path.read_bytes().partition(b"\n")[0]) for path in (first, rest))
    assert rest.name == "default.rest.jsonl"
    assert (ours["system"], ours["steps"]) == (theirs["system"], theirs["steps"])
