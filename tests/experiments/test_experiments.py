import json
import math
import shutil
from pathlib import Path

import pytest

from claimgraph import ClaimgraphError
from claimgraph.dataset_script.folds import duplicate_groups, make_folds
from claimgraph.experiments import runner
from claimgraph.experiments.edges import edge_histograms, edge_tally
from claimgraph.experiments.plan import load_plan
from claimgraph.experiments.plots import edge_figures
from claimgraph.experiments.results import finished_runs, summarise
from support import ROOT, SAMPLES, graph, sample_graphs, untrained


@pytest.fixture
def experiment(tiny_recipe, tmp_path):
    (tmp_path / "experiment.yaml").write_text(
        f"recipe: recipe.yaml\noutput_dir: {tmp_path / 'out'}\nmodel_type: claimgraph-tagger\nfolds: 2\nseeds: [0, 1]\n"
        "settings:\n  plain:\n  closed: {shuffling: closed, shuffling_percent: 50}\n"
        "protocol: shuffling\nshuffled_probe: closed\nplots: [word_type]\n"
    )
    return tmp_path / "experiment.yaml"


def ids(rows):
    return {row["id"] for row in rows}


def test_folds_hold_each_essay_out_once_and_keep_copies_together():
    rows = sample_graphs()
    rows += [{"id": f"copy of {row['id']}", "text": row["text"].upper() + " The end."} for row in rows[:6]]
    folds = make_folds(rows, 4)
    assert sorted(row["id"] for fold in folds for row in fold.held_out) == sorted(ids(rows))
    assert make_folds(rows[::-1], 4) == folds
    for fold in folds:
        assert sorted(row["id"] for part in fold for row in part) == sorted(ids(rows))
        for part in fold:
            assert part and all((row["id"] in ids(part)) == (f"copy of {row['id']}" in ids(part)) for row in rows[:6])


def test_the_known_duplicates_of_aaec_are_found(aaec):
    groups = duplicate_groups([*aaec["train"], *aaec["validation"]])
    found = sorted(sorted(int(row["id"][5:]) for row in group) for group in groups if len(group) > 1)
    assert found == [[162, 197], [171, 210, 400], [209, 377]]


def test_an_interrupted_experiment_resumes_and_reports(experiment, tmp_path, cli, monkeypatch):
    trained, seen, train = [], {}, runner.train

    def interrupted_once(recipe, splits, **options):
        trained.append(recipe.output_dir)
        seen[Path(recipe.output_dir).name] = splits
        if len(trained) == 4:
            raise KeyboardInterrupt
        return train(recipe, splits, **options)

    monkeypatch.setattr(runner, "train", interrupted_once)
    assert cli("experiment", experiment).code != 0
    partial = json.loads((tmp_path / "out" / "results.json").read_text())
    assert partial["finished_runs"] == 3
    assert partial["settings"]["closed"]["versus_baseline"]["documents"] == 12  # only the fold that both have

    result = cli("experiment", experiment)
    assert (result.code, len(trained), len(set(trained))) == (0, 9, 8)
    assert result.out == (tmp_path / "out" / "results.md").read_text()
    assert "8 of 8 runs" in result.out and "| closed − plain | 24 |" in result.out
    assert (tmp_path / "out" / "gain-over-plain.png").read_bytes().startswith(b"\x89PNG")
    assert list((tmp_path / "out" / "models").iterdir()) == []

    plain, closed = json.loads((tmp_path / "out" / "results.json").read_text())["settings"].values()
    gain = closed["scores"]["word_type"]["f1"] - plain["scores"]["word_type"]["f1"]
    assert closed["versus_baseline"]["word_type"]["f1"]["difference"] == pytest.approx(gain)
    components = plain["scores"]["component_100"]
    assert components["tp"] + components["fn"] == 2 * 322  # two seeds, each over all sample components
    assert plain["shuffled_versus_plain"]["word_type"]["f1"]["difference"] != 0
    assert len(closed["versus_baseline"]["word_type"]["f1"]["by_run"]) == 4
    for name, (training, early_stopping) in seen.items():
        scored = json.loads((tmp_path / "out" / "runs" / f"{name}.json").read_text())["essays"]
        used = [*ids(training), *ids(early_stopping), *scored]
        assert len(used) == len(set(used)) == 24

    assert cli("experiment", experiment).out == result.out  # now from the files alone
    assert "learning_rate was 0.01" in cli("experiment", experiment, "--learning_rate", "1").err
    assert len(trained) == 9


@pytest.mark.parametrize("folder", sorted(ROOT.glob("benchmarks/*/runs")), ids=lambda folder: folder.parent.name)
def test_stored_runs_count_as_finished_whatever_fields_recipes_have_gained(folder):
    plan = load_plan(
        ROOT / "recipes" / "experiments" / f"{folder.parent.name}.yaml", {"output_dir": str(folder.parent)}
    )
    assert {run.name for run in finished_runs(plan)} == {path.stem for path in folder.iterdir()}


def test_stored_runs_give_the_stored_report_with_no_training(tmp_path, cli):
    stored, recipe = ROOT / "benchmarks" / "few-texts", ROOT / "recipes" / "experiments" / "few-texts.yaml"
    shutil.copytree(stored / "runs", tmp_path / "runs")
    assert cli("experiment", recipe, "--output_dir", tmp_path).out == (stored / "results.md").read_text("utf-8")
    newer_field = cli("experiment", recipe, "--output_dir", tmp_path, "--hidden_dropout", 0.2)
    assert newer_field.code == 1 and "hidden_dropout was None, and is now 0.2" in newer_field.err


def test_without_folds_the_standard_split_is_used(tiny_recipe, tmp_path, cli):
    (tmp_path / "e.yaml").write_text(f"recipe: recipe.yaml\noutput_dir: {tmp_path / 'out'}\nseeds: [0, 1]")
    result = cli("experiment", tmp_path / "e.yaml", "--max_runs", "1", "--keep_models")
    assert "1 of 2 runs" in result.out and "relation_100" in result.out
    record = json.loads((tmp_path / "out" / "runs" / "default_seed0.json").read_text())
    assert set(record["essays"]) == ids(sample_graphs("validation"))
    assert (record["training"]["training_documents"], record["training"]["validation_documents"]) == (16, 2)
    assert (tmp_path / "out" / "models" / "default_seed0" / "model.safetensors").exists()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"only_folds": [2]}, "fold that does not exist"),
        ({"split": "test"}, "never use the test split"),
        ({"measures": ["relation_100"]}, "has no measure"),
        ({"seeds": [-1]}, "seeds.0 is -1"),
        ({"fold_test_split": True, "keep_models": True}, "keeps no model"),
        ({"protocol": "edu-ap", "plots": ["detected_edge_50"]}, "only EDU-AP"),
        ({"seed": 1}, "seeds, not a seed"),
        ({"settings": {"a": {"baseline": "b"}}}, "no setting"),
        ({"settings": {"../a": {}}}, "names files"),
        ({"settings": {"a": {}, "b": {"shuffling": "open", "shuffling_percent": 10}}}, "setting b: open shuffling"),
    ],
)
def test_a_wrong_plan_is_refused_before_any_run(experiment, overrides, message):
    with pytest.raises(ClaimgraphError, match=message):
        load_plan(experiment, overrides)


def test_an_edu_ap_experiment_plots_the_probabilities_of_edges(tiny_recipe, segmenter_folder, tmp_path, cli):
    (tmp_path / "experiment.yaml").write_text(
        f"recipe: recipe.yaml\noutput_dir: {tmp_path / 'out'}\nmodel_type: claimgraph-edu-ap\n"
        f"segmenter: {segmenter_folder}\nsettings:\n  plain: {{beta: 1}}\n  delta:\nprotocol: edu-ap\ndecoding: paper\n"
        "measures: [detected_edge_100]\n"
    )
    result = cli("experiment", tmp_path / "experiment.yaml")
    assert "with paper decoding" in result.out and "](edge-probabilities.png)" in result.out
    assert "| Setting | Essays | detected_edge_100 |" in result.out
    assert (tmp_path / "out" / "edge-probabilities.png").read_bytes().startswith(b"\x89PNG")


def test_each_form_of_delta_has_its_own_curve():
    stored = {"output_dir": str(ROOT / "benchmarks" / "edu-ap-delta")}
    plan = load_plan(ROOT / "recipes" / "experiments" / "edu-ap-delta.yaml", stored)
    [figure] = edge_figures(summarise(plan, finished_runs(plan))["settings"]).values()
    assert figure.axes[0].get_legend_handles_labels()[1] == ["without δ", "δ as printed", "one-sided δ", "threshold"]


def test_edge_histograms_count_each_ordered_pair_of_components_once(tiny_encoder):
    model, tokenizer = untrained("claimgraph-edu-ap", tiny_encoder())
    model.segmenter.start_head.bias.data.fill_(9)  # every word is an EDU, so no two components share one
    model.edge_scorer.biaffine.linear.weight.data.zero_()
    model.edge_scorer.biaffine.linear.bias.data.fill_(math.log(0.75 / 0.25))
    essay = graph("So [C- tea costs a lot], as [P+0 it comes from far] and [P+0 few grow it].")
    histograms = edge_histograms(model.eval().predictor(tokenizer), [essay | {"prompt": None}])
    assert {kind: sum(counts) for kind, counts in histograms.items()} == {"related": 2, "reverse": 2, "unrelated": 2}
    assert all(counts[int(0.75 * len(counts))] == 2 for counts in histograms.values())


@pytest.mark.parametrize(("logit", "counts"), [(5, (1, 0, 0)), (-5, (0, 0, 1))])
def test_a_major_claims_edge_from_root_counts_only_if_it_was_detected(tiny_encoder, logit, counts):
    model, tokenizer = untrained("claimgraph-edu-ap", tiny_encoder())
    for head, bias in [
        (model.segmenter.start_head, -9),
        (model.inside_head, 9),
        (model.edge_scorer.biaffine.linear, logit),
    ]:
        head.weight.data.zero_()
        head.bias.data.fill_(bias)
    model.class_head.bias.data[1] = 99
    tally = edge_tally(model.predictor(tokenizer), graph("[M Tea is best.]") | {"prompt": None})
    assert tally["detected_edge_100"] == {"link": counts}


def test_the_test_split_is_folded_only_on_request(experiment, tmp_path):
    corpus = shutil.copytree(SAMPLES, tmp_path / "corpus")
    (corpus / "validation").rename(corpus / "test")
    for asked, total in [(False, 18), (True, 24)]:
        folds = runner._folds(load_plan(experiment, {"corpus": str(corpus), "fold_test_split": asked}))
        assert sum(len(fold.held_out) for fold in folds.values()) == total
