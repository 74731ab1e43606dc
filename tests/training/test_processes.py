import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import claimgraph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.training.processes import settle_processes
from claimgraph.training.recipe import load_recipe
from claimgraph.training.trainer import training_arguments
from stand_in_hub import TOKEN
from support import ROOT, SAMPLES

MODEL_TYPES = ["claimgraph-parser", "claimgraph-tagger", "claimgraph-edu-ap"]
LAUNCH = [sys.executable, "-m", "accelerate.commands.launch"]
TWO_PROCESSES = [*LAUNCH, "--config_file", ROOT / "examples" / "accelerate.yaml", "--main_process_port", 0]


def launch(*command):
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    environment = os.environ | loopback | {"HF_HUB_OFFLINE": "0", "HF_TOKEN": TOKEN}
    return subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True, timeout=600)


@pytest.fixture(scope="module")
def launched(tmp_path_factory, tiny_encoder, segmenter_folder, stand_in_hub):
    """Six training essays, of which two have no component, and five for validation, which two cannot share evenly."""
    folder = tmp_path_factory.mktemp("processes")
    for split, count in [("train", 4), ("validation", 5)]:
        (folder / "corpus" / split).mkdir(parents=True)
        for path in sorted((SAMPLES / split).iterdir())[: 2 * count]:
            shutil.copy(path, folder / "corpus" / split)
    for name in ("rain", "snow"):
        (folder / "corpus" / "train" / f"{name}.txt").write_text(f"There was {name} all week.")
        (folder / "corpus" / "train" / f"{name}.ann").touch()
    recipe = folder / "recipe.yaml"
    recipe.write_text(
        f"encoder: {tiny_encoder()}\ncorpus: ./corpus\nnum_train_epochs: 3\nlearning_rate: 1e-2\ndrop_title: 0.5\n"
        "per_device_train_batch_size: 1\ngradient_accumulation_steps: 2\nbf16: false\nuse_cpu: true\n"
    )
    runs = {name: {"model_type": name} for name in MODEL_TYPES}
    runs["claimgraph-edu-ap"] |= {"segmenter": str(segmenter_folder)}
    runs["claimgraph-tagger"] |= {"push_to_hub": True, "metric_for_best_model": "loss"}
    runs["mixed"] = {"bf16": True, "activation_checkpointing": True, "num_train_epochs": 1}
    runs["mixed"] |= {"train_sampling_strategy": "group_by_length"}
    runs["corpus"] = {}  # a folder that is in use
    runs["killed"] = {}
    runs = [overrides | {"output_dir": str(folder / name)} for name, overrides in runs.items()]
    stand_in_hub.reset()
    result = launch(*TWO_PROCESSES, Path(__file__).with_name("several_runs.py"), recipe, folder, json.dumps(runs))
    assert "SIGKILL" in result.stderr and (folder / "notes-1.json").exists(), result.stderr
    return SimpleNamespace(
        folder=folder,
        recipe=recipe,
        log=result.stderr,
        notes=[json.loads((folder / f"notes-{rank}.json").read_bytes()) for rank in (0, 1)],
        pushed=stand_in_hub.repos["model", "lab/claimgraph-tagger"],
        requests=stand_in_hub.requests,
    )


def results(folder):
    return json.loads((folder / "results.json").read_bytes())


@pytest.mark.parametrize("name", [*MODEL_TYPES, "mixed"])
def test_two_processes_train_one_model_through_batches_with_no_component(launched, name):
    first, second = (notes[name] for notes in launched.notes)
    assert first["world_size"] == second["world_size"] == results(launched.folder / name)["processes"] == 2
    assert first["weights"] == second["weights"]  # which NaN would fail too
    assert first["components"] != second["components"] and 0 in first["components"] + second["components"]
    assert results(launched.folder / name)["precision"] == ("bf16" if name == "mixed" else "fp32")


@pytest.mark.parametrize("name", [*MODEL_TYPES, "mixed"])
def test_validation_counts_each_essay_once_and_as_one_process_does(launched, name):
    gold = claimgraph.load_corpus(launched.folder / "corpus")["validation"].to_list()
    first, second = (notes[name]["parsed"][-1] for notes in launched.notes)
    assert first and second and first + second == [row["id"] for row in gold]
    theirs = results(launched.folder / name)
    ours = Scorer(theirs["protocol"])(
        claimgraph.load(launched.folder / name, backend="torch")([row["text"] for row in gold]), gold
    )
    assert theirs["validation"]["component_100"]["fp"] > 0  # it finds something
    for measure, counts in theirs["validation"].items():
        assert counts == {count: ours[measure][count] for count in counts}


def test_the_processes_share_an_epochs_essays_and_draw_apart(launched):
    first, second = (notes["mixed"] for notes in launched.notes)
    essays = sorted(path.stem for path in (launched.folder / "corpus" / "train").glob("*.txt"))
    assert sorted(first["trained"] + second["trained"]) == essays
    assert not set(first["generators"]) & set(second["generators"])


def test_only_the_main_process_writes_and_pushes(launched):
    first, second = (notes["claimgraph-tagger"] for notes in launched.notes)
    assert "config.json" in first["written"] and not second["written"]  # torch saves its random state unseen
    steps = [f"Checkpoint at step {step}" for step in (2, 4, 6)]
    assert [commit.message for commit in launched.pushed.commits[1:]] == [*steps, "Final model"]
    assert launched.requests.count("create") == 1


def test_an_error_of_the_main_process_reaches_the_other(launched):
    assert all("is not empty" in notes["corpus"]["error"] for notes in launched.notes)


def test_a_kill_while_a_checkpoint_is_written_leaves_the_run_resumable(launched, cli):
    killed = launched.folder / "killed"
    assert (killed / "checkpoint-4" / "rng_state_1.pth").read_bytes() == b"cut"
    assert not (killed / "checkpoint-4" / "trainer_state.json").exists()
    alone = cli("train", launched.recipe, "--output_dir", killed)
    assert alone.code == 1 and "the state of 2 processes, and now there are 1" in alone.err

    resumed = launch(*TWO_PROCESSES, ROOT / "train.py", launched.recipe, "--output_dir", killed)
    assert resumed.returncode == 0, resumed.stderr
    assert resumed.stderr.count(f"Resuming from {killed / 'checkpoint-2'}") == resumed.stdout.count("The model is") == 1
    for name in ("results.json", "model.safetensors"):
        assert (killed / name).read_bytes() == (launched.folder / "claimgraph-parser" / name).read_bytes()


def test_a_launch_that_starts_one_process_in_place_of_two_is_refused(tiny_recipe, monkeypatch, cli):
    from accelerate.commands.launch import _validate_launch_command, launch_command_parser
    from accelerate.utils import prepare_simple_launcher_cmd_env

    def under_launcher(*flags):
        args = _validate_launch_command(launch_command_parser().parse_args([*flags, "train.py"]))[0]
        with monkeypatch.context() as patch:
            for name, value in prepare_simple_launcher_cmd_env(args)[1].items():
                patch.setenv(name, value)
            return cli("train", tiny_recipe)

    result = under_launcher("--cpu", "--num_processes", "2")
    assert result.code == 2 and "Give it --multi_gpu" in result.err
    assert "Processes: 1." in under_launcher("--cpu").err


@pytest.mark.parametrize(
    ("environment", "overrides", "precision"),
    [("bf16", {}, "bf16"), ("fp16", {}, "fp16"), ("no", {"fp16": True}, "fp16"), ("no", {"bf16": False}, "no")],
)
def test_a_precision_that_is_named_beats_auto(tiny_recipe, monkeypatch, environment, overrides, precision):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", environment)
    assert training_arguments(load_recipe(tiny_recipe, {"bf16": "auto"} | overrides)).mixed_precision == precision


def test_sharded_training_is_refused(tiny_recipe, cli):
    result = cli("train", tiny_recipe, "--fsdp")
    assert result.code == 2 and "FSDP and DeepSpeed are not supported" in result.err


def test_one_process_keeps_to_one_gpu(tiny_recipe):
    args = training_arguments(load_recipe(tiny_recipe))
    args._n_gpu = 4
    settle_processes(args)
    assert (args.n_gpu, args.train_batch_size) == (1, args.per_device_train_batch_size)


def test_processes_that_did_not_join_are_refused(tiny_recipe, monkeypatch):
    args = training_arguments(load_recipe(tiny_recipe))
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(claimgraph.ClaimgraphError, match="did not join each other"):
        settle_processes(args)


def test_the_researchers_script_runs_under_accelerate(tmp_path, tiny_encoder, hub):
    flags = ["--model", "parser", "--encoder", tiny_encoder(), "--corpus", SAMPLES, "--use_cpu", "--max_steps", 2]
    places = ["--output_dir", tmp_path, "--hub_model_id", "lab/mine"]
    result = launch(*TWO_PROCESSES, ROOT / "examples" / "stock_trainer.py", *flags, *places)
    assert result.returncode == 0, result.stderr
    assert "Processes: 2. {'eval_component_100_f1':" in result.stdout and "1: 'B-MajorClaim'" in result.stdout
    files = hub.repos["model", "lab/mine"].files
    assert (
        hub.repos["model", "lab/mine"].private and json.loads(files["config.json"])["trained_on"][0]["name"] == "essays"
    )
    assert "modeling_parser.py" in files and not [name for name in files if name.endswith((".bin", ".pt"))]
