"""Find known texts inside a prompt, however they were spaced, quoted or escaped."""

import html
import re
from collections import defaultdict
from typing import Generic, TypeVar

T = TypeVar("T")

_CODE_POINT = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|U(000[01][0-9a-fA-F]{4}))")
# "\times" and its JSON form "\\times" must end up alike, so both lose their "t".
_ESCAPE = re.compile(r"\\+[ntrbf]?")
_QUOTING = re.compile("[\"'`‘’“”>|]")
_OPENING = 12  # characters of a text that the index is keyed on


def normalise(text: str) -> str:
    """Drop white space, quoting and escaping. Letters, digits and operators stay."""
    if "\\" in text:
        text = _CODE_POINT.sub(lambda code: chr(int(code[1] or code[2] or code[3], 16)), text)
        # JSON writes an emoji as two surrogates.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _ESCAPE.sub("", text)
    # Twice, because the recorded text may itself hold an entity.
    return _QUOTING.sub("", "".join(html.unescape(html.unescape(text)).split()))


class TextIndex(Generic[T]):
    """Normalised texts, found in a time that depends on the prompt and not on their number."""

    def __init__(self) -> None:
        self._values: dict[str, T] = {}
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)  # by opening
        self._opening_sizes: set[int] = set()

    def add(self, text: str, value: T) -> None:
        self._values[text] = value
        self._lengths[text[:_OPENING]].add(len(text))
        self._opening_sizes.add(len(text[:_OPENING]))

    def last_in(self, prompt: str) -> tuple[str, T] | None:
        """The text that ends last in the prompt; of several, the longest."""
        found = [
            (start + length, length, text)
            for size in self._opening_sizes
            for start in range(len(prompt))
            if prompt[start : start + size] in self._lengths
            for length in self._lengths[prompt[start : start + size]]
            if len(text := prompt[start : start + length]) == length and text in self._values
        ]
        if not found:
            return None
        text = max(found)[2]
        return text, self._values[text]
