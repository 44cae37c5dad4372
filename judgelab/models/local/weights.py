"""The file that a local model's name stands for, and the address that its replies are stored by."""

import zlib
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from judgelab.errors import InputError
from judgelab.models.local.names import LocalName
from judgelab.models.local.needs import require_engine

# It is never looked up: LocalTransport takes these calls to the engine's own port.
_HOST = "http://local.invalid/"


@dataclass(frozen=True)
class Weights:
    path: Path
    size: int
    checksum: str


def find_weights(name: LocalName) -> Weights:
    """Return the model's file, downloading it if this is the first time."""
    require_engine()
    path = Path(name.weights).expanduser()
    if not path.is_file():
        from judgelab.models.local.hub import hub_file

        path = hub_file(name.weights)
    status = path.stat()
    return _read(path.absolute(), status.st_size, status.st_mtime_ns)


def local_address(name: LocalName) -> str:
    """Return an address that changes with the weights and with thinking, and with nothing else."""
    return f"{_HOST}{find_weights(name).checksum}{'-thinking' * name.thinks}/v1"


def is_local_address(url: str | None) -> bool:
    return str(url).startswith(_HOST)


@cache
def _read(path: Path, size: int, _changed: int) -> Weights:
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise InputError(f"{path} is not a GGUF file. Name a model in llama.cpp's format.")
        checksum = 0  # a CRC tells files apart, and SHA-256 would add seconds to every start
        for block in iter(partial(file.read, 1 << 20), b""):
            checksum = zlib.crc32(block, checksum)
    return Weights(path, size, f"{checksum:08x}")
