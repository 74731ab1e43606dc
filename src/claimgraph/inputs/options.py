"""The options for reading essays, and what a message says about the one that would mend an error."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from claimgraph.errors import ClaimgraphError, UsageError

_ADVICE = {
    "text_column": "Name the one that holds the essays with {}.",
    "id_column": "Name the one that holds the ids with {}.",
    "prompt_column": "Name the one that holds the prompts with {}.",
    "keep_columns": "Give {} one of them.",
    "separator": "Or name the right separator with {}.",
    "encoding": "Or name its encoding with {}.",
}
FLAGS = {option: f"--{option.replace('_', '-').removesuffix('s')}" for option in [*_ADVICE, "always_mark"]}
KEYWORDS = {option: f"{option}=" for option in _ADVICE} | {"always_mark": "always_mark=True"}


@dataclass(frozen=True)
class ReadOptions:
    """The flags of `claimgraph parse` that say how to read. `names` has the caller's word for each."""

    text_column: str | None = None
    id_column: str | None = None
    separator: str | None = None
    encoding: str | None = None
    prompt_column: str | None = None
    keep_columns: Sequence[str] = ()
    names: Mapping[str, str] = field(default_factory=FLAGS.copy, repr=False)
    keeps_originals: bool = field(default=False, repr=False)  # of essays in Word, to hand them back

    def __post_init__(self) -> None:
        kept = self.keep_columns
        object.__setattr__(self, "keep_columns", (kept,) if isinstance(kept, str) else tuple(kept))
        if self.separator in ("tab", "\\t"):
            object.__setattr__(self, "separator", "\t")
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
        """With advice on the option that would mend it, if the caller offers that."""
        name = self.names.get(option := error.option or "")
        return f"{error}\n{_ADVICE[option].format(name)}" if name else str(error)
