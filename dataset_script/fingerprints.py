"""Hash what a built data set depends on, so that no cache outlives a change to it."""

from importlib import resources
from pathlib import Path

from datasets.fingerprint import Hasher

from claimgraph.cache import digest_of
from claimgraph.files import visible_files

_PACKAGES = ["dataset_script", "evaluate_metric", "formats", "inputs", "model_code"]


def fingerprint(source: Path) -> str:
    """A hash of a file, or of a folder's files and their names, and of the code that reads them."""
    files = visible_files(source) if source.is_dir() else [source]
    packages = (Path(str(resources.files(f"claimgraph.{name}"))) for name in _PACKAGES)
    code = [path for package in packages for path in sorted(package.rglob("*.py"))]
    return Hasher.hash([[bytes(path.relative_to(source)) for path in files], digest_of([*files, *code])])
