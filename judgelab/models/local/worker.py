"""The child process: llama.cpp's server, until the parent's end of standard input closes.

It is run as a file and imports nothing of ours, so that it starts quickly.
"""

import json
import os
import shutil
import sys
import threading
from typing import Any


def _parameters(orders: dict[str, Any], has_gpu: bool) -> Any:
    import xllamacpp

    wanted = xllamacpp.CommonParams()
    wanted.model.path, wanted.model_alias = orders["weights"], {orders["alias"]}
    wanted.api_keys = [orders["key"]]  # or any web page could call it
    wanted.ui = False
    wanted.n_parallel, wanted.n_ctx, wanted.kv_unified = orders["slots"], orders["context"], True
    wanted.slot_save_path = orders["folder"] + os.sep
    wanted.cache_ram_mib = 0  # its default would keep up to 8 GB of old prompts
    wanted.sleep_idle_seconds = orders["idle_seconds"]
    wanted.verbosity = 1  # errors alone
    # As with a hosted model, only the request's own settings shape the sampling.
    wanted.sampling.top_k, wanted.sampling.top_p, wanted.sampling.min_p = 0, 1.0, 0.0
    if not has_gpu:
        # A CPU repacks the weights, and a mapped file would be in memory beside that copy.
        wanted.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    return wanted


def _end_with_parent(folder: str) -> None:
    sys.stdin.read()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    import xllamacpp

    # After the import: on Windows, loading a library hangs while another thread reads stdin.
    watcher = threading.Thread(target=_end_with_parent, args=[orders["folder"]], daemon=True)
    watcher.start()
    devices = xllamacpp.get_device_info()
    gpus = [device["description"] for device in devices if device["type"].name.endswith("GPU")]
    server = xllamacpp.Server(_parameters(orders, bool(gpus)))
    print(json.dumps({"address": server.listening_address, "gpus": gpus}), flush=True)
    watcher.join()


if __name__ == "__main__":
    main()
