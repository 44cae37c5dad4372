"""`judgelab serve`."""

import re
import subprocess
import sys

import httpx2
import openai
import pytest
from helpers import scripted_recording, write_jsonl
from scripted_endpoint import judgelab

from judgelab import connect
from judgelab.datasets import sources
from judgelab.methods.generate import llm_generator
from judgelab.methods.reflect import run_pipeline
from judgelab.server import Faults, serving


def asking(number=0):
    question = sources.practice()[number].question
    return {"model": "default", "messages": [{"role": "user", "content": question}]}


@pytest.fixture(scope="module")
def url():
    with serving() as address:
        yield address


def test_it_answers_as_the_mock_does(url):
    client, problem = openai.OpenAI(base_url=url, api_key="none"), sources.practice()[0]
    names = [model.id for model in client.models.list()]
    assert names[0] == "default"
    assert {"plain", "self", "smollm3"} < set(names)
    for name in ("default", "plain", "self"):
        assert run_pipeline(client, name, problem) == run_pipeline(connect(name), name, problem)
    chunks = client.chat.completions.create(**asking(), stream=True)
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert streamed == llm_generator(connect(), "default", problem.question).reply


@pytest.mark.parametrize(
    ("sent", "status", "says"),
    [
        ({"content": b"{"}, 400, "not valid JSON"),
        ({"content": b"\xff"}, 400, "not valid JSON"),
        ({"content": b"[" * 100_000}, 400, "not valid JSON"),
        ({"json": [1]}, 400, "should be an object"),
        ({"json": {"model": "m"}}, 400, "messages"),
        ({"json": {"model": "m", "messages": []}}, 400, "messages"),
        ({"json": {"model": "m", "messages": [{"role": "user", "content": [{}]}]}}, 400, "text"),
        ({"json": asking() | {"stream_options": 1}}, 400, "stream_options"),
        ({"json": {"model": "m", "messages": [{"role": "user", "content": "?"}]}}, 400, "recorded"),
        ({"content": bytes(5_000_000)}, 413, "at most 1,000,000 bytes"),
        ({"content": iter([bytes(600_000)] * 2)}, 413, "at most"),
        ({"method": "GET"}, 405, "Use POST"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_an_openai_shaped_error(url, sent, status, says):
    sent = {"method": "POST", "url": f"{url}/chat/completions", "trust_env": False} | sent
    response = httpx2.request(**sent)
    assert response.status_code == status
    assert set(response.json()["error"]) == {"message", "type", "param", "code"}
    assert says in response.json()["error"]["message"]


def test_faults_follow_the_seed_and_not_the_order():
    def seen(seed, numbers):
        with serving(Faults(share=0.5, seed=seed)) as url, httpx2.Client(trust_env=False) as http:
            for number in numbers:
                try:
                    yield (
                        number,
                        http.post(f"{url}/chat/completions", json=asking(number)).status_code,
                    )
                except httpx2.RemoteProtocolError:
                    yield number, "dropped"

    forwards = dict(seen(1, range(40)))
    assert set(forwards.values()) == {200, 429, 500, "dropped"}
    assert forwards == dict(seen(1, reversed(range(40)))) != dict(seen(2, range(40)))


def test_the_command_serves_an_instructors_own_recording():
    scripted_recording("ours.jsonl", {"What is one and one?": ["Two."]})
    write_jsonl("own.jsonl", [{"question": "What is one and one?", "answer": 2}])
    assert "Give --problems" in judgelab("serve", "ours.jsonl").stderr
    command = [sys.executable, "-m", "judgelab", "serve", "ours.jsonl", "--problems", "own.jsonl"]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            found = next(filter(None, (re.search(r"http\S+:(\d+)/v1", s) for s in server.stdout)))
            client = openai.OpenAI(base_url=found[0], api_key="none")
            assert llm_generator(client, "any", "What is one and one?").reply == "Two."
            taken = judgelab("serve", *command[4:], "--port", found[1])
            assert (taken.exit_code, "cannot be used" in taken.stderr) == (2, True)
        finally:
            server.terminate()


@pytest.mark.parametrize("option", [["--faults", 30], ["--kinds", "404"], ["--delay", -1]])
def test_bad_options_are_refused(option):
    result = judgelab("serve", *option)
    assert (result.exit_code, "Give" in result.stderr) == (2, True)
