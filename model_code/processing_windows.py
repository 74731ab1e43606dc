"""Turn passages of words into batches of encoder windows. Nothing is truncated."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding, Tokenizer

from .processing_words import Word


class Batching(NamedTuple):
    max_tokens: int
    min_fill: float  # a window joins a batch if it is at least this share of the batch's width
    width_step: int = 1  # widths are rounded up to a multiple of this


LITTLE_PADDING = Batching(max_tokens=4096, min_fill=0.8)  # a CPU pays for each token
FEW_CALLS = Batching(max_tokens=16384, min_fill=0)  # a GPU pays for each call
FEW_SHAPES = Batching(max_tokens=4096, min_fill=0.75, width_step=16)  # in bf16 it compiles each shape
ONE_BY_ONE = Batching(max_tokens=0, min_fill=0)  # no window can then affect another, not even by rounding
_MAX_OVERLAP = 48  # subwords, which leaves each word about a sentence on either side
_REMEMBERED_WORDS = 20_000


class Passage(NamedTuple):
    """Words that the encoder reads together. The prefix is repeated before every window of them."""

    words: Sequence[Word]
    prefix: Sequence[Word] = ()


class _Window(NamedTuple):
    ids: list[int]
    positions: np.ndarray  # [n] where the first subword of each word that it answers for stands
    words: np.ndarray  # [n] those words, counted over all passages


@dataclass(frozen=True)
class EncodedPassages:
    """Batches of `input_ids` [B, L], `attention_mask` [B, L] and `word_index` [n], which points into B * L.

    Concatenate the words of all batches and index them with `word_order` to get them in reading order.
    """

    batches: list[dict[str, np.ndarray]]
    word_order: np.ndarray


class WindowEncoder:
    """Cuts long passages into overlapping windows, and reads each word where it has the most context.

    `markers` are words with ids of their own, beyond the tokenizer's.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        *,
        window: int,
        pad_id: int,
        unknown_id: int,
        batching: Batching = LITTLE_PADDING,
        markers: Mapping[str, int] | None = None,
    ) -> None:
        # A copy, since some tokenizer files truncate and pad on their own.
        self._tokenizer = Tokenizer.from_str(tokenizer.to_str())
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._known: dict[str, list[int]] = {}
        self._markers = {" " + form: [id_] for form, id_ in (markers or {}).items()}
        self._window = window
        self._batching = batching
        self._pad_id = pad_id
        self._unknown_id = unknown_id
        self._single_template = _special_tokens(self._tokenizer.encode("a"))
        self._pair_template = _special_tokens(self._tokenizer.encode("a", "a"))

    def __call__(self, passages: Sequence[Passage]) -> EncodedPassages:
        windows: list[_Window] = []
        words_before = 0
        for passage in passages:
            (ids, first_subwords), (prefix, _) = self._subwords(passage.words), self._subwords(passage.prefix)
            windows += self._windows(ids, first_subwords, prefix, words_before)
            words_before += len(first_subwords)
        windows.sort(key=lambda window: -len(window.ids))
        order = np.argsort(np.concatenate([window.words for window in windows] or [np.zeros(0)]))
        return EncodedPassages([self._pad(batch) for batch in _batches(windows, self._batching)], order)

    def _subwords(self, words: Sequence[Word]) -> tuple[list[int], np.ndarray]:
        """The subword ids, and the index of each word's first subword."""
        # Byte-level vocabularies tell " the" from "the"; the others drop the space.
        forms = (" " + word.form if word.spaced or index == 0 else word.form for index, word in enumerate(words))
        pieces = [self._known.get(form) or self._tokenise(form) for form in forms]
        counts = np.fromiter(map(len, pieces), np.int64, len(pieces))
        return list(chain.from_iterable(pieces)), np.cumsum(counts) - counts

    def _tokenise(self, form: str) -> list[int]:
        """A word that the tokenizer's normaliser removes is an unknown one."""
        if form in self._markers:
            return self._markers[form]
        if len(self._known) >= _REMEMBERED_WORDS:
            self._known.clear()
        ids = self._tokenizer.encode([form], is_pretokenized=True, add_special_tokens=False).ids or [self._unknown_id]
        self._known[form] = ids
        return ids

    def _windows(
        self, ids: list[int], first_subwords: np.ndarray, prefix: list[int], words_before: int
    ) -> Iterator[_Window]:
        if prefix:
            before, between, tail = self._pair_template
            # The prefix is only context, so it yields to the passage where the window is small.
            head = before + prefix[: self._window // 4] + between
        else:
            head, tail = self._single_template
        room = self._window - len(head) - len(tail)
        starts, cuts = cut_windows(len(ids), room)
        bounds = np.searchsorted(first_subwords, cuts)
        for start, (first, stop) in zip(starts, pairwise(bounds), strict=True):
            if first < stop:
                yield _Window(
                    ids=head + ids[start : start + room] + tail,
                    positions=first_subwords[first:stop] - start + len(head),
                    words=np.arange(first, stop) + words_before,
                )

    def _pad(self, windows: list[_Window]) -> dict[str, np.ndarray]:
        longest = len(windows[0].ids)
        width = min(longest + -longest % self._batching.width_step, self._window)
        input_ids = np.full((len(windows), width), self._pad_id, dtype=np.int64)
        attention_mask = np.zeros_like(input_ids)
        for row, window in enumerate(windows):
            input_ids[row, : len(window.ids)] = window.ids
            attention_mask[row, : len(window.ids)] = 1
        word_index = np.concatenate([row * width + window.positions for row, window in enumerate(windows)])
        return {"input_ids": input_ids, "attention_mask": attention_mask, "word_index": word_index}


def cut_windows(length: int, room: int) -> tuple[list[int], list[int]]:
    """Where each window of `room` subwords starts, and the bounds of the parts that they answer for."""
    starts = [*range(0, length - room, room - min(room // 4, _MAX_OVERLAP)), max(0, length - room)]
    return starts, [0, *((start + room + following) // 2 for start, following in pairwise(starts)), length]


def _special_tokens(encoding: Encoding) -> list[list[int]]:
    """The ids that the tokenizer put before, between and after the texts."""
    gaps: list[list[int]] = [[] for _ in range(encoding.n_sequences + 1)]
    gap = 0
    for token_id, sequence in zip(encoding.ids, encoding.sequence_ids, strict=True):
        if sequence is None:
            gaps[gap].append(token_id)
        else:
            gap = sequence + 1
    return gaps


def _batches(longest_first: list[_Window], batching: Batching) -> Iterator[list[_Window]]:
    batch: list[_Window] = []
    for window in longest_first:
        width = len((batch[0] if batch else window).ids)
        if batch and (len(window.ids) < batching.min_fill * width or (len(batch) + 1) * width > batching.max_tokens):
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch
