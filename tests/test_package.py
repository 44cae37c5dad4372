import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall("site")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, env=environment, text=True)

    where = python("-c", "from judgelab.files import bundled; print(bundled('solutions'))")
    assert (Path(where.strip()) / "01_generate.ipynb").resolve(strict=True).is_relative_to(tmp_path)
    run = python("-m", "judgelab", "run", "--problems", "practice", "--json", "--out", "out")
    assert json.loads(run)["n"] == 100
    python("-m", "autograder", "init", "mine")
    assert Path("mine/04_rescore.py").is_file()


def test_git_ignores_no_file_of_the_product():
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a clone")
    folders = ["judgelab", "autograder", "data", "lessons", "docs"]
    command = ["git", "ls-files", "--others", "--ignored", "--exclude-standard", *folders]
    ignored = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert not [name for name in ignored if not re.search(r"__pycache__|/\.", name)]


def test_importing_judgelab_loads_nothing_heavy():
    code = "import sys, judgelab; judgelab.Chat; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"openai", "pandas", "numpy", "matplotlib", "datasets", "pydantic"} & set(loaded)
