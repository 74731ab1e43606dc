"""The terms that weights inherit from their corpora, which a config lists as `trained_on`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

Corpora = Sequence[Mapping[str, str]]

_NON_COMMERCIAL = re.compile(r"research (use )?only|non-commercial|\bBY-NC\b", re.IGNORECASE)
_NOTICE = (
    "These weights are for non-commercial research only, and so is any model trained from them.\n"
    "They come with no warranty. They inherit the terms of their encoder, and of each corpus below.\n"
)


def is_non_commercial(corpora: Corpora) -> bool:
    return any(_NON_COMMERCIAL.search(corpus["terms"]) for corpus in corpora)


def license_text(corpora: Corpora) -> str:
    return _NOTICE + "".join(f"\n{corpus['credit']}\nTerms: {corpus['terms']}\n" for corpus in corpora)


def save_license(folder: Path, corpora: Corpora) -> None:
    """Write LICENSE beside weights that are for research only. One that somebody else wrote stays."""
    file = folder / "LICENSE"
    if is_non_commercial(corpora) and (not file.exists() or file.read_bytes().startswith(_NOTICE.encode())):
        file.write_bytes(license_text(corpora).encode())
