"""Turn a learner's cell into statements, and keep those that parse when others do not."""

import ast
import linecache
import re
from functools import cache
from itertools import pairwise

from IPython.core.inputtransformer2 import TransformerManager

_WRAPPING_MAGIC = re.compile(r"\A(\s*)%%(time|capture)\b.*")
_STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = re.compile(r"never closed|unterminated triple|unexpected EOF")
_LONGEST_STATEMENT = 200  # in lines at the margin, such as those of a prompt


@cache
def parse(source: str, name: str) -> tuple[list[ast.stmt], SyntaxError | None]:
    """Return the statements that parse, and the first error. Tracebacks will show `name`."""
    source = _WRAPPING_MAGIC.sub(r"\1", source)
    try:
        source, statements = _parse(source, name)
        error = None
    except SyntaxError as found:
        statements, error = _salvage(source.splitlines(keepends=True), name), found
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    return statements, error


def _parse(source: str, name: str) -> tuple[str, list[ast.stmt]]:
    try:
        return source, ast.parse(source, name).body
    except SyntaxError:  # IPython's syntax, perhaps. Its translator is too slow for every cell.
        source = TransformerManager().transform_cell(source)
        return source, ast.parse(source, name).body


def _salvage(lines: list[str], name: str) -> list[ast.stmt]:
    """Parse from each line at the margin to the next, or further while a string is open."""
    margin = [at for at, line in enumerate(lines) if _STATEMENT_START.match(line)]
    starts = [at for above, at in pairwise([-1, *margin]) if above < 0 or lines[above][0] != "@"]
    statements: list[ast.stmt] = []
    done = 0
    for number, start in enumerate(starts):
        if start < done:
            continue
        for end in [*starts[number + 1 : number + _LONGEST_STATEMENT], len(lines)]:
            try:
                found = _leading(lines[start:end], name)
            except SyntaxError as error:
                if _UNFINISHED.search(error.msg):
                    continue
            else:
                statements += [ast.increment_lineno(statement, start) for statement in found]
                done = end
            break
    return statements


def _leading(lines: list[str], name: str) -> list[ast.stmt]:
    """A scratch line that is indented by a stray space is no part of the function above it."""
    try:
        return _parse("".join(lines), name)[1]
    except IndentationError as error:
        at = (error.lineno or 1) - 1
        if not error.msg.startswith("unindent") or any(map(str.strip, lines[at + 1 :])):
            raise
        if re.match(r"\s*(return|raise|yield)\b", lines[at]):  # that one is the function's own
            raise
        return _parse("".join(lines[:at]), name)[1]
