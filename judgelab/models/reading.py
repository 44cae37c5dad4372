"""The one reading of a reply: its thinking set aside, and whether it is an answer at all."""

from dataclasses import dataclass
from typing import Literal

from judgelab.thinking import split_thinking

ReplyOutcome = Literal["answered", "cut off", "refused", "filtered", "empty"]

_CAUSES: dict[ReplyOutcome, str] = {
    "answered": "",
    "cut off": "the reply was cut off (allow more tokens, with --max-tokens or on the server)",
    "refused": "the model refused (reword the text, or use another model)",
    "filtered": "the provider filtered it (reword the text, or relax the content filter)",
    "empty": "the reply was empty (ask again, or use another model)",
}
# OpenAI's finish reasons, and those that other providers let through.
_ENDINGS: dict[str, ReplyOutcome] = {
    **dict.fromkeys(("length", "max_tokens", "model_length", "abort"), "cut off"),
    **dict.fromkeys(("content_filter", "safety", "recitation", "sensitive"), "filtered"),
    "model_context_window_exceeded": "cut off",
    "refusal": "refused",
}


@dataclass(frozen=True)
class Reading:
    outcome: ReplyOutcome
    answer: str  # all that a verdict or a score may be read from: nothing, unless it answered
    thinking: str
    shown: str  # the model's own words, for a person who asks what went wrong

    @property
    def cause(self) -> str:
        """Why there is no answer, with the next step. It is empty when there is one."""
        return _CAUSES[self.outcome]


def reading_of(
    content: str,
    finish_reason: str = "stop",
    refusal: str | None = None,
    thinking: str | None = None,
    *,
    one_word: bool = False,
) -> Reading:
    """Set a reply's thinking aside, and name its outcome.

    thinking: what the server sent apart from the content.
    one_word: we asked for one word, so a reply that our cap ended after one is an answer.

    >>> reading_of("<think>hm</think>A").answer
    'A'
    >>> reading_of("It is <answer>correct</answer>, unless", "length").outcome
    'cut off'
    """
    tagged, said = split_thinking(content)
    thought = "\n".join(filter(None, (thinking, tagged)))
    # Gemini adds its reason, as in "content_filter: RECITATION".
    outcome = _ENDINGS.get(finish_reason.partition(":")[0].lower(), "answered")
    if outcome == "cut off" and one_word and len(said.split()) == 1 and not thought:
        outcome = "answered"
    if outcome == "answered":
        if refusal:
            outcome = "refused"
        elif split_thinking(f"{content}.")[1] == said:  # what came next would be thinking still
            outcome = "cut off"
        elif not said.strip():
            outcome = "empty"
    answer = said if outcome == "answered" else ""
    return Reading(outcome, answer, thought, content or refusal or thought)
