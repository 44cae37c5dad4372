"""Open recordings by name or by path."""

import os
import zlib
from functools import cache, lru_cache, partial
from pathlib import Path

from judgelab.display import warn
from judgelab.errors import InputError
from judgelab.files import bundled
from judgelab.models.replay.by_passages import PassageRecording
from judgelab.models.replay.by_request import RequestRecording
from judgelab.models.replay.formats import PassageHeader, read_recording
from judgelab.models.settings import DEFAULT

Recording = PassageRecording | RequestRecording
SITE_VARIABLE = "JUDGELAB_RECORDINGS_URL"  # a site sets it, and leaves its recordings empty
_REST = ".rest.jsonl"  # NAME.rest.jsonl continues NAME.jsonl, and is read only when needed


def bundled_files() -> list[Path]:
    """Return the files of the bundled recordings, with those that continue one."""
    return sorted((bundled("data") / "recordings").glob("*.jsonl"))


@cache
def bundled_recordings() -> dict[str, Path]:
    paths = (path for path in bundled_files() if not path.name.endswith(_REST))
    return {path.stem: path for path in sorted(paths, key=lambda p: (p.stem != DEFAULT, p))}


def open_recording(name: str | Path) -> Recording:
    path = bundled_recordings().get(str(name)) or Path(name).expanduser().absolute()
    if not path.is_file():
        raise InputError(
            f"{name}: no such recording. Give a file, or one of: {', '.join(bundled_recordings())}."
        )
    if SITE_VARIABLE in os.environ and not path.stat().st_size:
        _download(path)
    stat = path.stat()
    return _load(path, (stat.st_mtime_ns, stat.st_size))


def _download(path: Path) -> None:
    """Fill in a recording from the site, so that a tab fetches only those that its lesson uses."""
    import httpx2  # late, because it is slow to load

    try:
        response = httpx2.get(f"{os.environ[SITE_VARIABLE]}{path.name}.z", timeout=60)
        path.write_bytes(zlib.decompress(response.raise_for_status().content))
    except (httpx2.HTTPError, zlib.error):
        raise InputError(
            f"The recording {path.stem} could not be downloaded. Go online, and run the cell again."
        ) from None


def open_pipeline_recording(name: str | Path) -> PassageRecording:
    recording = open_recording(name)
    if not isinstance(recording, PassageRecording):
        raise InputError(f"{name} is not a recording of generate, judge and reflect. Name another.")
    return recording


def open_baseline(recording: PassageRecording) -> PassageRecording | None:
    """Return the recording that this one names as its baseline, if that is at hand."""
    if not (name := recording.header.baseline):
        return None
    path = bundled_recordings().get(name) or recording.path.parent / name
    if path.is_file():
        return open_pipeline_recording(path)
    warn(f"There is no baseline, because {path} is missing. Keep it beside {recording.path.name}.")
    return None


@lru_cache(maxsize=16)
def _load(path: Path, _changes_with_the_file: tuple[int, int]) -> Recording:
    header, lines = read_recording(path)
    if isinstance(header, PassageHeader):
        rest = path.with_name(path.stem + _REST)
        open_rest = partial(open_pipeline_recording, rest) if rest.is_file() else None
        return PassageRecording(path, header, lines, open_rest)
    return RequestRecording(path, header, lines)
