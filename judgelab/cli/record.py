"""`judgelab record`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from judgelab.display import say
from judgelab.errors import exit_on_bad_input


def record(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The --out of a finished live run.")
    ],
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The recording, such as ours.jsonl.")
    ],
) -> None:
    """Turn a live run into a recording. It reads the store, and calls no model."""
    from judgelab.methods.reflect import run_pipeline
    from judgelab.pipeline import recorder

    with exit_on_bad_input(), redirect_stdout(sys.stderr):
        count = recorder.record(run_pipeline, folder, file)
    say(f"Wrote {file}. Problems: {count:,}. Replay it with --recording, or JUDGELAB_RECORDING.")
