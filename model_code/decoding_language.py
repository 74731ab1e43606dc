"""Keep a model that knows only English from reporting on a text in another language."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

import regex

from .graph import ENGLISH, NO, Graph
from .processing_document import Document

# Common in English, and no common word of another language. They make up about a quarter of an essay.
_ENGLISH = regex.compile(
    r"the|and|that|it|you|your|they|their|them|there|this|these|with|have|are|be|not|would|should|could|because|can"
    r"|from|which|when|what|more|people|think|our|his|she|were|if|or|but|about|must|than|is|to|of|for",
)
_SHARED = {"is", "to", "of", "for"}  # too common in English to leave out, so they count as half
# The commonest words of other languages in the Latin script, if English lacks them.
_FOREIGN = regex.compile(
    r"el|la|los|las|que|de|del|en|y|es|un|una|por|para|con|se|le|les|des|du|et|est|une|pour|pas|dans|je|nous|il|der|das"
    r"|und|ist|nicht|ein|eine|zu|ich|wir|sie|di|che|della|sono|e|os|um|uma|em|het|een|niet|zijn|och|att|og|ikke|yang"
    r"|dan|tidak|untuk|ang|ng|mga|sa|na|ya|wa|kwa|nie|jest|bir|ve|ja|ei|nan|pou|ki|iyo|waa"
)
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_ENOUGH_WORDS = 40  # to judge by the lack of English words alone
_LEAST_SHARE = 0.05
_SAMPLE = 300  # words, spread over the text

_Call = Callable[[Any, Sequence[Document], Sequence[Sequence[range]] | None], list[Graph]]


def is_foreign(document: Document) -> bool:
    """Whether a text is plainly not in English. A short one gets the benefit of the doubt."""
    words = document.words[document.body.start : document.body.stop : 1 + len(document.body) // _SAMPLE]
    forms = [word.form.lower() for word in words if word.form[0].isalpha()]
    letters = "".join(forms)
    if not letters.isascii() and 2 * len(_NOT_LATIN.findall(letters)) > len(letters):
        return True
    english = sum(0.5 if form in _SHARED else 1 for form in filter(_ENGLISH.fullmatch, forms))
    if english > 3 * _LEAST_SHARE * len(forms):
        return False
    foreign = sum(not form.isascii() or bool(_FOREIGN.fullmatch(form)) for form in forms)
    lacks_english = len(set(forms)) >= _ENOUGH_WORDS and english < _LEAST_SHARE * len(forms)
    return lacks_english or (foreign > 1 + 2 * english and foreign > 3 * _LEAST_SHARE * len(forms))


def english_only(call: _Call) -> Any:
    """Wrap a predictor's `__call__`. If its `language` is "en", a foreign text gets an empty graph that says why."""

    @wraps(call)
    def checked(self: Any, documents: Sequence[Document], spans: Any = None) -> list[Graph]:
        if self.language != "en" or spans is not None:
            return call(self, documents, spans)
        refused = [not document.always_mark and is_foreign(document) for document in documents]
        graphs = iter(call(self, [own for own, out in zip(documents, refused, strict=True) if not out], None))
        empty = Graph(text="", verdicts={ENGLISH: NO}, _sought_elements=bool(self.scheme.element_types))
        return [
            replace(empty, text=document.text) if is_refused else next(graphs)
            for document, is_refused in zip(documents, refused, strict=True)
        ]

    return checked
