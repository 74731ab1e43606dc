"""Nothing reports home. Each test runs in a new home folder, and inherits none of the libraries' switches."""

import os
import re
import subprocess
import sys

import pytest

from support import ESSAY_FILE

INHERITED = re.compile(r"(ORT|HF|GRADIO|XDG|CLAIMGRAPH)_.*|DO_NOT_TRACK|DISABLE_TELEMETRY|CI|GITHUB_ACTIONS")
HUB_SWITCHES = """
import {}
import datasets.config, huggingface_hub.constants
print(datasets.config.HF_UPDATE_DOWNLOAD_COUNTS, huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY)
"""
GRADIO_SWITCHES = """
import claimgraph, gradio
assert not gradio.analytics.analytics_enabled()
with gradio.Blocks() as page:
    gradio.Textbox()
page.launch(server_name="127.0.0.1", prevent_thread_lock=True, ssr_mode=False, quiet=True)
print(page.get_config_file()["run_history"])
"""


def run_at_home(home, *arguments):
    environment = {name: value for name, value in os.environ.items() if not INHERITED.fullmatch(name)}
    environment |= {"HOME": str(home), "HF_ENDPOINT": os.environ["HF_ENDPOINT"]}
    result = subprocess.run([sys.executable, *arguments], cwd=home, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="HOME does not move the cache there")
@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "claimgraph", "parse", "--backend", "onnx", ESSAY_FILE],
        ["-c", "import claimgraph; claimgraph.load(backend='onnx')('Cities should ban cars.')"],
    ],
    ids=["command", "python"],
)
def test_a_parse_leaves_only_our_own_cache(tmp_path, arguments):
    run_at_home(tmp_path, *arguments)
    [cache] = [*tmp_path.glob(".cache/claimgraph"), *tmp_path.glob("Library/Caches/claimgraph")]
    assert [path for path in tmp_path.rglob("*") if not path.is_relative_to(cache) and path not in cache.parents] == []
    assert {path.name for path in cache.iterdir()} == {"models", "onnx"}  # and no export, which would need torch


@pytest.mark.parametrize("order", ["claimgraph, datasets", "datasets, claimgraph"])
def test_hub_telemetry_and_download_counts_are_off_in_either_order_of_imports(tmp_path, order):
    assert run_at_home(tmp_path, "-c", HUB_SWITCHES.format(order)).split() == ["False", "True"]


def test_gradio_has_no_analytics_and_keeps_no_essay_in_the_browser(tmp_path):
    assert run_at_home(tmp_path, "-c", GRADIO_SWITCHES).split() == ["False"]
