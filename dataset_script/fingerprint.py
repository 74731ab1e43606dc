"""A hash of everything that a built data set depends on."""

import hashlib
from importlib import resources
from pathlib import Path

from claimgraph.files import visible_files

_PACKAGES = ["claimgraph.dataset_script", "claimgraph.formats", "claimgraph.model_code"]


def fingerprint(source: Path) -> str:
    """Of the corpus's files and the code that reads them."""
    digest = hashlib.sha256()
    for path in visible_files(source) if source.is_dir() else [source]:
        digest.update(bytes(path.relative_to(source)) + hashlib.sha256(path.read_bytes()).digest())
    for package in _PACKAGES:
        for module in sorted(resources.files(package).iterdir(), key=lambda module: module.name):
            if module.name.endswith(".py"):
                digest.update(module.read_bytes())
    return digest.hexdigest()[:16]
