"""A draft as it is compared: words that no file format changes, grouped into sentences."""

import unicodedata
import zlib
from collections.abc import Iterator
from functools import cached_property

from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Component, Element
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_tagger import without_title
from claimgraph.model_code.processing_words import is_abbreviation, split_sentences

MAX_CHARACTERS = 200_000
_MAX_SENTENCE = 150  # words
_USUAL_PIECE = 40
_STOPS = {".", "!", "?"}

Span = Component | Element


def check_length(text: str, name: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise ClaimgraphError(
            f"{name} is longer than the {MAX_CHARACTERS:,} characters that can be compared. Compare it in parts."
        )


class Draft:
    """`forms` has each word and mark. The title and the references of its `layout` are paragraphs of its `document`."""

    def __init__(self, text: str) -> None:
        self.layout = Document.from_text(text)
        self.document = without_title(self.layout)
        self.forms = [unicodedata.normalize("NFKC", word.form) for word in self.document.words]

    @cached_property
    def sentences(self) -> list[range]:
        """Ranges of words that cover the text."""
        words = self.document.words
        whole = (own for paragraph in self.document.paragraphs for own in split_sentences(words, paragraph))
        return [piece for sentence in whole for piece in self._pieces(sentence)]

    def words(self, span: Span) -> range:
        return self.document.touched(span.start, span.end)

    def spelling(self, words: range) -> tuple[str, ...]:
        return tuple(self.forms[words.start : words.stop])

    def wording(self, words: range) -> list[str]:
        """The words alone, without capitals or punctuation."""
        return [form.casefold() for form in self.spelling(words) if form[0].isalnum()]

    def _pieces(self, sentence: range) -> Iterator[range]:
        """A stop before a small letter ends one too, since the next draft may mend that letter.

        A very long one is also cut where its own words say, so that an edit does not move the cuts after it.
        """
        start, words, is_long = sentence.start, self.document.words, len(sentence) > _MAX_SENTENCE
        for word in sentence[1:-1]:
            before, own, after = self.forms[word - 1 : word + 2]
            is_stop = own in _STOPS and before.isalpha() and before != "etc" and not is_abbreviation(words, word - 1)
            is_cut = is_long and zlib.crc32(f"{own} {after}".encode()) % _USUAL_PIECE == 0
            if (is_stop and after.isalpha() and words[word + 1].spaced) or is_cut or word - start >= _MAX_SENTENCE:
                yield range(start, start := word + 1)
        yield range(start, sentence.stop)
