import atexit
import gc
import io
import os
import shutil
import subprocess
import tempfile
import warnings
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from hypothesis import settings

from stand_in_hub import TOKEN, StandInHub
from stranger import Stranger
from support import SAMPLES, save_tiny_encoder, tiny_segmenter

# Before any Hugging Face library is imported: no network, and none of the user's caches.
_CACHES = tempfile.mkdtemp(prefix="claimgraph-tests-")
atexit.register(shutil.rmtree, _CACHES, ignore_errors=True)
os.environ.update(HF_HOME=f"{_CACHES}/hf", CLAIMGRAPH_CACHE=f"{_CACHES}/claimgraph", HF_HUB_OFFLINE="1")
os.environ["OMP_NUM_THREADS"] = "1"  # tiny models lose time to threads
# Where a test goes online, it finds the stand-in. Download counts and telemetry would go to other hosts.
_HUB = StandInHub()
os.environ.update(HF_ENDPOINT=_HUB.url, NO_PROXY="127.0.0.1", HF_HUB_DISABLE_XET="1")
os.environ.update(HF_UPDATE_DOWNLOAD_COUNTS="0", HF_HUB_DISABLE_TELEMETRY="1")
for _name in ("HF_TOKEN", "HF_TOKEN_PATH", "HUGGING_FACE_HUB_TOKEN", "HF_HUB_CACHE"):
    os.environ.pop(_name, None)
# Hidden from the product, under a name that pytest's worker processes inherit.
_DATA = os.environ.setdefault("CLAIMGRAPH_TEST_DATA", os.environ.pop("CLAIMGRAPH_DATA", ""))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The slowest files, which start first so that no worker is left to run one of them alone at the end.
_SLOWEST = [
    "test_processes.py",
    "test_package.py",
    "test_demo.py",
    "test_onnx.py",
    "test_tutorial.py",
    "test_chains.py",
]


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(_SLOWEST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks all that torch and transformers imported


@pytest.fixture(scope="session", autouse=True)
def exports_in_this_process():
    """A conversion's own process would import torch again to make a missing export. It still mends a damaged one."""
    from claimgraph.checkpoints.folders import read_config
    from claimgraph.inference import onnx_backend

    def convert(checkpoint, export, *files, in_its_own_process=onnx_backend._convert):
        if not export.exists():
            from claimgraph.checkpoints.onnx_export import export_network

            with warnings.catch_warnings(action="ignore"):
                export_network(read_config(checkpoint), export)
        in_its_own_process(checkpoint, export, *files)

    with patch.object(onnx_backend, "_convert", convert):
        yield


@pytest.fixture(scope="session")
def corpus_folder():
    def find(name):
        if not _DATA or not (Path(_DATA) / name).is_dir():
            pytest.skip(f"set CLAIMGRAPH_DATA to a folder that holds {name}/")
        return Path(_DATA) / name

    return find


@pytest.fixture(scope="session")
def program():
    def find(*names):
        if not (path := next(filter(None, map(shutil.which, names)), None)):
            (pytest.fail if os.environ.get("CLAIMGRAPH_TEST_ALL_PROGRAMS") else pytest.skip)(f"install {names[0]}")
        return path

    return find


@pytest.fixture(scope="session")
def libreoffice(program, tmp_path_factory):
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def convert(paths, format, *options):
        out = tmp_path_factory.mktemp("converted")
        command = [program("soffice"), profile, "--headless", *options, "--convert-to", format, "--outdir", out, *paths]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return [next(out.glob(f"{path.stem}.*")) for path in paths]

    return convert


@pytest.fixture(scope="module")
def browser(program):
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser", "google-chrome")
    only_this_computer = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic", only_this_computer])


@pytest.fixture(scope="session")
def aaec(corpus_folder):
    from claimgraph import load_corpus

    return load_corpus("aaec", data_dir=corpus_folder("aaec").parent)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    folders = {}

    def make(family="bert"):
        if family not in folders:
            folders[family] = save_tiny_encoder(family, tmp_path_factory.mktemp(family))
        return folders[family]

    return make


@pytest.fixture(scope="session")
def segmenter_folder(tiny_encoder, tmp_path_factory):
    return tiny_segmenter(tiny_encoder(), tmp_path_factory.mktemp("segmenter"))


@pytest.fixture
def tiny_recipe(tmp_path, tiny_encoder):
    path = tmp_path / "recipe.yaml"
    path.write_text(
        f"encoder: {tiny_encoder()}\ncorpus: {SAMPLES}\noutput_dir: {tmp_path / 'run'}\n"
        "num_train_epochs: 1\nper_device_train_batch_size: 6\nlearning_rate: 1e-2\nbf16: false\nuse_cpu: true\n"
    )
    return path


@pytest.fixture(scope="session")
def stand_in_hub():
    return _HUB


@pytest.fixture
def hub(monkeypatch):
    """An empty stand-in Hub, with this process and those that it starts online and logged in."""
    from huggingface_hub import constants

    assert _HUB.url == constants.ENDPOINT
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr("claimgraph.hub.repository.RETRY_SECONDS", 0)
    monkeypatch.setattr("claimgraph.hub.repository.RATE_LIMIT_SECONDS", 0)
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    _HUB.reset()
    return _HUB


@pytest.fixture(scope="session")
def stranger(tmp_path_factory):
    with closing(Stranger(tmp_path_factory.mktemp("stranger"))) as run:
        yield run


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process."""
    from claimgraph.cli.app import main

    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Result(stop.value.code, *capsys.readouterr())

    return run
