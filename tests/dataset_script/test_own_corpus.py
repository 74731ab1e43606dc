import json
import shutil

import pytest

from claimgraph import ClaimgraphError, Graph, load_corpus
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.dataset_script.schemes import infer_scheme
from claimgraph.model_code.scheme import ESSAY_SCHEME
from support import SAMPLES, graph, sample_graphs, structure


def write_lines(path, graphs):
    path.write_text("".join(json.dumps(item) + "\n" for item in graphs))
    return path


def sizes(corpus):
    return {split: len(rows) for split, rows in load_corpus(corpus).items()}


def test_a_plain_folder_or_file_is_one_training_split(tmp_path):
    assert sizes(SAMPLES / "train") == {"train": 18}
    assert sizes(write_lines(tmp_path / "mine.jsonl", sample_graphs()[:3])) == {"train": 3}


def test_files_named_after_splits_are_splits_and_no_file_is_left_out(tmp_path):
    write_lines(tmp_path / "train.jsonl", sample_graphs()[:3])
    write_lines(tmp_path / "dev.jsonl", sample_graphs()[3:4])
    assert sizes(tmp_path) == {"train": 3, "validation": 1}
    write_lines(tmp_path / "more.jsonl", sample_graphs()[4:5])
    with pytest.raises(ClaimgraphError, match=r"more\.jsonl is in no split"):
        load_corpus(tmp_path)


@pytest.mark.parametrize("form", ["parquet", "arrow"])
def test_a_data_set_in_the_document_shape_is_a_corpus(tmp_path, form):
    corpus = load_corpus(SAMPLES)
    if form == "arrow":
        corpus.with_format("torch").save_to_disk(tmp_path)
    else:
        for split, rows in corpus.items():
            rows.to_parquet(tmp_path / f"{split}.parquet")
    assert {split: rows.to_list() for split, rows in load_corpus(tmp_path).items()} == {
        split: rows.to_list() for split, rows in corpus.items()
    }


def test_a_data_set_in_another_view_is_refused_as_such(tmp_path):
    load_corpus(SAMPLES, "bio", split="validation").save_to_disk(tmp_path)
    with pytest.raises(ClaimgraphError, match="Save the document view"):
        load_corpus(tmp_path)


def test_a_label_studio_file_is_a_corpus_and_its_config_beside_it_is_no_obstacle(tmp_path, cli):
    assert cli("convert", SAMPLES / "train", "--format", "label-studio", "-o", tmp_path / "tasks.json").code == 0
    assert list(map(structure, load_corpus(tmp_path)["train"])) == list(map(structure, load_corpus(SAMPLES)["train"]))


def test_components_are_numbered_in_text_order_whatever_their_ids(tmp_path):
    components = [{"id": "b", "type": "Why", "start": 3, "end": 6}, {"id": "a", "type": "What", "start": 0, "end": 2}]
    record = {"text": "Go now", "components": components, "relations": [{"source": "b", "target": "a", "type": "x"}]}
    [row] = load_corpus(write_lines(tmp_path / "mine.jsonl", [record]))["train"]
    assert [component["text"] for component in row["components"]] == ["Go", "now"]
    assert row["relations"] == [{"source": 1, "target": 0, "type": "x"}]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"relations": [{"source": 0, "target": 7, "type": "supports"}]}, "does not join two components"),
        ({"components": [{"id": 0, "type": "Claim", "start": 0, "end": 99}]}, "no part of the text"),
        ({"components": [{"id": 0, "type": "Claim", "start": 0, "end": 1, "text": "x"}]}, "does not quote"),
        ({"components": [{"id": 0, "start": 0, "end": 1}]}, '"type" must be a string'),
        ({"components": [7]}, "must be a list of objects"),
        ({"components": [{"type": "Claim", "text": "b"}]}, "lacks its offsets"),
    ],
)
def test_a_bad_annotation_is_reported_with_its_file_and_line(tmp_path, change, cause):
    path = tmp_path / "mine.jsonl"
    path.write_text(f"{json.dumps(graph('[M a]'))}\n\n{json.dumps(graph('[M b]') | change)}\n")
    with pytest.raises(ClaimgraphError, match=rf"mine\.jsonl, line 3: .*{cause}"):
        load_corpus(path)


def test_a_corpus_can_state_its_credit_and_terms(tmp_path):
    folder = shutil.copytree(SAMPLES, tmp_path / "mine")
    (folder / "corpus.yaml").write_text("credit: model-written\nterms: CC0\n")
    assert (get_corpus(str(folder)).credit, get_corpus(str(folder)).terms) == ("model-written", "CC0")


def scheme_of(*graphs):
    graphs = [Graph.from_dict(item) for item in graphs]
    scheme = infer_scheme(graphs)
    assert not any(map(scheme.problems, graphs))
    return scheme


def test_essays_have_the_essay_scheme_even_without_its_rare_labels():
    assert scheme_of(*sample_graphs()) == scheme_of(graph("[M a] [C+ b] [P+1 c]")) == ESSAY_SCHEME


def test_links_and_structure_come_from_the_data():
    linked, loose = graph("On it\n\nOne. [M a].\n\nTwo. [P+0 b]."), graph("[P+0 a]") | {"relations": []}
    scheme = scheme_of(linked, loose)
    assert (scheme.links, scheme.optional_links) == ({"Premise": ["MajorClaim"]}, ["Premise"])
    assert (scheme.structure, scheme.across_paragraphs) == ("forest", True)
    assert scheme_of(graph("[P+1 a] [P+0 b]")).structure == "graph"
    two_parents = graph("[M a] [M b] [P+0 c]")
    two_parents["relations"].append({"source": 2, "target": 1, "type": "attacks"})
    assert scheme_of(two_parents).structure == "graph"


def test_credit_and_terms_are_optional(tmp_path):
    write_lines(tmp_path / "mine.jsonl", sample_graphs()[:1])
    (tmp_path / "corpus.yaml").write_text("terms: CC0\n")
    assert (get_corpus(str(tmp_path)).credit, get_corpus(str(tmp_path)).terms) == ("not stated", "CC0")


def test_declared_roles_reach_the_rows_the_export_and_the_scheme(tmp_path, cli):
    (tmp_path / "mine").mkdir()
    path = write_lines(tmp_path / "mine" / "mine.jsonl", sample_graphs()[:2])
    assert "roles" not in load_corpus(path)["train"].column_names
    (tmp_path / "mine" / "corpus.yaml").write_text("roles: {thesis: Claim, opposes: [supports]}\n")
    assert cli("dataset", "export", tmp_path / "mine", tmp_path / "out", "--view", "document").code == 0
    for corpus, options in [(path, {}), (tmp_path / "out", {}), (path, {"shuffling": "open", "shuffling_percent": 50})]:
        rows = load_corpus(corpus, **options)["train"].to_list()
        assert [row["roles"] for row in rows] == [{"thesis": "Claim", "opposes": ["supports"]}] * len(rows)
        assert scheme_of(*rows).get_roles().thesis == "Claim"


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"thesis": "B"}, "'B' as the thesis, and an earlier one 'A'"),
        ({"supports": ["x"]}, "both supports and opposes"),
    ],
)
def test_declarations_add_up_and_must_not_conflict(roles, message):
    first = graph("[M a]") | {"roles": {"thesis": "A", "opposes": ["x"]}}
    assert scheme_of(first, first | {"roles": {"opposes": ["y"]}}).roles == {"thesis": "A", "opposes": ["x", "y"]}
    with pytest.raises(ClaimgraphError, match=f"essay second.*{message}"):
        scheme_of(first, graph("[M b]", "second") | {"roles": roles})
