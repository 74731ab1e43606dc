import json
import re
import shutil

import pytest

from claimgraph import Graph
from claimgraph.jobs.outputs import Output
from claimgraph.report.formats import FORMATS
from support import SAMPLES, graph, unpacked

GOLD = SAMPLES / "validation"


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_is_written_and_says_what_it_loses(cli, tmp_path, format):
    result = cli("convert", GOLD, "--format", format, "-o", tmp_path / "out")
    assert (result.code, result.out) == (0, "") and all(loss in result.err for loss in FORMATS[format].loses)
    assert any(b"swim" in unpacked(path.read_bytes()) for path in tmp_path.rglob("*") if path.is_file())


def test_the_suffix_chooses_the_format_and_an_unknown_one_is_wrong_usage(cli, tmp_path):
    assert cli("convert", GOLD, "-o", tmp_path / "out.DOT").code == 0
    assert (tmp_path / "out.DOT").read_text().startswith("digraph")
    assert "no format has the suffix .ods" in cli("convert", GOLD, "-o", tmp_path / "out.ods").err


def test_one_essay_as_aif_is_a_file_and_a_batch_needs_a_folder(cli):
    assert "locutions" in json.loads(cli("convert", GOLD / "dark-skies.ann", "-f", "aif").out)
    result = cli("convert", GOLD, "-f", "aif")
    assert result.code == 2 and "a folder" in result.err


@pytest.mark.parametrize(("format", "name"), [("brat", ""), ("tree", "dark-skies.txt"), ("json", "dark-skies.ann")])
def test_an_input_is_never_overwritten(cli, tmp_path, format, name):
    folder = shutil.copytree(GOLD, tmp_path / "gold")
    assert cli("convert", folder, "-f", format, "-o", folder / name).code == 2


def test_files_of_one_name_keep_distinct_ids(cli, tmp_path):
    for folder in ("ann", "bo"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.json").write_text(json.dumps(graph("[M a]")))
    assert [data["id"] for data in json.loads(cli("convert", tmp_path, "-f", "json").out)] == ["a", "a (2)"]


def test_a_bad_entry_does_not_stop_the_rest(cli, tmp_path):
    misquoted, outside, dangling = graph("[M a] b", "x"), graph("[M a]", "y"), graph("[C+ a] [P+7 b]", "z")
    misquoted["components"][0].update(start=2, end=3)
    outside["components"][0]["end"] = 9
    quotes = {"text": "Ban cars now", "components": [{"type": "Claim", "text": text} for text in ("cars", "zebras")]}
    (tmp_path / "in.jsonl").write_text("\n".join([*map(json.dumps, [misquoted, outside, dangling, quotes]), "{"]))
    result = cli("convert", tmp_path / "in.jsonl", "-f", "json")
    written = {data["id"]: [item["start"] for item in data["components"]] for data in json.loads(result.out)}
    assert (result.code, written) == (1, {"z": [0, 2], "in-4": [4]})
    for message in ["x: component 0 does not quote", "y is no whole graph", "1 relations", "1 components", "3 of 5"]:
        assert message in result.err


def test_an_output_is_not_left_half_written(tmp_path):
    def interrupted():
        yield Graph(text="a")
        raise KeyboardInterrupt

    (tmp_path / "earlier").write_text("earlier")
    for format, name in [("jsonl", "earlier"), ("label-studio", "earlier"), ("html", "earlier"), ("brat", "new")]:
        with pytest.raises(KeyboardInterrupt):
            Output(format, tmp_path / name, is_batch=True).save(interrupted())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("earlier", "earlier")]


ROLES = {"thesis": "View", "supports": ["backs"], "opposes": ["doubts"]}


def own_graph(label, name="a", **fields):
    """A View, and a Point that is linked to it."""
    data = graph("[M Ban cars] [P+0 Shops need them]", name)
    data["components"][0]["type"], data["components"][1]["type"] = "View", "Point"
    data["relations"][0]["type"] = label
    return data | fields


def saved(folder, *graphs):
    folder.mkdir(exist_ok=True)
    (folder / "in.jsonl").write_text("".join(json.dumps(data) + "\n" for data in graphs))
    return folder / "in.jsonl"


@pytest.mark.parametrize(("format", "attack"), [("argdown", "<- [Point"), ("aif", '"CA"'), ("dot", "dashed")])
@pytest.mark.parametrize(("label", "roles"), [("refutes", None), ("doubts", ROLES)])
def test_a_label_that_opposes_by_name_or_declaration_is_an_attack(cli, tmp_path, format, attack, label, roles):
    result = cli("convert", saved(tmp_path, own_graph(label, roles=roles)), "-f", format)
    assert attack in result.out and "corpus.yaml" not in result.err


@pytest.mark.parametrize("format", FORMATS)
def test_unknown_labels_are_named_once_where_their_meaning_is_needed(cli, tmp_path, format):
    path = saved(tmp_path, own_graph("doubts"), own_graph("doubts", "b"), own_graph("backs", "c"))
    errors = " ".join(cli("convert", path, "-f", format, "-o", tmp_path / "out").err.split())
    needed = format in ("tree", "html", "docx", "summary", "aif", "argdown", "dot")
    assert [errors.count(part) for part in ("facts: 'backs', 'doubts'", '"roles"', "corpus.yaml")] == [needed] * 3


def test_the_report_tags_and_colours_by_declared_roles(cli, tmp_path):
    page = cli("convert", saved(tmp_path, own_graph("doubts", roles=ROLES)), "-f", "html").out
    assert 'class="node thesis"' in page and re.search(r'"link opposes">doubts <button.*?>V1<', page)


@pytest.mark.parametrize("given", ["", "train", "train/in.jsonl"])
def test_corpus_yaml_declares_roles_for_graphs_that_have_none_and_json_keeps_them(cli, tmp_path, given):
    saved(tmp_path / "train", own_graph("doubts"), own_graph("no", "b", roles={"opposes": ["no"]}))
    (tmp_path / "corpus.yaml").write_text("roles:\n  thesis: View\n  supports: [backs]\n  opposes: [doubts]\n")
    written = json.loads(cli("convert", tmp_path / given, "-f", "json").out)
    assert [data["roles"] for data in written] == [ROLES, {"opposes": ["no"]}]


@pytest.mark.parametrize(
    ("about", "roles", "code", "message"),
    [
        ("roles: {opposes: doubts}", None, 1, "corpus.yaml: the roles are"),
        ("roles: {opposes: [a], supports: [a]}", None, 1, "'a' both supports and opposes"),
        ("roles: [", None, 1, "corpus.yaml is not valid YAML"),
        ("Our essays", None, 1, "corpus.yaml has no keys"),
        ("role: {opposes: [doubts]}", None, 0, "corpus.yaml: role was not read"),
        ("", {"attacks": ["doubts"]}, 1, "in.jsonl, line 1: the roles are"),
        ("", "doubts", 1, "in.jsonl, line 1: the roles are"),
    ],
)
def test_a_wrong_declaration_is_named(cli, tmp_path, about, roles, code, message):
    (tmp_path / "corpus.yaml").write_text(about)
    result = cli("convert", saved(tmp_path, own_graph("doubts", roles=roles)), "-f", "json")
    assert result.code == code and " ".join(result.err.split()).count(message) == 1


@pytest.mark.parametrize("format", FORMATS)
def test_a_format_says_when_it_loses_elements_or_roles(tmp_path, format):
    elements = [{"type": "Position", "start": 0, "end": 8}]
    plain, full = (
        str(Output(format, tmp_path / name, True).save([Graph.from_dict(own_graph("supports", **fields))])[-1:])
        for name, fields in [("a", {}), ("b", {"elements": elements, "roles": ROLES})]
    )
    assert "elements" not in plain and "roles" not in plain
    assert ("elements" in full) == (format not in ("json", "jsonl", "label-studio", "html", "docx", "tree", "summary"))
    assert ("roles" in full) == (format in ("csv", "brat", "conll", "mrp", "label-studio"))
