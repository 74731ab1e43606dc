import json
import shutil

import pytest

from claimgraph import Graph
from claimgraph.report.outputs import FORMATS, Output
from support import SAMPLES, graph

GOLD = SAMPLES / "validation"


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_is_written_and_says_what_it_loses(cli, tmp_path, format):
    result = cli("convert", GOLD, "--format", format, "-o", tmp_path / "out")
    assert (result.code, result.out) == (0, "") and FORMATS[format].loses in result.err
    assert any(b"swim" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_the_suffix_chooses_the_format_and_an_unknown_one_is_wrong_usage(cli, tmp_path):
    assert cli("convert", GOLD, "-o", tmp_path / "out.DOT").code == 0
    assert (tmp_path / "out.DOT").read_text().startswith("digraph")
    assert "no format has the suffix .xlsx" in cli("convert", GOLD, "-o", tmp_path / "out.xlsx").err


def test_one_essay_as_aif_is_a_file_and_a_batch_needs_a_folder(cli):
    assert "locutions" in json.loads(cli("convert", GOLD / "dark-skies.ann", "-f", "aif").out)
    result = cli("convert", GOLD, "-f", "aif")
    assert result.code == 2 and "a new folder" in result.err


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
