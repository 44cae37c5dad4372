"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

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
