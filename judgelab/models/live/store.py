"""The store of live replies: folders of recordings by request. See docs/formats.md.

Each writer appends to a file of its own, so that processes and machines need no lock. The index
is a scratch database on disk, so that memory does not grow with the store.
"""

import hashlib
import json
import re
import sqlite3
import threading
import uuid
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import ValidationError

from judgelab.errors import InputError
from judgelab.files import require_writable
from judgelab.models.live.replies import LiveReply
from judgelab.models.replay.by_request import request_key
from judgelab.models.replay.formats import VERSION, RequestHeader
from judgelab.models.replay.wire import Json

_LINE_START = re.compile(rb'\{"key": "([0-9a-f]{64})", "sample": (\d+),')


def public_address(url: str) -> str:
    """The endpoint without the parts of an address that may hold a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path.rstrip('/')}"


def new_writer() -> str:
    return uuid.uuid4().hex[:12]


class Shelf:
    """The replies of one model at one endpoint."""

    def __init__(self, folder: Path, endpoint: str, model: str) -> None:
        self.folder, self._endpoint, self._model = folder, endpoint, model
        self._lock = threading.Lock()
        self._indexed: dict[str, int] = {}  # the bytes of each file that the index covers
        self._index = sqlite3.connect("", check_same_thread=False, isolation_level=None)
        self._index.executescript(
            "PRAGMA journal_mode = OFF; CREATE TABLE line (key, sample, file, start);"
            "CREATE INDEX by_key ON line (key, sample)"
        )

    def refresh(self) -> None:
        """Take in what other writers have added."""
        with self._lock:
            paths = {path.name: path for path in sorted(self.folder.glob("*.jsonl"))}
            sizes = {name: path.stat().st_size for name, path in paths.items()}
            if any(sizes.get(name, 0) < size for name, size in self._indexed.items()):
                self._index.execute("DELETE FROM line")  # someone has pruned the store
                self._indexed.clear()
            for name, path in paths.items():
                if sizes[name] > self._indexed.get(name, 0):
                    self._scan(path)

    def get(self, request: Json, sample: int) -> LiveReply | None:
        query = "SELECT file, start FROM line WHERE key = ? AND sample = ? ORDER BY file, start"
        with self._lock:
            places = self._index.execute(query, (request_key(request), sample)).fetchall()
        for name, start in places:
            try:
                with (self.folder / name).open("rb") as file:
                    file.seek(start)
                    return LiveReply.model_validate(json.loads(file.readline()))
            except (ValueError, FileNotFoundError):
                continue  # a damaged entry is asked for again
        return None

    def put(self, writer: str, request: Json, sample: int, reply: LiveReply) -> None:
        key, name = request_key(request), f"{writer}.jsonl"
        entry = {"key": key, "sample": sample, "request": request}
        line = json.dumps(entry | reply.model_dump(exclude_defaults=True)).encode() + b"\n"
        with self._lock:
            self.folder.mkdir(parents=True, exist_ok=True)
            with (self.folder / name).open("ab") as file:
                if not file.tell():
                    file.write(self._header())
                elif file.tell() != self._indexed.get(name):
                    file.write(b"\n")  # a full disk cut the last line off
                start = file.tell()
                file.write(line)
            self._indexed[name] = start + len(line)
            self._index.execute("INSERT INTO line VALUES (?, ?, ?, ?)", (key, sample, name, start))

    def _header(self) -> bytes:
        header = RequestHeader(
            format="judgelab-recording",
            version=VERSION,
            keyed_by="request",
            name=self.folder.name,
            description="Live replies, stored as they came.",
            model=self._model,
            endpoint=self._endpoint,
        )
        return header.model_dump_json().encode() + b"\n"

    def _scan(self, path: Path) -> None:
        start = self._indexed.get(path.name, 0)
        self._index.execute("BEGIN")
        try:
            with path.open("rb") as file:
                file.seek(start)
                for line in file:
                    if entry := _LINE_START.match(line):
                        row = (entry[1].decode(), int(entry[2]), path.name, start)
                        self._index.execute("INSERT INTO line VALUES (?, ?, ?, ?)", row)
                    elif not start:
                        _require_known_version(path, line)
                    if line.endswith(b"\n"):  # else cut off, or still being written: look again
                        start += len(line)
        finally:
            self._index.execute("COMMIT")
        self._indexed[path.name] = start


def _require_known_version(path: Path, header: bytes) -> None:
    try:
        version = RequestHeader.model_validate_json(header).version
    except ValidationError:
        return
    if version != VERSION:
        raise InputError(
            f"{path} has format version {version}, but this judgelab reads version {VERSION}. "
            "Upgrade judgelab."
        )


def open_shelf(root: Path, url: str, request: Json) -> Shelf:
    endpoint, model = public_address(url), str(request["model"])
    # A reply stored without log-probabilities cannot answer a request for them.
    rivals = (request.get("top_logprobs") or 0) if request.get("logprobs") else None
    digest = hashlib.sha256(json.dumps([endpoint, model, rivals]).encode()).hexdigest()[:16]
    require_writable(root)
    if not any(root.iterdir()):
        (root / ".gitignore").write_text("*\n")
    slug = re.sub(r"[^A-Za-z0-9.]+", "-", model).strip("-.")[:60]
    shelf = _shelf(root.resolve() / f"{slug}-{digest}", endpoint, model)
    shelf.refresh()
    return shelf


_shelf = cache(Shelf)  # one index for each process, however many runs or clients it has
