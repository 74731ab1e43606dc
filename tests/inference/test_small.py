import unicodedata

import pytest

import claimgraph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.processing_words import split_words
from support import ESSAY, ROOT, sample_graphs


def argument(parsed):
    components = [([word.form for word in split_words(c.text)], c.type, c.stance) for c in parsed.components]
    return components, [(r.source, r.target, r.type) for r in parsed.relations]


def test_small_finds_most_of_the_sample_essays_arguments():
    essays = sample_graphs("validation")
    scores = Scorer()([claimgraph.parse(essay["text"]) for essay in essays], essays)
    assert scores["component_100"]["f1"] > 0.65
    assert scores["relation_100"]["f1"] > 0.4


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n\t").replace(". ", ".\u00a0 "),
        lambda text: unicodedata.normalize("NFD", text).replace("'", "’").replace("ty", "\u00adty"),
    ],
)
def test_typography_does_not_change_the_argument(retype):
    text = ESSAY + "That is a café owner's view.\n"
    assert argument(claimgraph.parse(retype(text))) == argument(claimgraph.parse(text))


def test_small_finds_the_thesis_and_the_elements_of_a_school_essay():
    parsed = claimgraph.parse((ROOT / "examples" / "school-essay.txt").read_text(encoding="utf-8"))
    assert [element.type for element in parsed.elements] == [
        "Lead", "Position", "Claim", "Evidence", "Counterclaim", "Rebuttal", "Concluding Statement",
    ]  # fmt: skip
    row = parsed.summary()
    assert "start an hour later" in row["thesis"] and row["counter_argument_found"] and row["answer_found"]


def test_a_first_line_that_is_a_sentence_is_found_as_the_thesis():
    first = "Schools should start an hour later."
    text = f"{first}\nTeenagers learn less when they are tired, as tests show.\nSo a later start would help everyone."
    assert claimgraph.parse(text).summary()["thesis"] == first


def test_each_announced_reason_is_a_claim_with_one_sentence_to_a_line_too():
    paragraphs = [
        "Our town is hot in summer. We should build a public pool.",
        "First, a pool is safe. Two boys were hurt in the quarry last year.",
        "Second, swimming is healthy. My doctor swims every morning.",
        "Third, a pool brings visitors. The next town sold nine thousand tickets.",
        "In conclusion, we should build a pool.",
    ]
    for text in ("\n\n".join(paragraphs), "\n".join(paragraphs).replace(". ", ".\n")):
        claims = [element.text for element in claimgraph.parse(text).elements if element.type == "Claim"]
        assert [claim.split()[-1] for claim in claims] == ["safe.", "healthy.", "visitors."]


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_story_is_left_unmarked_unless_asked_and_a_short_argument_is_not(backend):
    story = (
        "On Saturday my sister and I walked to the old bridge. It had rained all night, and the river was brown.\n"
        "We saw a heron standing in the reeds. Then our dog barked, and it flew away. We went home and had soup."
    )
    parser = claimgraph.load(backend=backend)
    assert parser(story) == claimgraph.Graph(text=story, verdicts={"argument": "no"})
    asked = parser(story, always_mark=True)
    assert asked.elements and asked.verdicts["argument"] == "unsure" and "yes" not in asked.verdicts.values()
    assert parser("Libraries should open on Sundays, because many people work all week.").summary()["thesis"]


def test_a_denied_view_is_not_given_to_the_writer():
    parsed = claimgraph.parse(
        "I dont think that zoos should be closed.\nThey protect rare animals. They teach children."
    )
    assert [c.text for c in parsed.components if "closed" in c.text] == ["I dont think that zoos should be closed"]
