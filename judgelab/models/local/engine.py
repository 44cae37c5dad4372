"""Start the engine as a child process, once for each file of weights."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import httpx2

from judgelab.display import warn
from judgelab.errors import InputError
from judgelab.models.local import worker
from judgelab.models.local.needs import SMALLER, require_memory
from judgelab.models.local.slots import CONTEXT_TOKENS, IDLE_SECONDS, SLOTS, Slots
from judgelab.models.local.weights import Weights

_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)  # on POSIX, and on Windows
_KILLED = -9


class Engine:
    """One running llama.cpp server. It ends when this process does, however that ends."""

    def __init__(self, weights: Weights) -> None:
        require_memory(weights.size)
        self._name, self._folder = weights.path.name, Path(tempfile.mkdtemp(prefix="local-model-"))
        key = secrets.token_hex(16)
        orders = {
            "weights": str(weights.path),
            "alias": weights.path.stem,
            "key": key,
            "folder": str(self._folder),
            "slots": SLOTS,
            "context": CONTEXT_TOKENS,
            "idle_seconds": IDLE_SECONDS,
        }
        self.process = self._spawn()
        try:
            address, gpus = self._started(json.dumps(orders))
        except BaseException:
            self.close()
            raise
        self.http = httpx2.Client(
            base_url=address,
            headers={"authorization": f"Bearer {key}"},
            timeout=None,
            limits=httpx2.Limits(max_keepalive_connections=0),  # the server drops idle ones
            trust_env=False,
        )
        self.slots = Slots(self.http)
        warn(f"Running {self._name} on {' and '.join(gpus) or 'the CPU'}.")
        if not gpus and shutil.which("nvidia-smi"):
            warn("To use an NVIDIA GPU, install the CUDA build of xllamacpp: see docs/local.md.")

    def _spawn(self) -> "subprocess.Popen[bytes]":
        with (self._folder / "log").open("wb") as log:
            # In a group of its own, so that Ctrl-C leaves it to finish the calls in flight.
            return subprocess.Popen(
                [sys.executable, "-P", worker.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )

    def _started(self, orders: str) -> tuple[str, list[str]]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{orders}\n".encode())
        self.process.stdin.flush()
        for line in self.process.stdout:
            if line.startswith(b'{"address"'):
                started = json.loads(line)
                return started["address"], started["gpus"]
        raise InputError(self.why_it_ended())

    def has_ended(self, within: float = 0) -> bool:
        try:
            self.process.wait(within)
        except subprocess.TimeoutExpired:
            return False
        return True

    def why_it_ended(self) -> str:
        status = self.process.wait()
        if status == _KILLED:
            return (
                f"The engine of {self._name} was killed, most likely for lack of memory. "
                f"Close other programs and notebooks, or {SMALLER}."
            )
        if status in _ILLEGAL_INSTRUCTION:
            return "This processor is too old for the engine's wheel. See docs/local.md."
        log = self._folder / "log"
        lines = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
        errors = [line.partition(" E ")[2] for line in lines if " E " in line]
        cause = (errors[:1] or lines[-1:] or [f"status {status}"])[0].strip()
        return f"{self._name} cannot be run ({cause}). Check the file, or upgrade xllamacpp."

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
        shutil.rmtree(self._folder, ignore_errors=True)


_engines: dict[tuple[int, str], Engine] = {}
_starting = threading.Lock()


def running_engine(weights: Weights) -> Engine:
    """Return this process's engine for the weights, starting one if none is running."""
    key = os.getpid(), weights.checksum  # a fork cannot watch its parent's child
    with _starting:
        if key in _engines and _engines[key].has_ended():
            _engines.pop(key).close()
        if key not in _engines:
            _engines[key] = Engine(weights)
        return _engines[key]
