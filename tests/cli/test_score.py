import json
from fractions import Fraction

import pytest

import claimgraph
from claimgraph import Graph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.processing_document import Document
from claimgraph.report.differences import _paired
from support import ROOT, SAMPLES, graph, sample_graphs

GOLD = SAMPLES / "validation"
FROZEN = ROOT / "tests" / "frozen"


@pytest.fixture
def jsonl(tmp_path):
    def write(graphs, name="predicted.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(data) + "\n" for data in graphs))
        return tmp_path / name

    return write


def test_json_is_paired_with_brat_by_id(cli, jsonl):
    gold = sample_graphs("validation")
    predicted = [{**data, "relations": data["relations"][1:]} for data in gold]
    result = cli("score", jsonl(predicted[::-1]), GOLD, "--json", "--protocol", "morio", "--alpha", "0.75")
    assert json.loads(result.out) == Scorer("morio", 0.75)(predicted, gold)


def test_raw_text_is_scored_against_conll(cli, jsonl, tmp_path):
    (tmp_path / "gold.conll").write_text("1\tBan\tB-MajorClaim\n2\tcars\tI-MajorClaim\n3\t.\tO\n")
    table = cli("score", jsonl([graph("[M Ban cars].", "a")]), tmp_path / "gold.conll").out
    assert table.startswith("Protocol eger, essay level, 1 document\n")
    assert table.splitlines()[3].split() == ["component_100", "1", "0", "0", *["100.00"] * 4]


def test_conll_gold_has_no_paragraphs_to_score_by(cli, tmp_path):
    (tmp_path / "a.conll").write_text("1\tBan\tB-MajorClaim\n")
    assert "does not mark them" in cli("score", *[tmp_path / "a.conll"] * 2, "--level", "paragraph").err


def test_wrapped_lines_are_one_paragraph(cli, jsonl):
    path = jsonl([graph("[C+ Streets get safer], since\n[P+0 fewer people are hit].")])
    assert json.loads(cli("score", path, path, "--protocol", "gold-spans", "--json").out)["link"]["tp"] == 2


def test_gold_may_be_a_split_of_a_corpus(cli, jsonl, aaec, corpus_folder):
    flags = ["--split", "validation", "--data-dir", corpus_folder("aaec"), "--json"]
    scores = json.loads(cli("score", jsonl(aaec["validation"].to_list()[::-1]), "aaec", *flags).out)
    assert (scores["documents"], scores["relation_100"]["f1"]) == (36, 1)


def test_the_table_shows_intervals_the_paired_test_and_lost_quotes(cli, jsonl):
    gold = sample_graphs("validation")
    quotes = [{"id": data["id"], "components": [{"type": "Claim", "text": "not in there"}]} for data in gold]
    assert "6 of 6 quotes were not found" in cli("score", jsonl(quotes), GOLD).out
    table = cli("score", GOLD, GOLD, "--intervals", "--baseline", jsonl(quotes)).out
    assert "100.00 [100.00, 100.00]" in table and "+100.00 [+100.00, +100.00], p = 0.03" in table


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda graphs: graphs[1:], "lacks 1 of"),
        (lambda graphs: [*graphs, graphs[0]], "two documents with the id"),
        (lambda graphs: [{**data, "id": None} for data in graphs[::-1]], "cannot be scored|texts differ"),
        (lambda graphs: [*graphs[:-1], {**graphs[-1], "id": None}], 'document 6 has no "id"'),
        (lambda graphs: [], "holds no annotations"),
    ],
)
def test_documents_that_do_not_pair_up_are_an_error(cli, jsonl, change, message):
    result = cli("score", jsonl(change(sample_graphs("validation"))), GOLD)
    assert (result.code, result.out) == (1, "")
    assert all(part in result.err for part in ["predicted.jsonl", *message.split("|")])


@pytest.mark.parametrize("flags", ["--protocol bleu", "--alpha 50", "--level word"])
def test_wrong_options_are_wrong_usage(cli, flags):
    assert cli("score", GOLD, GOLD, *flags.split()).code == 2


def evaluate(cli, model, *flags):
    arguments = ["--model", FROZEN / model, "--corpus", SAMPLES, "--split", "validation", "--json"]
    return json.loads(cli("evaluate", *arguments, *flags).out)


def test_evaluate_is_parse_then_score(cli, tmp_path):
    cli("parse", GOLD, "--model", FROZEN / "parser-v1", "-o", tmp_path / "out.jsonl")
    scores = json.loads(cli("score", tmp_path / "out.jsonl", GOLD, "--json", "--level", "paragraph").out)
    evaluated = evaluate(cli, "parser-v1", "--level", "paragraph")
    assert scores.items() <= evaluated.items()
    assert evaluated["valid_graphs"] == 6 and scores["component_50"]["tp"] > 0


def test_gold_spans_gives_macro_f1_for_type_link_and_stance(cli):
    scores = evaluate(cli, "parser-v1", "--gold-spans")
    gold, parser = sample_graphs("validation"), claimgraph.load(FROZEN / "parser-v1")
    expected = Scorer("gold-spans")([parser(data["text"], spans=data["components"]) for data in gold], gold)
    assert expected.items() <= scores.items() and {"type", "link", "stance"} <= scores.keys()
    assert {"type", "link", "stance"} & evaluate(cli, "tagger-v1", "--gold-spans").keys() == {"type"}


def test_a_tagger_is_scored_as_in_its_paper(cli):
    assert evaluate(cli, "tagger-v1")["protocol"] == "shuffling"


def test_a_missing_split_lists_the_others(cli):
    assert "Its splits are: train, validation" in cli("evaluate", "--corpus", SAMPLES).err


def test_the_default_protocol_suits_the_gold_scheme(cli, tmp_path):
    claims = [{"id": at, "type": "Claim", "start": 2 * at, "end": 2 * at + 1} for at in range(3)]
    for name, (source, target) in {"ours": (0, 2), "gold": (1, 0)}.items():
        links = [{"source": source, "target": target, "type": "backs"}]
        (tmp_path / f"{name}.json").write_text(json.dumps({"text": "a b c", "components": claims, "relations": links}))
    files = tmp_path / "ours.json", tmp_path / "gold.json"
    scores = json.loads(cli("score", *files, "--json").out)
    assert (scores["protocol"], scores["relation_100"]["f1"]) == ("graph", 0)
    assert "misreads its links. Use graph." in cli("score", *files, "--protocol", "eger").out
    assert "Protocol eger" in cli("score", SAMPLES / "validation", SAMPLES / "validation").out


def test_the_page_pairs_as_many_spans_as_the_score_counts():
    def spanning(*bounds):
        components = [{"id": n, "type": "Claim", "start": a, "end": b} for n, (a, b) in enumerate(bounds)]
        return Graph.from_dict({"text": "a b c d e f g h", "components": components})

    # The first prediction would match either gold span, and the second only the first.
    gold, predicted = spanning((0, 7), (8, 15)), spanning((2, 13), (4, 7))
    pairs = _paired(Document.from_text(gold.text), gold, predicted, Fraction(1, 4))
    assert pairs == [[gold.components[0], predicted.components[1]], [gold.components[1], predicted.components[0]]]
