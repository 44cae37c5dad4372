"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from judgelab.errors import InputError

MODELS, LIMITS = "Live models", "Limits of a live run"


def option(panel: str, metavar: str, help_: str, **checks: Any) -> Any:
    return typer.Option(metavar=metavar, help=help_, rich_help_panel=panel, **checks)


Model = Annotated[
    str | None, option(MODELS, "MODEL", "Default: JUDGELAB_MODEL, or the step before's.")
]
JudgeModel = Annotated[str | None, option(MODELS, "MODEL", "Default: JUDGELAB_MODEL.")]
Url = Annotated[str | None, option(MODELS, "URL", "This step's own address.")]
KeyEnv = Annotated[str | None, option(MODELS, "NAME", "The variable that holds this step's key.")]

BaseUrl = Annotated[str | None, option(MODELS, "URL", "Default: OPENAI_BASE_URL.")]
MaxTokens = Annotated[int | None, option(MODELS, "N", "For each reply.", min=1)]
Store = Annotated[Path | None, option(MODELS, "DIR", "Default: judgelab-store.")]
Concurrency = Annotated[int, option(LIMITS, "N", "Calls in flight.", min=1, max=1000)]
Rpm = Annotated[float | None, option(LIMITS, "N", "Requests a minute.", min=0.01)]
Budget = Annotated[int | None, option(LIMITS, "TOKENS", "Stop after so many.", min=1)]

Column = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ROLE=NAME",
        help="The column for a role: id, messages, system, input, output, evidence, expected, "
        "label, group or split. Dots reach a nested field. Repeat it for each role.",
    ),
]


def columns_by_role(column: list[str] | None) -> dict[str, str]:
    """Return what a command's `column: Column = None` was given, ready for `read_traces`.

    >>> columns_by_role(["Input = inputs.question", "label="])
    {'input': 'inputs.question', 'label': ''}
    """
    columns: dict[str, str] = {}
    for pair in column or []:
        role, equals, name = map(str.strip, pair.partition("="))
        if not equals:
            raise InputError(f"--column {pair}: write ROLE=NAME, such as --column output=reply.")
        if columns.setdefault(role.casefold(), name) != name:
            raise InputError(f"--column names two columns for {role}. Keep one.")
    return columns
