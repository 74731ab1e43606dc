import pytest

import claimgraph
from claimgraph.checkpoints.bundles import WEIGHTS
from claimgraph.checkpoints.folders import read_config
from claimgraph.model_code.decoding_language import is_foreign
from claimgraph.model_code.processing_document import Document
from support import ESSAY, ROOT, sample_graphs

GERMAN = "Ich finde, dass die Schule später beginnen sollte. Wir sind am Morgen zu müde, und das ist nicht gut."


@pytest.mark.parametrize(
    "text",
    [
        GERMAN,
        "Je pense que les voitures sont trop bruyantes pour la ville.",
        "Creo que los perros no deben entrar en las tiendas.",
        "Ik vind dat de school later moet beginnen, want het is niet goed voor een kind.",
        "Школа должна начинаться позже.",
        "学校应该晚一点上课。",
    ],
)
def test_another_language_is_noticed(text):
    assert is_foreign(Document.from_text(text))


def test_english_is_not_refused_however_short_misspelt_or_full_of_names():
    texts = ["", "Ban cars", "Phones distract students. Phones cause cheating. Ban phones.", "skool shud start l8r"]
    texts += [
        "Los Angeles and Las Vegas need a train.",
        'My aunt says "la vida es sueño", and I think that it is true.',
    ]
    assert not any(is_foreign(Document.from_text(text)) for text in [*texts, *(g["text"] for g in sample_graphs())])


def test_a_bundled_model_says_why_it_marks_nothing_unless_asked():
    assert {read_config(WEIGHTS / name)["language"] for name in ("small", "base", "tagger", "edu-ap")} == {"en"}
    parser = claimgraph.load()
    first, refused, last = parser([ESSAY, GERMAN, ESSAY])
    assert first == last and first.components
    assert refused.to_dict() == claimgraph.Graph(text=GERMAN, verdicts={"english": "no"}).to_dict() | {"elements": []}
    assert "english" not in parser(GERMAN, always_mark=True).verdicts
    assert len(parser(GERMAN, spans=[(16, 49)]).components) == 1


def test_a_users_model_reads_any_language():
    assert claimgraph.load(ROOT / "tests" / "frozen" / "tagger-v1")(GERMAN).verdicts is None
