import json
import multiprocessing
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import onnxruntime
import pytest
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st

import claimgraph
from claimgraph import ClaimgraphError
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.inference import onnx_backend
from claimgraph.inference.hardware import usable_cores
from claimgraph.inference.onnx_graph import OnnxGraph
from claimgraph.inference.onnx_words import unsaturating_rows
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_parser import span_inputs
from claimgraph.model_code.scheme import ESSAY_SCHEME
from support import ESSAY, ROOT, sample_graphs, untrained

TINY = ROOT / "tests" / "frozen" / "parser-v1"
TEXTS = [essay["text"] for essay in sample_graphs()]


def saved(folder, encoder, **settings):
    for part in untrained("claimgraph-parser", encoder, **settings):
        part.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def parser():
    return claimgraph.load(TINY, backend="onnx", threads=3)


@pytest.mark.parametrize(("family", "structure"), [("bert", "forest"), ("roberta", "graph"), ("xlm-roberta", "forest")])
def test_both_stages_compute_what_torch_does(tiny_encoder, tmp_path, family, structure):
    saved(tmp_path, tiny_encoder(family), scheme=asdict(replace(ESSAY_SCHEME, structure=structure)))
    fast, exact = (claimgraph.load(tmp_path, backend=name)._backend.predict for name in ("onnx", "torch"))
    document = Document.from_text(ESSAY)
    [ours], [theirs] = fast.read_words([document]), exact.read_words([document])
    for name in theirs:
        np.testing.assert_allclose(ours[name], theirs[name], atol=0.05)
    spans = [range(start, start + 3) for paragraph in document.paragraphs for start in paragraph[:-3:4]]
    inputs = {"word_vectors": theirs["vectors"], **span_inputs(document, spans, 12, across_paragraphs=False)}
    ours = fast.span_stage(**inputs)
    for name, expected in exact.span_stage(**inputs).items():
        np.testing.assert_allclose(ours[name], expected, atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_spans_below_min_component_words_are_left_out_unless_given(tmp_path, backend):
    folder = shutil.copytree(TINY, tmp_path / "parser")
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | {"min_component_words": 8}))
    strict, document = claimgraph.load(folder, backend=backend), Document.from_text(ESSAY)
    spans = [(c.start, c.end) for c in claimgraph.load(TINY, backend=backend)(ESSAY).components]
    long = [span for span in spans if len(document.touched(*span)) >= 8]
    assert [(c.start, c.end) for c in strict(ESSAY).components] == long != spans
    assert len(strict(ESSAY, spans=spans).components) == len(spans)


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_thesis_bonus_changes_only_graphs_with_no_thesis_and_raises_no_score(tmp_path, backend):
    folder = shutil.copytree(TINY, tmp_path / "parser")
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | {"thesis_bonus": 1000.0}))
    texts = [*TEXTS, *("\n".join(text.splitlines()[3:5]) for text in TEXTS)]
    pairs = list(zip(*(claimgraph.load(model, backend=backend)(texts) for model in (TINY, folder)), strict=True))
    lacking = [pair for pair in pairs if pair[0].components and not pair[0].summary()["thesis"]]
    assert 0 < len(lacking) < len(pairs)
    assert lacking == [(plain, eager) for plain, eager in pairs if plain != eager]
    assert all(eager.summary()["thesis"] and not ESSAY_SCHEME.problems(eager) for _, eager in lacking)
    assert min(c.score for _, eager in lacking for c in eager.components if c.type == "MajorClaim") < 0.1


def test_small_in_int8_finds_nearly_the_graphs_that_it_does_in_fp32():
    fast, exact = (claimgraph.load(backend=name)(TEXTS) for name in ("onnx", "torch"))
    scores = Scorer()(fast, exact)
    assert scores["component_100"]["f1"] > 0.95 and scores["relation_100"]["f1"] > 0.9


@given(st.integers(0, 10**6))
@settings(max_examples=20)
def test_int8_products_are_exact_even_where_a_cpu_would_saturate(seed):
    generator = np.random.default_rng(seed)
    weights = generator.choice([-1, 1], (40, 1)) * generator.uniform(generator.uniform(-1, 1), 1, (40, 64))
    levels, _ = unsaturating_rows(weights)
    assert np.abs(levels.astype(int).reshape(40, -1, 2).sum(axis=2)).max() <= 128
    graph = OnnxGraph(None, {"x": np.uint8})
    model = graph.serialised(y=graph("MatMulIntegerToFloat", "x", levels.T, 1.0, 1.0))
    x = np.full((9, 64), 255, dtype=np.uint8)
    assert (onnxruntime.InferenceSession(model).run(None, {"x": x})[0] == x.astype(int) @ levels.T).all()


@given(st.lists(st.sampled_from([*TEXTS[:4], "", "Ban cars"]) | st.text(), max_size=16))
@settings(max_examples=15)
def test_a_graph_and_its_scores_do_not_depend_on_the_other_texts(parser, texts):
    graphs = parser(texts)
    assert graphs == [parser(text) for text in texts]
    assert not any(map(ESSAY_SCHEME.problems, graphs))


def test_a_stream_reads_only_a_little_ahead(parser):
    texts = iter(["Ban cars"] * 1000)
    next(parser.stream(texts))
    assert len(list(texts)) > 980


def test_threads_share_a_parser_and_no_more_than_its_limit_run_at_once():
    parser, running, most = claimgraph.load(TINY, threads=2), [], []
    expected, backend = parser(TEXTS), parser._backend

    def counted(*arguments):
        running.append(1)
        most.append(len(running))
        graphs = backend.predict(*arguments)
        running.pop()
        return graphs

    parser._backend = backend._replace(predict=counted)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(parser, TEXTS)) == expected
    assert max(most) <= 2


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_used_parser_works_after_a_fork_and_in_dataset_map(backend):
    parser = claimgraph.load(TINY, backend=backend)
    expected = [len(graph.components) for graph in parser(TEXTS[:4])]
    rows = Dataset.from_dict({"text": TEXTS[:4]})
    assert rows.map(lambda row: {"found": len(parser(row["text"]).components)}, num_proc=2)["found"][:] == expected
    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    context.Process(target=lambda: queue.put([len(g.components) for g in parser(TEXTS[:4])]), daemon=True).start()
    assert queue.get(timeout=120) == expected
    assert len(pickle.dumps(parser)) < 1000


def test_a_checkpoint_is_converted_once_and_again_when_it_changes(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path / "cache"))
    folder = shutil.copytree(TINY, tmp_path / "model")
    before = claimgraph.load(folder)(ESSAY)
    with monkeypatch.context() as patch:
        patch.setattr(onnx_backend, "_convert", None)
        assert claimgraph.load(folder, backend="onnx")(ESSAY) == before
    saved(folder, tiny_encoder())
    assert claimgraph.load(folder, backend="onnx")(ESSAY) != before
    assert len(list((tmp_path / "cache").rglob("*.onnx"))) == 2


def test_a_damaged_conversion_is_made_again(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path))
    expected = claimgraph.load(TINY)(ESSAY)
    next(tmp_path.rglob("*words.onnx")).write_bytes(b"cut")
    assert claimgraph.load(TINY)._backend.name == "torch" and "runs on torch" in caplog.text
    assert claimgraph.load(TINY)(ESSAY) == expected


@pytest.mark.parametrize("cause", ["encoder", "cache"])
def test_what_cannot_be_converted_runs_on_torch_with_a_warning(tiny_encoder, tmp_path, monkeypatch, caplog, cause):
    folder = saved(tmp_path / "model", tiny_encoder("modernbert" if cause == "encoder" else "bert"))
    if cause == "cache":
        monkeypatch.setenv("CLAIMGRAPH_CACHE", str(folder / "config.json"))
    assert claimgraph.load(folder)(ESSAY) == claimgraph.load(folder, backend="torch")(ESSAY)
    assert caplog.text.count("runs on torch") == 1
    with pytest.raises(ClaimgraphError, match="cannot run on onnx"):
        claimgraph.load(folder, backend="onnx")


@pytest.mark.parametrize("flags", ["--backend tpu", "--backend onnx --device cuda", "--threads 0"])
def test_settings_that_cannot_work_are_wrong_usage(cli, flags):
    assert cli("parse", ROOT / "examples" / "essay.txt", *flags.split()).code == 2


def test_evaluate_names_its_backend(cli):
    result = cli("evaluate", "-m", TINY, "--corpus", ROOT / "examples" / "essays" / "validation", "--json")
    assert json.loads(result.out)["backend"] == "onnx"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content + "\n")
    assert usable_cores(tmp_path) == cores
