"""What the environment says. JUDGELAB_MODEL makes calls live: a key alone never does."""

import os
from pathlib import Path

DEFAULT = "default"


def live_model() -> str:
    """Return the model that JUDGELAB_MODEL names, or an empty text."""
    return os.environ.get("JUDGELAB_MODEL", "").strip()


def is_live() -> bool:
    """Say whether JUDGELAB_MODEL names a live model."""
    return bool(live_model())


def default_recording() -> str:
    """Return the recording that answers when none is named. An instructor may set their own."""
    return os.environ.get("JUDGELAB_RECORDING", "").strip() or DEFAULT


def store_folder() -> Path:
    return Path(os.environ.get("JUDGELAB_STORE", "").strip() or "judgelab-store").expanduser()


def model_name() -> str:
    """Return the name to pass as `model=`: the live model's, else the default recording's."""
    return live_model() or DEFAULT
