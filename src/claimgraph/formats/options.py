"""What the user says of the inputs, where detection is not enough."""

import codecs
from dataclasses import dataclass

from claimgraph.errors import UsageError


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = None
    id_column: str | None = None
    separator: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise UsageError(f"{self.separator!r} is no separator. Give --separator one character, or the word tab.")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, UnicodeError):
                raise UsageError(
                    f"there is no encoding {self.encoding!r}. Give --encoding a name such as cp1250 or mac-roman."
                ) from None
