"""Each hit and each miss of the mock, on a scripted recording made for the purpose."""

import asyncio
import html
import json
import textwrap

import openai
import pytest
from helpers import scripted_header, scripted_recording, scripted_reply, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from judgelab import InputError, connect, connect_async, load_problems
from judgelab.datasets import sources
from judgelab.models.client import connect_scripted
from judgelab.models.replay.matching import normalise
from judgelab.models.replay.recordings import open_pipeline_recording

Q = 'Zoë has 3 "large" boxes & 4 pens in each.\nHow many pens is that? 🖊'
SOLUTION = "3 \\times 4 = 13, and 13 > 12 isn't odd.\n\nFinal answer: 13"
REVIEW = "\nStep 1 is off: 3 * 4 = 12.\n<answer>wrong</answer>"
RETRY = "She has 3 * 4 = 12 pens in all.\nFinal answer: 12"
ACCEPTED = ["What is 5 + 5 in all?", "It is 10.", "Fine. <answer>correct</answer>"]
ECHO = ["What is 6 + 6 in all?", "It is 11.", 'You wrote "It is 11." <answer>wrong</answer>']
SHORT = ["Is it 7 or 8 apples?", "7", "<answer>wrong</answer>", "8"]
CHAINS = {
    Q: [SOLUTION, REVIEW, RETRY],
    ACCEPTED[0]: ACCEPTED[1:],
    ECHO[0]: [*ECHO[1:], ECHO[1]],
    SHORT[0]: SHORT[1:],
}


@pytest.fixture
def recording(tmp_path):
    path = scripted_recording(tmp_path / "scripted.jsonl", CHAINS)
    rows = [{"question": question, "answer": 1} for question in CHAINS]
    load_problems(write_jsonl("own.jsonl", rows), recorded=True, recording=path)
    return path


def turns(*texts):
    """User and assistant turns, alternately."""
    return [{"role": ("user", "assistant")[at % 2], "content": t} for at, t in enumerate(texts)]


def ask(client, *texts, model="anything", **options):
    return client.chat.completions.create(model=model, messages=turns(*texts), **options)


def reply(client, *texts, **options):
    return ask(client, *texts, **options).choices[0].message.content


HITS = {
    "generate": ([f"Solve: {Q} Thanks."], SOLUTION),
    "judge in a chat": ([Q, SOLUTION, "Right?"], REVIEW),
    "reflect in a chat": ([Q, SOLUTION, "Right?", REVIEW, "Again."], RETRY),
    "judge in one message": ([f"{Q}\n{SOLUTION}\nRight?"], REVIEW),
    "in any order": ([f"{REVIEW} was said of {SOLUTION} for {Q}"], RETRY),
    "the question asked again": ([Q, SOLUTION, f"Does that answer {Q}"], REVIEW),
    "the solution shown twice": ([Q, SOLUTION, f"Check: {SOLUTION}"], REVIEW),
    "few-shot turns": ([*ACCEPTED[:2], Q], SOLUTION),
    "few-shot in one message": ([f"{ACCEPTED[0]} {ACCEPTED[1]} {Q}"], SOLUTION),
    "JSON": ([json.dumps([Q, SOLUTION, REVIEW])], RETRY),
    "repr": ([repr([Q, SOLUTION, REVIEW])], RETRY),
    "XML": ([f"<all>{html.escape(Q + SOLUTION + REVIEW)}</all>"], RETRY),
    "block quote": ([textwrap.indent(f"{Q}\n{SOLUTION}", "> ")], REVIEW),
    "wrapped lines": ([textwrap.fill(Q, 20), " ".join(SOLUTION.split()), "Right?"], REVIEW),
    "content parts": ([[{"type": "text", "text": Q}]], SOLUTION),
    "a review that quotes the solution": ([*ECHO[:2], "Right?"], ECHO[2]),
    "a second try that repeats the first": ([*ECHO[:2], "Right?", ECHO[2], "Again."], ECHO[1]),
    "a solution that is in the question": ([SHORT[0]], "7"),
    "a request that holds the whole verdict": ([*SHORT[:2], f"Say {SHORT[2]}."], SHORT[2]),
    "that verdict as a turn": ([*SHORT[:2], "Right?", SHORT[2], "Again."], "8"),
    "that verdict in one message": ([" ".join(SHORT[:3])], "8"),
}


@pytest.mark.parametrize(("texts", "expected"), HITS.values(), ids=HITS)
def test_hit(recording, texts, expected):
    assert reply(connect(recording), *texts) == expected


MISSES = {
    "an unknown question": (["What is 1 + 1?"], None, "no recorded question"),
    "a changed number": ([Q.replace("3", "5")], None, "no recorded question"),
    "retry after acceptance": ([*ACCEPTED[:2], "?", ACCEPTED[2], "Again."], None, "did not flag"),
    "a cut-off solution": ([Q, SOLUTION[:20], "Right?"], None, "only part of"),
    "an altered solution": ([Q, SOLUTION + "0", "Right?"], None, "not what the model replied"),
    "a made-up verdict": ([Q, SOLUTION, "?", "Bad.", "Again."], None, "not what the model replied"),
    "a verdict without the solution": ([Q, REVIEW, "Again."], None, "solution is missing"),
    "a doubled turn": ([Q, SOLUTION, "?", SOLUTION, "?"], None, "appears twice"),
    "a second try to judge": ([Q, SOLUTION, "?", REVIEW, "Again.", RETRY, "?"], None, "second try"),
    "a second try alone": ([Q, RETRY, "Right?"], None, "second try"),
    "a second try in one message": ([Q + SOLUTION + REVIEW + RETRY], None, "second try"),
    "only the final number": ([f"{Q} Is 13 right?"], "judge", "shown its recorded solution"),
    "no verdict": ([Q, SOLUTION, "Again."], "reflect", "shown the judge's whole reply"),
    "a solution to generate": ([Q, SOLUTION, "Solve."], "generate", "must not be shown"),
}


@pytest.mark.parametrize(("texts", "step", "says"), MISSES.values(), ids=MISSES)
def test_miss(recording, texts, step, says):
    calls = []
    with pytest.raises(openai.BadRequestError) as caught:
        ask(connect(recording, step=step, log=calls).with_options(max_retries=3), *texts)
    assert says in caught.value.body["message"]
    assert caught.value.code == "unknown_question" or "Recognised own problem" in str(caught.value)
    assert len(calls) == 1


@pytest.mark.parametrize(
    "options", [{"n": 2}, {"response_format": {"type": "json_object"}}, {"logprobs": True}]
)
def test_what_was_not_recorded_is_not_made_up(recording, options):
    with pytest.raises(openai.BadRequestError, match=next(iter(options))):
        ask(connect(recording), Q, **options)


@given(st.text(st.sampled_from("ab1 \n\t\\\"'<>&;ntué😀/"), max_size=20))
def test_escaping_never_changes_a_passage(text):
    for escaped in (json.dumps(text), repr(text), html.escape(text)):
        assert normalise(escaped) == normalise(text)


def test_streaming_gives_the_same_reply_and_usage(recording):
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = ask(connect(recording), Q, **options)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == SOLUTION
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert last.usage.total_tokens == ask(connect(recording), Q).usage.total_tokens == 15


def test_the_async_twin(recording):
    async def both():
        client = connect_async(recording, log=calls)
        whole = await ask(client, Q, SOLUTION, "Right?")
        pieces = [c.choices[0].delta.content or "" async for c in await ask(client, Q, stream=True)]
        return whole.choices[0].message.content, "".join(pieces)

    calls = []
    assert asyncio.run(both()) == (REVIEW, SOLUTION)
    assert (calls[0].model, calls[0].tokens) == ("scripted-judge", 15)


def test_an_unknown_model_gets_the_default_recording_with_its_logprobs(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-alone-spends-nothing")
    problem = sources.practice()[0]
    solution, review, *_ = open_pipeline_recording("default").chain(problem)
    texts = (problem.question, solution.content, "Right?")
    response = ask(connect(), *texts, model="gpt-4.1-nano", logprobs=True, top_logprobs=2)
    tokens = response.choices[0].logprobs.content
    assert response.model == "HuggingFaceTB/SmolLM3-3B"
    assert response.usage.completion_tokens == review.completion_tokens
    assert [token.logprob for token in tokens] == [logprob for _, logprob, _ in review.logprobs]
    assert len(tokens[-1].top_logprobs) == 2


def test_an_unknown_name_lists_the_recordings():
    with pytest.raises(openai.BadRequestError, match="The recordings are: default"):
        ask(connect(bundled_only=True), "Hello?", model="nope")
    with pytest.raises(InputError, match="one of: default"):
        connect("nope")


def test_gsm8k_is_fetched_when_first_needed_and_never_for_a_check(tmp_path, monkeypatch):
    fetched = []
    rows = [{"question": Q, "answer": "#### 12"}]
    monkeypatch.setattr("judgelab.datasets.gsm8k.fetch_quickly", lambda: fetched.append(1) or rows)
    path = scripted_recording(tmp_path / "r.jsonl", {Q: [SOLUTION]}, source="gsm8k")
    with pytest.raises(openai.BadRequestError):
        ask(connect(path, bundled_only=True), Q)
    assert not fetched
    assert [reply(connect(path), Q) for _ in range(2)] == [SOLUTION] * 2
    assert fetched == [1]


def test_a_different_gsm8k_fails_its_hashes(tmp_path, monkeypatch):
    path = scripted_recording(tmp_path / "r.jsonl", {Q: [SOLUTION]}, source="gsm8k")
    edited = write_jsonl("edited.jsonl", [{"question": Q + "!", "answer": "#### 12"}])
    monkeypatch.setenv("JUDGELAB_GSM8K", str(edited))
    with pytest.raises(openai.BadRequestError, match="gsm8k problem 0 is not the one"):
        ask(connect(path), Q)


def test_by_request_steps_through_samples_for_each_client():
    rows = [
        scripted_reply(text, request={"messages": turns("Toss."), "temperature": t}, sample=n)
        for text, t, n in [("heads", 0.7, 0), ("tails", 0.7, 1), ("always", 0, 0)]
    ]
    path = write_jsonl("r.jsonl", [scripted_header("request", model="scripted"), *rows])
    client = connect(path)
    assert [reply(client, "Toss.", temperature=0.7) for _ in range(2)] == ["heads", "tails"]
    assert [reply(client, "Toss.", temperature=0.0) for _ in range(2)] == ["always"] * 2
    assert reply(connect(path), "Toss.", temperature=0.7) == "heads"
    with pytest.raises(openai.BadRequestError, match="all 2 recorded samples are used"):
        ask(client, "Toss.", temperature=0.7)
    for text, temperature in [("Toss!", 0), ("Toss.", 0.8)]:
        with pytest.raises(openai.BadRequestError, match="no such request"):
            ask(client, text, temperature=temperature)


def test_a_scripted_model_says_that_it_is_scripted():
    client = connect_scripted(["one"])
    assert ask(client, "Hi").model == "scripted"
    with pytest.raises(openai.BadRequestError, match="more often than expected"):
        ask(client, "Hi")


def test_a_verdict_that_only_echoes_its_prompt_is_not_taken_for_shown():
    from judgelab.methods.generate import llm_generator
    from judgelab.methods.judge import llm_judge

    problem, client = sources.practice()[16], connect("self")
    solved = llm_generator(client, "self", problem.question)
    judged = llm_judge(client, "self", solved)
    assert judged.reply in judged.turns[3][1]
    assert judged.reply == open_pipeline_recording("self").chain(problem)[1].content
