"""What the comments say. A teacher's file changes any of the lines of `wording.txt`."""

from collections.abc import Mapping
from pathlib import Path

from claimgraph.errors import ClaimgraphError
from claimgraph.text import read_text

DEFAULT_FILE = Path(__file__).with_name("wording.txt")
SIGNATURES = FROM_PROGRAM, FROM_MARKS, TEACHER = "from the program", "from your marks", "your name"

Wording = Mapping[str, str]


def read_wording(path: Path | None = None) -> Wording:
    """Each comment's words, by its name. Those that the file does not name keep their default."""
    wording, own = _lines(DEFAULT_FILE), _lines(path) if path else {}
    if unknown := [name for name in own if name not in wording]:
        raise ClaimgraphError(f'{path}: there is no comment "{unknown[0]}". Begin a line with: {", ".join(wording)}.')
    if blank := [name for name in SIGNATURES if own.get(name) == ""]:
        raise ClaimgraphError(f'{path}: "{blank[0]}" is empty. Give it words, so that students know who is speaking.')
    return wording | own


def _lines(path: Path) -> dict[str, str]:
    found = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        name, sign, words = (" ".join(part.split()) for part in line.partition("="))
        if name.startswith("#") or not line.strip():
            continue
        if not sign:
            raise ClaimgraphError(
                f'{path}, line {number} is no comment. Write each on one line: "thesis = Your thesis".'
            )
        if name.lower() in found:
            raise ClaimgraphError(f'{path} has two lines for "{name.lower()}". Keep one.')
        found[name.lower()] = words
    return found
