"""`connect()` on a live model, and the store beneath it."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import nbformat
import openai
import pytest
from nbclient import NotebookClient
from scripted_endpoint import completion, error, problem_file, run, scripted_endpoint

from judgelab import InputError, connect, connect_async, load_problems, model_name
from judgelab.datasets import sources
from judgelab.methods.generate import llm_generator
from judgelab.methods.reflect import run_pipeline

ASKED = [{"role": "user", "content": "Say 1."}]


def ask(client, **settings):
    response = client.chat.completions.create(**{"model": "scripted", "messages": ASKED} | settings)
    return response.choices[0].message.content


def test_the_same_code_goes_live_and_pays_once(live):
    chat = llm_generator(connect(), model_name(), "Say 1.")
    create = connect_async().chat.completions.create
    call = create(model=model_name(), messages=chat.messages[:2], temperature=0)
    assert chat.reply == asyncio.run(call).choices[0].message.content == "Final answer: 1"
    assert len(live.requests) == 1


def test_a_named_recording_or_step_still_replays(live):
    question = sources.practice()[0].question
    for client in (connect("default"), connect(step="generate")):
        assert llm_generator(client, model_name(), question).reply
    assert live.requests == []


def test_five_samples_stay_five_even_across_a_retry(live):
    def numbered(_):
        sent = len(live.requests)
        return error(500, "Oops", **{"retry-after-ms": "1"}) if sent == 2 else completion(str(sent))

    live.override = numbered
    first, again = connect(), connect()
    samples = [ask(first, temperature=1) for _ in range(5)]
    assert samples == [ask(again, temperature=1) for _ in range(5)] == ["1", "3", "4", "5", "6"]
    assert ask(again, temperature=1) == "7"


def test_the_store_misses_when_it_must(live, monkeypatch):
    changes = [{}, {"model": "other"}, {"max_tokens": 5}, {"logprobs": True}, {"seed": 1}]
    for change in changes * 2:
        ask(connect(), temperature=0, **change)
    assert len(live.requests) == len(changes)
    with scripted_endpoint() as elsewhere:
        monkeypatch.setenv("OPENAI_BASE_URL", elsewhere.url)
        ask(connect(), temperature=0)
        assert len(elsewhere.requests) == 1


def test_a_failed_call_is_not_stored(live):
    live.override = lambda _: error(400, "No.")
    with pytest.raises(openai.BadRequestError):
        ask(connect(), temperature=0)
    live.override = lambda _: None
    assert ask(connect(), temperature=0) == "Final answer: 1"


def test_a_lesson_works_on_a_model_that_rejects_temperature(live):
    live.override = lambda r: "temperature" in r and error(400, "'temperature' is unsupported")
    for _ in range(2):
        assert llm_generator(connect(), "scripted", "Say 1.").reply == "Final answer: 1"
    assert len(live.requests) == 2


def test_running_a_cell_again_is_free(live):
    cell = f"[client.chat.completions.create(model='m', messages={ASKED}) for _ in range(3)];"
    cells = ["from judgelab import connect; client = connect()", cell, cell]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook).execute()
    assert len(live.requests) == 3


def test_a_notebook_and_a_run_share_the_store(live):
    for problem in load_problems(problem_file(4), recorded=True):
        run_pipeline(connect(), model_name(), problem)
    assert run("--problems", "own.jsonl")["spent"] == {"calls": 0, "tokens": 0, "reused": 10}


@pytest.mark.parametrize("cut", [1, 2, 200])
def test_a_store_cut_off_in_mid_write_keeps_its_whole_entries(live, cut):
    run("--problems", problem_file(3))
    [path] = Path("judgelab-store").glob("*/*.jsonl")
    path.write_bytes(path.read_bytes()[:-cut])
    command = [sys.executable, "-m", "judgelab", "run", "--problems", "own.jsonl", "--json"]
    spent = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["spent"]
    assert (spent["calls"], spent["reused"]) == ((0, 7) if cut == 1 else (1, 6))
    assert run("--problems", "own.jsonl")["spent"]["calls"] == 0


def test_a_file_of_the_store_is_a_recording_by_request(live):
    ask(connect(), temperature=0)
    [path] = Path("judgelab-store").glob("*/*.jsonl")
    assert ask(connect(path), temperature=0) == "Final answer: 1"
    path.with_name("new.jsonl").write_text(path.read_text().replace('"version":1', '"version":2'))
    with pytest.raises(InputError, match="Upgrade judgelab"):
        ask(connect())


def test_a_model_with_no_endpoint_is_explained(monkeypatch):
    monkeypatch.setenv("JUDGELAB_MODEL", "some-model")
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        connect()
