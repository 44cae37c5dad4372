"""`judgelab compare`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from judgelab.display import say
from judgelab.errors import exit_on_bad_input


def compare(
    baseline: Annotated[Path, typer.Argument(help="The --out of `evaluate` for the old version.")],
    candidate: Annotated[Path, typer.Argument(help="The same for the new version.")],
    margin: Annotated[
        float, typer.Option(metavar="M", help="The loss of mean score to rule out.")
    ] = 0.5,
    as_json: Annotated[bool, typer.Option("--json", help="Print the finding as JSON.")] = False,
) -> None:
    """A release gate. It exits with 0 to pass, and with 1 to fail or if it is undecided."""
    from judgelab.scoring.comparing import compare_runs
    from judgelab.scoring.records import open_run

    with exit_on_bad_input():
        found = compare_runs(open_run(baseline), open_run(candidate), margin)
    say(json.dumps(asdict(found), indent=2) if as_json else str(found))
    raise typer.Exit(0 if found.decision == "pass" else 1)
