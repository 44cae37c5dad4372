"""The names that mean a local model: `local`, `local:NAME`, and their thinking twins."""

from dataclasses import dataclass

LOCAL, THINKING = "local", "local-thinking"
DEFAULT_WEIGHTS = "bartowski/HuggingFaceTB_SmolLM3-3B-GGUF/HuggingFaceTB_SmolLM3-3B-Q4_0.gguf"


@dataclass(frozen=True)
class LocalName:
    weights: str  # a file, or a name on the hub
    thinks: bool


def local_name(model: object) -> LocalName | None:
    """Return what a local model's name asks for, or None for any other name.

    >>> local_name("local-thinking:my.gguf")
    LocalName(weights='my.gguf', thinks=True)
    >>> local_name("localmind-7b") is None
    True
    """
    kind, _, weights = str(model).partition(":")
    if kind not in (LOCAL, THINKING):
        return None
    return LocalName(weights.strip() or DEFAULT_WEIGHTS, kind == THINKING)
