import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from judgelab.errors import exit_on_bad_input


@pytest.mark.parametrize(
    ("code", "fix"),
    [
        (errno.ENOSPC, " The disk is full. Free some space, or write to another disk."),
        (errno.EROFS, " Write to another disk."),
        (errno.EACCES, " Check the path and its permissions."),
        (errno.ENOTDIR, " Check the path."),
        (errno.EIO, ""),
    ],
)
def test_a_system_error_gets_the_fix_for_its_own_cause(code, fix, capsys):
    with pytest.raises(SystemExit) as stopped, exit_on_bad_input():
        raise OSError(code, os.strerror(code), "out")
    assert stopped.value.code == 2
    assert capsys.readouterr().err == f"Error: out: {os.strerror(code)}.{fix}\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_a_table_with_no_room_keeps_the_old_file_and_leaves_no_draft():
    Path("out").mkdir()
    Path("out/table.csv").write_text("old")
    code = (
        "import pathlib, resource\n"
        "from judgelab import errors, tables\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
        "with errors.exit_on_bad_input():\n"
        "    tables.write_csv(pathlib.Path('out/table.csv'), [['row']] * 10_000)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 2
    assert "another disk" in done.stderr and "permissions" not in done.stderr
    assert [path.read_text() for path in Path("out").iterdir()] == ["old"]
