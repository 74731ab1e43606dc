import shutil
import sys

import pytest

import claimgraph
from support import ESSAY_FILE, ROOT, SAMPLES, run_python

IMPORTS_AFTER = """
import sys
try:
    {}
except SystemExit as stop:
    assert not stop.code
heavy = ["torch", "transformers", "datasets", "evaluate", "gradio", "pyarrow", "openpyxl", "docx", "pypdfium2"]
print("heavy:", [name for name in heavy if name in sys.modules])
"""


@pytest.mark.parametrize(
    "statement",
    [
        "from claimgraph.cli.app import main; main(['--help'])",
        f"from claimgraph.cli.app import main; main(['score', {str(SAMPLES)!r}, {str(SAMPLES)!r}])",
        f"from claimgraph.cli.app import main; main(['convert', {str(SAMPLES)!r}, '-f', 'html'])",
        f"from claimgraph.cli.app import main; main(['parse', {str(ESSAY_FILE)!r}])",
        "from claimgraph import Graph, load, shuffle_sentences",
        "import claimgraph.model_code.decoding_parser, claimgraph.model_code.decoding_tagger",
    ],
)
def test_what_should_start_at_once_imports_nothing_heavy(statement):
    assert run_python("-c", IMPORTS_AFTER.format(statement)).stdout.endswith("heavy: []\n")


def test_every_public_name_can_be_imported():
    assert [getattr(claimgraph, name).__name__ for name in claimgraph.__all__] == claimgraph.__all__


def test_a_wheel_built_from_the_sdist_parses_offline_and_takes_the_stock_calls(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "runs", "node_modules", "*-info")
    )
    run_python("-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", source)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    site = tmp_path / "site"
    run_python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"claimgraph", "bin"}

    place = {"cwd": tmp_path, "PYTHONPATH": site, "CLAIMGRAPH_CACHE": tmp_path / "cache", "HF_HOME": tmp_path / "hf"}
    assert str(site) in run_python("-c", "import claimgraph.model_code as m; print(m.__file__)", **place).stdout
    script = site / "bin" / ("claimgraph.exe" if sys.platform == "win32" else "claimgraph")
    result = run_python(script, "parse", ESSAY_FILE, **place)
    assert "Thesis" in result.stdout
    assert "non-commercial research" in result.stderr
    files = [ROOT / "tests" / name for name in ("test_route.py", "on_a_wheel.py")]
    route = run_python("-m", "pytest", "-p", "no:cacheprovider", *files, **place)
    assert " passed" in route.stdout
