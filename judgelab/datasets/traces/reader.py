"""Read traces from the rows of a source."""

import hashlib
import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from judgelab.datasets.traces.columns import (
    ROLES,
    bare,
    cell_at,
    choose,
    listed,
    require_roles,
    unpacked,
    usual_names,
)
from judgelab.datasets.traces.messages import turns_of, turns_of_transcript
from judgelab.datasets.traces.rows import Source, SourceRows
from judgelab.datasets.traces.trace import Trace, Traces, Turn, last_reply, parse_label
from judgelab.errors import InputError
from judgelab.tables import Row, as_text, is_blank

_SPLITS = {
    "": None,
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def read_traces(source: Source, columns: Mapping[str, str] | None = None) -> Traces:
    """Return the traces of a file, a pandas DataFrame or a list of dicts.

    `columns` maps a role to its column, where that has no usual name. docs/traces.md lists both.

    >>> traces = read_traces([{"q": "Hello?", "answer": "Hi.", "ms": 9}], {"input": "q"})
    >>> traces[0].output, traces.columns_note
    ('Hi.', 'Columns used: q as input, answer as output. Not used: ms.')
    """
    reader = TraceReader(source, columns)
    traces = [trace for trace, _ in reader]
    path = reader.rows.path
    return Traces(traces, path.name if path else "traces", path, reader.columns_note())


class TraceReader:
    """Yields each trace with its row, whose cells are by role. `more_roles` are only looked up."""

    def __init__(
        self, source: Source, columns: Mapping[str, str] | None, more_roles: Sequence[str] = ()
    ) -> None:
        self._named = dict(columns or {})
        require_roles(self._named, (*ROLES, *more_roles))
        likely = [part for name in self._named.values() for part in (name, name.split(".")[0])]
        self.rows = SourceRows(source, [*usual_names(), *more_roles, *likely])
        shapes = self._survey()
        self._found = list({bare(name): name for shape in shapes for name in shape}.values())
        self._columns = choose(self.rows.name, shapes, self._named, more_roles)
        self._used = set(self._columns) - {"system", "input", "output"}  # those join as they count
        if missing := [r for r in ("input", "output") if not {r, "messages"} & set(self._columns)]:
            raise InputError(
                f"{self.rows.name}: no messages column, and no {' or '.join(missing)} column "
                f"(found: {listed(self._found)}). Say which is which with --column messages=NAME, "
                f"or {' '.join(f'--column {role}=NAME' for role in missing)}."
            )

    def _survey(self) -> list[tuple[str, ...]]:
        """Return the rows' lists of names. Any row may be the first to have a column."""
        shapes: dict[tuple[str, ...], None] = {}
        unseen = {name for name in self._named.values() if name}
        for row in self.rows:
            shapes[tuple(row.cells)] = None
            for name in list(unseen):
                with suppress(KeyError):
                    cell_at(row.cells, name)
                    unseen.remove(name)
        if not shapes:
            raise InputError(
                f"{self.rows.name} holds no traces. "
                "Add rows with messages, or with an input and an output."
            )
        if unseen:
            name = min(unseen)
            found = _names_near(name, next(iter(self.rows)).cells)
            raise InputError(f"{self.rows.name} has no column {name!r} (found: {listed(found)}).")
        return list(shapes)

    def __iter__(self) -> Iterator[tuple[Trace, Row]]:
        places: dict[str, str] = {}
        hashed: Counter[str] = Counter()
        for whole in self.rows:
            cells = {role: _cell(whole, name) for role, name in self._columns.items()}
            try:
                trace = self._trace(cells)
            except InputError as error:
                raise InputError(f"{whole.where}: {error}") from None
            if "id" not in cells:
                said = [
                    (t.role, t.text, [(c.name, c.arguments) for c in t.calls]) for t in trace.turns
                ]
                trace = replace(trace, id=hashed_id(json.dumps(said), hashed))
            elif (first := places.setdefault(trace.id, whole.where)) != whole.where:
                raise InputError(
                    f"{whole.where}: the id {trace.id[:60]!r} is also in "
                    f"{first.rpartition(', ')[2]}. Give each row an id of its own or, if this "
                    f"column groups them, use it as --column group={listed([self._columns['id']])}."
                )
            yield trace, Row(whole.where, cells)

    def _trace(self, cells: dict[str, Any]) -> Trace:
        if "id" in cells and is_blank(cells["id"]):
            raise InputError("the id is empty. Fill it in, or give --column id= to use no ids.")
        turns = self._turns(cells)
        if not any(turn.text or turn.calls for turn in turns):
            raise InputError("there is no conversation. Fill it in or delete the row.")
        try:
            label = parse_label(cells.get("label"))
        except InputError as error:
            raise InputError(f"the label {error} --column label= leaves it out.") from None
        if (split := as_text(cells.get("split"))).casefold() not in _SPLITS:
            raise InputError(
                f"the split {split[:40]!r} is not train, dev or test. "
                "Mend it, or give --column split= to leave it out."
            )
        return Trace(
            id=_as_name(cells.get("id")),
            turns=turns,
            evidence=as_text(cells.get("evidence")),
            expected=as_text(cells.get("expected")),
            label=label,
            group=_as_name(cells.get("group")) or None,
            split=_SPLITS[split.casefold()],
        )

    def _turns(self, cells: dict[str, Any]) -> tuple[Turn, ...]:
        """The messages, and then whatever the input and the output add to them."""
        turns = self._chat(cells.get("messages"))
        asked, answered = _side(cells, "input", "user"), _side(cells, "output", "assistant")
        is_new = not all(any(new.text in turn.text for turn in turns) for new in asked)
        if not turns or (is_new and (answered or "input" in self._named)):
            turns += asked
            self._used.add("input")
        if turns and answered[: len(turns)] == turns:  # an agent's state holds the input again
            answered = answered[len(turns) :]
        at = last_reply(turns)
        is_new = at is None or not answered or turns[at].text != answered[-1].text
        is_open = at != len(turns) - 1
        if turns[-1:] == asked[-1:] or (is_new and (is_open or "output" in self._named)):
            turns += answered
            self._used.add("output")
        if not is_blank(system := cells.get("system")) and turns and turns[0].role != "system":
            turns = turns_of({"role": "system", "content": unpacked(system)}) + turns
            self._used.add("system")
        # Most logs repeat one long system prompt in every trace.
        return tuple(
            replace(t, text=sys.intern(t.text)) if t.role == "system" else t for t in turns
        )

    def _chat(self, cell: Any) -> tuple[Turn, ...]:
        if is_blank(cell := unpacked(cell)):
            return ()
        try:
            return turns_of_transcript(as_text(cell)) if isinstance(cell, str) else turns_of(cell)
        except InputError as error:
            raise InputError(
                f"the column {self._columns['messages']!r} is not a chat: {error}. "
                "Mend it, or name other columns with --column."
            ) from None

    def columns_note(self) -> str:
        """Return which columns were used for which role, and which not. Read the traces first."""
        used = {role: name for role, name in self._columns.items() if role in self._used}
        roles = [
            listed([name]) + f" as {role}" * (bare(name) != role)
            for role, name in sorted(
                used.items(), key=lambda pair: [*ROLES, pair[0]].index(pair[0])
            )
        ]
        paths = [f"{bare(name)}." for name in used.values()]
        unused = [n for n in self._found if not any(p.startswith(f"{bare(n)}.") for p in paths)]
        return f"Columns used: {', '.join(roles)}." + f" Not used: {listed(unused)}." * bool(unused)


def hashed_id(text: str, earlier: Counter[str]) -> str:
    """Return an id that depends on the text alone, with a suffix if `earlier` has seen it."""
    # The letter keeps a spreadsheet from taking it for a number.
    name = f"t{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    earlier[name] += 1
    return name if earlier[name] == 1 else f"{name}-{earlier[name]}"


def _cell(row: Row, name: str) -> Any:
    try:
        return cell_at(row.cells, name)
    except KeyError:
        return None


def _names_near(name: str, record: dict[str, Any]) -> list[str]:
    """The fields at the deepest place that a dotted name reaches."""
    while name := name.rpartition(".")[0]:
        with suppress(KeyError):
            if isinstance(inner := unpacked(cell_at(record, name)), dict):
                return [f"{name}.{key}" for key in inner]
    return list(record)


def _as_name(cell: Any) -> str:
    """pandas turns a column of whole numbers into floats as soon as one is missing."""
    return as_text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _side(cells: dict[str, Any], column: str, role: str) -> tuple[Turn, ...]:
    """The turns of an input or an output, which is text unless it holds messages in this role."""
    if column not in cells:
        return ()
    with suppress(InputError):
        if any(turn.role == role for turn in turns_of(cells[column])):
            return turns_of(cells[column])
    return (Turn(role, as_text(cells[column])),)
