"""`judgelab serve`."""

from typing import Annotated

import typer

from judgelab.cli.options import MODELS, BaseUrl, Budget, Store, option
from judgelab.errors import exit_on_bad_input


def serve(
    recordings: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME|FILE]...", help="Default: those bundled.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    problems: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The questions of your own recording.")
    ] = None,
    delay: Annotated[float, typer.Option(metavar="SECONDS", help="For each reply.")] = 0,
    faults: Annotated[float, typer.Option(metavar="SHARE", help="Of calls, such as 0.3.")] = 0,
    kinds: Annotated[str, typer.Option(metavar="LIST", help="Of faults.")] = "429,500,drop",
    seed: Annotated[int, typer.Option(help="The same seed plants the same faults.")] = 0,
    capacity: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Serve N at once. The others queue.")
    ] = None,
    judge: Annotated[
        str | None, option(MODELS, "MODEL", "For the page. Default: JUDGELAB_MODEL.")
    ] = None,
    base_url: BaseUrl = None,
    store: Store = None,
    budget: Budget = None,
    local: Annotated[
        bool,
        typer.Option(
            "--local", help="Run a local model, at /v1 and for the page.", rich_help_panel=MODELS
        ),
    ] = False,
) -> None:
    """Serve a page that scores a response, and the recordings at /v1, on loopback."""
    from judgelab import server
    from judgelab.models.choice import local_to_serve
    from judgelab.models.live.plan import Limits
    from judgelab.scoring.judge import Judge
    from judgelab.scoring.workbench import Workbench

    with exit_on_bad_input():
        planted = server.Faults(
            delay, faults, tuple(kinds.replace(",", " ").split()), seed, capacity
        )
        served, judge = local_to_serve(judge) if local else (None, judge)
        bench = Workbench(
            Judge(judge, base_url=base_url, store=store, limits=Limits(budget=budget))
        )
        server.serve(recordings or [], problems or [], port, planted, bench, served)
