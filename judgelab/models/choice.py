"""The one place that chooses between a live model and a recording."""

from typing import TypeVar

from judgelab.errors import InputError
from judgelab.models.local.names import LOCAL, local_name
from judgelab.models.settings import is_live, live_model

Named = TypeVar("Named")


def recording_to_replay(
    named: Named | None, default: Named, *, model: object = None, address: object = None
) -> Named | None:
    """Return the recording that answers, or None when calls go to a live model.

    What the caller names wins over JUDGELAB_MODEL. An address or a key alone never goes live.

    >>> recording_to_replay("self", "default")
    'self'
    >>> recording_to_replay(None, "default", model="my-model") is None
    True
    """
    if named and (model or address):
        raise InputError("A recording replays, so it takes no model. Leave one out.")
    if named:
        return named
    if model or is_live():
        return None
    if address:
        raise InputError("An address or a key needs a model. Name one, or leave it out.")
    return default


def local_to_serve(judge: str | None) -> tuple[str, str]:
    """Return the local model that `serve --local` offers, and the page's judge.

    >>> local_to_serve("local:my.gguf")
    ('local:my.gguf', 'local:my.gguf')
    """
    named = [model for model in (judge, live_model()) if model]
    served = next(filter(local_name, named), LOCAL)
    return served, (*named, served)[0]
