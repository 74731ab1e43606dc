import pytest

from claimgraph import ClaimgraphError
from claimgraph.experiments.plan import load_plan
from claimgraph.training.recipe import load_recipe, parse_flags
from support import ROOT, SAMPLES

RECIPES = ROOT / "recipes"


def with_flags(flags, name="quickstart.yaml"):
    return load_recipe(RECIPES / name, parse_flags(flags.split()))


def test_every_shipped_recipe_loads():
    assert {load_recipe(path).model_type for path in RECIPES.glob("*.yaml")} == {
        "claimgraph-edu-ap",
        "claimgraph-segmenter",
        "claimgraph-parser",
        "claimgraph-tagger",
    }
    assert all(load_plan(path).runs() for path in (RECIPES / "experiments").glob("*.yaml"))


def test_flags_override_fields_and_reach_trainer():
    recipe = with_flags("--use_cpu --learning-rate 3e-5 --output_dir=010 --adam_epsilon 1e-6 --bf16 false")
    assert (recipe.use_cpu, recipe.learning_rate, recipe.output_dir) == (True, 3e-5, "010")
    assert (recipe.adam_epsilon, recipe.bf16) == (1e-6, False)


def test_the_fine_tuning_recipe_serves_another_model_type():
    assert with_flags("--model_type claimgraph-tagger", "fine-tune.yaml").model_type == "claimgraph-tagger"


def test_no_is_a_strategy_and_not_a_boolean():
    assert with_flags("--eval_strategy no").eval_strategy == "no"


def test_a_corpus_folder_is_relative_to_the_recipe():
    assert load_recipe(RECIPES / "quickstart.yaml").corpus == str(SAMPLES.resolve())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--learning_rte 1", "Did you mean learning_rate"),
        ("--num_train_epochs many", "num_train_epochs is 'many'"),
        ("--max_steps 1.5", "max_steps is 1.5"),
        ("--level essay", "settings of claimgraph-tagger"),
        ("--shuffling closed", "set both"),
        ("--shuffling open --shuffling_percent 10", "moves sentences between paragraphs"),
        ("--model_type claimgraph-tagger --shuffling open --shuffling_percent 10", "one paragraph at a time"),
        ("--resume_from_checkpoint x", "resumes by itself"),
        ("stray", "follows no flag"),
    ],
)
def test_wrong_fields_are_explained(flags, message):
    with pytest.raises(ClaimgraphError, match=message):
        with_flags(flags)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: [", "not valid YAML"),
        ("- a", "no recipe"),
        ("format_version: 2", "Upgrade"),
        ("output_dir: x", "encoder is missing"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(ClaimgraphError, match=f"r.yaml.*{message}"):
        load_recipe(tmp_path / "r.yaml")
