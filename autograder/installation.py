"""Where this judgelab is installed: what a sandbox must show, and a Gradescope zip must carry."""

from pathlib import Path

import judgelab
from autograder.lessons import BUILT_IN
from autograder.packs import files_within

PACKAGES = (Path(judgelab.__file__).parent, Path(__file__).parent)
IMPORT_ROOT = Path(__file__).parent.parent


def grading_files() -> dict[str, Path]:
    """Return the code and data that a check may reach, by their paths in a clone."""
    code = files_within(IMPORT_ROOT, *PACKAGES)
    in_wheel = "judgelab/bundled/"  # the built-in pack, which is listed by itself
    return {
        name: path for name, path in code.items() if not name.startswith(in_wheel)
    } | BUILT_IN.files()
