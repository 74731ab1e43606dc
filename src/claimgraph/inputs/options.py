"""The options for reading essays, and what a message says about the one that would mend an error."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field

from claimgraph.errors import ClaimgraphError, UsageError

FLAG_ADVICE = {
    "text_column": "Name the one that holds the essays with --text-column.",
    "id_column": "Name the one that holds the ids with --id-column.",
    "prompt_column": "Name the one that holds the prompts with --prompt-column.",
    "keep_columns": "Give --keep-column one of them.",
    "separator": "Or name the right separator with --separator.",
    "encoding": "Or name its encoding with --encoding.",
}


@dataclass(frozen=True)
class ReadOptions:
    """The flags of `claimgraph parse` that say how to read. `advice` has the caller's words for them."""

    text_column: str | None = None
    id_column: str | None = None
    separator: str | None = None
    encoding: str | None = None
    prompt_column: str | None = None
    keep_columns: tuple[str, ...] = ()
    advice: Mapping[str, str] = field(default_factory=FLAG_ADVICE.copy, repr=False)

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise UsageError(f"{self.separator!r} is no separator. Give one character, or the word tab.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, UnicodeError):
            raise UsageError(f"there is no encoding {self.encoding!r}. Name one such as cp1250 or mac-roman.") from None

    @property
    def needs_table(self) -> bool:
        return any([self.text_column, self.id_column, self.separator, self.prompt_column, self.keep_columns])

    def explain(self, error: ClaimgraphError) -> str:
        return f"{error}\n{self.advice.get(error.option or '', '')}".strip()
