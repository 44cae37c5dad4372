"""The wheels that a site serves: fetched for Pyodide, or made from files that are here."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from importlib.metadata import distribution
from pathlib import Path

from autograder.installation import grading_files
from autograder.site.programs import run_module

# PyPI has no build of these for Pyodide, and each works without its compiled part.
_COPIED = ("markupsafe", "pyyaml")
_NOT_FOR_A_TAB = re.compile(
    r"data/trials/|exercises/|lessons/.*/(lesson\.md|second_versions\.py)"
    r"|autograder/(authoring|course|interview|site)/"
)
_PACKAGES = ("judgelab/", "autograder/")
_RECORDINGS = "data/recordings/"


def fetch_wheels(requirements: Sequence[str], pyodide: Mapping[str, str], folder: Path) -> None:
    """Put the wheels that meet the requirements in the folder. `pyodide` is its lock's `info`."""
    (folder / "wanted.txt").write_text("\n".join(requirements), "utf-8")
    (folder / "copied.txt").write_text("\n".join(_COPIED), "utf-8")
    platform = f"pyemscripten_{pyodide['abi_version']}"
    target = ("--python-version", pyodide["python"], "--only-binary", ":all:")
    # uv chooses the versions, because pip would read the markers as for this machine.
    choose = ("pip", "compile", "wanted.txt", "--excludes", "copied.txt", "-o", "chosen.txt")
    on_pyodide = ("--python-platform", f"wasm32-{platform}", "--no-python-downloads")
    run_module("uv", *choose, *target, *on_pyodide, folder=folder)
    download = ("download", "--no-deps", "-r", "chosen.txt", "--platform", f"{platform}_wasm32")
    run_module("pip", *download, *target, folder=folder)
    for name in _COPIED:
        installed = distribution(name)
        sources = (path for path in installed.files or () if path.suffix == ".py")
        files = {path.as_posix(): path.read_binary() for path in sources}
        write_wheel(folder, name, installed.version, files)


def write_wheel(
    folder: Path, name: str, version: str, files: Mapping[str, bytes], needs: Sequence[str] = ()
) -> Path:
    """Write a wheel of these files."""
    stem = f"{name}-{version}"
    about = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    about += [f"Requires-Dist: {requirement}" for requirement in needs]
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for member, data in files.items():
            wheel.writestr(zipfile.ZipInfo(member), data, zipfile.ZIP_DEFLATED)
        wheel.writestr(zipfile.ZipInfo(f"{stem}.dist-info/METADATA"), "\n".join(about) + "\n")
    return path


def judgelab_files() -> dict[str, bytes]:
    """Return what a tab installs of judgelab. Each recording is empty until a lesson opens it."""
    files = {}
    for name, path in grading_files().items():
        if not _NOT_FOR_A_TAB.match(name):
            member = name if name.startswith(_PACKAGES) else f"judgelab/bundled/{name}"
            files[member] = b"" if name.startswith(_RECORDINGS) else path.read_bytes()
    return files
