"""Pack one lesson's checks as a Gradescope autograder. It carries judgelab along."""

import io
import json
import sys
import zipfile
from dataclasses import asdict
from importlib.metadata import requires
from pathlib import Path

from autograder.course.source import Source
from autograder.installation import grading_files
from autograder.packs import files_within
from judgelab.files import read_text
from judgelab.pages import render


def autograder_zip(source: Source, seed: str, release: Path | None = None) -> bytes:
    """Return the zip for one lesson. `release` is its notebook as the students have it."""
    lesson, locked = source.lesson, source.locked_cells(release or source.lesson.exercise())
    own = {name: source.points[name] for name in source.own_tests}
    settings: dict[str, object] = {
        "lesson": lesson.name,
        "seed": seed,
        "points": source.tasks,
        "own_points": own,
    }
    settings["locked"] = list(map(asdict, locked))
    files = grading_files()
    carried = {
        "pack": {} if lesson.pack.is_built_in else lesson.pack.files(),
        "supplements": files_within(source.path.parent.resolve(), *source.supplements()),
    }
    files |= {
        f"{top}/{name}": path for top, group in carried.items() for name, path in group.items()
    }
    needed = [line for line in requires("judgelab") or () if "extra ==" not in line]
    if (more := lesson.pack.root / "requirements.txt").is_file():
        needed.append(read_text(more))
    python = "{}.{}".format(*sys.version_info)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # Unix, executable
            archive.writestr(script, render(f"gradescope_{name}.txt", "autograder", python=python))
        archive.writestr("lesson.json", json.dumps(settings))
        archive.writestr("requirements.txt", "\n".join(needed) + "\n")
        for name, path in files.items():
            archive.write(path, name)
    return data.getvalue()
