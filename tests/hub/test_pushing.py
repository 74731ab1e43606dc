import re
import shlex
import shutil
from types import SimpleNamespace

import pytest
from huggingface_hub import ModelCard

import claimgraph
from claimgraph.checkpoints.models import load_model
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.hub.export import export_model
from stand_in_hub import DROP, READ_TOKEN, TOKEN, Repo
from stranger import code_blocks
from support import ESSAY, ROOT, graph, run_python, structure

FROZEN = ROOT / "tests" / "frozen" / "parser-v1"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "model"
    export_model(str(FROZEN), folder)
    return folder


@pytest.fixture
def model(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "model")


def test_a_pushed_model_loads_by_id_with_and_without_claimgraph(model, hub, cli, stranger):
    assert cli("push", model, "parser", "--public")[:2] == (0, f"{hub.url}/lab/parser\n")
    [snippet] = code_blocks(hub.repos["model", "lab/parser"].files["README.md"].decode(), "python")
    save_again = (
        "parse.save_pretrained('copy'); again = pipeline(model='copy', task=parse.task, trust_remote_code=True)"
    )
    source, first, again = stranger(snippet + save_again, "source, parse(text), again(text)", text=ESSAY)
    assert source == "lab/parser" and first == again
    assert structure(first) == structure(claimgraph.load("lab/parser", backend="torch")(ESSAY))
    assert structure(first) == structure(claimgraph.load(model, backend="torch")(ESSAY))


def test_a_model_exported_from_the_hub_keeps_its_card(model, tmp_path, hub, cli):
    (model / "README.md").write_text("# Ours\n\nAsk before use.\n")
    assert cli("push", model, "lab/carded").code == cli("export", "lab/carded", tmp_path / "back").code == 0
    card = (tmp_path / "back" / "README.md").read_text()
    assert "Ask before use." in card and card.count('source = "."') == card.count("## Use") == 1


def test_only_the_model_is_pushed_and_the_rest_is_named(model, exported, hub, cli):
    (model / "checkpoint-3").mkdir()
    for name in ("training_args.bin", "predictions.json", "my_script.py", ".env", "checkpoint-3/optimizer.pt"):
        (model / name).write_text("private")
    result = cli("push", model, "lab/parser", "--private")
    assert "not pushed: checkpoint-3/optimizer.pt, my_script.py, predictions.json, training_args.bin." in result.err
    assert hub.repos["model", "lab/parser"].private
    assert set(hub.repos["model", "lab/parser"].files) == {path.name for path in exported.iterdir()}


@pytest.mark.parametrize(
    ("before", "flags", "after", "message"),
    [
        (None, [], True, "lab/parser is private."),
        (None, ["--public"], False, "lab/parser is public."),
        (False, [], False, "already exists and is public, and stays so"),
        (True, ["--public"], True, "already exists and is private, and stays so"),
    ],
)
def test_a_new_repository_is_private_and_an_old_one_stays_as_it_is(model, hub, cli, before, flags, after, message):
    if before is not None:
        hub.repos["model", "lab/parser"] = Repo(private=before)
    result = cli("push", model, "lab/parser", *flags)
    assert result.code == 0 and message in result.err
    assert hub.repos["model", "lab/parser"].private == after and hub.repos["model", "lab/parser"].files


def test_a_token_that_can_only_read_sends_nothing(model, hub, cli, monkeypatch):
    hub.repos["model", "lab/parser"] = Repo(private=True)
    monkeypatch.setenv("HF_TOKEN", READ_TOKEN)
    result = cli("push", model, "lab/parser")
    assert result.code == 1 and "a token that may write there" in result.err and "preupload" not in hub.requests


@pytest.mark.parametrize("stated", [None, "mit"])
def test_terms_outlast_the_card_that_trainer_writes(tmp_path, hub, cli, stated):
    from transformers import Trainer, TrainingArguments

    model, tokenizer = load_model(FROZEN)
    model.config.trained_on = [{"name": "ours", "credit": "Our lab (2026)", "terms": "CC BY-NC 4.0"}]
    trainer = Trainer(model, TrainingArguments(tmp_path, use_cpu=True), processing_class=tokenizer)
    trainer.save_model()
    trainer.create_model_card(license=stated)
    assert "Our lab" not in (tmp_path / "README.md").read_text()

    model.push_to_hub("lab/stock")
    assert b"Our lab (2026)\nTerms: CC BY-NC 4.0" in hub.repos["model", "lab/stock"].files["LICENSE"]
    assert cli("push", tmp_path, "lab/tuned").code == 0
    files = hub.repos["model", "lab/tuned"].files
    card = ModelCard(files["README.md"].decode())
    assert (card.data.license, card.data.license_name) == ("other", "non-commercial-research")
    assert "| ours | Our lab (2026) | CC BY-NC 4.0 |" in card.text and b"Our lab" in files[card.data.license_link]
    assert "generated_from_trainer" in card.data.tags and "Training hyperparameters" in card.text


def test_the_metric_loads_from_its_space_under_any_name(hub, cli, stranger):
    assert cli("push", "metric", "lab/graph-score", "--public")[:2] == (0, f"{hub.url}/spaces/lab/graph-score\n")
    space = hub.repos["space", "lab/graph-score"]
    assert space.sdk == "static" and b"\nsdk: static\n" in space.files["README.md"] and "index.html" in space.files
    predicted, gold = graph("[M a] b [C+ c]"), graph("[M a b] [C+ c]")
    scores = stranger(
        code_blocks(space.files["README.md"].decode(), "python")[0],
        "evaluate.load('lab/graph-score').compute(predictions=[ours], references=[theirs])",
        ours=predicted,
        theirs=gold,
    )
    assert scores == Scorer()([predicted], [gold])


@pytest.mark.parametrize("name", ["scoring", "score.v2"])
def test_a_name_that_evaluate_could_not_load_is_refused(hub, cli, name):
    result = cli("push", ROOT / "evaluate_metric", f"lab/{name}")
    assert result.code == 2 and "Choose another" in result.err and not hub.requests


def test_a_gradio_folder_becomes_a_space(tmp_path, hub, cli):
    (tmp_path / "README.md").write_bytes(b"\xef\xbb\xbf---\r\ntitle: Demo\r\nsdk: gradio\r\n---\r\n")
    (tmp_path / "model").mkdir()
    for name in ("app.py", "model/config.json", "model/training_args.bin", ".env"):
        (tmp_path / name).write_text("{}")
    result = cli("push", tmp_path, "lab/demo")
    assert result.code == 0 and "not pushed: model/training_args.bin" in result.err
    space = hub.repos["space", "lab/demo"]
    assert (space.sdk, set(space.files)) == ("gradio", {"README.md", "app.py", "model/config.json"})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "there is no folder"),
        (lambda folder: (folder / "config.json").unlink(), "nothing that claimgraph can push"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "bert"}'), "no claimgraph model"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks tokenizer.json"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "model.safetensors is damaged"),
        (lambda folder: (folder / "graph.py").unlink(), "lacks graph.py"),
        (lambda folder: (folder / "README.md").write_text("---\na: [\n---\n"), "README.md is no YAML mapping"),
        (lambda folder: (folder / "README.md").write_text("---\n- a\n---\n"), "README.md is no YAML mapping"),
        (lambda folder: (folder / "graph.py").write_bytes(b"\xff"), "cannot be read as Python"),
    ],
)
def test_a_folder_that_nobody_could_load_is_not_pushed(model, hub, cli, damage, message):
    damage(model)
    result = cli("push", model, "lab/parser")
    assert result.code == 1 and message in result.err and not hub.requests


@pytest.mark.parametrize(
    ("route", "fault", "tries", "message"),
    [
        ("create", 401, 1, "answered 401.*hf auth login"),
        ("commit", 401, 1, "answered 401.*hf auth login"),
        ("commit", 403, 1, "answered 403.*hf auth login"),
        ("store", 403, 1, "answered 403"),
        ("create", 402, 1, "answered 402.*paid plan.*folder is unchanged"),
        ("create", 429, 3, "answered 429.*Try again in"),
        ("commit", 429, 3, "answered 429.*Try again in"),
        ("validate", 500, 3, "answered 500.*Try again later"),
        ("commit", 500, 3, "answered 500.*Try again later"),
        ("create", DROP, 3, "no usable answer.*Check the network"),
        ("commit", DROP, 3, "no usable answer.*Check the network"),
    ],
)
def test_a_failed_push_says_why_without_the_token(model, hub, cli, route, fault, tries, message):
    hub.faults[route] = [fault] * 9
    result = cli("push", model, "lab/parser")
    assert (result.code, result.out) == (1, "")
    assert re.search(f"error: the push to lab/parser failed: .*{message}", result.err)
    assert hub.requests.count(route) == tries
    assert not any(repo.files for repo in hub.repos.values())
    assert TOKEN not in result.err


@pytest.mark.parametrize(
    ("headers", "waits", "message"),
    [
        ({"RateLimit": '"api";r=0;t=212'}, [212], "Trying again in 212 s"),
        ({"Retry-After": "90"}, [90], "Trying again in 90 s"),
        ({}, [300], "Trying again in 300 s"),
        ({"Retry-After": "3600"}, [], "Try again in 3600 s"),
    ],
)
def test_a_rate_limit_is_waited_out_for_the_time_that_the_hub_gives(
    model, hub, cli, monkeypatch, headers, waits, message
):
    slept = []
    monkeypatch.setattr("claimgraph.hub.repository.RATE_LIMIT_SECONDS", 300)
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=slept.append))
    hub.faults, hub.error_headers = {"commit": [429]}, headers
    result = cli("push", model, "lab/parser")
    assert (slept, result.code) == (waits, 0 if waits else 1) and message in result.err


def test_a_research_licence_is_named_linked_and_pushed(tmp_path, hub, cli):
    assert cli("export", "small", tmp_path / "small").code == 0
    (tmp_path / "small" / "LICENSE").unlink()
    assert cli("push", tmp_path / "small", "lab/small").code == 0
    files = hub.repos["model", "lab/small"].files
    data = ModelCard(files["README.md"].decode()).data
    assert (data.library_name, data.license, data.license_name) == ("transformers", "other", "non-commercial-research")
    assert b"Stab" in files[data.license_link] and b"CC BY-NC-SA" in files[data.license_link]


def test_the_advice_for_a_pickled_checkpoint_converts_it(model, cli):
    import torch
    from safetensors.torch import load_file

    expected = claimgraph.load(model, backend="torch")(ESSAY)
    torch.save(load_file(model / "model.safetensors"), model / "pytorch_model.bin")
    (model / "model.safetensors").unlink()
    with pytest.raises(claimgraph.ClaimgraphError, match="as a pickle") as refusal:
        claimgraph.load(model)
    run_python(*shlex.split(str(refusal.value).partition(": python ")[2]), cwd=model)
    assert claimgraph.load(model, backend="torch")(ESSAY) == expected


def test_a_mistyped_corpus_path_is_named(hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(claimgraph.ClaimgraphError, match=f"no file or folder {tmp_path / 'data' / 'essays'},"):
        claimgraph.load_corpus("data/essays")


def test_a_passing_fault_is_waited_out(model, hub, cli):
    hub.faults = {"create": [429], "store": [DROP], "commit": [500, DROP]}
    result = cli("push", model, "lab/parser")
    assert result.code == 0 and result.err.count("Trying again") >= 3
    assert hub.repos["model", "lab/parser"].files["model.safetensors"] == (model / "model.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("token", "message"),
    [("", "there is none"), ("hf_secret", "answered 401"), ("hf_secret\x0bx", "push to"), ("hf_secret”", "push to")],
)
def test_a_missing_or_wrong_token_is_explained_and_never_shown(model, hub, cli, monkeypatch, token, message):
    monkeypatch.setenv("HF_TOKEN", token)
    result = cli("push", model, "lab/parser")
    assert result.code == 1 and message in result.err and "hf auth login" in result.err
    assert "secret" not in result.err and not hub.repos


def test_offline_mode_is_named(model, cli, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert "Unset HF_HUB_OFFLINE" in cli("push", model, "lab/parser").err


def test_a_wrong_id_is_wrong_usage(model, hub, cli):
    result = cli("push", model, "lab/my parser")
    assert result.code == 2 and "OWNER/NAME" in result.err and not hub.requests


def test_metadata_that_the_hub_refuses_is_quoted(model, hub, cli):
    (model / "README.md").write_text("---\nbase_model: /data/encoder\n---\n")
    result = cli("push", model, "lab/parser")
    assert result.code == 1 and '"base_model" is not a model id' in result.err
