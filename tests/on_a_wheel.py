"""tests/test_package.py runs this file, outside the checkout and on an installed wheel."""

import runpy
import shutil
from pathlib import Path

import claimgraph
from support import ROOT, SAMPLES


def test_one_script_goes_from_a_brat_folder_to_the_hub_and_back(tmp_path, monkeypatch, hub, capfd):
    assert not Path(claimgraph.__file__).is_relative_to(ROOT)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES / "train", "annotated")
    flags = ["--init_from", str(ROOT / "tests" / "frozen" / "tagger-v1"), "--num_train_epochs", "1"]
    monkeypatch.setattr("sys.argv", ["brat_to_hub.py", "annotated", "lab/mine", *flags])
    runpy.run_path(shutil.copy(ROOT / "examples" / "brat_to_hub.py", tmp_path), run_name="__main__")

    out, pushed = capfd.readouterr().out, hub.repos["model", "lab/mine"]
    assert pushed.private and pushed.files["model.safetensors"] == Path("my-model/model.safetensors").read_bytes()
    assert "On 4 held-out texts: {'component_100_f1': " in out
    text = claimgraph.load_corpus("annotated", split="train").train_test_split(0.2, seed=0)["test"][0]["text"]
    expected = [(own.type, own.start, own.end) for own in claimgraph.load("my-model", backend="torch")(text).components]
    assert expected and f"Without claimgraph: {expected}\n" in out
