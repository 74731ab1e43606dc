import pytest

from claimgraph import ClaimgraphError
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.formats.reading import read_annotations


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.conll").write_bytes(text.encode())
        return read_annotations(tmp_path / "a.conll")

    return read


def test_targets_are_first_tokens_and_blank_lines_part_documents(read):
    first, second = read(
        "1\tTea\tB-Claim:For\n2\tcalms\tI-Claim:For\n3\twarm\tB-Premise:1:Attack\n4\tyes\tB-Premise:2:Support\r\n"
        "\n\n1\tNo\t_\tO\n"
    )
    assert first["components"][0] == {"id": 0, "type": "Claim", "start": 0, "end": 9, "stance": "For"}
    assert first["relations"] == [
        {"source": 1, "target": 0, "type": "attacks"},
        {"source": 2, "target": None, "type": "supports"},
    ]
    assert (second["text"], second["components"]) == ("No", [])


def test_a_run_without_its_b_is_not_the_component(read, caplog):
    scores = Scorer()(read("1 a I-MajorClaim\n2 b I-MajorClaim"), read("1 a B-MajorClaim\n2 b I-MajorClaim"))
    assert scores["component_100"]["tp"] == 0
    assert "2 I- labels, the first on line 1" in caplog.text


def test_the_files_own_tokens_are_the_words(read):
    gold = read("1 a-b-c B-MajorClaim\n2 d I-MajorClaim")
    assert Scorer()(read("1 a-b-c B-MajorClaim\n2 d O"), gold)["component_50"]["tp"] == 0


@pytest.mark.parametrize("text", ["1 a O\n2 b X-Claim", "1 a O\n1 b O", "1 a O\nb"])
def test_a_bad_line_is_named(read, text):
    with pytest.raises(ClaimgraphError, match=r"a\.conll, line 2"):
        read(text)
