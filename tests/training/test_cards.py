import json
import re
import shutil

import pytest
from huggingface_hub import ModelCard

import claimgraph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.hub.cards import model_card
from claimgraph.training.recipe import load_recipe
from stranger import code_blocks
from support import ROOT, SAMPLES, sample_graphs, structure

AAEC_MODEL = ROOT / "src" / "claimgraph" / "checkpoints" / "weights" / "small" / "config.json"


def runs_of_words(text, length=4):
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[first : first + length]) for first in range(len(words) - length + 1)}


@pytest.mark.parametrize("model_type", ["claimgraph-parser", "claimgraph-tagger"])
def test_a_run_writes_its_card(tiny_recipe, tiny_encoder, tmp_path, cli, stranger, model_type):
    corpus = shutil.copytree(SAMPLES, tmp_path / "our essays")
    flags = [
        "--model_type",
        model_type,
        "--corpus",
        corpus,
        "--num_train_epochs",
        2,
        "--per_device_train_batch_size",
        2,
    ]
    assert cli("train", tiny_recipe, *flags).code == 0
    run = tmp_path / "run"
    card, protocol = ModelCard.load(run / "README.md"), json.loads((run / "results.json").read_bytes())["protocol"]

    gold, parser = sample_graphs("validation"), claimgraph.load(run, backend="torch")
    scores = Scorer(protocol)(parser([essay["text"] for essay in gold]), gold)
    measures = ["component_100"] if model_type == "claimgraph-tagger" else ["component_100", "relation_100"]
    assert [(r.metric_name, r.metric_value, r.dataset_type, r.dataset_split) for r in card.data.eval_results] == [
        (f"{name} F1 ({protocol})", round(100 * scores[name]["f1"], 1), "our-essays", "validation") for name in measures
    ]
    assert all("| {tp} | {fp} | {fn} |".format(**scores[name]) in card.text for name in measures)
    assert re.findall("^## (.*)", card.text, re.MULTILINE) == [
        "Use",
        "Corpora and terms",
        "Scores",
        "Training",
        "Limits",
    ]
    assert "| our essays |" in card.text and "non-commercial" not in card.content and card.data.license is None

    assert card.data.base_model is None and f"`{tiny_encoder().name}`" in card.text
    assert str(tmp_path.parent) not in card.content
    assert not any(runs_of_words(card.content) & runs_of_words(essay["text"]) for essay in [*sample_graphs(), *gold])

    (tmp_path / "again.yaml").write_text(code_blocks(card.text, "yaml")[0])
    paths = {"corpus", "encoder", "output_dir", "use_cpu"}
    again, original = load_recipe(tmp_path / "again.yaml", {"output_dir": "x"}), load_recipe(run / "recipe.yaml")
    assert again.model_dump(exclude=paths) == original.model_dump(exclude=paths)

    graph = stranger(code_blocks(card.text, "python")[0], "graph", cwd=run)
    assert structure(graph) == structure(parser(graph["text"]))


def test_weights_that_were_not_scored_claim_no_score(tiny_recipe, tmp_path, cli):
    assert cli("train", tiny_recipe, "--eval_strategy", "no").code == 0
    card = ModelCard.load(tmp_path / "run" / "README.md")
    assert card.data.eval_results is None and "were not scored" in card.text


@pytest.mark.parametrize(
    ("terms", "restricted"),
    [
        ("academic and research use only; no redistribution", True),
        ("CC BY-NC-SA 4.0", True),
        ("texts under Creative Commons licences by genre, some non-commercial", True),
        ("ODbL", False),
        ("CC BY 4.0", False),
    ],
)
def test_the_strictest_terms_of_any_corpus_are_passed_on(terms, restricted):
    corpora = [{"name": "first", "credit": "A", "terms": terms}, {"name": "second", "credit": "B", "terms": "CC0"}]
    card = ModelCard(model_card("ours", json.loads(AAEC_MODEL.read_bytes()) | {"trained_on": corpora}))
    assert f"| first | A | {terms} |\n| second | B | CC0 |" in card.text
    assert (card.data.license_name == "non-commercial-research") == ("research only.**" in card.text) == restricted
    assert card.data.base_model == "sentence-transformers/all-MiniLM-L6-v2"
