"""A parser's pickle, and Dask, which sends one to each worker."""

import os
import pickle
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import pandas as pd
import pytest
from datasets import Dataset, load_dataset
from datasets.fingerprint import Hasher
from distributed import Client
from pyarrow import parquet
from safetensors.numpy import load_file, save_file

import claimgraph
from claimgraph import ClaimgraphError, Graph
from support import ESSAY, ROOT, SAMPLES, sample_graphs

TAGGER = ROOT / "tests" / "frozen" / "tagger-v1"


@pytest.fixture(scope="module")
def parser():
    return claimgraph.load(TAGGER, threads=1)


@pytest.fixture
def in_this_process():
    with dask.config.set(scheduler="sync"):
        yield


def test_a_pickle_changes_with_the_weights_alone_and_refuses_others(tmp_path):
    folder = shutil.copytree(TAGGER, tmp_path / "model")
    first, unpickled = claimgraph.load(folder), claimgraph.load(folder)
    before, pickled = Hasher.hash(first), pickle.dumps(first)
    (folder / "model.safetensors").touch()
    assert Hasher.hash(claimgraph.load(folder)) == before

    weights = load_file(folder / "model.safetensors")
    save_file(weights | {"tag_head.bias": weights["tag_head.bias"] + 1}, folder / "model.safetensors")
    assert len({before, Hasher.hash(claimgraph.load(folder)), Hasher.hash(unpickled)}) == 3
    with pytest.raises(ClaimgraphError, match="has other weights here"):
        pickle.loads(pickled)


def test_a_pickle_names_a_hub_model_by_its_id(tmp_path, hub, cli):
    assert cli("export", TAGGER, tmp_path / "model").code == cli("push", tmp_path / "model", "lab/pickled").code == 0
    parser = claimgraph.load("lab/pickled")
    pickled = pickle.dumps(parser)
    assert os.environ["HF_HOME"].encode() not in pickled and pickle.loads(pickled)(ESSAY) == parser(ESSAY)


def test_each_row_comes_once_although_a_worker_is_killed_and_the_makers_cache_is_gone(tmp_path, monkeypatch):
    def loads():
        from claimgraph.inference.parser import _unpickled

        return _unpickled.cache_info().misses

    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path / "maker"))
    parser = claimgraph.load(threads=1)
    texts = [" ".join(essay["text"].split()[:60]) for essay in sample_graphs()] * 3
    expected = parser(texts[:18]) * 3
    pickle.dumps(parser)
    shutil.rmtree(tmp_path / "maker")
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path / "workers"))
    pd.DataFrame({"number": range(56), "text": [*texts, None, "a " * 600_000]}).to_parquet(tmp_path / "essays.parquet")

    output, settings = (
        tmp_path / "graphs",
        {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path},
    )
    with Client(n_workers=2, threads_per_worker=1, **settings) as client, ThreadPoolExecutor(1) as pool:
        victim = next(iter(client.run(os.getpid).values()))
        job = pool.submit(claimgraph.parse_dask, tmp_path / "essays.parquet", output, parser, rows_per_task=2)
        while len(list(output.glob("*.parquet"))) < 3 and not job.done():
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        assert len(list(output.glob("*.parquet"))) < 28, "the job ended before the kill"
        job.result()
        assert max(client.run(loads).values()) == 1

    rows = parquet.read_table(output).to_pylist()
    assert [row["number"] for row in rows] == list(range(56)) and not (tmp_path / "maker").exists()
    assert [Graph.from_dict(row["graph"]) for row in rows if row["graph"]] == [
        g for g in expected if not g.summary()["problem"]
    ]
    assert [row["graph"] for row in rows[-2:]] == [None, None]
    assert "blank" in rows[-2]["problem"] and "longer than the limit" in rows[-1]["problem"]


@pytest.mark.parametrize("source", ["data set", "frame", "hub"])
def test_every_source_gives_files_that_pandas_reads(parser, in_this_process, tmp_path, hub, cli, caplog, source):
    corpus = rows = claimgraph.load_corpus(SAMPLES, split="validation")
    assert cli("dataset", "export", SAMPLES, tmp_path / "export", "--view", "document").code == 0
    if source == "frame":
        import dask.dataframe as dd

        corpus = dd.read_parquet(tmp_path / "export" / "document" / "validation.parquet", index="id")
    elif source == "hub":
        assert cli("push", tmp_path / "export", "lab/for-dask").code == 0
        corpus = "hf://datasets/lab/for-dask/document/validation.parquet"
    claimgraph.parse_dask(corpus, tmp_path / "graphs", parser, rows_per_task=3)
    found = pd.read_parquet(tmp_path / "graphs")
    assert [graph["id"] for graph in found["graph"]] == list(found["id"]) == list(rows["id"])
    assert [len(graph["components"]) for graph in found["graph"]] == [len(g.components) for g in parser(rows["text"])]
    assert "not copied to the output: paragraphs, components, relations" in caplog.text


def test_categories_and_empty_partitions_give_files_that_open(parser, in_this_process, tmp_path):
    import dask.dataframe as dd

    pd.DataFrame({"text": ["Ban cars.", "Go."], "form": pd.Categorical(["9a", "9b"])}).to_parquet(tmp_path / "in.pq")
    claimgraph.parse_dask(tmp_path / "in.pq", tmp_path / "all", parser)
    assert list(pd.read_parquet(tmp_path / "all")["form"]) == ["9a", "9b"]
    frame = dd.from_pandas(pd.read_parquet(tmp_path / "in.pq"), npartitions=2)
    claimgraph.parse_dask(frame[frame["form"] == "9b"], tmp_path / "some", parser)
    assert list(load_dataset("parquet", data_dir=str(tmp_path / "some"), split="train")["text"]) == ["Go."]
    with pytest.raises(TypeError, match=r"from claimgraph\.load, not str"):
        claimgraph.parse_dask(frame, tmp_path / "none", "small")
    with pytest.raises(ClaimgraphError, match="rows_per_task is 0"):
        claimgraph.parse_dask(frame, tmp_path / "none", parser, rows_per_task=0)


def test_a_text_that_is_left_unmarked_has_its_reason(in_this_process, tmp_path):
    spanish = "Creo que las ciudades deben prohibir los coches, porque el aire es malo para los niños. " * 4
    corpus, parser = Dataset.from_dict({"id": [7], "text": [spanish]}), claimgraph.load()
    for name, always_mark in [("plain", False), ("marked", True)]:
        claimgraph.parse_dask(corpus, tmp_path / name, parser, always_mark=always_mark)
    [plain], [marked] = (parquet.read_table(tmp_path / name).to_pylist() for name in ("plain", "marked"))
    assert plain["graph"] is None and "English" in plain["problem"]
    assert (marked["graph"]["id"], marked["problem"]) == ("7", None)


@pytest.mark.parametrize(
    ("columns", "output", "message"),
    [
        ({"essay": ["Ban cars."]}, "new", 'no column "text". Choose from: essay'),
        ({"text": ["Ban cars."], "graph": [1]}, "new", 'already has a column "graph"'),
        ({"text": [["Ban", "cars"]]}, "new", "holds no plain text"),
        ({"text": ["Ban cars."]}, ".", "not an empty folder"),
        ({"text": ["Ban cars."]}, "mine.txt", "not an empty folder"),
    ],
)
def test_what_cannot_work_is_refused_before_it_starts(parser, in_this_process, tmp_path, columns, output, message):
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(ClaimgraphError, match=message):
        claimgraph.parse_dask(Dataset.from_dict(columns), tmp_path / output, parser)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
