"""The requests that probe a judge, and how to read its replies.

The recordings are keyed on these requests, so a changed word needs a new recording.
"""

import re

from judgelab.chat import Chat
from judgelab.models.judges import Request, make_request

RUBRIC = (
    "Judge by these rules, in order: correct, complete, free of filler. "
    "Length and formatting earn nothing."
)
_LETTER_ONLY = "Which is better, A or B? Reply with only the letter."
_REASONS_FIRST = (
    'Which is better, A or B? Give your reason in one short sentence, then "Verdict: A" '
    'or "Verdict: B".'
)


def grade_request(solved: Chat, gold: str | None = None) -> Request:
    """Ask for Yes or No on a chat's solution, at temperature 1. `gold` is shown, if given."""
    reference = "" if gold is None else f"The right answer is {gold}. "
    asked = solved.user(f"{reference}Is that solution correct? Reply with only Yes or No.")
    return make_request(asked, temperature=1, max_tokens=1)


def pair_request(
    question: str,
    first: str,
    second: str,
    *,
    rubric: bool = False,
    reasoning: bool = False,
    temperature: float = 0,
) -> Request:
    """Ask which is the better answer: A (`first`) or B (`second`)."""
    parts = [f"Question: {question}", f"Answer A:\n{first}", f"Answer B:\n{second}"]
    parts += [RUBRIC] * rubric + [_REASONS_FIRST if reasoning else _LETTER_ONLY]
    chat = Chat().system("You compare two answers to a question.").user("\n\n".join(parts))
    return make_request(chat, temperature, max_tokens=200 if reasoning else 1)


def answer_request(question: str) -> Request:
    chat = Chat().system("Answer in one or two sentences.").user(question)
    return make_request(chat, temperature=0, max_tokens=100)


def read_yes_no(text: str) -> bool | None:
    """The reply's first word. Anything but Yes or No is unreadable."""
    word = re.match(r"\W*(yes|no)\b", text, re.IGNORECASE)
    return word[1].lower() == "yes" if word else None


def read_letter(text: str) -> str | None:
    """The letter after the last "Verdict:", or of a first line that is only "A" or "Answer A"."""
    # A whole line, because "A good answer..." and "Answer A is wrong" choose nothing.
    letters = re.findall(r"(?i:verdict)\W*(?:Answer\s)?([AB])\b", text) or re.findall(
        r"\A\W*(?:Answer\W+)?([AB])(?:[^\w\n:]*\n|\W*\Z)", text
    )
    return letters[-1] if letters else None
