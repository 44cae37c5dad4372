"""A second right answer to each task, written differently from its reference."""

from judgelab import Chat, Outcome, extract_answer
from judgelab.methods.generate import llm_generator
from judgelab.methods.judge import llm_judge, parse_verdict


def should_retry(judged):
    return parse_verdict(judged.messages[-1]["content"]) not in (True, None)


def self_reflection(client, model, judged):
    messages = [*judged.messages, {"role": "user", "content": f"Given {judged.reply}, try again."}]
    response = client.chat.completions.create(model=model, messages=messages, max_tokens=300)
    return Chat(messages).assistant(response.choices[0].message.content)


def choose_answer(first_try, second_try):
    for text in (second_try or "", first_try):
        if (number := extract_answer(text)) is not None:
            return number


def run_pipeline(client, model, problem):
    chat = llm_judge(client, model, llm_generator(client, model, problem.question))
    if (verdict := parse_verdict(chat.reply)) is False:
        chat = self_reflection(client, model, chat)
    first, _, second = [*chat.replies, None][:3]
    return Outcome(extract_answer(first), verdict, choose_answer(first, second), problem.gold, chat)
