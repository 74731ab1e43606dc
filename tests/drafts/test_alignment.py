"""Sentences are followed from one draft to the next."""

import pytest
from drafts import counts, pairs_of
from hypothesis import given
from hypothesis import strategies as st

from claimgraph import ClaimgraphError, Graph, compare
from claimgraph.drafts.draft import MAX_CHARACTERS

BUSES = "Buses carry forty people at once."
AIR = "Clean air keeps children out of hospital."
SHOPS = "Shops gain customers when streets are quiet."
PARKS = "Empty car parks could become gardens."
JOINED = "Buses carry forty people at once, and clean air keeps children out of hospital."


def passages(old, new):
    found = compare(Graph(text=old), Graph(text=new)).passages
    return [
        (own.change + " and moved" * own.is_moved, [old[a:b] for a, b in own.old], [new[a:b] for a, b in own.new])
        for own in found
        if own.change != "same" or own.is_moved
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([BUSES, AIR], [BUSES, SHOPS, AIR], [("added", [], [SHOPS])]),
        ([BUSES, SHOPS, AIR], [BUSES, AIR], [("removed", [SHOPS], [])]),
        ([BUSES, SHOPS, AIR], [BUSES, PARKS, AIR], [("removed", [SHOPS], []), ("added", [], [PARKS])]),
        ([AIR, BUSES], [AIR, "A bus carries forty people."], [("edited", [BUSES], ["A bus carries forty people."])]),
        ([SHOPS, JOINED], [SHOPS, BUSES, AIR], [("edited", [JOINED], [BUSES, AIR])]),
        ([SHOPS, BUSES, AIR], [SHOPS, JOINED], [("edited", [BUSES, AIR], [JOINED])]),
        ([BUSES, AIR, SHOPS, PARKS], [AIR, SHOPS, PARKS, BUSES], [("same and moved", [BUSES], [BUSES])]),
        ([BUSES, AIR.lower()], [BUSES, AIR], [("edited", [AIR.lower()], [AIR])]),
    ],
    ids=["added", "removed", "replaced", "edited", "split", "joined", "moved", "a small letter mended"],
)
def test_each_kind_of_change_is_found(old, new, expected):
    assert passages(" ".join(old), " ".join(new)) == expected


def test_of_two_copies_the_one_in_a_new_place_is_the_added_one():
    old = f"{AIR} {SHOPS} {PARKS} {BUSES}"
    changes = compare(Graph(text=old), Graph(text=f"{BUSES} {old}"))
    assert [own.change for own in changes.passages] == ["added", "same", "same", "same", "same"]


def test_a_word_put_into_a_text_with_no_stops_changes_only_its_own_stretch():
    words = [f"word{number}" for number in range(2000)]
    ((change, _, new),) = passages(" ".join(words), " ".join([*words[:100], "more", *words[100:]]))
    assert change == "edited" and len(" ".join(new).split()) < 200


TEXTS = st.lists(st.sampled_from([BUSES, AIR, SHOPS, JOINED, "Title", "no", "\n", "\n\n", "?", "😀", "e.g."])).map(
    " ".join
)


@given(TEXTS, TEXTS)
def test_the_passages_hold_every_word_of_both_drafts_once(old, new):
    found = compare(Graph(text=old), Graph(text=new)).to_dict()["passages"]
    for side, text in ("old", old), ("new", new):
        spans = sorted(span for own in found for span in own[side])
        assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())
    for own in found:
        assert (not own["old"], not own["new"]) == (own["change"] == "added", own["change"] == "removed")


def test_a_draft_past_the_limit_is_refused_before_it_is_parsed():
    with pytest.raises(ClaimgraphError, match="the new draft is longer than the 200,000 characters"):
        compare("Short.", "a" * (MAX_CHARACTERS + 1), model="no such model")


def test_changed_sentences_are_aligned_as_argrewrites_annotators_aligned_them(corpus_folder):
    right, total = counts(pairs_of("tuning", corpus_folder("drafts")))["All changed"].sum(0)
    assert total > 2000 and right / total >= 0.9
