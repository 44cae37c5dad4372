"""Fetch the GSM8K test split through `datasets`."""

import json
import subprocess
import sys

from judgelab.errors import InputError

PATIENCE_SECONDS = 8

Rows = list[dict[str, str]]


def fetch() -> Rows:
    import datasets

    try:
        return list(datasets.load_dataset("openai/gsm8k", "main", split="test"))
    except Exception as error:  # datasets passes on errors of every library beneath it
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
        raise InputError(
            f"GSM8K could not be loaded ({cause}). Go online, set JUDGELAB_GSM8K to a copy "
            "of its test.jsonl, or use the practice problems."
        ) from None


def fetch_quickly() -> Rows | None:
    """Return what `fetch` does, or None after a few seconds.

    A child process can be stopped. A thread would go on printing retries into later cells.
    """
    command = [sys.executable, "-c", f"import json, {__name__} as m; print(json.dumps(m.fetch()))"]
    try:
        done = subprocess.run(command, capture_output=True, check=True, timeout=PATIENCE_SECONDS)
        return list(json.loads(done.stdout.splitlines()[-1]))
    except subprocess.SubprocessError:
        return None
