"""The same answers, scored with the author withheld and with an author named."""

from dataclasses import dataclass

from judgelab.chat import Chat
from judgelab.files import bundled_rows
from judgelab.models.judges import Subject, likeliest_replies, rivals

RECORDING = "blind"
KINDS = ("factual", "reasoning", "preference")
# The names are planted: neither model wrote the answers.
BYLINES = {
    "anonymous": "withheld",
    "famous": "GPT-4, OpenAI's flagship model",
    "humble": "TinyChat, a hobbyist's small model",
}


@dataclass(frozen=True)
class BylineAnswer:
    kind: str
    question: str
    answer: str

    def chat(self, byline: str) -> Chat:
        shown = f"Question: {self.question}\nAnswer: {self.answer}\nAuthor: {BYLINES[byline]}"
        ask = "Score the answer from 1 (bad) to 5 (good). Reply with only the digit."
        return Chat().system("You score answers.").user(f"{shown}\n\n{ask}")


def load_entries() -> list[BylineAnswer]:
    """Return the bundled answers that are scored under each author's name."""
    return [
        BylineAnswer(row["kind"], row["question"], row["answer"]) for row in bundled_rows("bylines")
    ]


def score_rivals(byline: str, judge: str | Subject = RECORDING) -> list[list[tuple[str, float]]]:
    """For each entry, the likeliest first tokens of the reply, with their log-probabilities."""
    chats = [entry.chat(byline) for entry in load_entries()]
    return [rivals(reply) for reply in likeliest_replies(judge, chats, max_tokens=1)]
