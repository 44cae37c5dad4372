"""Tell a reasoning model's thinking from what it then says."""

import re

# Captured, so that `split` keeps the tags; "<thinking>" too, or its drafts would pass as answers.
_TAG = re.compile(r"(</?think(?:ing)?>)", re.IGNORECASE)


def split_thinking(text: str) -> tuple[str, str]:
    """Return a reply's thinking, and the rest. A reply with no tag is all rest, unchanged.

    An unclosed `<think>` runs to the end: the model was cut off. A `</think>` that nothing
    opened makes thinking of all before it: the chat template wrote the opening tag.

    >>> split_thinking("<think>Maybe 36.</think> 42")
    ('Maybe 36.', '42')
    >>> split_thinking("Maybe 36.</think> 42")
    ('Maybe 36.', '42')
    >>> split_thinking("<think>Maybe 36, or")
    ('Maybe 36, or', '')
    """
    opening, *tagged = _TAG.split(text)
    if not tagged:
        return "", text
    thinking: list[str] = []
    rest, is_open = [opening], False
    for tag, following in zip(tagged[::2], tagged[1::2], strict=True):
        closes = tag.startswith("</")
        if closes and not is_open:
            thinking += rest
            rest = []
        is_open = not closes
        (thinking if is_open else rest).append(following)
    return _joined(thinking), _joined(rest)


def _joined(parts: list[str]) -> str:
    return "\n".join(part.strip() for part in parts if part.strip())
