"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.packs import Pack, load_pack

PackFolder = Annotated[
    Path | None, typer.Option("--pack", metavar="DIR", help="A folder of other lessons.")
]


def open_pack(folder: Path | None) -> Pack | None:
    """Return the pack that --pack names, once its notebooks have been built."""
    pack = load_pack(folder) if folder else None
    if pack:
        pack.require_built()
    return pack
