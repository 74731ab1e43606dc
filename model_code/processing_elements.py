"""What the element head reads: an essay's words, grouped into clauses. Training and inference both build it here."""

import numpy as np

from .document import Document

WORD_FLAGS, CLAUSE_FLAGS = 4, 7
_STOPS = {".", "!", "?", "…"}
_MARKS = _STOPS | {",", ";", ":"}
_MIN_CLAUSE_WORDS = 4  # before a comma ends one, so that "However," is no clause
_MAX_CLAUSE_WORDS = 32  # for essays with no punctuation


def element_inputs(document: Document) -> dict[str, np.ndarray]:
    """Describe the n words of a document's body, and their C clauses.

    `clauses` [C, 2] has each clause's bounds, and `clause_of` [n] each word's clause. `word_flags` [n, 4] marks the
    words that have a capital, and that begin a clause, a sentence and a paragraph. `clause_flags` [C, 7] has the last
    two of those for the clause and for the next, and then its length and how much text stands before and after it.
    """
    body = document.body
    forms = [word.form for word in document.words[body.start : body.stop]]
    paragraph_starts = {paragraph.start - body.start for paragraph in document.paragraphs}
    flags = np.zeros((len(forms) + 1, WORD_FLAGS), dtype=np.float32)
    flags[-1, 1:] = 1  # the end of the essay
    flags[:-1, 0] = [form[0].isupper() for form in forms]
    length = 0
    for index, form in enumerate(forms):
        before = forms[index - 1] if form not in _MARKS else ""
        if index in paragraph_starts:
            flags[index, 1:], length = 1, 0
        elif before in _STOPS:
            flags[index, 1:3], length = 1, 0
        elif length >= (_MIN_CLAUSE_WORDS if before in _MARKS else _MAX_CLAUSE_WORDS):
            flags[index, 1], length = 1, 0
        length += 1
    edges = np.flatnonzero(flags[:, 1])
    starts, stops = edges[:-1], edges[1:]
    sizes = np.log1p(np.column_stack([stops - starts, starts, len(forms) - stops]).clip(max=1000)) / 2 - [1, 2, 2]
    return {
        "clauses": np.column_stack([starts, stops]),
        "clause_of": np.repeat(np.arange(len(starts)), stops - starts),
        "word_flags": flags[:-1],
        "clause_flags": np.column_stack([flags[starts, 2:], flags[stops, 2:], sizes]).astype(np.float32),
    }
