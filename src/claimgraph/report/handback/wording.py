"""What the comments say. A teacher's file changes any of the lines of `wording.txt`."""

import configparser
import re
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
    parser = configparser.RawConfigParser(delimiters=["="], comment_prefixes=["#"])
    parser.SECTCRE = re.compile(r"(?P<header>\ADEFAULT\Z)")  # the file has no [sections]
    try:
        parser.read_file(["DEFAULT", *read_text(path).splitlines()])
    except configparser.DuplicateOptionError as error:
        raise ClaimgraphError(f'{path} has two lines for "{error.option}". Keep one.') from None
    except configparser.ParsingError as error:
        cause = f"{path}, line {error.errors[0][0] - 1} is no comment"
        raise ClaimgraphError(f'{cause}. Write it like "thesis = Your thesis", in a plain text file.') from None
    return {name: " ".join(words.split()) for name, words in parser.defaults().items()}
