"""`client.responses.create`, and addresses with a query."""

import inspect

import httpx2
import openai
import pytest
from helpers import result_of
from openai.types.responses import Response

from autograder.lessons import TASKS
from judgelab import connect, connect_async, run_async
from judgelab.datasets import sources
from judgelab.methods.generate import llm_generator
from judgelab.models.live.plan import Target, plan_for_one
from judgelab.server import serving


def test_the_mock_gives_the_recorded_reply_in_every_form():
    question, log = sources.practice()[0].question, []
    expected = llm_generator(connect(), "default", question).reply
    asked = {"model": "default", "instructions": "Be brief.", "input": question}
    response = connect(log=log).responses.create(**asked)
    assert Response.model_validate(response.to_dict()).output_text == expected
    assert [message["role"] for message in log[0].request["messages"]] == ["system", "user"]
    assert run_async(connect_async().responses.create(**asked)).output_text == expected
    with serving() as url:
        client = openai.OpenAI(base_url=url, api_key="none")
        assert client.responses.create(**asked).output_text == expected


@pytest.mark.parametrize("name", ["llm_generator", "llm_judge", "self_reflection"])
def test_checks_accept_it(name):
    source = inspect.cleandoc("\n" + TASKS[name].source)
    assert "client.chat.completions.create" in source
    source = source.replace("chat.completions.create", "responses.create")
    source = source.replace("messages=", "input=").replace(
        "choices[0].message.content", "output_text"
    )
    helpers = "from judgelab import extract_answer, format_number"
    assert result_of(TASKS[name], helpers, source).share == 1


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"stream": True}, "`stream`"),
        ({"input": [{"role": "user"}]}, "`input` must be"),
        ({"previous_response_id": "resp_unkept_1"}, "whole chat"),
    ],
)
def test_more_than_plain_text_is_refused(options, says):
    with pytest.raises(openai.BadRequestError, match=says):
        connect().responses.create(**{"model": "default", "input": "Hello"} | options)


def test_a_hosted_model_gets_the_call_as_it_was_made(live, monkeypatch):
    sent = []

    def send(_, request, **options):
        sent.append(request.url.path)
        return httpx2.Response(200, json={"id": "resp_theirs", "output": []}, request=request)

    monkeypatch.setattr(openai.DefaultHttpxClient, "send", send)
    assert connect().responses.create(model="scripted", input="Hello").id == "resp_theirs"
    assert sent == ["/v1/responses"]


def test_an_address_keeps_its_query(live, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{live.url}/chat/completions?api-version=1")
    plan = plan_for_one(Target("scripted"), None, None)
    assert plan.targets["judge"].url == f"{live.url}?api-version=1"
    sent = connect().chat.completions.with_raw_response.create(
        model="scripted", messages=[{"role": "user", "content": "Say 3"}]
    )
    assert str(sent.url) == f"{live.url}/chat/completions?api-version=1"
