import json

import pytest

from claimgraph import ClaimgraphError, load_corpus


@pytest.mark.parametrize(
    ("name", "split", "counts"),
    [
        ("abstrct", "train", (350, 2267, 1417)),  # one relation is written twice
        ("cdcp", "test", (150, 1026, 324)),
        ("gum", "test", (30, 3518, 0)),
        ("microtexts", "train", (112, 576, 464)),
        ("microtexts-multilayer", "test", (112, 680, 0)),
        ("persuade-sample", "test", (200, 0, 0)),
    ],
)
def test_a_corpus_has_its_documents_components_and_relations(corpus_folder, name, split, counts):
    rows = load_corpus(name, data_dir=corpus_folder(name).parent)[split]
    assert (len(rows), *(sum(map(len, rows[column])) for column in ("components", "relations"))) == counts


@pytest.mark.parametrize("name", ["abstrct", "cdcp", "gum", "microtexts"])
def test_a_missing_corpus_says_where_to_get_it(tmp_path, name):
    with pytest.raises(ClaimgraphError, match="Get the corpus from https"):
        load_corpus(name, data_dir=tmp_path)


def links(row):
    return [tuple(relation.values()) for relation in row["relations"]]


def test_a_microtext_edge_that_points_at_an_edge_goes_to_its_source(tmp_path):
    units = "".join(
        f'<edu id="e{i}">{text}</edu><adu id="a{i}"/><edge id="s{i}" src="e{i}" trg="a{i}" type="seg"/>'
        for i, text in enumerate(["Walk.", "It rains,", "but not much."])
    )
    edges = '<edge id="c1" src="a1" trg="a0" type="reb"/><edge id="c2" src="a2" trg="c1" type="und"/>'
    (tmp_path / "corpus" / "en").mkdir(parents=True)
    (tmp_path / "corpus" / "en" / "walk.xml").write_text(f"<arggraph>{units}{edges}</arggraph>")
    [row] = load_corpus("microtexts", data_dir=tmp_path)["train"]
    assert [component["type"] for component in row["components"]] == ["Claim", "Premise", "Premise"]
    assert links(row) == [(1, 0, "attacks"), (2, 1, "attacks")]


def test_a_cdcp_link_from_a_range_becomes_one_from_each_proposition(tmp_path):
    annotations = {"prop_offsets": [[0, 5], [5, 10], [10, 15]], "prop_labels": ["policy", "fact", "value"]}
    for split in ("train", "test"):
        (tmp_path / split).mkdir()
        (tmp_path / split / "1.txt").write_text("Walk. Wet. Bad.")
        (tmp_path / split / "1.ann.json").write_text(
            json.dumps(annotations | {"reasons": [[[1, 2], 0]], "evidences": None})
        )
    [row] = load_corpus("cdcp", data_dir=tmp_path)["train"]
    assert [component["text"] for component in row["components"]] == ["Walk.", "Wet.", "Bad."]
    assert links(row) == [(1, 0, "reason"), (2, 0, "reason")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_gum_is_read_as_running_text_without_its_tokenisers_spaces(tmp_path, line_end):
    (tmp_path / "rst" / "dependencies").mkdir(parents=True)
    (tmp_path / "splits.md").write_text("## train\n* walk\n")
    rows = f"1\tWe walk ,\t_{line_end}2\tas it does\u00a0n't rain .\t_{line_end}"
    (tmp_path / "rst" / "dependencies" / "walk.rsd").write_bytes(rows.encode())
    [row] = load_corpus("gum", data_dir=tmp_path)["train"]
    assert [edu["text"] for edu in row["components"]] == ["We walk,", "as it doesn't rain."]
