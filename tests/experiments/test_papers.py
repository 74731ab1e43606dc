import json

from claimgraph import Graph
from claimgraph.experiments.papers import errors_by_position, span_ratio
from support import ROOT, SAMPLES, graph

GOLD = Graph.from_dict(graph("It is late. [M We go].\n[C+ It rains]. [P+1 We are wet]. [P+1 We are cold].\n[M So go]."))
FOUND = Graph.from_dict(
    graph("It is late. [C+ We go].\n[C+ It] [C+ rains]. [P+1 We are wet]. [P+1 We are cold].\nSo go.")
)


def test_the_corpus_has_the_papers_counts(corpus_folder, cli):
    out = cli("paper", "statistics", "--data-dir", corpus_folder("aaec").parent).out
    for name, count in {"Essays": "402", "Paragraphs": "1,833", "Components": "6,089", "Relations": "5,338"}.items():
        assert f"| {name} | {count} | {count} |" in out
    assert "| supports | 67.7% | 68% |" in out


def test_errors_are_counted_by_place_and_by_class():
    table = errors_by_position([FOUND, GOLD], [GOLD, GOLD])
    assert "| all | 12 | 2 | 16.7 [0.0, 33.3] |" in table and "| MajorClaim | 4 | 2 | 50.0 " in table
    assert "| introduction, last sentence | 2 | 1 |" in table and "| body, first sentence | 2 | 0 |" in table
    assert "conclusion, last" not in table


def test_the_span_ratio_is_a_mean_over_paragraphs():
    table = span_ratio([FOUND], [GOLD])
    assert f"3 paragraphs | {(1 + 4 / 3 + 0) / 3:.2f} |" in table and "5 predicted over 5 gold | 1.00 |" in table


def test_both_commands_parse_a_split(cli):
    flags = ["--model", ROOT / "tests" / "frozen" / "tagger-v1", "--corpus", SAMPLES, "--split", "validation[:1]"]
    assert "| introduction, first sentence | 1 |" in cli("paper", "positions", *flags).out
    assert "| Ours, the mean of " in cli("paper", "span-ratio", *flags).out


def test_table_3_has_the_stored_runs_and_marks_the_rest(cli):
    folder = ROOT / "benchmarks" / "edu-ap-delta"
    out = cli("paper", "table-3", folder).out
    assert out.count("not run") == 6 and "| BiPAM | not built |" in out
    assert out.split("\n\n")[1] in (ROOT / "docs" / "methods" / "edu-ap.md").read_text()
    counts = json.loads((folder / "runs" / "none_seed0.json").read_bytes())["plain"]["unlabelled_relation_100"]["link"]
    tp, _, fn = map(sum, zip(*counts, strict=True))
    [row] = [line.split(" | ") for line in out.splitlines() if line.startswith("| + prompt")]
    assert row[4].endswith(f" / {100 * tp / (tp + fn):.1f}") and row[5] == "62.0 / 51.6"
    assert "has no folder runs" in cli("paper", "table-3", SAMPLES).err
