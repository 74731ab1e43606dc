"""Read JSON as people save it: one value, a list, or one object a line, with or without trailing commas."""

from collections.abc import Iterator
from typing import Any

import jsonyx
from jsonyx import allow

from claimgraph.errors import ClaimgraphError
from claimgraph.terminal import without_terminal_codes
from claimgraph.text import File, Overlong, decode_rest, overlong, read_lines, read_text

# With no commas between them, the values of a whole file are read as one list.
_DECODER = jsonyx.Decoder(allow=allow.TRAILING_COMMA | allow.MISSING_COMMAS | allow.NAN_AND_INFINITY | allow.SURROGATES)
Entry = tuple[int, str, dict[str, Any] | ClaimgraphError]  # its number, its place for messages, and the object


def read_objects(file: File, encoding: str | None = None) -> Iterator[Entry]:
    """The objects of a JSON Lines file, by line. For each line that is none, its error stands in its place.

    Whatever the suffix says, a file that begins with a list or with a brace alone is read whole. So is a .json file
    whose first object does not end on its first line.
    """
    first = next(filter(None, (_cleaned(line).strip() for line in read_lines(file, encoding))), "")
    runs_on = str(file).lower().endswith(".json") and not first.rstrip(",").endswith("}")
    is_whole = first == "{" or first.startswith("[") or runs_on
    for number, value in enumerate(read_values(file, encoding), 1) if is_whole else _line_values(file, encoding):
        place = f"{file}, {'entry' if is_whole else 'line'} {number}"
        if not isinstance(value, dict | ClaimgraphError):
            value = ClaimgraphError(f'{place} is no JSON object. Write each one like {{"text": "…"}}.')
        yield number, place, value


def read_values(file: File, encoding: str | None = None) -> list[Any]:
    """The values in a JSON file, which may hold several, one after another. A list counts as its items."""
    values = _values(read_text(file, encoding), str(file), 1)
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _line_values(file: File, encoding: str | None) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(read_lines(file, encoding), 1):
        try:
            if isinstance(line, Overlong):
                raise ClaimgraphError(overlong(f"{file}, line {number}"))
            text = decode_rest(line.rstrip(), f"{file}, line {number}")
            yield from ((number, value) for value in _values(text, str(file), number))
        except ClaimgraphError as error:
            yield number, error


def _values(text: str, name: str, first_line: int) -> list[Any]:
    try:
        return _DECODER.loads(f"[\n{_cleaned(text)} ]")
    except jsonyx.JSONSyntaxError as error:
        cause = "it has a Markdown code fence" if (error.text or "").startswith("```") else error.msg
        place = f"line {(error.lineno or 0) + first_line - 2} is not valid JSON at column {error.colno} ({cause})"
        raise ClaimgraphError(f"{name}, {place}. Mend it, or write the file again.") from None
    except (ValueError, RecursionError):
        raise ClaimgraphError(f"{name} has a value that is too large or too deep. Write the file again.") from None


def _cleaned(text: str) -> str:
    """Files that were joined have a byte order mark each."""
    return without_terminal_codes(text).lstrip("\ufeff").replace("\n\ufeff", "\n")
