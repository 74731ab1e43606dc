import json
import multiprocessing
import pickle
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import onnx
import onnxruntime
import pytest
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

import claimgraph
from claimgraph import ClaimgraphError
from claimgraph.cache import cache_dir
from claimgraph.checkpoints.bundles import NETWORK_FILE, WEIGHTS
from claimgraph.checkpoints.folders import find_checkpoint, read_config
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.inference import onnx_backend
from claimgraph.inference.backends import usable_cores
from claimgraph.inference.onnx_conversion import convert
from claimgraph.inference.onnx_quantisation import unsaturating_rows
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_parser import element_inputs, span_inputs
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


@pytest.fixture
def own_cache(parser, tmp_path, monkeypatch):
    """An empty cache but for the exports made so far, which are slow to make."""
    shutil.copytree(cache_dir() / "networks", tmp_path / "cache" / "networks")
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def assert_same_scores(ours, theirs):
    assert ours.keys() == theirs.keys()
    for name, expected in theirs.items():
        np.testing.assert_allclose(ours[name], expected, atol=1e-4, rtol=1e-5, strict=True)


@pytest.mark.parametrize(
    ("family", "scheme"),
    [("bert", {"element_types": ["Lead", "Position"]}), ("roberta", {"structure": "graph"}), ("xlm-roberta", {})],
)
def test_each_stage_computes_what_torch_does(tiny_encoder, tmp_path, family, scheme):
    saved(tmp_path, tiny_encoder(family), scheme=asdict(replace(ESSAY_SCHEME, **scheme)), element_size=8)
    fast, exact = (claimgraph.load(tmp_path, backend=name)._backend.predict for name in ("onnx", "torch"))
    for document in map(Document.from_text, [ESSAY, "Ban"]):  # a tracer may take a size of 1 for a special case
        [ours], [theirs] = fast.read_words([document]), exact.read_words([document])
        for name in theirs:
            np.testing.assert_allclose(ours[name], theirs[name], atol=0.05, strict=True)
        words = {"word_vectors": theirs["vectors"]}
        spans = [range(start, min(start + 3, own.stop)) for own in document.paragraphs for start in own[::4]]
        inputs = words | span_inputs(document, spans, 12, across_paragraphs=False)
        assert_same_scores(fast.span_stage(**inputs), exact.span_stage(**inputs))
        if "element_types" in scheme:
            inputs = words | element_inputs(document)
            assert_same_scores(fast.element_stage(**inputs), exact.element_stage(**inputs))


def test_every_layer_of_small_is_fused_and_in_int8_and_the_last_reads_only_words():
    folder = find_checkpoint("small")
    config = read_config(folder)
    layers, vocabulary, width = map(config["encoder_config"].get, ["num_hidden_layers", "vocab_size", "hidden_size"])
    graph = onnx.load(onnx_backend.converted(folder, config)["words"]).graph
    counts = Counter(node.op_type for node in graph.node)
    assert counts["Attention"] == counts["Gelu"] == layers
    assert (counts["DynamicQuantizeMatMul"], counts["MatMulIntegerToFloat"]) == (5 * layers, layers)
    assert "MatMul" not in counts and "Transpose" not in counts
    queries, last_layer = [node for node in graph.node if node.op_type == "Attention"][-1].input[0], set()
    makers = {node.output[0]: node for node in graph.node}
    while makers[queries].op_type != "LayerNormalization":
        last_layer |= set(makers[queries].input)
        queries = makers[queries].input[0]
    assert "word_index" in last_layer
    assert [t.data_type for t in graph.initializer if t.dims == [vocabulary, width]] == [onnx.TensorProto.INT8]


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


def test_a_channel_far_larger_than_the_rest_costs_int8_little(tmp_path):
    folder = shutil.copytree(find_checkpoint("small"), tmp_path / "parser")
    weights, attention = load_file(folder / "model.safetensors"), "encoder.encoder.layer.0.attention"
    for name in ("query", "key", "value"):
        weights[f"{attention}.self.{name}.weight"][:, 0] = 0
    weights["encoder.embeddings.LayerNorm.bias"][0] += 150
    weights[f"{attention}.output.dense.bias"][0] -= 150  # so the layer's result is as it was
    save_file(weights, folder / "model.safetensors")
    fast, exact = (claimgraph.load(folder, backend=name)._backend.predict for name in ("onnx", "torch"))
    ours, theirs = (own.read_words([Document.from_text(ESSAY)])[0]["vectors"] for own in (fast, exact))
    assert np.linalg.norm(ours - theirs) < 0.07 * np.linalg.norm(theirs)


@given(st.integers(0, 10**6))
@settings(max_examples=20)
def test_int8_products_are_exact_even_where_a_cpu_would_saturate(seed):
    generator = np.random.default_rng(seed)
    weights = generator.choice([-1, 1], (40, 1)) * generator.uniform(generator.uniform(-1, 1), 1, (40, 64))
    levels, _ = unsaturating_rows(weights)
    assert np.abs(levels.astype(int).reshape(40, -1, 2).sum(axis=2)).max() <= 128
    model = onnx.parser.parse_model(
        """<ir_version: 9, opset_import: ["" : 20, "com.microsoft" : 1]>
        product (uint8[9, 64] x) => (float[9, 40] y) <float one = {1}> {
            y = com.microsoft.MatMulIntegerToFloat(x, levels, one, one)
        }"""
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(levels.T, "levels"))
    session = onnxruntime.InferenceSession(model.SerializeToString())
    x = np.full((9, 64), 255, dtype=np.uint8)
    assert (session.run(None, {"x": x})[0] == x.astype(int) @ levels.T).all()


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


def test_a_checkpoint_is_converted_once_and_again_when_it_changes(own_cache, tmp_path, monkeypatch):
    folder = shutil.copytree(TINY, tmp_path / "model")
    before = claimgraph.load(folder)(ESSAY)
    with monkeypatch.context() as patch:
        patch.setattr(onnx_backend, "_convert", None)
        assert claimgraph.load(folder, backend="onnx")(ESSAY) == before
    weights = load_file(folder / "model.safetensors")
    save_file(weights | {"type_head.weight": -weights["type_head.weight"]}, folder / "model.safetensors")
    assert claimgraph.load(folder, backend="onnx")(ESSAY) != before
    assert len(list(own_cache.glob("onnx/*/*.onnx"))) == 2


def test_checkpoints_of_one_shape_share_an_export(own_cache, tmp_path):
    exports = {file: file.stat().st_mtime_ns for file in own_cache.glob("networks/*")}
    folder = shutil.copytree(TINY, tmp_path / "model")
    (folder / "config.json").write_text(json.dumps(read_config(folder) | {"dropout": 0.3, "thesis_bonus": 2.0}))
    claimgraph.load(folder, backend="onnx")
    assert {file: file.stat().st_mtime_ns for file in own_cache.glob("networks/*")} == exports


def test_weights_that_do_not_fit_the_config_are_named(tmp_path):
    folder = shutil.copytree(TINY, tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    save_file(weights | {"distance.weight": weights["distance.weight"][:-2]}, folder / "model.safetensors")
    with pytest.raises(ClaimgraphError, match=r"distance\.weight does not have the size that config\.json gives it"):
        claimgraph.load(folder, backend="onnx")


def test_a_damaged_export_is_made_again(parser, own_cache):
    for file in own_cache.glob("networks/*"):
        file.write_bytes(file.read_bytes()[:1000])
    assert claimgraph.load(TINY, backend="onnx")(ESSAY) == parser(ESSAY)


def test_a_damaged_conversion_is_made_again(own_cache, caplog):
    expected = claimgraph.load(TINY)(ESSAY)
    next(own_cache.rglob("*words.onnx")).write_bytes(b"cut")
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


@pytest.mark.parametrize(("processes", "cores"), [("1", 6), ("2", 3), ("8", 1)])
def test_a_launchers_processes_share_the_cores_that_the_affinity_allows(monkeypatch, processes, cores):
    monkeypatch.setattr("os.cpu_count", lambda: 16)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(6)), raising=False)
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda count: count)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", processes)
    assert usable_cores() == cores


def test_conversion_runs_only_a_small_part_of_the_weights_at_a_time(tmp_path, monkeypatch):
    small, sizes, session = find_checkpoint("small"), [], onnxruntime.InferenceSession

    def measured(network, *settings):
        sizes.append(len(network))
        return session(network, *settings)

    monkeypatch.setattr(onnxruntime, "InferenceSession", measured)
    convert(small, shutil.copy(WEIGHTS / "small" / NETWORK_FILE, tmp_path), tmp_path / "small-words.onnx")
    assert max(sizes) < (small / "model.safetensors").stat().st_size / 5
