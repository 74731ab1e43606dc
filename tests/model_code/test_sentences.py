import pytest

from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_words import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Cars are loud.", "Are they safe?", "No!"],
        ['They said "stop."', "Then they left."],
        ["Towns (e.g. Leeds) ban 3.5 tonne vans, etc. and buses."],
        ["It is city vs. Country in the U.S. Senate."],
        ["Wait...", "20 buses came."],
        ["Hi"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert split(" ".join(sentences)) == sentences


def test_a_forgotten_space_still_ends_a_sentence():
    assert split("Stay at home.Then rest.") == ["Stay at home.", "Then rest."]


def split(text):
    document = Document.from_text(text)
    return [text[slice(*document.offsets(s))] for s in split_sentences(document.words, document.body)]
