import copy
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimgraph import ClaimgraphError, Graph, add_shuffled, load_corpus, shuffle_sentences
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import ESSAY_SCHEME
from support import SAMPLES, graph, sample_graphs

ESSAYS = sample_graphs()
MODES = st.sampled_from(["closed", "open"])


@st.composite
def awkward_essays(draw):
    """Components that span sentences or share one, that end in a space, and paragraphs with no full stop."""
    shapes = ["Plain N.", "[C+ One N. Two N].", "So [M a N] and [C- b N]!", "[C+ Spaced N. ]", "Odd N", "No[M t N]."]
    paragraphs = draw(st.lists(st.lists(st.sampled_from(shapes), min_size=1, max_size=4), min_size=1, max_size=3))
    body = "\n".join(" ".join(shapes) for shapes in paragraphs).split(" N")
    return graph("Title\n\n" + "".join(f"{part} w{i}" for i, part in enumerate(body[:-1])) + body[-1], "a")


def words_by_paragraph(essay):
    document = Document.from_text(essay["text"])
    return [Counter(document.words[i].form for i in part) for part in [document.title, *document.paragraphs]]


def argument(essay):
    named = {c["id"]: (essay["text"][c["start"] : c["end"]], c["type"], c["stance"]) for c in essay["components"]}
    return Counter(named.values()), {(named[r["source"]], named[r["target"]], r["type"]) for r in essay["relations"]}


def check_only_the_order_changed(essay, shuffled, mode):
    before, after = words_by_paragraph(essay), words_by_paragraph(shuffled)
    assert (after[0], sum(after, Counter()), len(after)) == (before[0], sum(before, Counter()), len(before))
    assert mode == "open" or after == before
    assert argument(shuffled) == argument(essay)
    assert ESSAY_SCHEME.problems(Graph.from_dict(shuffled)) == []


@given(st.sampled_from(ESSAYS) | awkward_essays(), MODES, st.integers())
def test_words_components_and_relations_stay_the_same(essay, mode, seed):
    check_only_the_order_changed(essay, shuffle_sentences(essay, mode=mode, seed=seed), mode)


@pytest.mark.parametrize("mode", ["closed", "open"])
def test_every_real_training_essay_survives(aaec, mode):
    for essay in aaec["train"]:
        check_only_the_order_changed(essay, shuffle_sentences(essay, mode=mode), mode)


def test_the_seed_decides_the_order():
    first, same, other = (shuffle_sentences(ESSAYS[0], seed=seed)["text"] for seed in (1, 1, 2))
    assert first == same
    assert len({first, other, ESSAYS[0]["text"]}) == 3


def test_open_shuffling_crosses_paragraphs():
    assert words_by_paragraph(shuffle_sentences(ESSAYS[0], mode="open")) != words_by_paragraph(ESSAYS[0])


@pytest.mark.parametrize(("percent", "copies"), [(0, 0), (40, 4), (100, 10), (250, 25)])
def test_copies_are_added_to_the_untouched_originals(percent, copies):
    originals = copy.deepcopy(ESSAYS[:10])
    result = add_shuffled(originals, percent)
    assert result[:10] == originals == ESSAYS[:10]
    assert len({essay["id"] for essay in result}) == len({essay["text"] for essay in result}) == 10 + copies


def test_a_data_set_maps_through_it():
    train = load_corpus(SAMPLES)["train"]
    shuffled = train.map(shuffle_sentences)
    assert shuffled.features == train.features
    assert shuffled[0] == shuffle_sentences(train[0])


@pytest.mark.parametrize(("percent", "mode"), [(-1, "closed"), (10, "wide")])
def test_wrong_settings_are_refused(percent, mode):
    with pytest.raises(ClaimgraphError):
        add_shuffled(ESSAYS, percent, mode=mode)
