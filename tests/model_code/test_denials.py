import re

import pytest

from claimgraph.model_code.decoding_denials import with_denials
from claimgraph.model_code.processing_document import Document


def widened(markup):
    """The texts of the spans in brackets, once widened."""
    document = Document.from_text(re.sub(r"[][]", "", markup))
    bounds = [match.start() - number for number, match in enumerate(re.finditer(r"[][]", markup))]
    spans = [document.touched(*pair) for pair in zip(bounds[::2], bounds[1::2], strict=True)]
    return [document.place(span)["text"] for span in with_denials(document.words, spans, document.body)]


@pytest.mark.parametrize(
    "frame",
    [
        "I do not believe that",
        "I don't think",
        "I don’t really think",
        "i dont think",
        "I do'nt feel that",
        "I don;t think",
        "I DO NOT THINK",
        "He dosent think that",
        "We cannot say that",
        "I dissagree that",
        "I disagre with the idea that",
        "It is not true that",
        "It is a myth that",
        "It would be wrong to say",
        "It is hard to believe that",
        "I doubt",
        "Nobody thinks",
        "There is no way",
        "I am against the view that",
        "I do not think, as some do, that",
    ],
)
def test_a_span_takes_in_the_frame_that_denies_it(frame):
    assert widened(f"Rain fell. Well, {frame} [dogs belong in shops].") == [f"{frame} dogs belong in shops"]


@pytest.mark.parametrize(
    "frame",
    [
        "I think that",
        "There is no doubt that",
        "Nobody can deny that",
        "It is not hard to see that",
        "It is no wonder that",
        "Last but not least",
        "I don't mind, because",
        "I do not shop much but",
        "I don't know.",
    ],
)
def test_a_frame_that_affirms_stays_out(frame):
    assert widened(f"{frame} [dogs belong in shops].") == ["dogs belong in shops"]


@pytest.mark.parametrize(
    ("markup", "spans"),
    [
        ("That [dogs are clean] is simply false.", ["dogs are clean is simply false"]),
        ("That [dogs are clean] is no secret.", ["dogs are clean"]),
        ("[I do not accept] that [dogs are clean].", ["I do not accept that dogs are clean"]),
        ("[Shops should] not [let dogs in].", ["Shops should not let dogs in"]),
        ("[Dogs are not clean], so [shops ban them].", ["Dogs are not clean", "shops ban them"]),
    ],
)
def test_a_denial_after_a_span_or_between_two_stays_with_them(markup, spans):
    assert widened(markup) == spans
