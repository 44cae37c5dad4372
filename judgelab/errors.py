"""The one error that users are meant to read."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_FIXES = {
    errno.ENOSPC: "The disk is full. Free some space, or write to another disk.",
    errno.EDQUOT: "Your share of the disk is full. Free some space, or write to another disk.",
    errno.EFBIG: "Raise the limit on a file's size, or write to another disk.",
    errno.EROFS: "Write to another disk.",
    errno.EMFILE: "Raise the limit on open files (ulimit -n), or run fewer things at once.",
    errno.ENOMEM: "Close other programs, or run fewer things at once.",
    **dict.fromkeys((errno.EACCES, errno.EPERM), "Check the path and its permissions."),
    **dict.fromkeys(
        (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP),
        "Check the path.",
    ),
}


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the fix."""


def explain_os_error(error: OSError) -> str:
    """Return the system's cause in one line, with a fix only where that cause has one."""
    where = f"{error.filename}: " if error.filename else ""
    cause = str(error.strerror or error).rstrip(".")
    return f"{where}{cause}. {_FIXES.get(error.errno or 0, '')}".rstrip()


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    """End a command with a short message and status 2, instead of a traceback."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
    except OSError as error:
        print(f"Error: {explain_os_error(error)}", file=sys.stderr)
        raise SystemExit(2) from None
