"""PERSUADE's layout and quirks, on a model-written essay."""

import json
import os
import shutil
from pathlib import Path

import pytest
from datasets import load_dataset

from claimgraph import ClaimgraphError, Graph, load_corpus, shuffle_sentences
from claimgraph.dataset_script.corpora.persuade import ARCHIVE, PERSUADE
from claimgraph.dataset_script.schemes import infer_scheme
from support import ROOT, graph, run_python

TEXT = "Cities should ban cars. Streets get safer.\n\nSome need to drive. Buses can help."
SPANS = [(0, 24, "Position"), (24, 42, "Claim"), (44, 63, "Counterclaim"), (64, 79, "Rebuttal")]
ELEMENTS = [
    ("Position", "Cities should ban cars."),
    ("Claim", "Streets get safer."),
    ("Counterclaim", "Some need to drive."),
    ("Rebuttal", "Buses can help."),
]
HEADER = "id,discourse_id,discourse_start,discourse_end,discourse_text,discourse_type\n"


def write_corpus(folder, spans=SPANS, names=("A1", "E2", "F3", "04"), text=TEXT):
    (folder / "train").mkdir(parents=True)
    rows = [f'{name},1.0,{a}.0,{b}.0,"{TEXT[a:b]}",{kind}\n' for name in names for a, b, kind in spans]
    (folder / "train.csv").write_text(HEADER + "".join(rows))
    for name in names:
        (folder / "train" / f"{name}.txt").write_bytes(text.encode())
    return folder


def read(data_dir):
    return PERSUADE.read(PERSUADE.locate(data_dir))


def quoted(row):
    assert all(row["text"][item["start"] : item["end"]] == item["text"] for item in row["elements"])
    return [(item["type"], item["text"]) for item in row["elements"]]


@pytest.mark.parametrize("form", ["folder", "folder above", "zip", "zip of the folder", "folder of the zip"])
def test_the_zip_and_its_folder_give_the_same_splits(tmp_path, form, caplog):
    source = write_corpus(tmp_path / "data" / "persuade")
    source = source.parent if form in ("folder above", "zip of the folder") else source
    if "zip" in form:
        source = Path(shutil.make_archive(tmp_path / "zipped" / Path(ARCHIVE).stem, "zip", source))
    splits = load_corpus("persuade", data_dir=source.parent if form == "folder of the zip" else source)
    ids = {name: [row["id"] for row in rows] for name, rows in splits.items()}
    assert ids == {"train": ["04", "A1"], "validation": ["E2"], "test": ["F3"]}
    assert quoted(splits["test"][0]) == ELEMENTS and splits["test"][0]["components"] == []
    assert "Mended" not in caplog.text


@pytest.mark.parametrize(
    ("before", "after"), [(",", ";"), (",", "\t"), (".0,", ","), ("\nE2", "\n,,,,,\nE2"), ("discourse_", "Discourse ")]
)
def test_the_table_is_read_as_a_spreadsheet_saves_it(tmp_path, before, after):
    table = write_corpus(tmp_path) / "train.csv"
    table.write_text(table.read_text().replace(before, after), "utf-8-sig")
    assert quoted(read(tmp_path)["test"][0].graph.to_dict()) == ELEMENTS


def test_offsets_are_trusted_over_a_quotation_that_differs(tmp_path, caplog):
    [essay] = read(write_corpus(tmp_path, text=TEXT.replace("cars", "vans")))["test"]
    assert essay.graph.elements[0].text == "Cities should ban vans."
    assert "misquote the text, whose offsets were trusted: 4" in caplog.text


def test_windows_line_ends_do_not_move_the_offsets(tmp_path):
    [essay] = read(write_corpus(tmp_path, text=TEXT.replace("\n", "\r\n")))["test"]
    assert quoted(essay.graph.to_dict()) == ELEMENTS


@pytest.mark.parametrize(
    ("spans", "texts", "cause"),
    [
        ([(64, 99)], ["Buses can help."], "that end past the text"),
        ([(1, 23)], ["Cities should ban cars."], "that start inside a word"),
        ([(0, 12)], ["Cities should"], "that end inside a word"),
        ([(0, 17), (14, 42)], ["Cities should ban", "cars. Streets get safer."], "that overlap the one before"),
        ([(0, 79), (24, 42)], ["Streets get safer."], "left out, as they lie around another"),
        ([(0, 6), (42, 44)], ["Cities"], "left out, as they have no word of their own"),
    ],
)
def test_each_quirk_is_mended_and_counted(tmp_path, caplog, spans, texts, cause):
    [essay] = read(write_corpus(tmp_path, [(*span, "Claim") for span in spans]))["test"]
    assert quoted(essay.graph.to_dict()) == [("Claim", text) for text in texts]
    assert caplog.messages == [f"Mended in {tmp_path}: spans {cause}: 4."]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (HEADER, "has no rows"),
        (HEADER.replace("discourse_end", "end") + "A1,1,0,6,x,Claim", "no 'discourse_end'"),
        (HEADER + "A1,1,0,6,x,Claim\nA1,1,six,9,x,Claim", "row 3.*six"),
        (HEADER + "A1,1,0,6.5,x,Claim", "row 2.*6.5"),
        (HEADER + "A1,1,0,6,x,Thesis", "row 2.*'Thesis'"),
        (HEADER + "A1,1,6,0,x,Claim", "row 2.*'6', '0'"),
        (HEADER + "B9,1,0,6,x,Claim", "lacks B9.txt"),
    ],
)
def test_a_damaged_table_is_named_with_the_remedy(tmp_path, table, message):
    (write_corpus(tmp_path) / "train.csv").write_text(table)
    with pytest.raises(ClaimgraphError, match=f"{message}.*--data-dir"):
        read(tmp_path)


def test_missing_or_damaged_files_are_named_with_the_remedy(tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    for source, message in [(None, "needs its files"), (tmp_path, "holds neither"), (tmp_path / "cut.zip", "damaged")]:
        with pytest.raises(ClaimgraphError, match=f"{message}.*kaggle.*--data-dir"):
            load_corpus("persuade", data_dir=source)


@pytest.mark.parametrize("view", ["bio", "edu"])
def test_the_views_of_components_are_refused(tmp_path, view):
    with pytest.raises(ClaimgraphError, match=f"the {view} view .* only elements"):
        load_corpus("persuade", view, data_dir=write_corpus(tmp_path), segmenter={} if view == "edu" else None)


def test_shuffling_drops_elements_and_refuses_an_essay_that_has_nothing_else(tmp_path):
    both = graph("[M Ban cars]. [C+ It is safe].") | {"elements": [{"type": "Position", "start": 0, "end": 8}]}
    shuffled = shuffle_sentences(both)
    assert (len(shuffled["components"]), shuffled["elements"]) == (2, [])
    with pytest.raises(ClaimgraphError, match="elements alone"):
        load_corpus("persuade", data_dir=write_corpus(tmp_path), shuffling="closed", shuffling_percent=50)


def test_an_own_corpus_may_have_only_elements(tmp_path):
    elements = [{"type": "Reason", "start": 24, "end": 42}, {"type": "Position", "start": 0, "end": 23}]
    (tmp_path / "mine.json").write_text(json.dumps([{"text": TEXT, "elements": each} for each in (elements, [])]))
    rows = load_corpus(tmp_path)["train"].to_list()
    assert list(map(quoted, rows)) == [[ELEMENTS[0], ("Reason", "Streets get safer.")], []]
    scheme = infer_scheme(list(map(Graph.from_dict, rows)))
    assert (scheme.component_types, scheme.element_types) == ([], ["Position", "Reason"])


@pytest.fixture
def exported(tmp_path, cli):
    data_dir = write_corpus(tmp_path / "data")
    assert cli("dataset", "export", "persuade", tmp_path / "out", "--data-dir", data_dir).code == 0
    return tmp_path / "out"


def test_the_export_has_the_document_view_alone_with_its_elements(exported):
    assert [path.name for path in exported.iterdir() if path.is_dir()] == ["document"]
    assert quoted(load_dataset(str(exported))["test"][0]) == quoted(load_corpus(exported)["test"][0]) == ELEMENTS


ON_DATASETS_3 = """
import json, sys, datasets
data_dir, exported, own = sys.argv[1:]
script = datasets.load_dataset("dataset_script", corpus="persuade", data_dir=data_dir, trust_remote_code=True)
rows = [script["test"][0], datasets.load_dataset(exported)["test"][0]]
print(json.dumps([datasets.__version__, rows, datasets.load_dataset(own)["train"][0]["roles"]]))
"""


def test_datasets_3_gives_elements_by_script_and_by_export_and_roles_too(exported, tmp_path, cli):
    if "CLAIMGRAPH_DATASETS_3" not in os.environ:
        pytest.skip("`make test` installs datasets 3.6 and sets CLAIMGRAPH_DATASETS_3")
    roles = {"thesis": "Claim", "opposes": ["doubts"]}
    (tmp_path / "own.json").write_text(json.dumps(graph("[C+ a]") | {"roles": roles}))
    assert cli("dataset", "export", tmp_path / "own.json", tmp_path / "own", "--view", "document").code == 0
    paths = [str(Path(os.environ["CLAIMGRAPH_DATASETS_3"]).resolve()), os.environ.get("PYTHONPATH")]
    place = {"cwd": ROOT, "PYTHONPATH": os.pathsep.join(filter(None, paths)), "HF_HOME": tmp_path / "hf"}
    result = run_python("-c", ON_DATASETS_3, tmp_path / "data", exported, tmp_path / "own", **place)
    version, rows, found = json.loads(result.stdout)
    assert (version, list(map(quoted, rows)), found) == ("3.6.0", [ELEMENTS] * 2, roles)
