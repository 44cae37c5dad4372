"""Downloads of a local model, from a scripted hub on loopback."""

import hashlib
import random
import shutil
from types import SimpleNamespace

import psutil
import pytest
from huggingface_hub import HfApi, constants, hf_hub_url
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from judgelab import InputError
from judgelab.models.local.hub import hub_file
from judgelab.server.hosting import hosting

WEIGHTS = random.Random(0).randbytes(2_000_000)
NAME = "maker/model/model-Q4_0.gguf"


@pytest.fixture
def hub(monkeypatch, tmp_path):
    state = SimpleNamespace(starts=[], sends=WEIGHTS)

    def listing(_):
        files = ["README.md", "mmproj-Q4_0.gguf", "model-Q8_0.gguf", "model-Q4_0.gguf"]
        return JSONResponse([{"type": "file", "path": f, "size": 1, "oid": "0"} for f in files])

    def file(request):
        if request.method == "HEAD":
            digest = hashlib.sha256(WEIGHTS).hexdigest()
            return Response(WEIGHTS, headers={"etag": digest, "x-repo-commit": "0" * 40})
        start = int(request.headers.get("range", "0").strip("bytes=-"))
        state.starts.append(start)
        return Response(state.sends[start:], 206 if start else 200)

    routes = [
        Route("/api/models/maker/model/tree/main", listing),
        Route("/maker/model/resolve/main/{name}", file),
    ]
    with hosting(Starlette(routes=routes)) as url:
        host = url.removesuffix("/v1")
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, host)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", host)
        assert HfApi().endpoint == host and hf_hub_url("a/b", "c").startswith(host)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
        yield state


def test_it_says_the_size_and_then_works_offline(hub, monkeypatch, capsys):
    path = hub_file("maker/model")
    assert (path.name, path.read_bytes()) == ("model-Q4_0.gguf", WEIGHTS)
    said = capsys.readouterr().err
    assert said.index("(2 MB)") < said.index("100%")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert hub_file("maker/model") == hub_file(NAME) == hub_file("maker/model:q4_0") == path
    with pytest.raises(InputError, match="HF_HUB_OFFLINE is set"):
        hub_file("maker/model:Q8_0")


def test_it_resumes(hub):
    hub.sends = WEIGHTS[:500_000]
    with pytest.raises(InputError, match="it resumes"):
        hub_file(NAME)
    hub.sends = WEIGHTS
    assert (hub_file(NAME).read_bytes(), hub.starts) == (WEIGHTS, [0, 500_000])


def test_a_damaged_download_is_not_kept(hub):
    hub.sends = WEIGHTS[::-1]
    with pytest.raises(InputError, match="damaged"):
        hub_file(NAME)
    hub.sends = WEIGHTS
    assert hub_file(NAME).read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    ("module", "gauge", "says"),
    [(shutil, "disk_usage", "Make room"), (psutil, "virtual_memory", "of memory")],
)
def test_a_lack_is_said_before_the_download(hub, monkeypatch, module, gauge, says):
    monkeypatch.setattr(module, gauge, lambda *_: SimpleNamespace(free=9, available=9, total=9))
    with pytest.raises(InputError, match=says):
        hub_file(NAME)
    assert not hub.starts


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("models/typo.gguf", "no such file"),
        ("maker/model/../../up.gguf", "no such file"),
        ("maker/other", "answered 404"),
        ("maker/model:Q2_K", "Name one of its files"),
    ],
)
def test_a_bad_name_is_refused(hub, name, says):
    with pytest.raises(InputError, match=says):
        hub_file(name)
