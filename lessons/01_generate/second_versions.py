"""A second right answer to each task, written differently from its reference."""

from fractions import Fraction

from judgelab import Chat


def gold_answer(worked):
    last_word = worked.split()[-1]
    return Fraction(int("".join(c for c in last_word if c != ",")))


def llm_generator(client, model, question):
    messages = [
        {"role": "system", "content": "Du bist Mathelehrer."},
        {"role": "user", "content": f"Problem:\n{question}\nThink first."},
    ]
    stream = client.chat.completions.create(messages=messages, model=model, stream=True)
    text = "".join(chunk.choices[0].delta.content or "" for chunk in stream)
    return Chat([*messages, {"role": "assistant", "content": text.strip()}])


def extract_answer(text):
    at = text.upper().rfind("FINAL ANSWER")
    numbers = []
    signs = (c if c.isdigit() or c in "-$.," else " " for c in text[max(at, 0) :])
    for word in "".join(signs).split():
        word = word.strip(".,").replace("$", "").replace(",", "")
        if word.removeprefix("-").replace(".", "", 1).isdigit():
            numbers.append(Fraction(word))
    return next(iter(numbers if at >= 0 else reversed(numbers)), None)


def accuracy(answers, golds):
    import numpy as np

    return np.mean(np.array(answers) == np.array(golds))
