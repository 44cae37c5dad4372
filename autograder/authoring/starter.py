"""Start a pack from the files in `starter_files/`."""

import re
from pathlib import Path

from autograder.packs import BUILT_IN_NAME, files_within
from judgelab.errors import InputError
from judgelab.files import read_text, write_whole

_STARTER = Path(__file__).with_name("starter_files")


def start_pack(root: Path) -> Path:
    """Write a pack that is named after its folder, and return the folder of its one lesson."""
    if root.exists() and (root.is_file() or files_within(root, root)):
        raise InputError(f"{root} is not an empty folder. Name a new one.")
    name = "_".join(re.findall("[a-z0-9]+", root.resolve().name.lower())).removesuffix("_pack")
    name = name if name[:1].isalpha() and name != BUILT_IN_NAME else f"my_{name}".strip("_")
    for template, path in files_within(_STARTER, _STARTER).items():
        write_whole(
            root / template.removesuffix(".txt"), read_text(path).replace("PACK_NAME", name)
        )
    return next((root / "lessons").iterdir())
