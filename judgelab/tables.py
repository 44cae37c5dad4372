"""Read tables as people and spreadsheets save them, and write CSV that is safe to open."""

import csv
import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from judgelab.display import listed
from judgelab.errors import InputError
from judgelab.files import draft_of, encodable, read_json, read_json_lines, read_lines, require_file

if TYPE_CHECKING:
    import pandas as pd

SEPARATORS = ",;\t|"
CSV_SUFFIXES = (".csv", ".tsv", ".txt")
_MAX_CELL_CHARACTERS = 100_000_000  # or a stray quote would read a file of any size into memory


@dataclass(frozen=True)
class Row:
    where: str  # "file, row 3", for messages
    cells: dict[str, Any]
    separator: str | None = None  # of a CSV file; a semicolon hints at decimal commas


@dataclass(frozen=True)
class Grid:
    """A CSV file from its header on. Each row has its place, and is as wide as the header."""

    separator: str
    header: list[str]
    rows: list[tuple[str, list[str]]]
    where: str  # of the header


@dataclass(frozen=True)
class _Wanted:
    required: Sequence[str]
    optional: Sequence[str]
    other_names: Mapping[str, str]


def read_table(
    path: Path,
    columns: Sequence[str],
    optional: Sequence[str] = (),
    other_names: Mapping[str, str] | None = None,
) -> list[Row]:
    """Return the rows that are not empty. Column names match in any letter case.

    An `optional` column that is absent gives None. `other_names` maps a synonym to its column.
    """
    require_file(path)
    return list(_stream(path, _Wanted(columns, optional, other_names or {})))


def stream_table(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """Like `read_table`, a row at a time, for a file of any size."""
    return _stream(path, _Wanted(columns, (), {}))


def _stream(path: Path, columns: _Wanted) -> Iterator[Row]:
    require_file(path, any_size=True)
    if path.suffix.lower() in CSV_SUFFIXES:
        rows = _read_csv(path, columns)
    else:
        rows = (_pick(row.where, row.cells, columns) for row in stream_rows(path, ()))
    return (row for row in rows if not all(map(is_blank, row.cells.values())))


def stream_rows(path: Path, likely_columns: Sequence[str]) -> Iterator[Row]:
    """Yield each row with all its cells, by their names as written."""
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        lines = read_json_lines(path, fix="Write one object on each line.", any_size=True)
        return (Row(f"{path}, line {number}", row) for number, row in lines)
    if suffix in (".parquet", ".json"):
        records = enumerate(_read_json(path) if suffix == ".json" else _read_parquet(path), 1)
        return (Row(f"{path}, row {number}", row) for number, row in records)
    if suffix not in CSV_SUFFIXES:
        raise InputError(f"{path}: unknown kind of file. Save it as .jsonl, .csv or .parquet.")
    separator, rows = _open_csv(path, list(map(fold, likely_columns)))
    header = [name.strip() for name in next(rows)[1]]
    # Spaces keep two columns of one name apart, and `fold` still shows that they clash.
    names = {name + " " * header[:at].count(name): at for at, name in enumerate(header) if name}
    return (Row(where, _cells(cells, names), separator) for where, cells in rows)


def column_names(path: Path, likely_columns: Sequence[str]) -> list[str]:
    """Return the names of the first row's cells as written. A table with no rows has none."""
    require_file(path)
    first = next(stream_rows(path, likely_columns), None)
    return list(first.cells) if first else []


def is_blank(cell: Any) -> bool:
    """NaN is how pandas writes an empty cell."""
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def as_text(value: Any) -> str:
    """Several passages become paragraphs, and any other structure becomes JSON."""
    if isinstance(value, list | tuple) and all(isinstance(p, str) or is_blank(p) for p in value):
        value = "\n\n".join(part for part in value if isinstance(part, str))
    if is_blank(value):
        return ""
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return encodable(str(value)).replace("\r\n", "\n").strip()


def fold(name: str) -> str:
    """So that `Expected_Behaviour` and `expected behaviour` are one name."""
    return " ".join(name.replace("_", " ").casefold().split())


def _positions(where: str, names: Collection[str], columns: _Wanted) -> dict[str, int | None]:
    folded = [columns.other_names.get(name, name) for name in map(fold, names)]
    wanted = [*columns.required, *columns.optional]
    for column in wanted:
        if column not in folded and column in columns.required:
            found = listed(filter(str.strip, names)) or "nothing"
            needed = " and ".join(", ".join(columns.required).rsplit(", ", 1))
            raise InputError(
                f"{where}: no '{column}' column (found: {found}). Name the columns {needed}."
            )
        if folded.count(column) > 1:
            raise InputError(f"{where}: two columns are called '{column}'. Rename one.")
    return {column: folded.index(column) if column in folded else None for column in wanted}


def _pick(where: str, record: dict[str, Any], columns: _Wanted) -> Row:
    return Row(where, _cells(list(record.values()), _positions(where, record, columns)))


def _cells(values: Sequence[Any], positions: Mapping[str, int | None]) -> dict[str, Any]:
    return {column: None if at is None else values[at] for column, at in positions.items()}


def _read_json(path: Path) -> list[dict[str, Any]]:
    rows = read_json(path)
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(f"{path} is not a list of objects. Write one object for each row.")
    return rows


def _read_parquet(path: Path) -> Iterator[dict[str, Any]]:
    import pyarrow.parquet

    try:
        for batch in pyarrow.parquet.ParquetFile(path).iter_batches(batch_size=1000):
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError):
        raise InputError(f"{path} is not a whole Parquet file. Export it again.") from None


def _find_header(lines: Sequence[str], columns: Sequence[str]) -> tuple[int, str]:
    """The line and separator that show most of the columns, so a title above is passed over."""

    def likeness(candidate: tuple[int, str]) -> tuple[int, int, int, int]:
        line, separator = candidate
        names = list(filter(None, (fold(n).strip('"') for n in lines[line].split(separator))))
        return len(set(names) & set(columns)), min(len(names), 2), -line, len(names)

    return max(((line, mark) for line in range(len(lines)) for mark in SEPARATORS), key=likeness)


def read_grid(path: Path, likely_columns: Sequence[str]) -> Grid:
    require_file(path)
    separator, rows = _open_csv(path, likely_columns)
    where, header = next(rows)
    return Grid(separator, header, list(rows), where)


def _open_csv(path: Path, columns: Sequence[str]) -> tuple[str, Iterator[tuple[str, list[str]]]]:
    """The separator, and the rows with their places. The first is the header."""
    lines = read_lines(path, any_size=True)
    top = list(islice(lines, 50)) or [""]
    skipped, separator = _find_header(top, columns)
    body = chain(top[skipped:], lines)
    csv.field_size_limit(_MAX_CELL_CHARACTERS)  # `csv` has only this one, for the whole process
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)

    def rows() -> Iterator[tuple[str, list[str]]]:
        number = skipped
        try:
            header = next(reader, [])
            number += 1
            width = max((at + 1 for at, name in enumerate(header) if name.strip()), default=0)
            yield f"{path}, row {number}", header[:width]
            for cells in reader:
                number += 1
                if len(cells) > len(header) and not all(map(is_blank, cells[width:])):
                    raise InputError(
                        f"{path}, row {number}: more cells than the header has. "
                        f"Put double quotes around text that holds {separator!r}."
                    )
                if any(cells):
                    yield f"{path}, row {number}", (cells + [""] * width)[:width]
        except csv.Error as error:
            where = f"{path}, row {number + 1}"
            if "field limit" in str(error):
                raise InputError(
                    f"{where}: a cell has over {_MAX_CELL_CHARACTERS:,} characters. Shorten it."
                ) from None
            raise InputError(f"{where}: {error}. Check its double quotes.") from None

    return separator, rows()


def _read_csv(path: Path, columns: _Wanted) -> Iterator[Row]:
    separator, rows = _open_csv(path, [*columns.required, *columns.optional])
    positions = _positions(*next(rows), columns)
    for where, cells in rows:
        yield Row(where, _cells(cells, positions), separator)


def inert(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula."""
    text = text.strip()
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


class CsvDraft:
    """Takes rows one at a time. An earlier file stays until `finish` replaces it."""

    def __init__(self, path: Path, separator: str = ",") -> None:
        self._path, self._draft = path, draft_of(path)
        # The byte order mark tells Excel that this is UTF-8.
        self._file = self._draft.open("w", encoding="utf-8-sig", errors="replace", newline="")
        self.add = csv.writer(self._file, delimiter=separator).writerow

    def finish(self) -> None:
        self._file.close()
        self._draft.replace(self._path)

    def close(self) -> None:
        with suppress(OSError):  # on a full disk the last rows fail again, and the draft must go
            self._file.close()
        self._draft.unlink(missing_ok=True)


def write_csv(path: Path, rows: Iterable[Iterable[object]], separator: str = ",") -> None:
    with closing(CsvDraft(path, separator)) as table:
        for row in rows:
            table.add(row)
        table.finish()


def write_frame(path: Path, frame: "pd.DataFrame") -> None:
    """Write a frame of texts as CSV, in which no cell can be taken for a formula."""
    write_csv(path, [frame.columns, *frame.fillna("").map(inert).itertuples(index=False)])
