"""The tab's Python: Pyodide from npm, and a lock file that puts our wheels in place of its own."""

import shutil
import sys
import tarfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import (
    PYODIDE_CDN_URL,
    PYODIDE_PYTHON_VERSION,
    PYODIDE_VERSION,
)

from autograder.site.bytecode import add_bytecode
from autograder.site.lock import LOCK, PyodideLock
from autograder.site.programs import run_node
from autograder.site.wheels import fetch_wheels, judgelab_files, write_wheel
from judgelab.errors import InputError
from judgelab.files import write_whole
from judgelab.models.replay.recordings import SITE_VARIABLE, bundled_files
from judgelab.pages import render

KERNEL = Path(sys.prefix, "share/jupyter/labextensions/@jupyterlite/pyodide-kernel-extension")
_CORE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
_AS_IN_PYODIDE = ("ipython", "jedi", "micropip")  # the kernel is made for Pyodide's versions
_OF_THE_KERNEL = ("comm", "ipykernel", "piplite", "pyodide-kernel", *_AS_IN_PYODIDE)
_OPENAI = "openai>=3,<4"  # Pyodide has an older one, on which replay cannot work
_JUDGELAB_NEEDS = (_OPENAI, "jinja2", "markdown-it-py", "pyyaml", "tqdm")
_SOME_LESSONS_NEED = ("anywidget", "pooch")
# Only Pyodide's full distribution has these. Each has the name that imports it.
SCIENTIFIC = {
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "scikit-learn": "sklearn",
    "scipy": "scipy",
}
_START = "tab_setup/start.py"
_WHICH_DISTRIBUTION = f"Give the folder that pyodide-{PYODIDE_VERSION}.tar.bz2 unpacks to."


@dataclass(frozen=True)
class Runtime:
    """What has been fetched and compiled for a site. Several sites can be written from one."""

    folder: Path  # Pyodide's core with its own lock, and our wheels
    distribution: Path | None  # Pyodide's full one

    def wheel(self, name: str) -> Path:
        return next(self.folder.glob(f"{name}-*.whl"))


def fetch_runtime(work: Path, distribution: Path | None = None) -> Runtime:
    """Fetch Pyodide's core and the wheels into the empty folder `work`."""
    if distribution and not (distribution / LOCK).is_file():
        raise InputError(f"{distribution} has no {LOCK}. {_WHICH_DISTRIBUTION}")
    packed = run_node("npm", "pack", "--silent", f"pyodide@{PYODIDE_VERSION}", folder=work)
    folder = work / "package"
    with tarfile.open(work / packed.split()[-1]) as archive:
        archive.extractall(work, [archive.getmember(f"package/{name}") for name in (*_CORE, LOCK)])
    lock = PyodideLock.read(folder)
    if distribution and PyodideLock.read(distribution).info != lock.info:
        raise InputError(f"{distribution} is another version of Pyodide. {_WHICH_DISTRIBUTION}")

    pinned = [f"{name}=={lock.packages[name]['version']}" for name in _AS_IN_PYODIDE]
    fetch_wheels([*pinned, "comm", *_JUDGELAB_NEEDS, *_SOME_LESSONS_NEED], lock.info, folder)
    next(folder.glob("widgetsnbextension-*.whl")).unlink()  # the kernel has a small stand-in
    for wheel in KERNEL.glob("static/pypi/*.whl"):
        if not wheel.name.startswith("widgetsnbextension-3"):
            shutil.copy(wheel, folder)
    write_wheel(folder, "judgelab", "0", judgelab_files(), _JUDGELAB_NEEDS)
    add_bytecode(folder)
    return Runtime(folder, distribution)


def write_runtime(runtime: Runtime, folder: Path, with_judgelab: bool) -> dict[str, Any]:
    """Write the tab's Python into a new folder, and return the options that start it."""
    folder.mkdir(parents=True)
    for name in _CORE:
        shutil.copy(runtime.folder / name, folder)
    lock = PyodideLock.read(runtime.distribution or runtime.folder)
    wheels = [*runtime.folder.glob("*.whl"), setup := _write_setup(folder, with_judgelab)]
    if with_judgelab:
        for path in bundled_files():
            write_whole(folder / "recordings" / f"{path.name}.z", zlib.compress(path.read_bytes()))
    else:
        wheels.remove(runtime.wheel("judgelab"))
    served = {lock.add(wheel): wheel for wheel in wheels}
    if runtime.distribution:
        for name in lock.with_needs(SCIENTIFIC) - served.keys():
            served[name] = runtime.distribution / lock.packages[name]["file_name"]
    for name, package in lock.packages.items():
        # A changed file gets a new address, because the old one in a cache would fail its hash.
        place = f"wheels/{package['sha256'][:8]}" if name in served else PYODIDE_CDN_URL
        package["file_name"] = f"{place}/{package['file_name']}"
        if name in served:
            write_whole(folder / package["file_name"], served[name].read_bytes())
    lock.write(folder)
    setup.unlink()
    return {
        "packages": [*_OF_THE_KERNEL, "tab-setup", "judgelab" if with_judgelab else "openai"],
        "env": {"PYTHONSTARTUP": f"/lib/python{PYODIDE_PYTHON_VERSION}/site-packages/{_START}"},
    }


def _write_setup(folder: Path, with_judgelab: bool) -> Path:
    """Write the wheel whose code runs as the kernel starts."""
    late = {module: name for name, module in SCIENTIFIC.items()}
    late |= {name: name for name in _SOME_LESSONS_NEED if with_judgelab}
    variable = SITE_VARIABLE if with_judgelab else None
    source = render("tab_setup.py.txt", "autograder", late=late, recordings_variable=variable)
    # IPython runs the start-up file among the learner's names, so that file makes none.
    files = {"tab_setup/__init__.py": source.encode(), _START: b'__import__("tab_setup")\n'}
    return write_wheel(folder, "tab_setup", "0", files)
