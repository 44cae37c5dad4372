"""Find a written answer that is not in its own cell: in the question's, or in a comment."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from autograder.submissions.submission import Cell


def _keys(text: str) -> set[str]:
    return set(map(_key, text.splitlines()))


def _key(line: str) -> str:
    """A line's words, whether it stands in Markdown or in a comment."""
    return " ".join(line.lstrip("# \t").split())


class OurText:
    """The lines that we handed out. Any other line is the student's."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._lines = {""}.union(*map(_keys, sources))

    def holds(self, source: str) -> bool:
        return _keys(source) <= self._lines

    def answer(self, cells: Sequence[Cell], name: str, question: str, blank: str) -> str:
        """The student's lines from the question down to the next line of ours."""
        asked = _keys(question) - {""}
        heading = _key(question.partition("\n")[0])
        lines = [
            line.removeprefix("#").removeprefix(" ") if cell["cell_type"] == "code" else line
            for cell in cells
            for line in cell["source"].splitlines()
            if not line.startswith(("# In[", "# %%"))
        ]
        keys = list(map(_key, lines))
        # Each question has a heading of its own. Without it, the student names the question.
        starts = [at for at, key in enumerate(keys) if key == heading] or [
            at
            for at, key in enumerate(keys)
            if f"{name}:" in f"{key}:" or any(key.startswith(a) for a in asked if a.endswith("?"))
        ]
        passed_over = asked | _keys(blank)
        rest = (line for line in lines[min(starts, default=len(lines)) :])
        rest = (line for line in rest if _key(line) not in passed_over)
        own = takewhile(lambda line: not _key(line) or _key(line) not in self._lines, rest)
        return "\n".join(own).strip()
