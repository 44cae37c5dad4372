"""Find a judge's own scores in its reply, among prose, slips of JSON and quotations."""

import json
import re
from typing import Any

from judgelab.tables import fold

Fields = dict[str, Any]

# A failed parse may read the whole reply, so a limit on them keeps the time linear.
MAX_BROKEN_OBJECTS = 100
_OBJECT_START = re.compile(r'\{\s*"')
# The valid escapes come first, so that the second half of "\\" never starts another.
_ESCAPE = re.compile(r"""(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\(')?""")
_LAST_COMMA = re.compile(r",(?=\s*[}\]])")
# With any quotes or none, or a quoted object would stand in for the judge's broken one.
_SET_OF_SCORES = re.compile(r"""\bscores["'”’]?\s*:\s*\{""", re.IGNORECASE)
_NUMBER_AS_TEXT = re.compile(r"\s*(\d{1,2}(?:\.\d+)?)\s*(?:/\s*10\s*)?")


class NoScores(ValueError):
    """The message says why the reply is unreadable."""


def own_scores(answer: str, judged: str) -> Fields:
    """Return the reply's object with `scores` in it, with its keys folded.

    `judged` is the text that the judge was shown. An object that it holds is not the judge's.
    """
    objects, prose = _objects(answer)
    found = [fields for fields in objects if "scores" in fields]
    if not found:
        raise NoScores("the reply has no whole JSON object with `scores` in it")
    if _SET_OF_SCORES.search(prose):
        raise NoScores("the reply has a second set of scores, in broken JSON")
    shown = _words(judged)
    own = [
        f for f in found if not (_holds_scores(shown, f) and _words(f.get("reasoning")) in shown)
    ]
    # Under other reasoning, the case's scores may be a reworded quotation, or an order obeyed.
    if not own or _holds_scores(shown, own[0]):
        raise NoScores("the reply's scores are those in the case itself (read that case yourself)")
    if any(fields["scores"] != own[0]["scores"] for fields in own):
        raise NoScores("the reply has two different sets of scores")
    return own[0]


def as_number(score: Any) -> Any:
    """Return "8" or "8/10" as a number, and anything else as it is."""
    written = _NUMBER_AS_TEXT.fullmatch(score) if isinstance(score, str) else None
    return float(written[1]) if written else score


def _objects(answer: str) -> tuple[list[Fields], str]:
    """Return the JSON objects in a text, and the text that is left around them."""
    text = _ESCAPE.sub(lambda found: found[1] or found[2] or r"\\", answer)
    text = _LAST_COMMA.sub("", text)
    decoder = json.JSONDecoder(object_pairs_hook=_folded, strict=False)
    objects, around, end, broken = [], [], 0, 0
    for start in (found.start() for found in _OBJECT_START.finditer(text)):
        if start < end:
            continue
        try:
            fields, after = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            if (broken := broken + 1) > MAX_BROKEN_OBJECTS:
                raise NoScores("the reply is full of broken JSON") from None
            continue
        objects.append(fields)
        around.append(text[end:start])
        end = after
    return objects, " ".join([*around, text[end:]])


def _folded(pairs: list[tuple[str, Any]]) -> Fields:
    fields = {fold(key): value for key, value in pairs}
    if any(fields[fold(key)] is not value and fields[fold(key)] != value for key, value in pairs):
        raise ValueError("a key has two values")
    return fields


def _holds_scores(shown: str, fields: Fields) -> bool:
    scores = fields["scores"]
    if not (isinstance(scores, dict) and " scores " in shown):
        return False
    written = (f"{name} {score}".removesuffix(".0") for name, score in scores.items())
    return all(_words(entry) in shown for entry in written)


def _words(text: object) -> str:
    """Return only the words, each between spaces. A quotation may differ in all the rest."""
    return " ".join(["", *re.findall(r"[^\W_]+", str(text or "").casefold()), ""])
