"""Each format is read back by the program that people read it with: its text, its counts and its direction."""

import json
import subprocess

import pandas
import pytest
from hypothesis import HealthCheck, Phase, given, settings

from any_graphs import graphs, marked_up
from claimgraph import Graph
from claimgraph.formats.labels import links_with_stances
from claimgraph.jobs.outputs import Output
from claimgraph.model_code.scheme import Roles
from claimgraph.report.formats import FORMATS
from support import ROOT, graph


@pytest.fixture(scope="module")
def batch():
    """The graphs are drawn once, since some clients take a second to start."""
    drawn = [marked_up("marked <up>"), Graph.from_dict(graph(f"[M {'long ' * 4000}end]", "long"))]

    @settings(max_examples=30, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(graphs(scores=True))
    def draw(parsed):
        drawn.append(Graph.from_dict({**parsed.to_dict(), "id": f"n{len(drawn)}"}))

    draw()
    return drawn


@pytest.fixture
def saved(tmp_path, batch):
    def save(format):
        output = Output(format, tmp_path / f"out{FORMATS[format].suffix or ''}", is_batch=True)
        output.save(batch)
        return output.path

    return save


def flat(text):
    return " ".join(text.split())


def drawn_links(parsed):
    links = links_with_stances(parsed, Roles.of(parsed))
    return sorted((link.source, link.target, link.type in ("attacks", "Against", "Partial-Attack")) for link in links)


def file_of(folder, parsed, suffix):
    return folder / (parsed.id.replace("<", "_").replace(">", "_") + suffix)


def test_a_stance_is_drawn_as_a_link_to_the_thesis():
    assert drawn_links(marked_up()) == [(1, 0, True), (2, 1, True)]


def test_bioc_reads_brat(saved, batch):
    from bioc import brat

    folder = saved("brat")
    for parsed in batch:
        text, annotations = (file_of(folder, parsed, suffix).read_bytes().decode() for suffix in (".txt", ".ann"))
        document = brat.loads(text, annotations)
        assert document.text == parsed.text
        assert [(item.type, item.total_span, flat(item.text)) for item in document.entities] == [
            (item.type, (item.start, item.end), flat(item.text)) for item in parsed.components
        ]
        assert [(link.arguments["Arg1"], link.arguments["Arg2"], link.type) for link in document.relations] == [
            (f"T{link.source + 1}", f"T{link.target + 1}", link.type) for link in parsed.relations
        ]
        assert len(document.attributes) == sum(bool(item.stance) for item in parsed.components)
    assert "Stance\tArg:Claim|ADU, Value:For|Against|pro" in (folder / "annotation.conf").read_text()


def test_arguebuf_reads_aif(saved, batch):
    arguebuf = pytest.importorskip("arguebuf", reason="`make test` installs it")
    folder = saved("aif")
    for parsed in batch:
        read = arguebuf.load.file(file_of(folder, parsed, ".json"))
        assert [node.plain_text for node in read.atom_nodes.values()] == [item.text for item in parsed.components]
        links = [
            (int(source.id) - 1, int(target.id) - 1, isinstance(node.scheme, arguebuf.Attack))
            for node in read.scheme_nodes.values()
            for source in read.incoming_nodes(node)
            for target in read.outgoing_nodes(node)
        ]
        assert sorted(links) == drawn_links(parsed)


def test_argdown_reads_argdown(saved, batch, program):
    script = ROOT / "tests" / "clients" / "read_argdown.js"
    node = program("node")
    if not (script.parent / "node_modules").exists():
        pytest.skip("`make test` installs @argdown/core")
    result = subprocess.run([node, script], input=saved("argdown").read_bytes(), capture_output=True, check=True)
    read = json.loads(result.stdout)
    titles = [[f"{item.type} {n}.{item.id + 1}" for item in parsed.components] for n, parsed in enumerate(batch, 1)]
    assert read["errors"] == []
    assert {title: text.strip() for title, text in read["statements"].items()} == {
        names[item.id]: flat(item.text)
        for names, parsed in zip(titles, batch, strict=True)
        for item in parsed.components
    }
    assert set(map(tuple, read["relations"])) == {
        (names[source], names[target], "attack" if attacks else "support")
        for names, parsed in zip(titles, batch, strict=True)
        for source, target, attacks in drawn_links(parsed)
    }


def test_label_studio_accepts_the_predictions_under_the_config(saved, batch):
    from label_studio_sdk.label_interface import LabelInterface

    path = saved("label-studio")
    interface = LabelInterface(path.with_name("out.config.xml").read_text(encoding="utf-8"))
    interface.validate()
    for task, parsed in zip(json.loads(path.read_bytes()), batch, strict=True):
        [prediction] = task["predictions"]
        assert interface.validate_task({"data": task["data"]}) and interface.validate_prediction(prediction)
        regions = {item["id"]: item["value"] for item in prediction["result"] if item["type"] == "labels"}
        quotes = {key: task["data"]["text"][value["start"] : value["end"]] for key, value in regions.items()}
        links = [item for item in prediction["result"] if item["type"] == "relation"]
        assert [(quotes[link["from_id"]], quotes[link["to_id"]], link["direction"]) for link in links] == [
            (parsed.components[link.source].text, parsed.components[link.target].text, "right")
            for link in parsed.relations
        ]
    [prediction] = json.loads(path.read_bytes())[0]["predictions"]
    prediction["result"][0]["value"]["labels"] = ["Unknown"]
    assert not interface.validate_prediction(prediction)


def test_graphviz_draws_dot(saved, batch, program):
    drawings = subprocess.run([program("dot"), "-Tjson", saved("dot")], capture_output=True, check=True).stdout.decode()
    for parsed in batch:
        read, end = json.JSONDecoder().raw_decode(drawings)
        drawings = drawings[end:].lstrip()
        labels = [[step["text"] for step in node["_ldraw_"] if step["op"] == "T"] for node in read.get("objects", [])]
        assert ["".join("".join(lines[1:]).split()) for lines in labels] == [
            "".join(item.text.split()) for item in parsed.components
        ]
        edges = [(edge["tail"], edge["head"], edge.get("style") == "dashed") for edge in read.get("edges", [])]
        assert sorted(edges) == drawn_links(parsed)


def test_pandas_reads_the_components(saved, batch):
    table = pandas.read_csv(saved("csv"), dtype=str, keep_default_na=False)
    components = [(parsed, item) for parsed in batch for item in parsed.components]
    for row, (parsed, item) in zip(table.itertuples(), components, strict=True):
        assert (row.document, row.type, int(row.start)) == (parsed.id, item.type, item.start)
        assert row.text == "'" * (item.text[0] in "=+-@") + item.text
        links = [link for link in parsed.relations if link.source == item.id]
        assert row.parent == ";".join(str(link.target) for link in links)
        assert row.relation == ";".join(link.type for link in links)


def test_pandas_reads_the_summary(saved, batch):
    table = pandas.read_csv(saved("summary"), nrows=1, dtype=object)
    expected = {name: str(value) for name, value in batch[0].summary().items() if value is not None}
    assert table.iloc[0].dropna().to_dict() == expected
