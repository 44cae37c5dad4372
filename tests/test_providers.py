"""Scripted servers that answer in real providers' shapes."""

import asyncio
import json
from pathlib import Path

import openai
import pytest
from scripted_endpoint import (
    SCORED,
    completion,
    error,
    evaluate,
    judgelab,
    number_of,
    problem_file,
    run,
    script,
)
from starlette.responses import HTMLResponse, JSONResponse

from judgelab import Judge, connect, connect_async
from judgelab.scoring.records import open_run

ASKED = {"model": "scripted", "messages": [{"role": "user", "content": "Say 1."}], "temperature": 0}
AT_ONCE = {"retry-after-ms": "1"}
NO_ROOM = error(
    400,
    "Could not finish the message because max_tokens or model output limit was reached. "
    "Please try again with higher max_tokens.",
)
AZURE_FILTER = error(400, "The response was filtered due to the prompt.", "content_filter")


def gemini_error(status, message):
    said = {"code": status, "message": message, "status": "INVALID_ARGUMENT"}
    return JSONResponse([{"error": said}], status)


def anthropic_error(message):
    said = {"type": "invalid_request_error", "message": message}
    return JSONResponse({"type": "error", "error": said}, 400)


def router_error(code, status=200, **more):
    return JSONResponse({"error": {"code": code, "message": "Upstream.", **more}}, status, AT_ONCE)


def openai_reasoning_model(answer):
    def respond(request):
        if "max_tokens" in request:
            return error(
                400, "Unsupported parameter: 'max_tokens' is not supported with this model."
            )
        if request.get("temperature", 1) != 1:
            return error(400, "Unsupported value: 'temperature' does not support 0.7.")
        is_tight = request.get("max_completion_tokens", 100) < 100
        return NO_ROOM if is_tight else completion(answer(request))

    return respond


def in_a_notebook():
    return connect().chat.completions.create(**ASKED).choices[0]


def in_an_async_notebook():
    return asyncio.run(connect_async().chat.completions.create(**ASKED)).choices[0]


def test_openai_a_reasoning_model_is_given_room_in_an_audit(live):
    live.override = openai_reasoning_model(lambda r: "No" if "Yes or No" in str(r) else "B")
    [card] = json.loads(judgelab("audit", "--json").stdout)
    assert (card["unreadable"], card["position_bias"]["value"]) == (0, -1)


def test_openai_a_cap_that_is_too_low_is_blamed_and_not_the_rate(live):
    live.override = openai_reasoning_model(script)
    said = run("--problems", problem_file(99), "--max-tokens", 1, status=2)
    assert ("--max-tokens" in said, "--rpm" in said) == (True, False)


def test_openai_a_rejected_temperature_is_recorded_and_said_once(live):
    live.override = openai_reasoning_model(lambda _: SCORED)
    for _ in range(2):
        evaluate(3)
        assert open_run("out").judge.temperature is None
    live.override = openai_reasoning_model(script)
    result = judgelab("run", "--problems", problem_file(5), "--store", "new", "--out", "run")
    assert result.stderr.count("takes no temperature") == 1
    assert json.loads(Path("run/run.json").read_bytes())["sent"]["judge"] == {}


def test_a_temperature_that_is_taken_is_recorded(live):
    live.override = lambda _: completion(SCORED)
    evaluate(1)
    assert open_run("out").judge.temperature == 0.7


def test_gemini_thinking_counts_against_the_budget(live):
    def thinking(request):
        usage = {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 1000}
        choice = {"message": {"content": script(request)}, "finish_reason": "stop"}
        return JSONResponse({"choices": [choice], "usage": usage})

    live.override = thinking
    summary = run("--problems", problem_file(99), "--budget", 5000, "--concurrency", 1, status=1)
    assert summary["spent"]["tokens"] == 1000 * len(live.requests) == 5000


@pytest.mark.parametrize(
    ("response", "says"),
    [
        (gemini_error(400, "API key not valid."), "400: API key not valid.\nCheck the key."),
        (gemini_error(400, "Please pass a valid API key"), "valid API key\nCheck the key."),
        (gemini_error(404, "models/x is not found"), "404: models/x is not found\nCheck the model"),
        (anthropic_error("Your credit balance is too low to access the API."), "Add credit"),
        (anthropic_error("You have reached your specified API usage limits."), "Add credit"),
        (router_error(402), "Upstream.\nAdd credit"),
    ],
)
def test_a_bad_key_or_no_credit_stops_the_run_whatever_its_status(live, response, says):
    live.override = lambda _: len(live.requests) > 4 and response
    assert says in run("--problems", problem_file(99), "--concurrency", 1, status=2)
    assert len(live.requests) == 5


def test_an_error_that_only_mentions_a_key_fails_its_own_problem(live):
    live.override = lambda r: number_of(r) == 3 and error(400, "Too long: 'my API key and credit'")
    assert run("--problems", problem_file(6), status=1)["failed"] == 1


@pytest.mark.parametrize(
    "response",
    [
        AZURE_FILTER,
        router_error(403, 403, metadata={"reasons": ["x"], "flagged_input": "Say 1"}),
        JSONResponse({"choices": [{"finish_reason": "content_filter: OTHER", "index": 0}]}),
    ],
)
def test_a_filtered_prompt_is_stored_so_that_the_run_can_finish(live, response):
    live.override = lambda request: number_of(request) == 1 and response
    for calls in (10, 0):
        summary = run("--problems", problem_file(4))
        assert (summary["n"], summary["refusals"], summary["spent"]["calls"]) == (4, 2, calls)
        assert all("filtered" in cause for cause in summary["causes"])
    for _ in range(2):
        assert in_a_notebook().finish_reason.startswith("content_filter")
    assert len(live.requests) == 11


def test_azure_the_query_is_sent_and_never_stored(live):
    address = f"{live.url}?api-version=2024-10-21"
    assert run("--problems", problem_file(2), "--base-url", address, "--out", "out")["n"] == 2
    live.override = lambda _: completion(SCORED)
    assert Judge(base_url=address).evaluate("Q", "A", [{"name": "tone", "description": "x"}]).passed
    assert live.queries == {"api-version=2024-10-21"}
    assert not any(b"api-version" in path.read_bytes() for path in Path().rglob("*.json*"))
    assert judgelab("record", "out", "ours.jsonl").exit_code == 0


@pytest.mark.parametrize("ask", [in_a_notebook, in_an_async_notebook, None])
@pytest.mark.parametrize(
    "response",
    [
        router_error(502),
        router_error("rate_limited"),
        JSONResponse({"choices": [{"message": {"content": "Fin"}, "finish_reason": "error"}]}),
        HTMLResponse("<p>Busy", headers=AT_ONCE),
    ],
)
def test_routers_an_error_inside_a_200_is_retried(live, response, ask):
    live.override = lambda _: len(live.requests) == 1 and response
    if ask:
        assert ask().message.content == "Final answer: 1"
    else:
        assert run("--problems", problem_file(1))["right_after"] == 1
    assert live.repeated() == 1


def test_routers_a_bad_request_inside_a_200_is_raised_in_a_notebook(live):
    live.override = lambda _: router_error(400)
    with pytest.raises(openai.BadRequestError, match="Upstream"):
        in_a_notebook()
    assert len(live.requests) == 1


@pytest.mark.parametrize("ask", [in_a_notebook, in_an_async_notebook])
def test_routers_content_in_parts_is_text_without_its_thinking(live, ask):
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "9?"}]},
        {"type": "reasoning", "text": "8?"},
        {"type": "text", "text": "Final answer"},
        ": 1",
    ]
    live.override = lambda _: completion(parts)
    assert [ask().message.content for _ in range(2)] == ["Final answer: 1"] * 2
    assert len(live.requests) == 1
